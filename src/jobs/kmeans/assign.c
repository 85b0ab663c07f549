/* Ages a chunk's bounds, and screens the centres that they no longer rule out. */
#include "jobs/kmeans/chunk.h"

#include <string.h>

enum {
    PACK_START_VALUES = 512 /* as slow to pack as it is to start on another run of rows */
};

static size_t lay_out(const yk_centers *centers, int64_t rows, yk_chunk *chunk, void *memory)
{
    const int64_t count = yk_min(rows, centers->chunk_rows);
    yk_arena arena = {.memory = memory};
    YK_TAKE(&arena, chunk->own_lowers, count);
    YK_TAKE(&arena, chunk->rungs, count * centers->group_count);
    YK_TAKE(&arena, chunk->list, count + YK_LIST_SLACK);
    YK_TAKE(&arena, chunk->roots, count + YK_LIST_SLACK);
    YK_TAKE(&arena, chunk->leaders, count + YK_LIST_SLACK);
    YK_TAKE(&arena, chunk->slots, centers->slots + YK_LIST_SLACK);
    YK_TAKE(&arena, chunk->candidates, centers->k);
    chunk->fine_row = yk_arena_take(&arena, 1, centers->fine_layout.row_bytes);
    YK_TAKE(&arena, chunk->touched, centers->group_count);
    if (yk_centers_are_few(centers->k, centers->points->columns)) {
        YK_TAKE(&arena, chunk->nearest.winners, count + YK_PANEL);
        YK_TAKE(&arena, chunk->nearest.uppers, count + YK_PANEL);
        YK_TAKE(&arena, chunk->nearest.rivals, count + YK_PANEL);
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
    const int64_t gap = PACK_START_VALUES / (chunk->points->columns + 32);
    for (int64_t i = 0, end = 0; chunk->visit->unfilled && i < count; i = end) {
        for (end = i + 1; end < count && chunk->list[end] <= chunk->list[end - 1] + 1 + gap;)
            end++;
        YK_TRY(yk_visit_pack(chunk->visit, chunk->first + chunk->list[i],
                             chunk->list[end - 1] + 1 - chunk->list[i]));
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

static yk_product product_of(const yk_chunk *chunk, int64_t first_slot, int64_t strip_count)
{
    const yk_layout *layout = &chunk->points->layout;
    const char *strips = yk_task_side_data(chunk->visit->task, 0);
    return (yk_product){.layout = layout,
                        .rows = chunk->packed,
                        .strips = strips + (size_t)(first_slot / YK_STRIP) * layout->strip_bytes,
                        .strip_count = strip_count};
}

/* Screens the listed rows against a group as far as a rung, and renews their bounds. */
static void screen(yk_chunk *chunk, int64_t g, int rung, int64_t count)
{
    const yk_centers *centers = chunk->centers;
    const yk_group *group = &centers->groups[g];
    const yk_product product = product_of(chunk, group->first_slot, group->strips[rung]);
    const int64_t slots = centers->slots;
    const int32_t *list = chunk->list;
    float *lowers = chunk->lowers + group->first_slot;
    chunk->kernels->bounds(&product, list, count, lowers, slots);
    const float *old_bounds = chunk->old_bounds;
    for (int64_t i = 0; old_bounds && i < count; i++)
        chunk->lowers[list[i] * slots + centers->slot_of[chunk->now.labels[list[i]]]] = INFINITY;
    float *roots = chunk->roots;
    chunk->kernels->least_root(lowers, slots, product.strip_count * YK_STRIP, list, count, roots);
    const int64_t first = g * chunk->count;
    const float drift = group->drifts[rung + 1];
    float *bounds = chunk->now.bounds;
    uint8_t *rungs = chunk->rungs;
    for (int64_t i = 0; i < count; i++) {
        const int64_t at = first + list[i];
        const float rest = yk_unscreened(old_bounds, at, drift);
        bounds[at] = roots[i] < rest ? roots[i] : rest;
        rungs[at] = (uint8_t)rung;
    }
}

/* With few centres there is one group, whose bound is on all rivals. */
static yk_nearest as_nearest(const yk_assignment *rows)
{
    return (yk_nearest){.winners = rows->labels, .uppers = rows->uppers, .rivals = rows->bounds};
}

/* Screens the doubtful rows against all of a few centres. Those with a clear winner are done, and
 * the list is left with the others. */
static int64_t screen_few(yk_chunk *chunk, int64_t count)
{
    const yk_centers *centers = chunk->centers;
    const yk_product product = product_of(chunk, 0, centers->slots / YK_STRIP);
    const yk_nearest known = as_nearest(&chunk->now);
    yk_row_list changed = {.rows = chunk->leaders};
    yk_row_list left = {.rows = chunk->list};
    chunk->kernels->nearest_two(&chunk->points->frame, &product, centers->k, chunk->list, count,
                                &chunk->nearest);
    chunk->kernels->adopt_nearest(&chunk->nearest, &known, chunk->count, &changed, &left);
    if (chunk->movers) {
        int32_t *moved = chunk->movers->rows + chunk->movers->count;
        for (int64_t i = 0; i < changed.count; i++)
            moved[i] = (int32_t)chunk->first + changed.rows[i];
        chunk->movers->count += changed.count;
    }
    return left.count;
}

/* Screens the listed rows against every centre, and decides them. */
static yk_status screen_all(yk_chunk *chunk, int64_t count)
{
    const yk_centers *centers = chunk->centers;
    if (chunk->nearest.winners)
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
        now.bounds[row] = 0; /* in doubt */
        chunk->list[row] = row;
    }
    return screen_all(chunk, count);
}

/* Carries the rows' assignment over the centres' move, and lists the doubtful rows. */
static int64_t age(yk_chunk *chunk, const yk_assignment *old)
{
    const yk_centers *centers = chunk->centers;
    const yk_assignment now = chunk->now;
    const int64_t count = chunk->count;
    const yk_drifts drifts = {.each = centers->drifts,
                              .strips = centers->slots / YK_STRIP,
                              .farthest = centers->groups[0].drifts[0]};
    if (chunk->nearest.winners) {
        const yk_nearest before = as_nearest(old);
        const yk_nearest after = as_nearest(&now);
        return chunk->kernels->age_nearest(&before, &drifts, count, &after, chunk->list);
    }
    memcpy(now.labels, old->labels, (size_t)count * sizeof *now.labels);
    for (int64_t row = 0; row < count; row++)
        now.uppers[row] = (old->uppers[row] + drifts.each[old->labels[row]]) * YK_ROUND_UP;
    for (int64_t g = 0; g < centers->group_count; g++)
        chunk->kernels->age(old->bounds + g * count, count, centers->groups[g].drifts[0],
                            now.bounds + g * count);
    return list_doubtful(chunk);
}

static yk_status assign_again(yk_chunk *chunk, const yk_assignment *old)
{
    chunk->old_bounds = old->bounds;
    const int64_t doubtful = age(chunk, old);
    if (doubtful == 0)
        return YK_OK;
    YK_TRY(pack_listed(chunk, doubtful));
    if (chunk->nearest.winners)
        return screen_all(chunk, doubtful);
    tighten(chunk, doubtful);
    return screen_exposed(chunk);
}

static yk_assignment part_from(const void *state, int64_t rows, int64_t first, int64_t groups)
{
    const yk_assignment whole = yk_assignment_at(state, rows);
    return (yk_assignment){.labels = whole.labels + first,
                           .uppers = whole.uppers + first,
                           .bounds = whole.bounds + first * groups};
}

yk_status yk_assign(const yk_centers *centers, yk_visit *visit, const void *before, void *scratch,
                    void *after, yk_movers *movers)
{
    const yk_points *points = centers->points;
    const int64_t rows = visit->piece->rows;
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
        chunk.now = part_from(after, rows, first, centers->group_count);
        if (before) {
            const yk_assignment old = part_from(before, rows, first, centers->group_count);
            YK_TRY(assign_again(&chunk, &old));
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
