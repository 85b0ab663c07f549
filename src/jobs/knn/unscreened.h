/* A scan without a screen, for very few queries or a k near the base's size. */
#ifndef YK_JOBS_KNN_UNSCREENED_H
#define YK_JOBS_KNN_UNSCREENED_H

#include "jobs/knn/lane.h"
#include "yoke/task.h"

/* Whether a batch's exact distances to all rows cost less than a screen and those that it leaves.
 */
bool yk_knn_is_unscreened(const yk_knn_job *job, int64_t queries);

/* Open lanes, each with its own `keys`. */
typedef struct yk_knn_panel {
    yk_knn_block *block;
    yk_knn_lane *lanes;
    int64_t count;
    int64_t cached_rows; /* that all lanes take before they go on */
    const yk_task *task;
} yk_knn_panel;

/* Settles all the block's rows, and refuses a bad value unless they have been `checked`. */
yk_status yk_knn_settle_unscreened(const yk_knn_panel *panel, bool checked);

#endif
