/* A sweep as a sum with a term per piece. */
#include "jobs/kmeans/sweep.h"

#include "jobs/rounds.h"

#include <stdatomic.h>

enum {
    INPUT_ROWS,
    INPUT_PACKED,
    INPUT_STATE
};

typedef struct sweeper {
    yk_points *points;
    const yk_sweep *sweep;
    _Atomic int64_t rows_done;
} sweeper;

static bool keeps_packed(const yk_points *points, const yk_piece *piece)
{
    return (size_t)(piece->first + piece->rows) * points->layout.row_bytes <= points->packed_room;
}

/* Whether the piece's task packs its rows, and they are kept. */
static bool adds_packed(const sweeper *s, const yk_piece *piece)
{
    return (s->sweep->centers || s->sweep->packs) && !piece->packed &&
           keeps_packed(s->points, piece);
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
    if (sweep->centers && !piece->packed && !keeps_packed(points, piece))
        visit->unfilled = yk_arena_take(&arena, piece->rows, points->layout.row_bytes);
    return arena.used;
}

static void describe(void *context, int64_t term, yk_term *needs)
{
    const sweeper *s = context;
    const yk_piece *piece = &s->points->pieces[term];
    yk_visit sizing;
    needs->inputs[INPUT_ROWS] = s->sweep->reads_rows ? piece->block : NULL;
    needs->inputs[INPUT_PACKED] = s->sweep->centers ? piece->packed : NULL;
    needs->inputs[INPUT_STATE] = piece->state;
    const bool ends_block = term + 1 == s->points->piece_count || piece[1].block != piece->block;
    needs->last_use = (unsigned)(s->sweep->last && ends_block) << INPUT_ROWS;
    needs->scratch_bytes = lay_out(s, piece, &sizing, NULL);
    needs->output_bytes = (size_t)piece->rows * s->sweep->state_bytes;
    if (adds_packed(s, piece))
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
    yk_piece *piece = &s->points->pieces[term];
    yk_visit *visit = yk_rounds_scratch(task);
    *visit = (yk_visit){.points = s->points,
                        .task = task,
                        .piece = piece,
                        .state = yk_task_input_data(task, INPUT_STATE)};
    lay_out(s, piece, visit, visit);
    if (s->sweep->reads_rows)
        visit->rows = yk_piece_rows(piece, yk_task_input_data(task, INPUT_ROWS));
    visit->packed = visit->unfilled ? visit->unfilled : yk_task_input_data(task, INPUT_PACKED);
    if (adds_packed(s, piece)) {
        void *packed;
        YK_TRY(emit(visit, s->points->layout.row_bytes, &visit->new_packed, &packed));
        YK_TRY(pack_into(visit, 0, piece->rows, packed));
        visit->packed = packed;
    }
    YK_TRY(s->sweep->map(s->sweep->context, visit));
    if (visit->gave_up)
        yk_rounds_give_up(task);
    return YK_OK;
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
    (void)term;
    sweeper *s = context;
    const yk_sweep *sweep = s->sweep;
    yk_visit *visit = yk_rounds_scratch(task);
    if (sweep->merge)
        YK_TRY(sweep->merge(sweep->context, visit));
    replace(&visit->piece->packed, visit->new_packed);
    replace(&visit->piece->state, visit->new_state);
    if (sweep->progress.stage) {
        yk_progress progress = sweep->progress;
        progress.unit = "rows";
        progress.done = atomic_fetch_add(&s->rows_done, visit->piece->rows) + visit->piece->rows;
        progress.total = s->points->rows;
        yk_runtime_report(s->points->runtime, &progress);
    }
    return YK_OK;
}

static yk_status refine(void *context, yk_block **side)
{
    const sweeper *s = context;
    yk_points *points = s->points;
    points->layout =
        yk_layout_of(&points->frame, yk_precision_after(points->kernels, points->layout.precision));
    for (int64_t i = 0; i < points->piece_count; i++) {
        yk_block_release(points->pieces[i].packed);
        points->pieces[i].packed = NULL;
    }
    YK_TRY(yk_centers_repack(s->sweep->centers));
    *side = s->sweep->centers->strips;
    return YK_OK;
}

yk_status yk_sweep_run(yk_points *points, const yk_sweep *sweep)
{
    sweeper s = {.points = points, .sweep = sweep};
    const yk_sum sum = {.size = sizeof sum,
                        .name = sweep->name,
                        .context = &s,
                        .first = {.terms = points->piece_count,
                                  .sides = {sweep->centers ? sweep->centers->strips : NULL}},
                        .merge_mode = sweep->merge_mode,
                        .describe = describe,
                        .map = map,
                        .merge = merge};
    return yk_rounds_run(points->runtime, &sum, refine);
}
