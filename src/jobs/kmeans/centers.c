/* Moving and packing centres, a group per task. */
#include "jobs/kmeans/centers.h"

#include <stdlib.h>
#include <string.h>

enum {
    GROUP_STRIPS = 3,   /* the fewest, which fill a tile */
    GROUP_VALUES = 160, /* strips × (columns + 20): less is quicker to screen than to bound */
    LINE = 64,          /* bytes of cache */
    CHUNK_ROWS = 480,
    PAIRED_CHUNK_ROWS = 120,
    MOVING_VALUES = 4096,  /* of the paired centres that make a task worth its start */
    FEW_CHUNK_ROWS = 1920, /* so that part-filled tiles are a small share */
    CHUNK_BYTES = 1 << 22  /* of a chunk's lower bounds */
};

static int64_t group_strips(int64_t k, int64_t columns)
{
    const int64_t strips = yk_ceil_div(k, YK_STRIP);
    if (yk_centers_are_few(k, columns))
        return strips;
    const int64_t wanted = yk_max(GROUP_STRIPS, GROUP_VALUES / (columns + 20));
    /* A wide row's bounds stay smaller than the row. */
    const int64_t groups = yk_min(yk_ceil_div(strips, wanted), yk_max(columns / 2, 16));
    return yk_ceil_div(strips, groups);
}

int64_t yk_centers_group_count(int64_t k, int64_t columns)
{
    return yk_ceil_div(k, group_strips(k, columns) * YK_STRIP);
}

size_t yk_centers_bytes(int64_t k, int64_t columns)
{
    return yk_size_mul((size_t)k, (size_t)columns * 20 + 256);
}

static size_t lay_out(yk_centers *centers, int64_t k, void *memory)
{
    const yk_points *points = centers->points;
    yk_arena arena = {.memory = memory};
    YK_TAKE(&arena, centers->values, k * points->columns);
    YK_TAKE(&arena, centers->shifts, k);
    YK_TAKE(&arena, centers->drifts, yk_round_up(k, YK_STRIP));
    YK_TAKE(&arena, centers->slot_of, k);
    YK_TAKE(&arena, centers->center_at, k);
    YK_TAKE(&arena, centers->groups, yk_ceil_div(k, YK_STRIP));
    YK_TAKE(&arena, centers->starts, k);
    if (points->columns > YK_NARROW_COLUMNS) {
        YK_TAKE(&arena, centers->former_slots, yk_round_up(k, YK_BOUND_RUN));
        YK_TAKE(&arena, centers->unit_drifts, YK_UNITS * yk_round_up(k, YK_BOUND_RUN));
    }
    return arena.used;
}

yk_status yk_centers_open(yk_points *points, int64_t k, yk_centers *centers)
{
    yk_centers made = {.points = points,
                       .k = k,
                       .paired = yk_centers_pair_well(k, points->columns),
                       .bare = points->packing != YK_PACK_ROWS ||
                               !yk_runtime_uses_cpu(points->runtime)};
    void *memory;
    YK_TRY(yk_memory_alloc(points->memory, lay_out(&made, k, NULL), "the centres", &memory));
    lay_out(&made, k, memory);
    *centers = made;
    return YK_OK;
}

void yk_centers_close(yk_centers *centers)
{
    if (!centers->points)
        return;
    yk_block_release(centers->strips);
    yk_memory_free(centers->points->memory, centers->packing);
    yk_memory_free(centers->points->memory, centers->values);
    *centers = (yk_centers){0};
}

typedef struct refresh {
    yk_centers *centers;
    yk_center_mover *mover; /* NULL to pack every centre where it is */
    void *context;
    void *strips;
} refresh;

typedef struct ranked {
    float drift;
    int32_t center;
} ranked;

typedef struct refresh_scratch {
    double *values;
    float *work;
    ranked *order;
} refresh_scratch;

static size_t lay_out_scratch(const yk_centers *centers, refresh_scratch *scratch, void *memory)
{
    yk_arena arena = {.memory = memory};
    YK_TAKE(&arena, scratch->values, centers->points->columns);
    YK_TAKE(&arena, scratch->work, yk_pack_work(centers->points->columns));
    YK_TAKE(&arena, scratch->order, centers->group_slots);
    return arena.used;
}

static int farthest_first(const void *a, const void *b)
{
    const ranked *left = a;
    const ranked *right = b;
    if (left->drift != right->drift)
        return left->drift > right->drift ? -1 : 1;
    return left->center - right->center;
}

