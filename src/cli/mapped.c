/* A list that any thread adds to, and that signal handlers read. */
#include "cli/mapped.h"

#include "base/file.h"
#include "base/util.h"
#include "cli/ranks.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ON_A_WORKER = 64 /* it looks at each of them for every result that it hands in */
};

typedef struct watched {
    struct watched *next;
    int64_t number;
    ino_t inode;
    uint64_t stamp;
    const char *name; /* it follows the path */
    char path[];
} watched;

static _Atomic(watched *) inputs;

static bool watch(const char *path, const char *name, const struct stat *status)
{
    watched *latest = inputs;
    const uint64_t stamp = yk_file_stamp(status);
    if (latest && latest->stamp == stamp)
        return true;
    const int64_t number = latest ? latest->number + 1 : 0;
    if (number >= MOST_ON_A_WORKER && !cli_leads())
        return false;
    const size_t path_bytes = strlen(path) + 1, name_bytes = strlen(name) + 1;
    watched *input = yk_calloc(1, sizeof *input + path_bytes + name_bytes);
    if (!input)
        return false;
    *input = (watched){.next = latest, .number = number, .inode = status->st_ino, .stamp = stamp};
    memcpy(input->path, path, path_bytes);
    input->name = memcpy(input->path + path_bytes, name, name_bytes);
    while (!atomic_compare_exchange_weak(&inputs, &input->next, input))
        continue;
    return true;
}

/* A file that was replaced, or deleted, lives on in its mapping as it was. */
const char *cli_mapped_find_changed(void)
{
    for (const watched *input = inputs; input; input = input->next) {
        struct stat now;
        if (!stat(input->path, &now) && now.st_ino == input->inode &&
            yk_file_stamp(&now) != input->stamp)
            return input->name;
    }
    return NULL;
}

static yk_status check(void)
{
    const char *name = cli_mapped_find_changed();
    return name ? yk_file_fail_changed(name) : YK_OK;
}

const yk_window_watcher cli_mapped = {.watch = watch, .check = check};

void cli_mapped_forget(void)
{
    for (watched *input = atomic_exchange(&inputs, NULL), *next; input; input = next) {
        next = input->next;
        free(input);
    }
}
