/* Choosing the first centres. */
#ifndef YK_JOBS_KMEANS_SEED_H
#define YK_JOBS_KMEANS_SEED_H

#include "jobs/kmeans/station.h"

/* The most that seeding keeps per row: its squared distance from the seeds so far, and then which
 * is the nearest. A state's stamp is the number of seeds that it has taken in. */
#define YK_SEED_STATE_BYTES 12

/* These two are for the leader. Each writes k rows to the station's `seeds`. */

/* Greedy k-means++. */
yk_status yk_seed_greedy(yk_station *station, int64_t k, uint64_t seed);

/* k-means||: a few passes gather several times k candidates, and k-means++ chooses among them. */
yk_status yk_seed_scalable(yk_station *station, int64_t k, uint64_t seed);

/* Greedy seeding screens packed rows, and the other has too many candidates to do without. */
static inline yk_packing yk_seed_packing(const yk_station *station, bool greedy)
{
    return station->packing == YK_PACK_CELLS && !greedy ? YK_PACK_CELLS : YK_PACK_ROWS;
}

/* Clears every rank's state, and gives it room for `most` centres aside. */
yk_status yk_seed_begin(yk_station *station, int64_t most, bool greedy);

/* Some seeds, to be taken in by the rows' state. */
typedef struct yk_intake {
    int64_t first; /* the number of the first of them */
    bool owners;   /* if false, the state has zeros in place of which is the nearest */
} yk_intake;

/* Makes the visit's state, given its rows' nearest among those seeds. Earlier seeds win ties. */
yk_status yk_seed_take_in(const yk_intake *intake, yk_visit *visit, const int32_t *labels,
                          const double *distances, void **state);

/* Has the pieces of the present run that this rank did not follow take in the first `count` seeds:
 * with `owners`, of the station's `rows`, and otherwise of its `seeds`. */
yk_status yk_seed_catch_up(yk_station *station, int64_t count, bool owners);

#endif
