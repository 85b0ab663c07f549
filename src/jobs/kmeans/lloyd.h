/* Lloyd's rounds, and the labelling that ends them. */
#ifndef YK_JOBS_KMEANS_LLOYD_H
#define YK_JOBS_KMEANS_LLOYD_H

#include "jobs/kmeans/sums.h"
#include "jobs/kmeans/survey.h"
#include "jobs/kmeans/sweep.h"
#include "yoke/kmeans.h"

typedef struct yk_outcome {
    int64_t iterations;
    bool converged;
    double inertia;
} yk_outcome;

/* Moves the centres until they settle, and sets the outcome's `iterations` and `converged`. The
 * pieces must have no state; they are left with the assignment from before the last move. */
yk_status yk_lloyd_run(yk_centers *centers, yk_survey *survey, const yk_kmeans_options *options,
                       yk_outcome *outcome);

/* Moves the centres to their clusters' means, after giving each empty cluster one of the rows that
 * are farthest from their centres. The pieces' state is the assignment that `sums` holds. */
yk_status yk_lloyd_update(yk_centers *centers, yk_cluster_sums *sums);

/* Labels every row with its nearest centre, starting from the pieces' state if they have one.
 * `sink` and `sizes` may be NULL. `last` says that the rows will not be needed again. */
yk_status yk_label(yk_centers *centers, const yk_match_sink *sink, bool last, int64_t *sizes,
                   double *inertia);

#endif
