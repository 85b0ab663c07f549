/* Opening a pass, planning its windows and waiting for them. */
#include "math/device/pass.h"

#include "device/device.h"

enum {
    MOST_ROWS = 1 << 22, /* in a window, which keeps counts of slots and tiles within 32 bits */
    MOST_ROOM = 1 << 30, /* larger windows are no faster */
    ROOM_SHARE = 3,      /* the rest stays free for cached blocks, if the windows are still large */
    LARGE_TILES = 4,
    HOST_SHARE = 16,
    PAIR_COLUMNS = 16 /* a pair's fixed cost */
};

/* Multiply-adds per unit between waits: well under a second, for cancelling and for a display's
 * watchdog. */
#define GPU_UNIT_WORK 0x1p33
#define CPU_UNIT_WORK 0x1p30

/* The same for columns of exact distances. One takes about seven operations in float64, of which a
 * unit of a desktop card does two a cycle. */
#define EXACT_UNIT_WORK (INT64_C(1) << 28)

yk_status yk_pass_open(yk_stream *stream, const yk_program *program, const yk_device_caller *caller,
                       const yk_frame *frame, yk_pass *pass)
{
    *pass = (yk_pass){.stream = stream,
                      .program = program,
                      .caller = caller,
                      .memory = yk_stream_device(stream)->memory,
                      .mark = yk_stream_mark(stream),
                      .columns = frame->columns,
                      .depth = yk_round_up(frame->columns, YK_DEPTH),
                      .tile = yk_stream_shape(stream, program)->values[0],
                      .float64 = yk_stream_traits(stream)->float64};
    YK_TRY(yk_stream_alloc(stream, (size_t)frame->columns * sizeof(float), &pass->center));
    YK_TRY(yk_stream_write(stream, pass->center, frame->center));
    YK_TRY(yk_stream_alloc(stream, sizeof pass->tally, &pass->tallies));
    return yk_stream_fill(stream, pass->tallies, 0);
}

yk_status yk_pass_close(const yk_pass *pass, void *memory, yk_status status)
{
    yk_stream_release(pass->stream, pass->mark);
    yk_memory_free(pass->memory, memory);
    return status;
}

yk_status yk_pass_refuse_value(void)
{
    return YK_FAIL(YK_EINPUT, "a value is NaN, infinite or beyond 1e150");
}

yk_status yk_pass_wait(yk_pass *pass)
{
    YK_TRY(yk_stream_read(pass->stream, pass->tallies, pass->tally));
    YK_TRY(yk_stream_wait(pass->stream));
    if (pass->tally[YK_TALLY_BAD])
        return yk_pass_refuse_value();
    if (pass->tally[YK_TALLY_FLOODED] || pass->tally[YK_TALLY_WASTED])
        YK_TRY(yk_stream_fill(pass->stream, pass->tallies, 0));
    return pass->caller->check ? pass->caller->check(pass->caller->context) : YK_OK;
}

int64_t yk_pass_exact_pairs(const yk_pass *pass, int64_t weight)
{
    const int64_t work = pass->caller->exact_work ? pass->caller->exact_work : EXACT_UNIT_WORK;
    return yk_ceil_div(work, weight * (pass->depth + PAIR_COLUMNS));
}

yk_span yk_spans_take(yk_spans *spans, int64_t count, size_t size)
{
    yk_span span = {0};
    if (count == 0)
        return span;
    spans->bytes += yk_span_footprint((size_t)count * size);
    if (spans->stream && spans->status == YK_OK)
        spans->status = yk_stream_alloc(spans->stream, (size_t)count * size, &span);
    return span;
}

typedef struct planner {
    const yk_pass *pass;
    yk_need (*need)(const void *context, yk_plan plan);
    const void *context;
} planner;

/* The largest share of any limit that a plan takes. */
static double load_of(const planner *p, yk_plan plan)
{
    const yk_device_info *info = yk_stream_traits(p->pass->stream)->info;
    const yk_need need = p->need(p->context, plan);
    const double work =
        (double)plan.outer * (double)plan.inner * (double)(p->pass->depth + PAIR_COLUMNS);
    const double memory =
        fmax((double)need.device / (double)(p->pass->room + 1),
             (double)need.host * HOST_SHARE / (double)yk_memory_limit(p->pass->memory));
    return fmax(memory, work / (info->units * (info->gpu ? GPU_UNIT_WORK : CPU_UNIT_WORK)));
}

/* About half, in whole tiles while there are several. */
static int64_t halved(int64_t rows, int64_t tile)
{
    return yk_round_up(yk_ceil_div(rows, 2), rows > tile ? tile : 1);
}

static yk_plan shrunk(const planner *p, yk_plan plan)
{
    while (load_of(p, plan) > 1 && (plan.outer > 1 || plan.inner > 1)) {
        const yk_plan by_outer = {halved(plan.outer, p->pass->tile), plan.inner};
        const yk_plan by_inner = {plan.outer, halved(plan.inner, p->pass->tile)};
        /* Where it makes little difference, the longer side gives way. */
        const double bias = plan.outer > plan.inner ? 1.1 : 1 / 1.1;
        const bool outer = load_of(p, by_outer) < bias * load_of(p, by_inner);
        plan = plan.inner == 1 || (outer && plan.outer > 1) ? by_outer : by_inner;
    }
    return plan;
}

yk_plan yk_pass_plan(yk_pass *pass, yk_plan most,
                     yk_need (*need)(const void *context, yk_plan plan), const void *context)
{
    const planner p = {pass, need, context};
    const int64_t free_bytes = (int64_t)yk_stream_room(pass->stream);
    const int64_t cap = yk_min(pass->caller->room ? (int64_t)pass->caller->room : MOST_ROOM,
                               (int64_t)yk_stream_traits(pass->stream)->span_bytes);
    most = (yk_plan){yk_min(most.outer, MOST_ROWS), yk_min(most.inner, MOST_ROWS)};
    pass->room = (size_t)yk_min(free_bytes / ROOM_SHARE, cap);
    const yk_plan modest = shrunk(&p, most);
    if (modest.outer >= yk_min(most.outer, LARGE_TILES * pass->tile) &&
        modest.inner >= yk_min(most.inner, LARGE_TILES * pass->tile) && load_of(&p, modest) <= 1)
        return modest;
    pass->room = (size_t)yk_min(free_bytes, cap);
    return shrunk(&p, most);
}
