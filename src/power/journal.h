/* The files that guard one part: a lock, and a journal of the settings to put back. They are in a
 * folder that only this user can write, /run/yoke for root and otherwise /tmp/yoke-UID. */
#ifndef YK_POWER_JOURNAL_H
#define YK_POWER_JOURNAL_H

#include "power/sysfs.h"

#define YK_JOURNAL_ENDING ".journal"

/* A dial that has been changed. `earlier` is the last setting that it has shown. It may read as
 * that or as `latest`, which takes time to show, and before which its process can die. */
typedef struct yk_change {
    char dial[YK_NAME_BYTES];
    int64_t old, earlier, latest;
} yk_change;

typedef struct yk_changes {
    int count;
    yk_change items[YK_MOST_DIALS];
} yk_changes;

typedef struct yk_claim {
    int folder, lock, device; /* descriptors, or -1 */
    char name[YK_NAME_BYTES + sizeof YK_JOURNAL_ENDING];
    yk_path path; /* the journal's, for messages */
    yk_path boot;
} yk_claim;

yk_path yk_claim_folder(const char *root);

/* YK_ERETRY if another has the part of that name, and YK_EIO if the folder is not safe. */
yk_status yk_claim_take(const char *root, const char *part, yk_claim *claim);
void yk_claim_drop(yk_claim *claim);

/* For a forked child, whose parent keeps the claim. */
void yk_claim_forget(yk_claim *claim);

/* Gives none if there is no journal, or one from before the last boot, which is removed. One that
 * is damaged or is not this user's is set aside, with YK_EINPUT. */
yk_status yk_claim_load(const yk_claim *claim, yk_changes *changes);

/* Replaces the journal at once, or with no changes removes it. It does not wait for the disk, which
 * can take seconds: what a crash of the machine loses of it, the reboot has reset. */
yk_status yk_claim_save(const yk_claim *claim, const yk_changes *changes);

#endif
