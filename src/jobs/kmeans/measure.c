/* Measuring a piece on the CPU, and a bite on a device. */
#include "jobs/kmeans/measure.h"

#include "jobs/kmeans/assign.h"
#include "jobs/kmeans/device/bite.h"

enum {
    STRETCH_ROWS = 1 << 20, /* of a bite, measured in one call */
    ROW_BYTES = sizeof(double) + sizeof(int32_t)
};

typedef struct room {
    double *distances;
    int32_t *labels;
    void *assigning;
} room;

static size_t lay_out(const yk_centers *centers, int64_t rows, room *r, void *memory)
{
    yk_arena arena = {.memory = memory};
    r->assigning = yk_arena_take(&arena, 1, yk_assign_scratch(centers, rows));
    YK_TAKE(&arena, r->labels, rows);
    YK_TAKE(&arena, r->distances, rows);
    return arena.used;
}

size_t yk_measure_scratch(const yk_centers *centers, int64_t rows)
{
    room sizing;
    return lay_out(centers, rows, &sizing, NULL);
}

yk_status yk_measure_piece(const yk_sweep *sweep, yk_visit *visit, void *scratch)
{
    const yk_piece *piece = visit->piece;
    room r;
    lay_out(sweep->centers, piece->rows, &r, scratch);
    YK_TRY(yk_assign(
        sweep->centers, visit, piece->bounded ? visit->state : NULL, r.assigning,
        (yk_assigned){.labels = r.labels, .ceilings = sweep->improves ? visit->state : NULL}));
    if (visit->gave_up)
        return YK_OK;
    yk_assign_distances(sweep->centers, visit, r.labels, r.distances);
    return sweep->measured(sweep->context, visit, r.labels, r.distances);
}

static int64_t stretch_rows(const yk_points *points)
{
    const int64_t fit = (int64_t)(yk_memory_limit(points->memory) / 64 / ROW_BYTES);
    return yk_clamp(yk_min(fit, STRETCH_ROWS), points->pieces.most_rows, points->rows);
}

size_t yk_measure_bite_scratch(const yk_points *points)
{
    return (size_t)stretch_rows(points) * ROW_BYTES;
}

static yk_status hand_over(const yk_sweep *sweep, yk_visit *visit, const int32_t *labels,
                           const double *distances)
{
    const bool reads_state = sweep->state_bytes && visit->piece->state;
    if (reads_state)
        YK_TRY(yk_piece_pin_state(visit->piece, &visit->state));
    const yk_status status = sweep->measured(sweep->context, visit, labels, distances);
    if (reads_state)
        yk_block_unpin(visit->piece->state);
    visit->state = NULL;
    return status;
}

yk_status yk_measure_bite(const yk_sweep *sweep, const yk_bite *bite)
{
    const int64_t most = stretch_rows(bite->points);
    double *distances = bite->scratch;
    int32_t *labels = (int32_t *)(distances + most);
    for (int first = 0, end = 0; first < bite->count;) {
        for (int64_t rows = 0; end < bite->count && rows + bite->visits[end]->piece->rows <= most;)
            rows += bite->visits[end++]->piece->rows;
        YK_TRY(yk_bite_nearest(bite, first, end - first,
                               (yk_nearest_call){.labels = labels, .distances = distances}));
        for (int64_t at = 0; first < end; at += bite->visits[first++]->piece->rows)
            YK_TRY(hand_over(sweep, bite->visits[first], labels + at, distances + at));
    }
    return YK_OK;
}
