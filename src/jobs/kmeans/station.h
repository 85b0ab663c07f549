/* One rank's part in k-means. The leader's code reads like the algorithm, and gives *orders*: news,
 * which every rank follows at once, and rounds, whose units are leased. On rank 0, the leader and
 * the worker share the station, so orders there copy nothing. */
#ifndef YK_JOBS_KMEANS_STATION_H
#define YK_JOBS_KMEANS_STATION_H

#include "jobs/kmeans/subset.h"
#include "jobs/kmeans/sums.h"
#include "yoke/checkpoint.h"
#include "yoke/kmeans.h"

/* About the most that a part or a piece of news holds, where it can be cut. */
#define YK_PART_BYTES (512 << 10)

typedef struct yk_station yk_station;
typedef struct yk_order yk_order;

/* What a worker does for one kind of order. News has only `begin`. Add each to station.c's list. */
typedef struct yk_duty {
    const char *name;
    yk_status (*begin)(yk_station *station, const yk_order *order);
    /* Does the points' present run. */
    yk_status (*work)(yk_station *station, const yk_order *order);
    yk_status (*collect)(yk_station *station);
    /* Optional. Adds another rank's part to what `collect` will give. */
    yk_status (*merge)(yk_station *station, const void *part, size_t bytes);
} yk_duty;

struct yk_order {
    const yk_duty *duty;
    const void *head; /* a struct of the duty's own, of a multiple of 8 bytes */
    size_t head_bytes;
    const void *body;
    size_t body_bytes;
};

#define YK_HEAD(value) .head = &(value), .head_bytes = sizeof(value)

/* What a rank keeps through Lloyd's iterations. */
typedef struct yk_lloyd_kit {
    yk_cluster_sums *sums; /* that moves go to: the leader's own when alone, or else `changes` */
    yk_cluster_sums changes;
    yk_limbs limbs;
    double *previous; /* the centres before their last move; NULL when alone */
    int64_t moving;   /* centres, when they were last regrouped; 0 before that */
} yk_lloyd_kit;

struct yk_station {
    int64_t k;
    int ranks;
    bool alone;          /* one rank and no checkpoint */
    yk_leases *leases;   /* NULL but on rank 0 */
    yk_journal *journal; /* that the leader's present stage keeps its own under */
    int64_t log_base;    /* what the numbers of its logged rounds count from */
    yk_order order;      /* of the present round */

    yk_points points;
    yk_packing packing; /* of the points, once they are seeded */
    yk_centers centers;
    yk_centers aside;       /* trials, fresh candidates or the previous centres */
    yk_subset rows;         /* candidates or a sample */
    double *seeds;          /* where greedy seeding puts its centres */
    const int64_t *weights; /* for that: how many rows each row stands for, or NULL */
    yk_lloyd_kit lloyd;
    yk_kmeans_model *model; /* the caller's to free */
    int64_t *sizes;         /* of the last labelling, or NULL if they are not wanted */
    bool labels_only;       /* its sink needs no distances */
    double inertia;
};

typedef struct yk_station_options {
    const yk_dataset *dataset;
    const yk_weights *weights;
    bool spherical;
    int64_t k;
    size_t state_bytes;
    bool local; /* the other ranks take no part */
    yk_journal *journal;
} yk_station_options;

/* Close it even if this fails. */
yk_status yk_station_open(yk_runtime *runtime, const yk_station_options *options,
                          yk_station *station);
void yk_station_close(yk_station *station);

/* Chooses the `packing` for so many passes with the station's k, and opens its centres. */
yk_status yk_station_equip(yk_station *station, int64_t passes, bool keeps_cells);

/* Calls `lead` on rank 0, and follows its orders on the others. */
yk_status yk_station_run(yk_station *station, yk_status (*lead)(void *context), void *context);

/* For the leader: calls `lead` with all its orders kept to rank 0, and no save among them. */
yk_status yk_station_withdraw(yk_station *station, yk_status (*lead)(void *context), void *context);

/* Has the other ranks follow some news; yk_station_tell() includes this one. */
yk_status yk_station_announce(yk_station *station, yk_order news);
yk_status yk_station_tell(yk_station *station, yk_order news);

/* Runs a round over the points' units. A `logged` number counts from `log_base`, and progress is in
 * rows. */
yk_status yk_station_round(yk_station *station, yk_order order, yk_leased_round round);

/* Opens a journal under another, or gives NULL if that is. */
yk_status yk_kmeans_journal(yk_journal *parent, const char *name,
                            yk_status (*save)(void *context, yk_journal *journal), void *context,
                            yk_journal **journal);

/* Ends a stage: forgets its journal after success, and closes that. Gives `status` back. */
yk_status yk_kmeans_conclude(yk_journal *journal, yk_status status);

/* Frees what seeding and iterations needed beside the centres and the pieces' state. */
void yk_station_tidy(yk_station *station);

/* The bytes of `count` rows of doubles. */
static inline size_t yk_station_bytes(const yk_station *station, int64_t count)
{
    return (size_t)(count * station->points.columns) * sizeof(double);
}

/* How many such rows make a part. */
static inline int64_t yk_station_part_rows(const yk_station *station)
{
    return yk_max(1, YK_PART_BYTES / (int64_t)yk_station_bytes(station, 1));
}

/* A saved part or state that passed its checksum can be wrong only if something else wrote it. */
static inline yk_status yk_station_check_part(bool fits)
{
    return fits ? YK_OK
                : YK_FAIL(YK_EINPUT, "k-means' partial results do not fit its input; if it resumed "
                                     "from a checkpoint, delete that folder to start afresh");
}

/* Copies rows from an order. On rank 0 they may be in their place already. */
void yk_station_copy(double *values, const yk_order *order);

/* Makes the first `k` of the leader's `centers.values` every rank's centres, afresh. */
yk_status yk_station_place(yk_station *station, int64_t k);

extern const yk_duty yk_duty_survey, yk_duty_draw, yk_duty_sample, yk_duty_seeding, yk_duty_seeds,
    yk_duty_settle, yk_duty_recount, yk_duty_find, yk_duty_try, yk_duty_candidates, yk_duty_weigh,
    yk_duty_elect, yk_duty_recall, yk_duty_assign, yk_duty_hunt, yk_duty_move, yk_duty_label,
    yk_duty_model, yk_duty_verdict, yk_duty_mean;

#endif
