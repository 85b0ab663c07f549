/* What the policies that plan ahead work out first: where each class may go, and when all the work
 * could be done. */
#ifndef YK_POLICY_OUTLOOK_H
#define YK_POLICY_OUTLOOK_H

#include "policy/board.h"

/* One of a class's homes, or any site of a type. Times are above 0 and far from overflow. */
typedef struct yk_option {
    int site; /* -1 for any */
    int type;
    double first; /* for one task alone */
    double pace;  /* per task, in full bites */
} yk_option;

/* A class that has ready tasks and somewhere to run them. */
typedef struct yk_prospect {
    int which;
    int option_count;
    yk_option *options; /* the fastest first */
    double tasks;       /* to be done by the end, counted in tasks like the oldest */
    double stake;       /* how many times slower the next best type is; may be infinite */
} yk_prospect;

/* The sites of one type. */
typedef struct yk_pool {
    int *sites;
    int site_count;
    int64_t lanes;
    double wait; /* the least of theirs */
    double room; /* scratch */
} yk_pool;

/* Some of a site's lanes, which come free at about the same time. */
typedef struct yk_shift {
    int lanes;
    double wait;
} yk_shift;

typedef struct yk_outlook {
    const yk_board *board;
    yk_prospect *prospects; /* the highest stake first */
    int prospect_count;
    int64_t option_count;
    yk_pool *pools;        /* by type */
    yk_shift (*shifts)[2]; /* by site: the lanes that are free first, and the others */
    double *room;          /* by site; scratch */
    double end;
    void *memory; /* to free() */
} yk_outlook;

typedef struct yk_outlook_terms {
    double transfer_weight; /* how many times a transfer's seconds count */
    bool coming;            /* the end includes tasks that are expected but not ready */
} yk_outlook_terms;

/* False without memory. */
bool yk_outlook_make(const yk_board *board, yk_outlook_terms terms, yk_outlook *outlook);

/* Whether a task that took the first free lane there would be done by `end`. */
static inline bool yk_option_is_in_time(const yk_outlook *outlook, const yk_option *option,
                                        double end)
{
    const double wait = option->site < 0 ? outlook->pools[option->type].wait
                                         : outlook->shifts[option->site][0].wait;
    return wait + option->first <= end;
}

/* For sorting: -1, 0 or 1. */
static inline int yk_order(double a, double b)
{
    return (a > b) - (a < b);
}

#endif
