/* Starts parts in child processes, and ends those that outlast their time. */
#include "parts.h"

#include "base/clock.h"
#include "base/util.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static part parts[1024];
static int part_count;

static _Noreturn void give_up(const char *why)
{
    fprintf(stderr, "gpu-check: %s\n", why);
    exit(1);
}

void *shared_memory(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        give_up("out of memory");
    return memory;
}

part *add_part(const char *card, yk_status (*run)(void *), void *context, const char *title, ...)
{
    if (part_count == YK_COUNT(parts))
        give_up("there are too many devices to check at once; name some with DEVICES=");
    part *added = &parts[part_count++];
    *added = (part){.card = card, .run = run, .context = context, .output = -1};
    va_list arguments;
    va_start(arguments, title);
    vsnprintf(added->title, sizeof added->title, title, arguments);
    va_end(arguments);
    return added;
}

const part *part_at(int index)
{
    return index < part_count ? &parts[index] : NULL;
}

/* `failure` is NULL if it passed, and "" if it has told why not. */
static void finish(part *done, const char *failure)
{
    ssize_t length = 0;
    if (done->output >= 0) {
        const off_t room = LOG_BYTES - TITLE_BYTES, end = lseek(done->output, 0, SEEK_END);
        length = yk_max(0, pread(done->output, done->log, room, yk_max(0, end - room)));
        close(done->output);
        done->seconds = yk_clock_seconds() - done->started;
    }
    snprintf(done->log + length, LOG_BYTES - length, "%s", failure ? failure : "");
    done->state = failure ? PART_FAILED : PART_PASSED;
    fprintf(stderr, "%-6s %s (%.1f s)\n", failure ? "FAILED" : "ok", done->title, done->seconds);
}

static _Noreturn void run_as_child(const part *self)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(self->output, STDOUT_FILENO);
    dup2(self->output, STDERR_FILENO);
    const yk_status status = self->run(self->context);
    if (status != YK_OK)
        fprintf(stderr, "%s\n", yk_error_message());
    exit(status != YK_OK);
}

static void start(part *next)
{
    fflush(NULL);
    next->started = yk_clock_seconds();
    next->output = memfd_create("log", MFD_CLOEXEC);
    next->process = next->output < 0 ? -1 : fork();
    if (next->process == 0)
        run_as_child(next);
    next->state = PART_RUNNING;
    if (next->process < 0)
        finish(next, strerror(errno));
}

static void watch(part *running, double deadline, double patience)
{
    int status;
    const double now = yk_clock_seconds();
    if (waitpid(running->process, &status, WNOHANG) > 0) {
        finish(running, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : status ? "" : NULL);
    } else if (now > deadline || now > running->started + patience) {
        /* One that hangs in a driver may never die, so it is not waited for. */
        kill(running->process, SIGKILL);
        finish(running, "It was stopped, having run out of time.");
    }
}

static bool may_start(const part *next)
{
    for (const part *other = parts; other < next; other++) {
        const bool apart = other->card && next->card && strcmp(other->card, next->card) != 0;
        if (other->state <= PART_RUNNING && !apart)
            return false;
    }
    return true;
}

void run_parts(double deadline, double patience)
{
    for (bool busy = true; busy;) {
        busy = false;
        for (part *each = parts; each < parts + part_count; each++) {
            if (each->state == PART_RUNNING)
                watch(each, deadline, patience);
            else if (each->state == PART_WAITING && yk_clock_seconds() > deadline)
                finish(each, "It was not run, for lack of time.");
            else if (each->state == PART_WAITING && may_start(each))
                start(each);
            busy = busy || each->state <= PART_RUNNING;
        }
        if (busy)
            usleep(20 * 1000);
    }
}
