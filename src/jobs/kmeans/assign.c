/* Ages a chunk's bounds, and screens the centres that they no longer rule out. */
#include "jobs/kmeans/chunk.h"

#include <string.h>

static size_t lay_out(const yk_centers *centers, int64_t rows, yk_chunk *chunk, void *memory)
{
    const int64_t count = yk_min(rows, centers->chunk_rows);
    yk_arena arena = {.memory = memory};
    YK_TAKE(&arena, chunk->own_lowers, count);
    YK_TAKE(&arena, chunk->rungs, count * centers->group_count);
    YK_TAKE(&arena, chunk->list, count + YK_LIST_SLACK);
    YK_TAKE(&arena, chunk->leaders, count);
    YK_TAKE(&arena, chunk->slots, centers->slots + YK_LIST_SLACK);
    YK_TAKE(&arena, chunk->candidates, centers->k);
    chunk->fine_row = yk_arena_take(&arena, 1, centers->fine_layout.row_bytes);
    YK_TAKE(&arena, chunk->touched, centers->group_count);
    if (yk_centers_are_few(centers->k, centers->points->columns)) {
        YK_TAKE(&arena, chunk->nearest.winners, count + YK_PANEL);
        YK_TAKE(&arena, chunk->nearest.uppers, count + YK_PANEL);
        YK_TAKE(&arena, chunk->nearest.rivals, count + YK_PANEL);
        chunk->panel = yk_arena_take(&arena, YK_PANEL_STRIPS, centers->points->layout.strip_bytes);
    }
    YK_TAKE(&arena, chunk->lowers, count * centers->slots);
    return arena.used;
}

size_t yk_assign_scratch(const yk_centers *centers, int64_t rows)
{
    yk_chunk sizing;
    return lay_out(centers, rows, &sizing, NULL);
}

/* Lists the rows for which some group's bound is within the upper bound. */
static int64_t list_doubtful(const yk_chunk *chunk)
{
    return chunk->kernels->doubtful(chunk->now.bounds, chunk->centers->group_count,
                                    chunk->now.uppers, chunk->count, chunk->list);
}

static yk_status pack_listed(const yk_chunk *chunk, int64_t count)
{
    for (int64_t i = 0, end = 0; chunk->visit->unfilled && i < count; i = end) {
        for (end = i + 1; end < count && chunk->list[end] == chunk->list[end - 1] + 1;)
            end++;
        YK_TRY(yk_visit_pack(chunk->visit, chunk->first + chunk->list[i], end - i));
    }
    return YK_OK;
}

/* Screens each listed row against its own centre, which may lower its upper bound. */
static void tighten(yk_chunk *chunk, int64_t count)
{
    const yk_frame frame = chunk->points->frame;
    const yk_layout layout = chunk->points->layout;
    const void *centers = chunk->centers->packed;
    const yk_assignment now = chunk->now;
    for (int64_t i = 0; i < count; i++) {
        if (i + 6 < count)
            yk_prefetch(yk_packed_at(&layout, chunk->packed, chunk->list[i + 6]), layout.row_bytes);
        const int32_t row = chunk->list[i];
        const yk_packed *packed = yk_packed_at(&layout, chunk->packed, row);
        const yk_packed *own = yk_packed_at(&layout, centers, now.labels[row]);
        chunk->own_lowers[row] = chunk->kernels->pair(&layout, packed, own);
        const float square = yk_upper_bound(&frame, chunk->own_lowers[row], packed, own);
        const float upper = sqrtf(square) * YK_ROUND_UP;
        now.uppers[row] = upper < now.uppers[row] ? upper : now.uppers[row];
    }
}

/* Screens the listed rows against a group as far as a rung, and renews their bounds. */
static void screen(yk_chunk *chunk, int64_t g, int rung, int64_t count)
{
    const yk_centers *centers = chunk->centers;
    const yk_group *group = &centers->groups[g];
    const yk_layout *layout = &chunk->points->layout;
    const yk_product product = {.layout = layout,
                                .rows = chunk->packed,
                                .strips =
                                    (const char *)yk_task_side_data(chunk->visit->task, 0) +
                                    (size_t)(group->first_slot / YK_STRIP) * layout->strip_bytes,
                                .strip_count = group->strips[rung]};
    const int64_t slots = centers->slots;
    const int32_t *list = chunk->list;
    float *lowers = chunk->lowers + group->first_slot;
    float *bounds = chunk->now.bounds + g * chunk->count;
    uint8_t *rungs = chunk->rungs + g * chunk->count;
    chunk->kernels->bounds(&product, list, count, lowers, slots);
    for (int64_t i = 0; i < count; i++) {
        const int32_t row = list[i];
        if (chunk->old_bounds)
            chunk->lowers[row * slots + centers->slot_of[chunk->now.labels[row]]] = INFINITY;
        bounds[row] = yk_chunk_unscreened(chunk, g, row, rung);
        rungs[row] = (uint8_t)rung;
    }
    chunk->kernels->least_root(lowers, slots, product.strip_count * YK_STRIP, list, count, bounds);
}

/* Screens the listed rows against all of a few centres. Those with a clear winner are done, and
 * the list is left with the others. */
