/* Leases: how a job spreads over the ranks of a cluster, and resumes from a checkpoint.
 *
 * A job has two halves. Its *leader* runs on rank 0 alone, decides what comes next, and asks for
 * *rounds*: a header and a number of *units* of work. Its *worker* runs on every rank, 0 too. It is
 * leased runs of units, does them with all its lanes and devices, and gives *parts*: bytes that say
 * what they are of. The leader absorbs each unit's parts exactly once.
 *
 *     lead:    yk_leases_round() ....................................... absorb, absorb, absorb
 *     worker:    begin(header)   work(run)   work(run)   [collect]   ->  parts
 *
 * A worker holds only caches. It may miss whole rounds, be given any unit in any round, even twice,
 * and have its parts thrown away. So a part must follow from the header and its units alone.
 * On one rank without a checkpoint, all this comes down to plain calls on the caller's thread. */
#ifndef YOKE_LEASES_H
#define YOKE_LEASES_H

#include "yoke/dataset.h"

typedef struct yk_journal yk_journal;

/* The leader's handle. */
typedef struct yk_leases yk_leases;

/* The worker's handle, for the length of one call. */
typedef struct yk_lease yk_lease;

typedef struct yk_leased_job {
    size_t size;
    const char *name; /* for messages */
    void *context;    /* given to every function here */

    /* Runs on rank 0, on the caller's thread. */
    yk_status (*lead)(void *context, yk_leases *leases);

    /* The worker's functions run one at a time on the caller's thread; on rank 0, inside
     * yk_leases_round(). They may run sums and graphs that stay on their rank. */

    /* Optional. Comes before a rank's first work in a round. It drops anything not yet collected.
     * The header is aligned to 8 bytes, and lasts until the last `work` or `collect` of its round.
     */
    yk_status (*begin)(void *context, const void *header, size_t bytes);
    /* Does `count` units from `first` on. It adds their parts, or leaves that to `collect`. */
    yk_status (*work)(void *context, yk_lease *lease, int64_t first, int64_t count);
    /* For pooled rounds: adds the parts of all the work since `begin` or the last `collect`. */
    yk_status (*collect)(void *context, yk_lease *lease);
    /* Optional. Gets what yk_leases_announce() was given, on every rank but 0. */
    yk_status (*hear)(void *context, const void *news, size_t bytes);

    /* Optional: the job's journal, with its facts stated. The leases keep their own under it, and
     * save when it is due: only inside yk_leases_round(), on any thread, beside `work` but never
     * beside `absorb`. The journal's `save` adds the leader's state. After a resume, the leader's
     * first round that is neither `logged` nor `indivisible` must be the one that was under way, if
     * one was. */
    yk_journal *journal;
    bool local; /* the job stays on the calling rank, which leads it; the others need not call */

    /* For relayed rounds: adds a part that another rank collected to what `collect` will give. It
     * comes after this rank's own `work` in the round. */
    yk_status (*merge)(void *context, const void *part, size_t bytes);
} yk_leased_job;

typedef struct yk_leased_round {
    size_t size;
    const char *name;   /* rounds of one name share their ranks' measured speeds */
    const void *header; /* must not change during the round */
    size_t header_bytes;
    /* What a unit is must depend on the input and options alone. It is the least that a rank does
     * at a time, so a millisecond to a second of one core; up to a million of them are cheap. */
    int64_t units;
    const int64_t *only; /* optional: the round has just these units, which ascend */
    int64_t only_count;
    int64_t most_units; /* in one call of `work`, as to bound its parts; 0 for any number */

    /* Takes one part, aligned to 8 bytes: one call at a time, on any thread, perhaps beside rank
     * 0's own `work`. A failure ends the round. */
    yk_status (*absorb)(void *context, const void *part, size_t bytes);
    void *context;

    /* Parts are absorbed in the order of their units, and then in that of their adding. */
    bool ordered;
    /* A rank adds up its work, and `collect` hands it in: about once a round, and before a save. It
     * cannot be `ordered`. */
    bool pooled;
    /* Workers keep something per unit, so a unit goes where it was in the last such round with as
     * many units, unless moving it pays. */
    bool cached;
    /* What a checkpoint keeps. If 0, the set of units that are absorbed, beside the leader's state.
     * Otherwise the parts themselves, for good: after a resume, the round with the same number
     * absorbs them again, and leases only the rest. Such rounds need no `save`. */
    int64_t logged;
    bool indivisible; /* a checkpoint keeps nothing of it: saves come only before it starts */

    /* Optional. Unit i reads `unit_rows` rows from row i × unit_rows on, and is best done by a rank
     * that has them on its own disk. */
    const yk_dataset *dataset;
    int64_t unit_rows;

    /* Optional. If it has a stage, it is reported with `done` in proportion to the units that all
     * ranks have finished. */
    yk_progress progress;

    /* In a pooled round on many ranks, workers may `merge` each other's parts on their way to the
     * leader. */
    bool relayed;

    /* Optional, for input that no rank can read through another; not with `dataset` or `cached`.
     * Writes the ranks that have a unit's input, ascending, into room for all ranks, and gives
     * their number, or 0 for all. It may raise `*end` from `unit` + 1 to the first unit with
     * another answer. A unit goes to another rank only once these are all lost, so that `work` can
     * say what is missing. It gets `context`, on a cluster only, as the round starts. */
    int (*holders)(void *context, int64_t unit, int *ranks, int64_t *end);
} yk_leased_round;

/* Every rank calls this, and gets the status and message of `lead`. If `work` fails with YK_EINPUT
 * on several ranks, the round's error is that of the earliest unit. */
YK_API yk_status yk_leases_run(yk_runtime *runtime, const yk_leased_job *job);

/* Returns when every unit is absorbed. After a failure, `lead` can only return. */
YK_API yk_status yk_leases_round(yk_leases *leases, const yk_leased_round *round);

/* Between rounds: tells every living worker, in order, what it must not miss, such as the model. */
YK_API yk_status yk_leases_announce(yk_leases *leases, const void *news, size_t bytes);

/* Adds a copy of a part, which should be small beside the budget; an empty one is left out.
 * Thread-safe. */
YK_API yk_status yk_lease_add(yk_lease *lease, const void *part, size_t bytes);

/* YK_ECANCELLED once the round has ended without this work, which should then return that. It costs
 * an atomic load, so call it in each task. `lease` may be NULL. */
YK_API yk_status yk_lease_check(const yk_lease *lease);

/* Optional, and thread-safe: `share` of the present run, from 0 to 1, is done. It moves the round's
 * progress within a long run. */
YK_API void yk_lease_advance(yk_lease *lease, double share);

#endif
