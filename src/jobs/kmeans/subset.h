/* Chosen rows, copied into a data set of their own that spills like any other. */
#ifndef YK_JOBS_KMEANS_SUBSET_H
#define YK_JOBS_KMEANS_SUBSET_H

#include "jobs/kmeans/points.h"

/* Start zeroed. */
typedef struct yk_subset {
    yk_block **blocks;
    int64_t block_count;
    int64_t rows;
} yk_subset;

/* Appends rows of the points, as they are clustered if `as_clustered`, or else as they are. */
yk_status yk_subset_add(yk_subset *subset, const yk_points *points, const int64_t *rows,
                        int64_t count, bool as_clustered);

void yk_subset_close(yk_subset *subset);

/* Draws distinct rows, every set being equally likely, in ascending order (Knuth's algorithm S). */
typedef struct yk_draw {
    uint64_t seed;
    int64_t rows;
    int64_t wanted; /* still to be drawn */
    int64_t next;
} yk_draw;

/* Draws up to `most` more rows, and gives how many. */
int64_t yk_draw_rows(yk_draw *draw, int64_t most, int64_t *rows);

/* A data set of `count` random rows. */
yk_status yk_subset_sample(const yk_points *points, int64_t count, uint64_t seed,
                           yk_dataset **sample);

#endif
