/* Finds each row's nearest centre: bounds first, then the screen, then exact distances. */
#ifndef YK_JOBS_KMEANS_ASSIGN_H
#define YK_JOBS_KMEANS_ASSIGN_H

#include "jobs/kmeans/centers.h"

/* A piece's assignment. Distances here are in the frame, and not squared. */
typedef struct yk_assignment {
    int32_t *labels;
    float *uppers; /* at least the distance to the row's own centre */
    /* At most the distance to any other centre of a group: for each chunk of rows, for each group,
     * for each row. */
    float *bounds;
} yk_assignment;

static inline size_t yk_assignment_row_bytes(int64_t group_count)
{
    return (size_t)(2 + group_count) * sizeof(float);
}

/* The assignment of `rows` rows that is stored at `state`. */
static inline yk_assignment yk_assignment_at(const void *state, int64_t rows)
{
    float *words = (float *)state;
    return (yk_assignment){
        .labels = (int32_t *)words, .uppers = words + rows, .bounds = words + 2 * rows};
}

/* The rows of a piece whose label changed, or is new. */
typedef struct yk_movers {
    int32_t *rows;
    int64_t count;
} yk_movers;

size_t yk_assign_scratch(const yk_centers *centers, int64_t rows);

/* Assigns a piece's rows, unless it sets visit->gave_up. `before` is NULL, or holds their
 * assignment from before the centres' last move. The task's side input is the centres' strips. */
yk_status yk_assign(const yk_centers *centers, yk_visit *visit, const void *before, void *scratch,
                    void *after, yk_movers *movers);

/* Writes each row's exact squared distance to the centre it is labelled with. */
void yk_assign_distances(const yk_centers *centers, const yk_visit *visit, const int32_t *labels,
                         double *distances);

#endif