static int64_t screen_few(yk_chunk *chunk, int64_t count)
{
    const yk_assignment now = chunk->now;
    const yk_nearest found = chunk->nearest;
    int32_t *list = chunk->list;
    chunk->kernels->nearest_two(&chunk->points->frame, &chunk->points->layout, chunk->packed, list,
                                count, chunk->centers->packed, chunk->centers->k, chunk->panel,
                                &found);
    const int32_t first = (int32_t)chunk->first;
    int32_t *moved = chunk->movers ? chunk->movers->rows + chunk->movers->count : chunk->leaders;
    int64_t moves = 0;
    int64_t left = 0;
    for (int64_t i = 0; i < count; i++) {
        const int32_t row = list[i];
        if (found.rivals[i] <= found.uppers[i]) {
            list[left++] = row;
            continue;
        }
        moved[moves] = first + row;
        moves += now.labels[row] != found.winners[i];
        now.labels[row] = found.winners[i];
        now.uppers[row] = found.uppers[i];
        now.bounds[row] = found.rivals[i];
    }
    if (chunk->movers)
        chunk->movers->count += moves;
    return left;
}

/* Screens the listed rows against every centre, and decides them. */
static yk_status screen_all(yk_chunk *chunk, int64_t count)
{
    const yk_centers *centers = chunk->centers;
    if (chunk->panel)
        count = screen_few(chunk, count);
    if (chunk->old_bounds)
        tighten(chunk, count);
    for (int64_t g = 0; count && g < centers->group_count; g++) {
        screen(chunk, g, centers->groups[g].rungs - 1, count);
        YK_TRY(yk_task_check(chunk->visit->task));
    }
    yk_chunk_resolve(chunk, count);
    return YK_OK;
}

/* Screens each row against the centres that its bounds do not rule out, and decides it. */
static yk_status screen_exposed(yk_chunk *chunk)
{
    const yk_centers *centers = chunk->centers;
    for (int64_t g = 0; g < centers->group_count; g++) {
        const yk_group *group = &centers->groups[g];
        for (int rung = 0; rung < group->rungs; rung++) {
            const int64_t reached = chunk->kernels->exposed(
                chunk->old_bounds + g * chunk->count, chunk->now.uppers, chunk->count,
                group->drifts[rung], group->drifts[rung + 1], chunk->list);
            if (reached)
                screen(chunk, g, rung, reached);
        }
        YK_TRY(yk_task_check(chunk->visit->task));
    }
    yk_chunk_resolve(chunk, list_doubtful(chunk));
    return YK_OK;
}

static yk_status assign_afresh(yk_chunk *chunk)
{
    const yk_assignment now = chunk->now;
    const int64_t count = chunk->count;
    YK_TRY(yk_visit_pack(chunk->visit, chunk->first, count));
    for (int32_t row = 0; row < count; row++) {
        now.labels[row] = -1;
        now.uppers[row] = INFINITY;
        chunk->list[row] = row;
    }
    return screen_all(chunk, count);
}

static yk_status assign_again(yk_chunk *chunk, const int32_t *labels, const float *uppers)
{
    const yk_centers *centers = chunk->centers;
    const yk_assignment now = chunk->now;
    const float *drifts = centers->drifts;
    const int64_t count = chunk->count;
    memcpy(now.labels, labels, (size_t)count * sizeof *labels);
    for (int64_t row = 0; row < count; row++)
        now.uppers[row] = (uppers[row] + drifts[labels[row]]) * YK_ROUND_UP;
    for (int64_t g = 0; g < centers->group_count; g++)
        chunk->kernels->age(chunk->old_bounds + g * count, count, centers->groups[g].drifts[0],
                            now.bounds + g * count);
    const int64_t doubtful = list_doubtful(chunk);
    if (doubtful == 0)
        return YK_OK;
    YK_TRY(pack_listed(chunk, doubtful));
    if (chunk->panel)
        return screen_all(chunk, doubtful);
    tighten(chunk, doubtful);
    return screen_exposed(chunk);
}

/* A chunk's state is too short a run for the hardware to fetch ahead. */
static void prefetch_state(const yk_assignment *state, int64_t first, int64_t count, int64_t groups)
{
    yk_prefetch(state->labels + first, (size_t)count * sizeof *state->labels);
    yk_prefetch(state->uppers + first, (size_t)count * sizeof *state->uppers);
    yk_prefetch(state->bounds + first * groups, (size_t)(count * groups) * sizeof *state->bounds);
}

yk_status yk_assign(const yk_centers *centers, yk_visit *visit, const void *before, void *scratch,
                    void *after, yk_movers *movers)
{
    const yk_points *points = centers->points;
    const int64_t rows = visit->piece->rows;
    const yk_assignment next = yk_assignment_at(after, rows);
    yk_chunk chunk = {.centers = centers,
                      .points = points,
                      .kernels = points->kernels,
                      .visit = visit,
                      .movers = movers};
    lay_out(centers, rows, &chunk, scratch);
    if (movers)
        movers->count = 0;
    for (int64_t first = 0; first < rows && !visit->gave_up; first += chunk.count) {
        chunk.first = first;
        chunk.count = yk_min(centers->chunk_rows, rows - first);
        chunk.packed = yk_packed_at(&points->layout, visit->packed, first);
        chunk.now = (yk_assignment){.labels = next.labels + first,
                                    .uppers = next.uppers + first,
                                    .bounds = next.bounds + first * centers->group_count};
        if (before) {
            const yk_assignment old = yk_assignment_at(before, rows);
            const int64_t end = first + chunk.count;
            prefetch_state(&old, end, yk_min(chunk.count, rows - end), centers->group_count);
            prefetch_state(&next, end, yk_min(chunk.count, rows - end), centers->group_count);
            chunk.old_bounds = old.bounds + first * centers->group_count;
            YK_TRY(assign_again(&chunk, old.labels + first, old.uppers + first));
        } else {
            YK_TRY(assign_afresh(&chunk));
        }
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
        distances[row] =
            kernels->squared(yk_center_values(centers, labels[row]), yk_visit_row(visit, row));
}
