/* Choosing the first centres. Each function writes k rows to `values`, uses the pieces' state while
 * it runs, and leaves them none. */
#ifndef YK_JOBS_KMEANS_SEED_H
#define YK_JOBS_KMEANS_SEED_H

#include "jobs/kmeans/points.h"

/* The most that seeding keeps per row. */
#define YK_SEED_STATE_BYTES 12

/* Greedy k-means++. `weights`, if not NULL, says how many rows each row stands for. */
yk_status yk_seed_greedy(yk_points *points, const int64_t *weights, int64_t k, uint64_t seed,
                         double *values);

/* k-means||: a few passes gather several times k candidates, and k-means++ chooses among them. */
yk_status yk_seed_scalable(yk_points *points, int64_t k, uint64_t seed, double *values);

#endif
