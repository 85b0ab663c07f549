/* Every row is a candidate of every lane. */
#include "jobs/knn/unscreened.h"

enum {
    WIDE_COLUMNS = 64 /* from which an exact distance costs more than its place in a list */
};

bool yk_knn_is_unscreened(const yk_knn_job *job, int64_t queries)
{
    const bool tiled = job->metric.rule.kind == YK_METRIC_EUCLIDEAN &&
                       yk_dataset_columns(job->base) >= WIDE_COLUMNS;
    return yk_knn_metric_is_direct(&job->metric) &&
           (queries <= (tiled ? 2 * YK_TOGETHER : YK_TOGETHER) ||
            (tiled && job->k > yk_dataset_rows(job->base) / 4));
}

/* Settles the rows from `first` to `end`. */
static yk_status settle_all(const yk_knn_panel *panel, int64_t first, int64_t end)
{
    const bool together = panel->block->job->metric.rule.kind == YK_METRIC_EUCLIDEAN;
    for (yk_knn_lane *lane = panel->lanes; lane < panel->lanes + panel->count; lane++) {
        lane->count = (int32_t)(end - first);
        for (int32_t i = 0; i < end - first; i++)
            lane->rows[i] = (int32_t)first + i;
    }
    for (int64_t at = first; at < end; at += panel->cached_rows) {
        int64_t i = 0;
        for (; together && i + YK_TOGETHER <= panel->count; i += YK_TOGETHER)
            yk_knn_lanes_measure(panel->block, &panel->lanes[i],
                                 yk_min(end, at + panel->cached_rows));
        for (; i < panel->count; i++)
            yk_knn_lane_measure(panel->block, &panel->lanes[i], at + panel->cached_rows);
        YK_TRY(yk_task_check(panel->task));
    }
    for (yk_knn_lane *lane = panel->lanes; lane < panel->lanes + panel->count; lane++) {
        if (lane->own_row >= first && lane->own_row < end) {
            lane->measured = --lane->count;
            lane->rows[lane->own_row - first] = lane->rows[lane->count];
            lane->keys[lane->own_row - first] = lane->keys[lane->count];
        }
        yk_knn_lane_settle(panel->block, lane);
    }
    return YK_OK;
}

/* Among floats, a bad value shows in its key, unless the query has no length. */
yk_status yk_knn_settle_unscreened(const yk_knn_panel *panel, bool checked)
{
    const yk_knn_job *job = panel->block->job;
    const yk_kernels *kernels = job->metric.rule.kernels;
    const int64_t stretch = yk_min(panel->block->capacity, yk_max(panel->cached_rows, job->k));
    const bool shows =
        checked || (panel->block->base.single && kernels->norm(panel->lanes->query->row) > 0);
    for (int64_t at = 0; at < panel->block->rows; at += stretch) {
        const int64_t count = yk_min(stretch, panel->block->rows - at);
        const yk_row rows = yk_row_at(panel->block->base, at);
        YK_TRY(settle_all(panel, at, at + count));
        if (panel->block->suspect ||
            !(shows || kernels->range(rows, count).largest <= YK_VALUE_LIMIT))
            YK_TRY(yk_rows_check(job->base, rows, panel->block->position + at, count));
    }
    return YK_OK;
}
