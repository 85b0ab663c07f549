/* Assigns a piece's rows, a chunk at a time, in the way that suits the centres. */
#include "jobs/kmeans/chunk.h"

#include "jobs/kmeans/cells.h"
#include "jobs/kmeans/direct.h"

#include <string.h>

enum {
    PACK_START_VALUES = 512 /* as slow to pack as it is to start on another run of rows */
};

size_t yk_assignment_row_bytes(int64_t k, int64_t columns, bool paired)
{
    if (paired) /* with a word to spare, for aligning the bounds */
        return 4 * sizeof(float) + (size_t)yk_round_up(k, YK_BOUND_RUN) * sizeof(int16_t);
    return (size_t)(2 + yk_centers_group_count(k, columns)) * sizeof(float);
}

size_t yk_assignment_bytes_of(const yk_centers *centers)
{
    const yk_points *points = centers->points;
    return points->packing == YK_PACK_CELLS
               ? YK_CELLS_STATE_BYTES
               : yk_assignment_row_bytes(centers->k, points->columns, centers->paired);
}

yk_assignment yk_assignment_at(const yk_centers *centers, const void *state, int64_t rows,
                               int64_t first)
{
    float *words = (float *)state;
    yk_assignment part = {.labels = (int32_t *)words + first, .uppers = words + rows + first};
    if (centers->paired) {
        part.scales = words + 2 * rows + first;
        part.pairs = (int16_t *)(words + yk_min(yk_round_up(3 * rows, 16), 4 * rows)) +
                     first * yk_round_up(centers->k, YK_BOUND_RUN);
    } else {
        part.bounds = words + 2 * rows + first * centers->group_count;
    }
    return part;
}

/* `passing` is room for the assignment of one chunk. */
static size_t lay_out(const yk_centers *centers, int64_t rows, yk_chunk *chunk, void *memory,
                      void **passing)
{
    const int64_t count = yk_min(rows, centers->chunk_rows);
    yk_arena arena = {.memory = memory};
    YK_TAKE(&arena, chunk->own_lowers, count);
    YK_TAKE(&arena, chunk->list, count + YK_LIST_SLACK);
    YK_TAKE(&arena, chunk->candidates[0], centers->k + 1);
    chunk->fine_row = yk_arena_take(&arena, 1, centers->fine_bytes);
    (centers->paired ? yk_pairs_lay_out : yk_groups_lay_out)(centers, count, chunk, &arena);
    *passing = yk_arena_take(&arena, count, yk_assignment_bytes_of(centers));
    return arena.used;
}

size_t yk_assign_scratch(const yk_centers *centers, int64_t rows)
{
    if (centers->points->packing == YK_PACK_CELLS)
        return yk_cells_scratch(centers, rows);
    if (centers->points->packing == YK_PACK_NONE)
        return yk_direct_scratch(centers, rows);
    yk_chunk sizing;
    return lay_out(centers, rows, &sizing, NULL, &(void *){NULL});
}

yk_status yk_chunk_pack(const yk_chunk *chunk, int64_t count)
{
    const int64_t gap = PACK_START_VALUES / (chunk->points->columns + 32);
    for (int64_t i = 0, end = 0; chunk->visit->unfilled && i < count; i = end) {
        for (end = i + 1; end < count && chunk->list[end] <= chunk->list[end - 1] + 1 + gap;)
            end++;
        YK_TRY(yk_visit_pack(chunk->visit, chunk->first + chunk->list[i],
                             chunk->list[end - 1] + 1 - chunk->list[i]));
    }
    return YK_OK;
}

/* With one centre there is nothing to screen, and no bound is ever read. */
static void assign_to_one(const yk_centers *centers, int64_t rows, bool fresh, yk_assigned after)
{
    if (after.state)
        memset(after.state, 0, (size_t)rows * yk_assignment_bytes_of(centers));
    else
        memset(after.labels, 0, (size_t)rows * sizeof *after.labels);
    for (int32_t row = 0; fresh && after.movers && row < rows; row++)
        after.movers->rows[after.movers->count++] = row;
}

yk_status yk_assign(const yk_centers *centers, yk_visit *visit, const void *before, void *scratch,
                    yk_assigned after)
{
    const yk_points *points = centers->points;
    const int64_t rows = visit->piece->rows;
    yk_chunk chunk = {.centers = centers,
                      .points = points,
                      .kernels = points->kernels,
                      .visit = visit,
                      .movers = after.movers,
                      .ceilings = after.ceilings};
    if (after.movers)
        after.movers->count = 0;
    if (points->packing == YK_PACK_NONE)
        return yk_direct_assign(centers, visit, before, scratch, after);
    if (points->packing == YK_PACK_CELLS)
        return yk_cells_assign(centers, visit, before, scratch, after);
    void *passing;
    lay_out(centers, rows, &chunk, scratch, &passing);
    if (centers->k == 1 && (before || after.state)) { /* so the survey has checked the rows */
        assign_to_one(centers, rows, !before, after);
        return YK_OK;
    }
    for (int64_t first = 0; first < rows && !visit->gave_up; first += chunk.count) {
        chunk.first = first;
        chunk.count = yk_min(centers->chunk_rows, rows - first);
        chunk.packed = yk_packed_at(&points->layout, visit->packed, first);
        if (after.state) {
            chunk.now = yk_assignment_at(centers, after.state, rows, first);
        } else {
            chunk.now = yk_assignment_at(centers, passing, chunk.count, 0);
            chunk.now.labels = after.labels + first;
        }
        if (before)
            chunk.old = yk_assignment_at(centers, before, rows, first);
        YK_TRY(centers->paired ? yk_pairs_assign(&chunk) : yk_groups_assign(&chunk));
        visit->gave_up =
            yk_points_too_coarse(points, &chunk.doubts, first + chunk.count, centers->slots);
    }
    return YK_OK;
}

void yk_assign_distances(const yk_centers *centers, const yk_visit *visit, const int32_t *labels,
                         double *distances)
{
    const yk_kernels *kernels = centers->points->kernels;
    for (int64_t row = 0; row < visit->piece->rows; row++)
        distances[row] = labels[row] < 0 ? INFINITY
                                         : kernels->squared(yk_center_values(centers, labels[row]),
                                                            yk_visit_row(visit, row));
}
