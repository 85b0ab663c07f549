/* A journal is text, so that a person can restore from it too:
 *
 *     yoke settings 1
 *     boot 4f0c...
 *     power 300000 250000 240000       a dial, and its old, earlier and latest values
 *     end 9a3e...                      a checksum of all before this line
 *
 * It names no path, so it can reach nothing but the dials of its own part. */
#include "power/journal.h"

#include "base/checksum.h"
#include "base/file.h"
#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define TITLE "yoke settings "

enum {
    VERSION = 1,
    MOST_BYTES = 128 * (YK_MOST_DIALS + 3),
    CAREFULLY = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK
};

yk_path yk_claim_folder(const char *root)
{
    return *root || !geteuid() ? yk_path_of("%s/run/yoke", root)
                               : yk_path_of("/tmp/yoke-%u", (unsigned)geteuid());
}

static bool is_ours_alone(int fd, mode_t type, struct stat *status)
{
    return !fstat(fd, status) && (status->st_mode & S_IFMT) == type &&
           status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH)) &&
           (type == S_IFDIR || status->st_nlink == 1);
}

static yk_status open_folder(const char *root, const yk_path *folder, yk_claim *claim)
{
    struct stat status;
    if (*root)
        (void)mkdir(yk_path_of("%s/run", root).text, 0755);
    (void)mkdir(folder->text, 0700);
    claim->folder = open(folder->text, O_RDONLY | O_DIRECTORY | CAREFULLY);
    if (claim->folder < 0)
        return YK_FAIL(YK_EIO, "%s: cannot keep a journal of hardware settings there: %s",
                       folder->text, strerror(errno));
    if (!is_ours_alone(claim->folder, S_IFDIR, &status))
        return YK_FAIL(YK_EIO,
                       "%s: another user could write there, so it is no place for journals of "
                       "hardware settings; remove it",
                       folder->text);
    return YK_OK;
}

/* The lock file keeps out this user's other processes and says who has it. Other users have other
 * folders, so the kernel's own folder of the device is locked too. Both end with their process. */
