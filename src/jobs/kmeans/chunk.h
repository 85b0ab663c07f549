/* The rows of a piece that are being assigned together, shared by assign.c and resolve.c. */
#ifndef YK_JOBS_KMEANS_CHUNK_H
#define YK_JOBS_KMEANS_CHUNK_H

#include "jobs/kmeans/assign.h"

typedef struct yk_candidate {
    int32_t center;
    float *lower;
} yk_candidate;

/* Rows are numbered within the chunk. "Lowers" bound squared distances in the frame. */
typedef struct yk_chunk {
    const yk_centers *centers;
    const yk_points *points;
    const yk_kernels *kernels;
    const yk_visit *visit;
    int64_t first; /* within the piece */
    int64_t count;
    const void *packed;
    yk_assignment now;
    const float *old_bounds; /* NULL if the rows had no centre, and their labels are -1 */
    yk_movers *movers;
    yk_doubts doubts; /* of the piece so far */

    float *lowers;     /* count × slots, where screened; infinite for the row's own centre */
    float *own_lowers; /* for the rows that were screened */
    uint8_t *rungs;    /* group_count × count: how far a row screened a group, if it did */
    int32_t *list;     /* count rows */
    float *roots;      /* for the listed rows */
    int32_t *slots;    /* within one group */
    yk_candidate *candidates; /* of one row */
    int32_t *touched;         /* their groups */
    yk_packed *fine_row;
    int32_t *leaders;   /* for each doubtful row, the slot with the least lower bound */
    yk_nearest nearest; /* where the centres are few */
} yk_chunk;

/* The bound on the centres of a group that a row did not screen. `drift` is that of the next rung,
 * and so NaN if there are none. */
static inline float yk_unscreened(const float *old_bounds, int64_t at, float drift)
{
    return old_bounds && !isnan(drift) ? yk_aged(old_bounds[at], drift) : YK_NO_CENTER;
}

/* Decides the first `count` rows of `list`, whose screens left another centre in the running. */
void yk_chunk_resolve(yk_chunk *chunk, int64_t count);

#endif
