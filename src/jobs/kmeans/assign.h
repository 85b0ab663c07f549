/* Finds each row's nearest centre: bounds first, then the screen, then exact distances. */
#ifndef YK_JOBS_KMEANS_ASSIGN_H
#define YK_JOBS_KMEANS_ASSIGN_H

#include "jobs/kmeans/centers.h"

/* A piece's assignment. Distances here are in the frame, and not squared. */
typedef struct yk_assignment {
    int32_t *labels;
    float *uppers; /* at least the distance to the row's own centre */
    /* With groups, at most the distance to any other centre of one: for each chunk of rows, for
     * each group, for each row. */
    float *bounds;
    /* With pairs, for each row: one over its unit, and for each slot a bound. See math/pairs.h. */
    float *scales;
    int16_t *pairs;
} yk_assignment;

size_t yk_assignment_row_bytes(int64_t k, int64_t columns, bool paired);

size_t yk_assignment_bytes_of(const yk_centers *centers);

/* The assignment of `rows` rows that is stored at `state`, from a chunk's `first` row on. */
yk_assignment yk_assignment_at(const yk_centers *centers, const void *state, int64_t rows,
                               int64_t first);

/* The rows of a piece whose label changed, or is new. */
typedef struct yk_movers {
    int32_t *rows; /* with room for one more than the piece has */
    int64_t count;
} yk_movers;

/* Adds rows that are counted from the piece's row `first`, unless `movers` is NULL. */
static inline void yk_movers_add(yk_movers *movers, int64_t first, const yk_row_list *changed)
{
    if (!movers)
        return;
    int32_t *moved = movers->rows + movers->count;
    for (int64_t i = 0; i < changed->count; i++)
        moved[i] = (int32_t)first + changed->rows[i];
    movers->count += changed->count;
}

/* Where an assignment goes: all of it, or else only its labels. */
typedef struct yk_assigned {
    void *state;
    int32_t *labels;
    yk_movers *movers; /* may be NULL */
    /* Optional, for the labels of rows that had none: a squared distance for each. A row with no
     * centre within that may get the label -1. */
    const double *ceilings;
} yk_assigned;

size_t yk_assign_scratch(const yk_centers *centers, int64_t rows);

/* Assigns a piece's rows, unless it sets visit->gave_up. `before` is NULL, or holds their
 * assignment from before the centres' last move. The task's side input is the centres' strips. */
yk_status yk_assign(const yk_centers *centers, yk_visit *visit, const void *before, void *scratch,
                    yk_assigned after);

/* Writes each row's exact squared distance to the centre it is labelled with; infinite for -1. */
void yk_assign_distances(const yk_centers *centers, const yk_visit *visit, const int32_t *labels,
                         double *distances);

#endif
