/* A sweep as a sum with a term per piece. */
#include "jobs/kmeans/sweep.h"

#include "jobs/cost.h"
#include "jobs/kmeans/cells.h"
#include "jobs/kmeans/device/bite.h"
#include "jobs/kmeans/measure.h"
#include "jobs/rounds.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    INPUT_ROWS,
    INPUT_PACKED,
    INPUT_STATE
};

typedef struct sweeper {
    yk_points *points;
    const yk_sweep *sweep;
    yk_block *centers; /* their values, for devices */
    char profile[64];
    int64_t first, end; /* pieces; a term counts from the first */
    bool advances;
    _Atomic int64_t merged;
} sweeper;

static bool keeps_packed(const yk_points *points, const yk_piece *piece)
{
    return points->holds[piece - points->pieces.at].keeps;
}

static yk_piece *piece_of(const sweeper *s, int64_t term)
{
    return &s->points->pieces.at[s->first + term];
}

static yk_status check_lease(const yk_points *points)
{
    return points->lease ? yk_lease_check(points->lease) : YK_OK;
}

/* Whether the piece's task packs its rows, and they are kept. */
static bool adds_packed(const sweeper *s, const yk_piece *piece)
{
    return (s->sweep->centers || s->sweep->packs) && !piece->packed &&
           keeps_packed(s->points, piece);
}

static size_t own_scratch(const yk_sweep *sweep, const yk_piece *piece)
{
    return sweep->scratch ? sweep->scratch(sweep->context, piece) : 0;
}

/* `measuring` is set for a sweep without a `map`. */
static size_t lay_out(const sweeper *s, const yk_piece *piece, yk_visit *visit, void *memory,
                      void **measuring)
{
    const yk_points *points = s->points;
    const yk_sweep *sweep = s->sweep;
    yk_arena arena = {.memory = memory};
    yk_arena_take(&arena, 1, sizeof *visit);
    YK_TAKE(&arena, visit->work, yk_pack_work(points->columns));
    YK_TAKE(&arena, visit->row, points->columns);
    visit->scratch = yk_arena_take(&arena, 1, own_scratch(sweep, piece));
    *measuring =
        yk_arena_take(&arena, 1, sweep->map ? 0 : yk_measure_scratch(sweep->centers, piece->rows));
    if (sweep->centers && points->packing != YK_PACK_NONE && !piece->packed &&
        !keeps_packed(points, piece))
        visit->unfilled = yk_arena_take(&arena, 1, yk_points_packed_bytes(points, piece->rows));
    if (points->packing == YK_PACK_CELLS && !piece->packed && (sweep->centers || sweep->packs))
        visit->spare = yk_arena_take(&arena, 1, yk_cells_spare_bytes(piece->rows, points->columns));
    return arena.used;
}

static const yk_piece *describe_rows(const sweeper *s, int64_t term, yk_term *needs)
{
    const bool ends = yk_pieces_end_block(&s->points->pieces, s->first + term);
    needs->inputs[INPUT_ROWS] = s->sweep->reads_rows ? piece_of(s, term)->block : NULL;
    needs->last_use = (unsigned)(s->sweep->last && ends) << INPUT_ROWS;
    return piece_of(s, term);
}

static void describe(void *context, int64_t term, yk_term *needs)
{
    const sweeper *s = context;
    const yk_piece *piece = describe_rows(s, term, needs);
    needs->inputs[INPUT_PACKED] = s->sweep->centers ? piece->packed : NULL;
    needs->inputs[INPUT_STATE] = piece->state;
    needs->scratch_bytes = lay_out(s, piece, &(yk_visit){0}, NULL, &(void *){NULL});
    needs->output_bytes = (size_t)piece->rows * s->sweep->state_bytes;
    if (adds_packed(s, piece))
        needs->output_bytes += yk_points_packed_bytes(s->points, piece->rows);
}

static yk_status emit(const yk_visit *visit, size_t bytes, yk_block **block, void **data)
{
    const yk_block_info info = {
        .bytes = bytes, .rows = visit->piece->rows, .position = visit->piece->first};
    YK_TRY(yk_task_emit(visit->task, 0, &info, data));
    *block = yk_task_output(visit->task, visit->new_packed ? 1 : 0);
    return YK_OK;
}

yk_status yk_visit_new_state(yk_visit *visit, size_t row_bytes, void **state)
{
    return emit(visit, (size_t)visit->piece->rows * row_bytes, &visit->new_state, state);
}

