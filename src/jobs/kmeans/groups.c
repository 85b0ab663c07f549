/* Assigns rows that keep a bound for each group of centres: ages those, and screens the centres
 * that they no longer rule out. */
#include "jobs/kmeans/chunk.h"

#include <string.h>

void yk_groups_lay_out(const yk_centers *centers, int64_t count, yk_chunk *chunk, yk_arena *arena)
{
    YK_TAKE(arena, chunk->rungs, count * centers->group_count);
    YK_TAKE(arena, chunk->roots, count + YK_LIST_SLACK);
    YK_TAKE(arena, chunk->leaders, count + YK_LIST_SLACK);
    YK_TAKE(arena, chunk->slots, centers->slots + YK_LIST_SLACK);
    YK_TAKE(arena, chunk->touched, centers->group_count);
    if (yk_centers_are_few(centers->k, centers->points->columns)) {
        YK_TAKE(arena, chunk->nearest.winners, count + YK_PANEL);
        YK_TAKE(arena, chunk->nearest.uppers, count + YK_PANEL);
        YK_TAKE(arena, chunk->nearest.rivals, count + YK_PANEL);
    }
    YK_TAKE(arena, chunk->lowers, count * centers->slots);
}

/* Lists the rows for which some group's bound is within the upper bound. */
static int64_t list_doubtful(const yk_chunk *chunk)
{
    return chunk->kernels->doubtful(chunk->now.bounds, chunk->centers->group_count,
                                    chunk->now.uppers, chunk->count, chunk->list);
}

/* Screens each listed row against its own centre, which may lower its upper bound. */
static void tighten(yk_chunk *chunk, int64_t count)
{
    const yk_layout layout = chunk->points->layout;
    for (int64_t i = 0; i < count; i++) {
        if (i + 6 < count)
            yk_prefetch(yk_packed_at(&layout, chunk->packed, chunk->list[i + 6]), layout.row_bytes);
        const int32_t row = chunk->list[i], own = chunk->now.labels[row];
        chunk->own_lowers[row] =
            chunk->kernels->pair(&layout, yk_packed_at(&layout, chunk->packed, row),
                                 yk_center_packed(chunk->centers, own));
        yk_chunk_tighten(chunk, row, own, chunk->own_lowers[row]);
    }
}

/* Screens the listed rows against a group as far as a rung, and renews their bounds. */
static void screen(yk_chunk *chunk, int64_t g, int rung, int64_t count)
{
    const yk_centers *centers = chunk->centers;
    const yk_group *group = &centers->groups[g];
    const yk_product product = yk_chunk_product(chunk, group->first_slot, group->strips[rung]);
    const int64_t slots = centers->slots;
    const int32_t *list = chunk->list;
    float *lowers = chunk->lowers + group->first_slot;
    chunk->kernels->bounds(&product, list, count, lowers, slots);
    const float *old_bounds = chunk->old.bounds;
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
    const yk_product product = yk_chunk_product(chunk, 0, centers->slots / YK_STRIP);
    const yk_nearest known = as_nearest(&chunk->now);
    yk_row_list changed = {.rows = chunk->leaders};
    yk_row_list left = {.rows = chunk->list};
    chunk->kernels->nearest_two(&chunk->points->frame, &product, centers->k, chunk->list, count,
                                &chunk->nearest);
    chunk->kernels->adopt_nearest(&chunk->nearest, &known, chunk->count, &changed, &left);
    yk_movers_add(chunk->movers, chunk->first, &changed);
    return left.count;
}

/* Screens the listed rows against every centre, and decides them. */
static yk_status screen_all(yk_chunk *chunk, int64_t count)
{
    const yk_centers *centers = chunk->centers;
    if (chunk->nearest.winners)
        count = screen_few(chunk, count);
    if (chunk->old.bounds)
        tighten(chunk, count);
    for (int64_t g = 0; count && g < centers->group_count; g++) {
        screen(chunk, g, centers->groups[g].rungs - 1, count);
        YK_TRY(yk_task_check(chunk->visit->task));
    }
    if (chunk->ceilings && !chunk->nearest.winners) {
        for (int64_t row = 0; row < count; row++)
            chunk->roots[row] = yk_chunk_ceiling(chunk, row);
        count = chunk->kernels->doubtful(chunk->now.bounds, centers->group_count, chunk->roots,
                                         count, chunk->list);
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
                chunk->old.bounds + g * chunk->count, chunk->now.uppers, chunk->count,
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

yk_status yk_groups_assign(yk_chunk *chunk)
{
    if (!chunk->old.labels)
        return assign_afresh(chunk);
    const int64_t doubtful = age(chunk, &chunk->old);
    if (doubtful == 0)
        return YK_OK;
    YK_TRY(yk_chunk_pack(chunk, doubtful));
    if (chunk->nearest.winners)
        return screen_all(chunk, doubtful);
    tighten(chunk, doubtful);
    return screen_exposed(chunk);
}