static yk_status lock(const char *root, const char *part, yk_claim *claim)
{
    struct stat status;
    char holder[24] = "";
    claim->lock =
        openat(claim->folder, yk_path_of("%s.lock", part).text, O_RDWR | O_CREAT | CAREFULLY, 0600);
    if (claim->lock < 0 || !is_ours_alone(claim->lock, S_IFREG, &status))
        return YK_FAIL(YK_EIO, "%s/%s.lock: %s; remove it", yk_claim_folder(root).text, part,
                       claim->lock < 0 ? strerror(errno) : "it is not this user's own file");
    if (flock(claim->lock, LOCK_EX | LOCK_NB)) {
        const long pid =
            read(claim->lock, holder, sizeof holder - 1) > 0 ? strtol(holder, NULL, 10) : 0;
        return YK_FAIL(YK_ERETRY, "process %ld is in charge of its settings", pid);
    }
    const yk_path device = strcmp(part, "cpu") != 0
                               ? yk_path_of("%s/sys/bus/pci/devices/%s", root, part)
                               : yk_path_of("%s/sys/devices/system/cpu/cpufreq", root);
    claim->device = open(device.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (claim->device >= 0 && flock(claim->device, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        return YK_FAIL(YK_ERETRY, "another user's process is in charge of its settings");
    const int length = snprintf(holder, sizeof holder, "%-11ld\n", (long)getpid());
    return yk_file_write_at(claim->lock, claim->path.text, holder, (size_t)length, 0);
}

yk_status yk_claim_take(const char *root, const char *part, yk_claim *claim)
{
    const yk_path folder = yk_claim_folder(root);
    *claim = (yk_claim){
        .folder = -1,
        .lock = -1,
        .device = -1,
        .path = yk_path_of("%s/%s" YK_JOURNAL_ENDING, folder.text, part),
        .boot = yk_sysfs_text(yk_path_of("%s/proc/sys/kernel/random", root).text, "boot_id")};
    snprintf(claim->name, sizeof claim->name, "%s" YK_JOURNAL_ENDING, part);
    yk_status status = open_folder(root, &folder, claim);
    if (status == YK_OK)
        status = lock(root, part, claim);
    if (status != YK_OK)
        yk_claim_drop(claim);
    return status;
}

void yk_claim_forget(yk_claim *claim)
{
    int *const descriptors[] = {&claim->device, &claim->lock, &claim->folder};
    for (size_t i = 0; i < YK_COUNT(descriptors); i++) {
        if (*descriptors[i] >= 0)
            close(*descriptors[i]);
        *descriptors[i] = -1;
    }
}

/* Closing alone would leave the locks to a child that has their descriptors, as one does that was
 * forked while the claim was being taken, or that is being spawned. */
void yk_claim_drop(yk_claim *claim)
{
    if (claim->device >= 0)
        (void)flock(claim->device, LOCK_UN);
    if (claim->lock >= 0)
        (void)flock(claim->lock, LOCK_UN);
    yk_claim_forget(claim);
}

/* `text` has room for MOST_BYTES. */
static size_t spell(const char *boot, const yk_changes *changes, char *text)
{
    int length = sprintf(text, TITLE "%d\nboot %.64s\n", VERSION, boot);
    for (const yk_change *c = changes->items; c < changes->items + changes->count; c++)
        length += sprintf(text + length, "%s %" PRId64 " %" PRId64 " %" PRId64 "\n", c->dial,
                          c->old, c->earlier, c->latest);
    const uint64_t sum = yk_checksum(text, (size_t)length);
    return (size_t)length + (size_t)sprintf(text + length, "end %016" PRIx64 "\n", sum);
}

/* Takes what it can. The journal is sound if spelling that gives the same text. */
static void parse(char *text, yk_path *boot, yk_changes *changes)
{
    strsep(&text, "\n");
    const char *line = strsep(&text, "\n");
    *boot = yk_path_of("%s", line && !strncmp(line, "boot ", 5) ? line + 5 : "");
    for (char *at; (at = strsep(&text, "\n")) && changes->count < YK_MOST_DIALS;) {
        yk_change *change = &changes->items[changes->count];
        snprintf(change->dial, sizeof change->dial, "%s", strsep(&at, " "));
        if (!at || !strcmp(change->dial, "end"))
            return;
        change->old = strtoll(at, &at, 10);
        change->earlier = strtoll(at, &at, 10);
        change->latest = strtoll(at, &at, 10);
        changes->count++;
    }
}

static yk_status set_aside(const yk_claim *claim, const char *fault)
{
    const yk_path aside = yk_path_of("%s.bad", claim->name);
    if (renameat(claim->folder, claim->name, claim->folder, aside.text))
        return YK_FAIL(YK_EIO, "%s %s, and cannot be moved: %s; remove it", claim->path.text, fault,
                       strerror(errno));
    return YK_FAIL(YK_EINPUT,
                   "%s %s, so nothing was restored from it. It is now %s; check the clock and the "
                   "power cap, which a reboot resets",
                   claim->path.text, fault, aside.text);
}

/* `text` is zeros, with room for MOST_BYTES twice. */
static yk_status read_journal(const yk_claim *claim, int fd, char *text, yk_changes *changes)
{
    struct stat status;
    if (fd < 0 || !is_ours_alone(fd, S_IFREG, &status))
        return set_aside(claim, "could have been written by another user");
    const ssize_t got = read(fd, text, MOST_BYTES - 1);
    if (got < 0)
        return YK_FAIL(YK_EIO, "%s: cannot read: %s", claim->path.text, strerror(errno));
    if (!strncmp(text, TITLE, strlen(TITLE)) && strtol(text + strlen(TITLE), NULL, 10) > VERSION)
        return YK_FAIL(YK_EIO, "%s is from a newer Yoke; run that one to restore the settings",
                       claim->path.text);
    char *copy = memcpy(text + MOST_BYTES, text, (size_t)got);
    yk_path boot;
    parse(copy, &boot, changes);
    if (spell(boot.text, changes, copy) != (size_t)got || memcmp(text, copy, (size_t)got) != 0)
        return set_aside(claim, "is damaged");
    if (strncmp(boot.text, claim->boot.text, 64) == 0)
        return YK_OK;
    changes->count = 0;
    return yk_claim_save(claim, changes);
}

yk_status yk_claim_load(const yk_claim *claim, yk_changes *changes)
{
    changes->count = 0;
    const int fd = openat(claim->folder, claim->name, O_RDONLY | CAREFULLY);
    if (fd < 0 && errno == ENOENT)
        return YK_OK;
    if (fd < 0 && errno != ELOOP && errno != EACCES)
        return YK_FAIL(YK_EIO, "%s: cannot open: %s", claim->path.text, strerror(errno));
    char *text = yk_calloc(2, MOST_BYTES);
    const yk_status status = text ? read_journal(claim, fd, text, changes) : YK_ENOMEM;
    free(text);
    if (fd >= 0)
        close(fd);
    if (status != YK_OK)
        changes->count = 0;
    return status;
}

yk_status yk_claim_save(const yk_claim *claim, const yk_changes *changes)
{
    if (!changes->count) {
        if (unlinkat(claim->folder, claim->name, 0) && errno != ENOENT)
            return YK_FAIL(YK_EIO, "%s: cannot remove: %s", claim->path.text, strerror(errno));
        return YK_OK;
    }
    char text[MOST_BYTES]; /* not from the heap, whose lock a thread in a signal handler may hold */
    const size_t length = spell(claim->boot.text, changes, text);
    const yk_path draft = yk_path_of("%s.new", claim->name);
    (void)unlinkat(claim->folder, draft.text, 0);
    const int fd = openat(claim->folder, draft.text, O_WRONLY | O_CREAT | O_EXCL | CAREFULLY, 0600);
    if (fd < 0)
        return YK_FAIL(YK_EIO, "%s: cannot create: %s", claim->path.text, strerror(errno));
    yk_status status = yk_file_write_at(fd, claim->path.text, text, length, 0);
    if (status == YK_OK && renameat(claim->folder, draft.text, claim->folder, claim->name))
        status = YK_FAIL(YK_EIO, "%s: cannot write: %s", claim->path.text, strerror(errno));
    close(fd);
    return status;
}