static yk_status pack_into(const yk_visit *visit, int64_t first, int64_t count, void *packed)
{
    const yk_points *points = visit->points;
    const yk_row rows = yk_row_at(visit->rows, first);
    if (points->packing == YK_PACK_CELLS)
        return yk_cells_pack(visit, packed);
    if (points->kernels->pack(&points->frame, &points->layout, YK_SIDE_ROWS, rows, count,
                              visit->work,
                              (char *)packed + (size_t)first * points->layout.row_bytes))
        return yk_rows_check(points->dataset, rows, visit->piece->first + first, count);
    return YK_OK;
}

yk_status yk_visit_pack(const yk_visit *visit, int64_t first, int64_t count)
{
    return visit->unfilled ? pack_into(visit, first, count, visit->unfilled) : YK_OK;
}

static yk_status map(void *context, yk_task *task, int64_t term)
{
    const sweeper *s = context;
    YK_TRY(check_lease(s->points));
    yk_piece *piece = piece_of(s, term);
    yk_visit *visit = yk_rounds_scratch(task);
    *visit = (yk_visit){.points = s->points, .task = task, .piece = piece};
    void *measuring;
    lay_out(s, piece, visit, visit, &measuring);
    if (piece->state)
        visit->state = (const char *)yk_task_input_data(task, INPUT_STATE) + piece->state_offset;
    if (s->sweep->reads_rows)
        visit->rows = yk_piece_rows(piece, yk_task_input_data(task, INPUT_ROWS));
    visit->packed = visit->unfilled ? visit->unfilled : yk_task_input_data(task, INPUT_PACKED);
    if (adds_packed(s, piece)) {
        void *packed;
        YK_TRY(emit(visit, yk_points_packed_bytes(s->points, piece->rows), &visit->new_packed,
                    &packed));
        YK_TRY(pack_into(visit, 0, piece->rows, packed));
        visit->packed = packed;
    }
    YK_TRY(s->sweep->map ? s->sweep->map(s->sweep->context, visit)
                         : yk_measure_piece(s->sweep, visit, measuring));
    if (visit->gave_up)
        yk_rounds_give_up(task);
    return YK_OK;
}

/* A device's task has its visit, then the sweep's scratch, and if it is the first, the bite's. */
static size_t device_scratch(const yk_sweep *sweep, const yk_piece *piece, size_t *own_offset)
{
    yk_arena arena = {0};
    yk_arena_take(&arena, 1, sizeof(yk_visit));
    *own_offset = arena.used;
    yk_arena_take(&arena, 1,
                  sweep->measured ? own_scratch(sweep, piece) : sweep->device.piece_scratch);
    return arena.used;
}

static void describe_for_device(void *context, int64_t term, yk_term *needs)
{
    const sweeper *s = context;
    const yk_sweep *sweep = s->sweep;
    const yk_piece *piece = describe_rows(s, term, needs);
    needs->scratch_bytes = device_scratch(sweep, piece, &(size_t){0});
    needs->output_bytes =
        (size_t)piece->rows * (sweep->measured ? sweep->state_bytes : sweep->device.state_bytes);
}

static void add_to_bite(const sweeper *s, yk_task *task, yk_bite *bite)
{
    yk_piece *piece = piece_of(s, yk_rounds_term(task));
    yk_visit *visit = yk_rounds_scratch(task);
    size_t own_offset;
    const size_t used = device_scratch(s->sweep, piece, &own_offset);
    *visit = (yk_visit){
        .points = s->points, .task = task, .piece = piece, .scratch = (char *)visit + own_offset};
    if (bite->count == 0)
        bite->scratch = (char *)visit + used;
    bite->visits[bite->count++] = visit;
    bite->rows += piece->rows;
}

static yk_status map_bite(void *context, yk_task *task, int64_t term)
{
    (void)term;
    const sweeper *s = context;
    const yk_sweep *sweep = s->sweep;
    yk_bite bite = {.points = s->points, .centers = s->centers, .stream = yk_task_stream(task)};
    size_t count = 0;
    for (const yk_task *next = task; next; next = yk_task_next(next))
        count++;
    bite.visits = yk_calloc(count, sizeof(yk_visit *));
    if (!bite.visits)
        return YK_ENOMEM;
    for (; task; task = yk_task_next(task))
        add_to_bite(s, task, &bite);
    const yk_status status =
        sweep->measured ? yk_measure_bite(sweep, &bite) : sweep->device.map(sweep->context, &bite);
    free((void *)bite.visits);
    return status;
}

