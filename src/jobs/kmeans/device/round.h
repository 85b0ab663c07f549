/* A device's part in a round of Lloyd's algorithm.
 *
 * It labels a bite's rows afresh, and leaves its pieces one block of labels as their state. A
 * device with float64 also sums the moves, if there is room; otherwise the host does, as it merges.
 */
#ifndef YK_JOBS_KMEANS_DEVICE_ROUND_H
#define YK_JOBS_KMEANS_DEVICE_ROUND_H

#include "jobs/kmeans/sums.h"
#include "jobs/kmeans/sweep.h"

typedef struct yk_device_round {
    yk_cluster_sums *sums;
    bool holds_changes; /* the budget has room for a bite's */
} yk_device_round;

/* Sets up a round, and all but the `map` of its sweep's device part. */
void yk_device_round_plan(yk_cluster_sums *sums, yk_device_round *round, yk_sweep_device *device);

yk_status yk_device_round_map(const yk_device_round *round, const yk_bite *bite);
yk_status yk_device_round_merge(const yk_device_round *round, yk_visit *visit);

#endif
