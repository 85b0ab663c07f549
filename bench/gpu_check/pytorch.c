/* Hands rows to pytorch.py, and reads the line that it prints. */
#include "pytorch.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* `input` may be NULL. False unless the script succeeds and prints a line. */
static bool ask(const char *device, const char *request, FILE *input, char *line, int size)
{
    FILE *output = tmpfile();
    const pid_t child = output ? fork() : -1;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (input)
            dup2(fileno(input), STDIN_FILENO);
        dup2(fileno(output), STDOUT_FILENO);
        execlp("python3", "python3", PYTORCH_SCRIPT, device, request, (char *)NULL);
        _exit(1);
    }
    int status = 1;
    if (child > 0)
        waitpid(child, &status, 0);
    const bool printed = output && !fseek(output, 0, SEEK_SET) && fgets(line, size, output);
    if (printed)
        line[strcspn(line, "\n")] = 0;
    if (output)
        fclose(output);
    return printed && status == 0;
}

yk_status find_pytorch(void *context)
{
    pytorch *found = context;
    snprintf(found->about, sizeof found->about, "python3 does not run");
    found->usable = ask(found->device, NULL, NULL, found->about, sizeof found->about);
    return YK_OK;
}

yk_status time_pytorch(const pytorch *found, const work *job, const float *values, answer *result)
{
    char request[128], line[128];
    snprintf(request, sizeof request, "%ld,%ld,%ld,%ld,%ld", (long)job->rows, (long)job->columns,
             (long)job->k, (long)job->queries, (long)result->rounds);
    FILE *input = fdopen(memfd_create("rows", MFD_CLOEXEC), "w+");
    if (!input)
        return YK_FAIL(YK_ENOMEM, "there is no file to hand PyTorch the rows in");
    const bool answered = fwrite(values, work_bytes(job), 1, input) == 1 &&
                          !fseek(input, 0, SEEK_SET) &&
                          ask(found->device, request, input, line, sizeof line);
    fclose(input);
    if (!answered)
        return YK_FAIL(YK_EFAILED, "PyTorch gave no answer");
    char *rest;
    result->seconds = strtod(line, &rest);
    result->total = strtod(rest, NULL);
    return YK_OK;
}
