/* What the lessor's files share: units, ranks, the queues of free units, and the learned paces. */
#ifndef YK_POLICY_LESSOR_BOOKS_H
#define YK_POLICY_LESSOR_BOOKS_H

#include "policy/lessor.h"

enum {
    YK_NOBODY = -1,
    YK_HOLDERS = 2,     /* of a unit: one rank, and its duplicate */
    YK_MOST_AHEAD = 16, /* leases that a rank has at once */
    YK_LESSOR_KINDS = 16
};

/* What a unit costs a rank. */
typedef enum yk_warmth {
    YK_WARM,   /* it has the unit's cache */
    YK_COLD,   /* it has not */
    YK_REMOTE, /* nor its input */
    YK_WARMTHS
} yk_warmth;

typedef struct yk_unit {
    int32_t before, after; /* in its queue */
    int32_t queue;         /* a rank, the common queue, or YK_NOBODY */
    int32_t home;          /* its set of homes */
    int32_t holders[YK_HOLDERS];
    int32_t next_held[YK_HOLDERS]; /* by that holder */
    uint8_t warmth;                /* for its queue's rank */
    bool done;
} yk_unit;

typedef struct yk_unit_queue {
    int32_t first, last;
    int64_t count;
    int64_t by_warmth[YK_WARMTHS];
} yk_unit_queue;

/* Ranks that have the same units on their disks. */
typedef struct yk_home_set {
    int *ranks; /* ascending */
    int count;
    int64_t units;
} yk_home_set;

typedef struct yk_timing {
    double seconds;
    double units;
} yk_timing;

typedef struct yk_holding {
    int64_t count;
    yk_warmth warmth;
} yk_holding;

typedef struct yk_tenant {
    yk_holding leases[YK_MOST_AHEAD]; /* the oldest first */
    int lease_count;
    int32_t first_held, last_held; /* its worked units, then its leased ones */
    int64_t held, worked;
    double since; /* when it last began a lease, or ran out of them */
    double grace; /* what it is paying in this round for units that were moved to it for good */
    bool doubled; /* what it holds is on offer to the others */
    bool is_home; /* of any unit */
    bool passed;  /* its pool has left */
    int inbound;  /* pools on their way to it; for rank 0, to the leader */
    int next_in_pool;
    yk_timing recent[YK_REMOTE], total[YK_REMOTE]; /* in this round */
} yk_tenant;

/* A unit takes a rank its slowness times the level. */
typedef struct yk_paces {
    double level[YK_REMOTE]; /* 0 if unknown */
    double *slowness;        /* by rank */
    int *samples;            /* by rank: the rounds in which it was timed */
    double unrest;           /* the mean of |log| of a round's slowness over the expected */
    int64_t rounds;
} yk_paces;

struct yk_lessor {
    int ranks;
    bool *lost, *paused;
    int working; /* ranks that are neither */
    yk_tenant *tenants;
    yk_unit_queue *queues; /* by rank, and then the common one */
    yk_paces kinds[YK_LESSOR_KINDS];
    yk_lease_counts counts;
    yk_timing link;   /* of recent fetches: their seconds, and what the terms made of them */
    int32_t *keepers; /* of the last cached round */
    int64_t keeper_count;

    /* The present round. */
    yk_lease_terms terms;
    yk_paces *paces;
    yk_unit *units;
    yk_home_set *homes;
    int home_count;
    int64_t left, queued;
    bool has_doubled;
    yk_timing worked;
    yk_timing timed[YK_REMOTE]; /* with units weighted by slowness */
    double heard_at;            /* of the latest lease that was worked */
    double start, now;          /* NaN until the first lease */
};

static inline bool yk_unit_is_unplanned(const yk_unit *unit)
{
    return unit->queue == YK_NOBODY && !unit->done;
}

static inline bool yk_lessor_is_at_work(const yk_lessor *lessor, int rank)
{
    return !lessor->lost[rank] && !lessor->paused[rank];
}

/* lessor.c */
yk_warmth yk_lessor_warmth(const yk_lessor *lessor, int32_t unit, int rank);
/* Takes a unit out of its queue, if any, and puts it in another before `anchor`, or else last. */
void yk_lessor_enqueue(yk_lessor *lessor, int32_t unit, int queue, int32_t anchor);
void yk_lessor_hold(yk_lessor *lessor, int32_t unit, int rank);
/* The first of a unit's homes that lives and is not `other_than`; or YK_NOBODY. */
int yk_lessor_living_home(const yk_lessor *lessor, int32_t unit, int other_than);
/* Whether this rank holds a bound unit that no other could be leased. */
bool yk_lessor_is_irreplaceable(const yk_lessor *lessor, int rank);
/* Offers what only this rank holds to the others too. */
void yk_lessor_double(yk_lessor *lessor, int rank);

/* lessor_pace.c */
bool yk_lessor_is_timed(const yk_lessor *lessor);
/* What a unit takes more away from its homes: `terms.fetch`, or more if the link is slower. */
double yk_lessor_fetch(const yk_lessor *lessor);
/* What the policy charges beyond that for moving a unit to where it has this warmth. */
double yk_lessor_toll(const yk_lessor *lessor, yk_warmth warmth);
double yk_lessor_pace(const yk_lessor *lessor, int rank, yk_warmth warmth);
double yk_lessor_queue_seconds(const yk_lessor *lessor, int rank);
/* Until it has done the leases that it has. One that is late is expected to be as late again. */
double yk_lessor_backlog(const yk_lessor *lessor, int rank);
void yk_lessor_time(yk_lessor *lessor, int rank, yk_holding lease, double seconds);
/* Learns from the round that has ended, and turns to the paces of another kind. */
void yk_lessor_turn(yk_lessor *lessor, int kind);

/* lessor_homes.c */
yk_status yk_lessor_find_homes(yk_lessor *lessor);
void yk_lessor_forget_homes(yk_lessor *lessor);

/* lessor_plan.c: puts every unit in a queue. */
yk_status yk_lessor_plan(yk_lessor *lessor);

/* lessor_policy.c: lets the policy queue units that have homes. It may leave some. */
yk_status yk_lessor_consult(yk_lessor *lessor);

#endif