static bool move_center(const refresh *r, int32_t center, double *next)
{
    yk_centers *centers = r->centers;
    const yk_points *points = centers->points;
    double *values = yk_center_values(centers, center);
    const size_t bytes = (size_t)points->columns * sizeof *values;
    centers->shifts[center] = 0;
    centers->drifts[center] = 0;
    if (!r->mover(r->context, center, next) || memcmp(values, next, bytes) == 0)
        return false;
    const double shift = points->kernels->squared(values, yk_row_of_doubles(next, points->columns));
    const double scale = points->frame.scale;
    centers->shifts[center] = shift;
    /* The cap keeps bounds finite, and is above any that could rule a centre out. */
    centers->drifts[center] =
        fminf(sqrtf(yk_float_above(shift * scale * scale)) * YK_ROUND_UP, YK_FAR_MOVE);
    memcpy(values, next, bytes);
    return true;
}

static void pack_center(const yk_centers *centers, int32_t center, const yk_layout *layout,
                        float *work, yk_packed *packed)
{
    yk_frame frame = centers->points->frame;
    frame.unit = false; /* centres are used as they are */
    const yk_row row = yk_row_of_doubles(yk_center_values(centers, center), frame.columns);
    centers->points->kernels->pack(&frame, layout, YK_SIDE_LANES, row, 1, work, packed);
}

static void set_ladder(yk_group *group, ranked *order)
{
    qsort(order, (size_t)group->members, sizeof *order, farthest_first);
    const int64_t strips = yk_ceil_div(group->members, YK_STRIP);
    int64_t covered = 0;
    group->rungs = 0;
    for (int halvings = YK_RUNGS - 1; halvings >= 0; halvings--) {
        const int64_t end = yk_ceil_div(strips, INT64_C(1) << halvings);
        if (end == covered)
            continue;
        group->drifts[group->rungs] = order[covered * YK_STRIP].drift;
        group->strips[group->rungs++] = covered = end;
    }
    group->drifts[group->rungs] = NAN;
}

static void set_one_rung(yk_group *group, const ranked *order)
{
    group->rungs = 1;
    group->strips[0] = yk_ceil_div(group->members, YK_STRIP);
    group->drifts[0] = 0;
    for (int64_t i = 0; i < group->members; i++)
        group->drifts[0] = fmaxf(group->drifts[0], order[i].drift);
    group->drifts[1] = NAN;
}

static void set_unit_drifts(const yk_centers *centers, int64_t slot, float drift)
{
    const int64_t stride = yk_round_up(centers->k, YK_BOUND_RUN);
    float scale = ldexpf(1, -YK_FINEST_UNIT);
    for (int64_t unit = 0; unit < YK_UNITS; unit++) {
        const int16_t units = yk_in_units(drift, scale);
        centers->unit_drifts[unit * stride + slot] =
            (int16_t)(units + (drift > 0 && units < YK_BOUND_TOP));
        scale /= 2;
    }
}

/* A group's centres are its own, so there is no partial result: the commit does the work. */
static yk_status refresh_group(void *context, yk_task *task, int64_t term)
{
    const refresh *r = context;
    yk_centers *centers = r->centers;
    const yk_points *points = centers->points;
    const yk_layout *layout = &points->layout;
    yk_group *group = &centers->groups[term];
    refresh_scratch scratch;
    lay_out_scratch(centers, &scratch, yk_task_scratch(task));

    for (int64_t i = 0; i < group->members; i++) {
        const int32_t center = centers->center_at[group->first_slot + i];
        if ((!r->mover || move_center(r, center, scratch.values)) && !centers->bare) {
            pack_center(centers, center, layout, scratch.work, yk_center_packed(centers, center));
            if (centers->fine)
                pack_center(centers, center, &centers->fine_layout, scratch.work,
                            yk_center_fine(centers, center));
        }
        scratch.order[i] = (ranked){.drift = centers->drifts[center], .center = center};
    }
    if (centers->bare)
        return YK_OK;
    if (centers->paired || yk_centers_are_few(centers->k, points->columns))
        set_one_rung(group, scratch.order);
    else
        set_ladder(group, scratch.order);
    for (int rung = 0; centers->regrouped && rung < group->rungs; rung++)
        group->drifts[rung] = YK_FAR_MOVE;
    for (int64_t i = 0; i < yk_round_up(group->members, YK_STRIP); i++) {
        const int64_t slot = group->first_slot + i;
        const yk_packed *row = NULL;
        if (i < group->members) {
            const int32_t center = scratch.order[i].center;
            centers->center_at[slot] = center;
            centers->slot_of[center] = (int32_t)slot;
            row = yk_center_packed(centers, center);
        }
        yk_strip_set(layout, r->strips, slot, row, points->kernels->row_bias);
        if (row && centers->paired) {
            const char *strip = (char *)r->strips + (size_t)(slot / YK_STRIP) * layout->strip_bytes;
            centers->starts[slot] = ((const yk_strip *)strip)->start[slot % YK_STRIP];
            set_unit_drifts(centers, slot, scratch.order[i].drift);
        }
    }
    return YK_OK;
}

static void describe_group(void *context, int64_t term, yk_term *needs)
{
    (void)term;
    refresh_scratch sizing;
    needs->scratch_bytes = lay_out_scratch(((const refresh *)context)->centers, &sizing, NULL);
}

