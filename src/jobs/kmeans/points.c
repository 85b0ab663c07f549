/* Cutting a data set into pieces, and choosing how to screen it. */
#include "jobs/kmeans/points.h"

enum {
    FRAME_ROWS = 3000, /* centres can lie close to the mean, and bounds widen with their reach */
    PIECES_PER_LANE = 12,
    SMALLEST_PIECE = 1024,
    ROW_SCRATCH = 32, /* the most that a sweep's scratch takes per row, packed rows aside */
};

yk_status yk_points_open(yk_runtime *runtime, const yk_dataset *dataset, bool spherical,
                         size_t state_bytes, yk_points *points)
{
    yk_points made = {.runtime = runtime,
                      .memory = yk_runtime_memory(runtime),
                      .kernels = yk_kernels_get(),
                      .dataset = dataset,
                      .rows = yk_dataset_rows(dataset),
                      .columns = yk_dataset_columns(dataset),
                      .spherical = spherical,
                      .state_bytes = state_bytes};
    YK_TRY(
        yk_rows_frame(made.memory, dataset, YK_FORM_SQUARES, spherical, FRAME_ROWS, &made.frame));
    const yk_precision wanted = made.columns <= YK_FLOAT32_COLUMNS  ? YK_FLOAT32
                                : made.columns <= YK_NARROW_COLUMNS ? YK_INT16
                                                                    : YK_INT8;
    made.layout = yk_layout_of(&made.frame, yk_precision_from(made.kernels, wanted));

    const int64_t share = made.rows / ((int64_t)yk_runtime_lanes(runtime) * PIECES_PER_LANE);
    const size_t row_bytes = made.layout.row_bytes + 2 * state_bytes + ROW_SCRATCH;
    const int64_t most_rows =
        yk_min(yk_max(share, SMALLEST_PIECE), yk_dataset_block_rows(runtime, row_bytes));
    const yk_status status = yk_pieces_cut(runtime, dataset, most_rows, &made.pieces);
    if (status != YK_OK) {
        yk_rows_frame_free(made.memory, &made.frame);
        return status;
    }
    *points = made;
    return YK_OK;
}

void yk_points_close(yk_points *points)
{
    if (!points->pieces.at)
        return;
    yk_pieces_free(&points->pieces);
    yk_rows_frame_free(points->memory, &points->frame);
    *points = (yk_points){0};
}

/* Packed rows that spilled would cost more than packing again, so only a part that stays in
 * memory is kept, beside room for the tasks. */
void yk_points_keep_packed(yk_points *points, size_t reserved)
{
    const size_t available = yk_memory_available(points->memory);
    points->packed_room = available > reserved ? (available - reserved) / 2 : 0;
}

void yk_points_forget(yk_points *points)
{
    for (int64_t i = 0; i < points->pieces.count; i++) {
        yk_piece *piece = &points->pieces.at[i];
        yk_block_release(piece->state);
        piece->state = NULL;
        piece->bounded = false;
    }
}

yk_status yk_points_gather(const yk_points *points, const int64_t *rows, int64_t count,
                           double *values)
{
    YK_TRY(yk_dataset_gather(points->dataset, rows, count, values));
    for (int64_t i = 0; i < count; i++) {
        double *row = values + i * points->columns;
        const yk_row view = yk_row_of_doubles(row, points->columns);
        YK_TRY(yk_rows_check(points->dataset, view, rows[i], 1));
        if (points->spherical)
            points->kernels->widen(view, true, row);
    }
    return YK_OK;
}

bool yk_points_too_coarse(const yk_points *points, const yk_doubts *doubts, int64_t rows,
                          int64_t slots)
{
    /* In cycles. Most of a doubtful row's cost is fetching it; a finer screen fetches and
     * multiplies twice as much. A few unlucky rows are not enough to decide on. */
    const double columns = (double)points->columns;
    const double rechecking =
        (double)doubts->rows * (columns + 250) + (double)doubts->pairs * (columns / 8 + 30);
    const double refining =
        (double)yk_max(rows, 256) *
        ((double)points->layout.words * 0.7 + (double)slots * yk_screen_cost(&points->layout));
    return points->layout.precision != YK_FLOAT32 && rechecking > refining;
}
