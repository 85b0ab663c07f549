/* A list of devices, with a hash table over it. */
#include "cli/report/roster.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

size_t cli_hash_name(const char *name)
{
    size_t hash = 0;
    for (size_t i = 0; i < CLI_NAME_BYTES - 1 && name[i]; i++)
        hash = hash * 31 + (unsigned char)name[i];
    return hash;
}

cli_member *cli_roster_find(cli_roster *roster, const char *name)
{
    const size_t length = strnlen(name, CLI_NAME_BYTES - 1);
    cli_member **link = &roster->buckets[cli_hash_name(name) % CLI_ROSTER_BUCKETS];
    while (*link && strncmp((*link)->name, name, CLI_NAME_BYTES - 1) != 0)
        link = &(*link)->next_in_bucket;
    if (*link)
        return *link;
    cli_member *member = yk_calloc(1, sizeof *member + length + 1);
    if (!member)
        return NULL;
    memcpy(member->name, name, length);
    member->number = ++roster->count;
    *(roster->last ? &roster->last->next : &roster->first) = member;
    return *link = roster->last = member;
}

void cli_roster_release(cli_roster *roster)
{
    for (cli_member *member = roster->first, *next; member; member = next) {
        next = member->next;
        free(member);
    }
}
