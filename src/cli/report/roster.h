/* The devices of a run, of which a simulation may have thousands, found by name. */
#ifndef YK_CLI_REPORT_ROSTER_H
#define YK_CLI_REPORT_ROSTER_H

#include <stdbool.h>
#include <stddef.h>

enum {
    CLI_NAME_BYTES = 256, /* longer names of jobs, operators and devices are cut */
    CLI_ROSTER_BUCKETS = 4096
};

typedef struct cli_member {
    struct cli_member *next, *next_in_bucket;
    int number; /* from 1, in the order in which they became known */
    int lanes;
    size_t memory;
    bool failed;
    size_t traced_memory;    /* the last that the trace gave */
    struct cli_group *group; /* NULL until the page needs it */
    char name[];
} cli_member;

/* Starts zeroed. */
typedef struct cli_roster {
    cli_member *first, *last, *buckets[CLI_ROSTER_BUCKETS];
    int count;
} cli_roster;

size_t cli_hash_name(const char *name);

/* Adds the device if it is new. NULL if there is no memory for that. */
cli_member *cli_roster_find(cli_roster *roster, const char *name);

void cli_roster_release(cli_roster *roster);

#endif