static void keep_outputs(const sweeper *s, const yk_visit *visit)
{
    yk_piece *piece = visit->piece;
    if (visit->new_packed)
        piece->packed = yk_block_retain(visit->new_packed);
    if (visit->new_state) {
        yk_block_release(piece->state);
        piece->state = yk_block_retain(visit->new_state);
        piece->state_offset = visit->new_offset;
        piece->bounded = visit->bounded;
        s->points->holds[piece - s->points->pieces.at].stamp = s->sweep->stamp;
    }
}

static yk_status merge(void *context, yk_task *task, int64_t term)
{
    (void)term;
    sweeper *s = context;
    const yk_sweep *sweep = s->sweep;
    yk_visit *visit = yk_rounds_scratch(task);
    YK_TRY(check_lease(s->points));
    if (sweep->merge)
        YK_TRY(sweep->merge(sweep->context, visit));
    keep_outputs(s, visit);
    if (s->advances)
        yk_lease_advance(s->points->lease, (double)++s->merged / (double)(s->end - s->first));
    return YK_OK;
}

static yk_status refine(void *context, yk_block **side)
{
    const sweeper *s = context;
    yk_points_refine(s->points);
    yk_points_promise(s->points, s->first, s->end);
    YK_TRY(yk_centers_repack(s->sweep->centers));
    *side = s->sweep->centers->strips;
    return YK_OK;
}

static double estimate(void *context, int64_t term, yk_device_kind kind)
{
    const sweeper *s = context;
    return yk_cost_seconds(piece_of(s, term)->rows, s->sweep->centers->k, s->points->columns, kind);
}

/* Gives the sum its device part. The block of the centres is new, so devices get their values. */
static yk_status admit_devices(sweeper *s, yk_sum *sum)
{
    const yk_sweep *sweep = s->sweep;
    const yk_points *points = s->points;
    (void)snprintf(s->profile, sizeof s->profile, "2^%d columns, 2^%d centres%s",
                   yk_cost_scale(points->columns), yk_cost_scale(sweep->centers->k),
                   piece_of(s, 0)->state ? "" : ", afresh");
    sum->profile = s->profile;
    sum->estimate = estimate;
    sum->device =
        (yk_sum_device){.describe = describe_for_device,
                        .map = map_bite,
                        .programs = {&yk_nearest_program, sweep->device.program},
                        .bite_bytes = yk_cost_bite_bytes(sweep->centers->k),
                        .bite_scratch_bytes = sweep->measured ? yk_measure_bite_scratch(points)
                                                              : sweep->device.bite_scratch};
    const yk_block_info info = {.type = YK_BLOCK_F64,
                                .bytes =
                                    (size_t)(sweep->centers->k * points->columns) * sizeof(double),
                                .rows = sweep->centers->k,
                                .columns = points->columns};
    return yk_block_borrow(points->memory, &info, sweep->centers->values, &s->centers);
}

static yk_status run(sweeper s)
{
    yk_points *points = s.points;
    const yk_sweep *sweep = s.sweep;
    yk_centers *centers = sweep->centers;
    if (centers && !centers->bare && centers->precision != points->layout.precision)
        YK_TRY(yk_centers_repack(centers));
    if (centers || sweep->packs)
        yk_points_promise(points, s.first, s.end);
    yk_sum sum = {.size = sizeof sum,
                  .name = sweep->name,
                  .context = &s,
                  .first = {.terms = s.end - s.first, .sides = {centers ? centers->strips : NULL}},
                  .merge_mode = sweep->merge_mode,
                  .describe = describe,
                  .map = map,
                  .merge = merge};
    if (centers && (sweep->measured || sweep->device.map))
        YK_TRY(admit_devices(&s, &sum));
    const yk_status status = yk_rounds_run(points->runtime, &sum, refine);
    yk_block_release(s.centers);
    return status;
}

yk_status yk_sweep_run(yk_points *points, const yk_sweep *sweep)
{
    return run((sweeper){.points = points,
                         .sweep = sweep,
                         .first = points->run.first,
                         .end = points->run.end,
                         .advances = points->lease != NULL});
}

yk_status yk_sweep_stamped(yk_points *points, const yk_sweep *sweep, int64_t stamp)
{
    for (int64_t first = points->run.first, end; first < points->run.end; first = end + 1) {
        for (end = first; end < points->run.end && points->holds[end].stamp == stamp;)
            end++;
        if (end > first)
            YK_TRY(run((sweeper){.points = points, .sweep = sweep, .first = first, .end = end}));
    }
    return YK_OK;
}
