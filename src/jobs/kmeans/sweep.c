/* A sweep as a sum with a term per piece. If a task finds the screen too coarse, the rest of the
 * round is skipped, and the pieces that are left get another round in the next precision. */
#include "jobs/kmeans/points.h"

#include "jobs/rows.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    INPUT_ROWS,
    INPUT_PACKED,
    INPUT_STATE
};

typedef struct sweeper {
    yk_points *points;
    const yk_sweep *sweep;
    bool *done;         /* per piece, written by its merge */
    atomic_bool refine; /* set by merges, cleared between rounds */
    _Atomic int64_t rows_done;
} sweeper;

static bool keeps_packed(const yk_points *points, const yk_piece *piece)
{
    return (size_t)(piece->first + piece->rows) * points->layout.row_bytes <= points->packed_room;
}

static size_t lay_out(const sweeper *s, const yk_piece *piece, yk_visit *visit, void *memory)
{
    const yk_points *points = s->points;
    const yk_sweep *sweep = s->sweep;
    yk_arena arena = {.memory = memory};
    yk_arena_take(&arena, 1, sizeof *visit);
    YK_TAKE(&arena, visit->work, yk_pack_work(points->columns));
    YK_TAKE(&arena, visit->row, points->columns);
    visit->scratch =
        yk_arena_take(&arena, 1, sweep->scratch ? sweep->scratch(sweep->context, piece) : 0);
    if (sweep->screens && !piece->packed && !keeps_packed(points, piece))
        visit->unfilled = yk_arena_take(&arena, piece->rows, points->layout.row_bytes);
    return arena.used;
}

static void describe(void *context, int64_t term, yk_term *needs)
{
    const sweeper *s = context;
    const yk_piece *piece = &s->points->pieces[term];
    if (s->done[term])
        return;
    yk_visit sizing;
    needs->inputs[INPUT_ROWS] = s->sweep->reads_rows ? piece->block : NULL;
    needs->inputs[INPUT_PACKED] = s->sweep->screens ? piece->packed : NULL;
    needs->inputs[INPUT_STATE] = piece->state;
    const bool ends_block = term + 1 == s->points->piece_count || piece[1].block != piece->block;
    needs->last_use = (unsigned)(s->sweep->last && ends_block) << INPUT_ROWS;
    needs->scratch_bytes = lay_out(s, piece, &sizing, NULL);
    needs->output_bytes = (size_t)piece->rows * s->sweep->state_bytes;
    if (s->sweep->screens && !piece->packed && keeps_packed(s->points, piece))
        needs->output_bytes += (size_t)piece->rows * s->points->layout.row_bytes;
}

static yk_status emit(const yk_visit *visit, size_t row_bytes, yk_block **block, void **data)
{
    const yk_block_info info = {.bytes = (size_t)visit->piece->rows * row_bytes,
                                .rows = visit->piece->rows,
                                .position = visit->piece->first};
    YK_TRY(yk_task_emit(visit->task, 0, &info, data));
    *block = yk_task_output(visit->task, visit->new_packed ? 1 : 0);
    return YK_OK;
}

yk_status yk_visit_new_state(yk_visit *visit, size_t row_bytes, void **state)
{
    return emit(visit, row_bytes, &visit->new_state, state);
}

static yk_status pack_into(const yk_visit *visit, int64_t first, int64_t count, void *packed)
{
    const yk_points *points = visit->points;
    const yk_row rows = yk_row_at(visit->rows, first);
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
    if (s->done[term])
        return YK_OK;
    yk_piece *piece = &s->points->pieces[term];
    yk_visit *visit = yk_task_scratch(task);
    *visit = (yk_visit){.points = s->points,
                        .task = task,
                        .piece = piece,
                        .state = yk_task_input_data(task, INPUT_STATE),
                        .gave_up = atomic_load(&s->refine)};
    if (visit->gave_up)
        return YK_OK;
    lay_out(s, piece, visit, visit);
    if (s->sweep->reads_rows)
        visit->rows = yk_piece_rows(piece, yk_task_input_data(task, INPUT_ROWS));
    visit->packed = visit->unfilled ? visit->unfilled : yk_task_input_data(task, INPUT_PACKED);
    if (s->sweep->screens && !visit->packed) {
        void *packed;
        YK_TRY(emit(visit, s->points->layout.row_bytes, &visit->new_packed, &packed));
        YK_TRY(pack_into(visit, 0, piece->rows, packed));
        visit->packed = packed;
    }
    return s->sweep->map(s->sweep->context, visit);
}

static void replace(yk_block **block, yk_block *next)
{
    if (next) {
        yk_block_release(*block);
        *block = yk_block_retain(next);
    }
}

static yk_status merge(void *context, yk_task *task, int64_t term)
{
    sweeper *s = context;
    const yk_sweep *sweep = s->sweep;
    if (s->done[term])
        return YK_OK;
    yk_visit *visit = yk_task_scratch(task);
    if (visit->gave_up)
        atomic_store(&s->refine, true);
    if (visit->gave_up || (sweep->merge_mode == YK_MERGE_ORDERED && atomic_load(&s->refine)))
        return YK_OK;
    if (sweep->merge)
        YK_TRY(sweep->merge(sweep->context, visit));
    replace(&visit->piece->packed, visit->new_packed);
    replace(&visit->piece->state, visit->new_state);
    s->done[term] = true;
    if (sweep->progress.stage) {
        yk_progress progress = sweep->progress;
        progress.unit = "rows";
        progress.done = atomic_fetch_add(&s->rows_done, visit->piece->rows) + visit->piece->rows;
        progress.total = s->points->rows;
        yk_runtime_report(s->points->runtime, &progress);
    }
    return YK_OK;
}

static yk_status advance(void *context, yk_sum_round *next)
{
    sweeper *s = context;
    yk_points *points = s->points;
    if (!atomic_exchange(&s->refine, false)) {
        next->terms = 0;
        return YK_OK;
    }
    points->layout =
        yk_layout_of(&points->frame, yk_precision_after(points->kernels, points->layout.precision));
    for (int64_t i = 0; i < points->piece_count; i++) {
        yk_block_release(points->pieces[i].packed);
        points->pieces[i].packed = NULL;
    }
    YK_TRY(s->sweep->refine(s->sweep->context));
    next->sides[0] = *s->sweep->side;
    return YK_OK;
}

yk_status yk_sweep_run(yk_points *points, const yk_sweep *sweep)
{
    sweeper s = {.points = points, .sweep = sweep};
    s.done = yk_calloc((size_t)points->piece_count, sizeof *s.done);
    if (!s.done)
        return YK_ENOMEM;
    const yk_sum sum = {
        .size = sizeof sum,
        .name = sweep->name,
        .context = &s,
        .first = {.terms = points->piece_count, .sides = {sweep->side ? *sweep->side : NULL}},
        .merge_mode = sweep->merge_mode,
        .describe = describe,
        .map = map,
        .merge = merge,
        .advance = advance};
    const yk_status status = yk_sum_run(points->runtime, &sum);
    free(s.done);
    return status;
}