static yk_status no_partial_result(void *context, yk_task *task, int64_t term)
{
    (void)context;
    (void)term;
    return yk_task_check(task);
}

yk_status yk_centers_move(yk_centers *centers, yk_center_mover *mover, void *context)
{
    const yk_points *points = centers->points;
    refresh r = {.centers = centers, .mover = mover, .context = context};
    const yk_block_info info = {.bytes = (size_t)(centers->slots / YK_STRIP) *
                                         points->layout.strip_bytes,
                                .rows = centers->k};
    centers->regrouped &= !mover;
    yk_block_release(centers->strips);
    centers->strips = NULL;
    if (!centers->bare)
        YK_TRY(yk_block_create(points->memory, &info, &centers->strips, &r.strips));
    const yk_sum sum = {.size = sizeof sum,
                        .name = "move centres",
                        .context = &r,
                        .first = {.terms = centers->group_count},
                        .merge_mode = YK_MERGE_CONCURRENT,
                        .describe = describe_group,
                        .map = no_partial_result,
                        .merge = refresh_group};
    const yk_status status = yk_sum_run_local(points->runtime, &sum);
    if (!centers->bare)
        yk_block_unpin(centers->strips);
    centers->least_reach = INFINITY;
    for (int64_t center = 0; status == YK_OK && !centers->bare && center < centers->k; center++)
        centers->least_reach =
            fminf(centers->least_reach, yk_center_packed(centers, center)->reach);
    return status;
}

yk_status yk_centers_repack(yk_centers *centers)
{
    const yk_points *points = centers->points;
    yk_memory_free(points->memory, centers->packing);
    centers->packing = NULL;
    centers->precision = points->layout.precision;
    const bool refines = points->columns > YK_NARROW_COLUMNS && centers->precision != YK_FLOAT32;
    centers->fine_layout = yk_layout_of(&points->frame, centers->precision + refines);
    centers->packed_bytes = (size_t)yk_round_up((int64_t)points->layout.row_bytes, LINE);
    centers->fine_bytes = (size_t)yk_round_up((int64_t)centers->fine_layout.row_bytes, LINE);
    const size_t each = centers->packed_bytes + refines * centers->fine_bytes;
    YK_TRY(yk_memory_alloc(points->memory, (size_t)centers->k * each + LINE, "the packed centres",
                           &centers->packing));
    centers->packed = (char *)centers->packing + LINE - sizeof(yk_packed);
    centers->fine = refines ? centers->packed + (size_t)centers->k * centers->packed_bytes : NULL;
    return yk_centers_move(centers, NULL, NULL);
}

yk_status yk_centers_start(yk_centers *centers, int64_t k)
{
    const yk_points *points = centers->points;
    centers->k = k;
    centers->slots = yk_round_up(k, YK_STRIP);
    centers->group_slots = centers->paired
                               ? yk_round_up(yk_ceil_div(MOVING_VALUES, points->columns), YK_STRIP)
                               : group_strips(k, points->columns) * YK_STRIP;
    centers->group_count = yk_ceil_div(k, centers->group_slots);
    centers->regrouped = false;
    const int64_t room = yk_min(CHUNK_BYTES, (int64_t)yk_memory_limit(points->memory) / 16 /
                                                 yk_runtime_lanes(points->runtime));
    centers->chunk_rows = yk_clamp(room / (centers->slots * 4), 8,
                                   centers->paired                          ? PAIRED_CHUNK_ROWS
                                   : yk_centers_are_few(k, points->columns) ? FEW_CHUNK_ROWS
                                                                            : CHUNK_ROWS);
    for (int64_t g = 0; g < centers->group_count; g++) {
        const int64_t first = g * centers->group_slots;
        centers->groups[g] =
            (yk_group){.first_slot = first, .members = yk_min(centers->group_slots, k - first)};
    }
    for (int64_t center = 0; center < k; center++) {
        centers->drifts[center] = 0;
        centers->center_at[center] = centers->slot_of[center] = (int32_t)center;
    }
    if (centers->paired)
        memset(centers->unit_drifts, 0,
               (size_t)(YK_UNITS * yk_round_up(k, YK_BOUND_RUN)) * sizeof(int16_t));
    if (centers->bare)
        return YK_OK;
    if (!centers->paired)
        YK_TRY(yk_centers_arrange(centers, centers->center_at));
    return yk_centers_repack(centers);
}

yk_status yk_centers_regroup(yk_centers *centers)
{
    YK_TRY(yk_centers_arrange(centers, centers->center_at));
    for (int32_t slot = 0; centers->paired && slot < yk_round_up(centers->k, YK_BOUND_RUN);
         slot++) {
        centers->former_slots[slot] =
            slot < centers->k ? centers->slot_of[centers->center_at[slot]] : slot;
        if (slot < centers->k)
            centers->slot_of[centers->center_at[slot]] = slot;
    }
    centers->regrouped = true;
    return yk_centers_repack(centers);
}
