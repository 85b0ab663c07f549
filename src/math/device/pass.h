/* A pass of one side's rows against the other's: what it knows of the device, how large its windows
 * may be, and its one wait per window. */
#ifndef YK_MATH_DEVICE_PASS_H
#define YK_MATH_DEVICE_PASS_H

#include "base/util.h"
#include "math/device/distances.h"

#define YK_FUNCTION static inline
#define YK_GLOBAL
typedef uint64_t yk_u64;
#include "math/device/shared.cl"

#define YK_INT(value) YK_VALUE(int32_t, (int32_t)(value))

typedef struct yk_pass {
    yk_stream *stream;
    const yk_program *program;
    const yk_device_caller *caller;
    yk_memory *memory;
    int mark;
    int64_t columns;
    int64_t depth; /* of a packed row */
    int64_t tile;  /* rows of each side */
    bool float64;
    bool tensor; /* the maker's matrix product makes the tiles' sums */
    size_t room; /* for the windows */
    yk_span center;
    yk_span tallies;
    int32_t tally[YK_TALLIES]; /* as of the last wait */
} yk_pass;

/* Close it even if this fails. */
yk_status yk_pass_open(yk_stream *stream, const yk_program *program, const yk_device_caller *caller,
                       const yk_frame *frame, yk_pass *pass);

/* Releases every span taken since it was opened, frees `memory` and gives `status`. */
yk_status yk_pass_close(const yk_pass *pass, void *memory, yk_status status);

/* Reads the first `count` elements of a span. */
static inline yk_status yk_pass_read(const yk_pass *pass, yk_span span, int64_t count, size_t size,
                                     void *to)
{
    return yk_stream_read(pass->stream, yk_span_part(span, 0, (size_t)count * size), to);
}

/* A grid of tiles, of groups that each take a list, or of a team for each row. */
static inline yk_grid yk_tile_grid(const yk_pass *pass, int64_t tiles)
{
    return (yk_grid){{tiles, 1}, (int)(pass->tile * pass->tile / 64)};
}

static inline yk_grid yk_list_grid(int64_t lists)
{
    return (yk_grid){{lists, 1}, YK_LIST_THREADS};
}

static inline yk_grid yk_team_grid(int64_t rows)
{
    return yk_grid_over(rows * YK_TEAM, YK_ROW_THREADS);
}

/* What a tile is told: the steps that it takes, and where its sums are if it does not make them. */
static inline int64_t yk_pass_steps(const yk_pass *pass)
{
    return pass->tensor ? 1 : pass->depth / YK_DEPTH;
}

static inline yk_span yk_pass_products(const yk_pass *pass, yk_span products)
{
    return pass->tensor ? products : (yk_span){0};
}

/* Waits, fetches the tallies and clears them. Fails on a bad value, or if the caller says so. */
yk_status yk_pass_wait(yk_pass *pass);

yk_status yk_pass_refuse_value(void);

/* The most exact distances for each of the device's units in one launch, if a column of one costs
 * as much as `weight` of a squared distance. */
int64_t yk_pass_exact_pairs(const yk_pass *pass, int64_t weight);

/* Bytes on the device and on the host. */
typedef struct yk_need {
    size_t device;
    size_t host;
} yk_need;

/* Gives a pass its spans. Without a stream it only counts them, so one function does both. */
typedef struct yk_spans {
    yk_stream *stream;
    size_t bytes;
    yk_status status; /* the first failure */
} yk_spans;

/* A null span if `count` is 0. */
yk_span yk_spans_take(yk_spans *spans, int64_t count, size_t size);

/* The rows per window of the side in the outer loop, and of that in the inner one. */
typedef struct yk_plan {
    int64_t outer;
    int64_t inner;
} yk_plan;

/* Shrinks a plan until what it needs fits, and a launch is short. It may set the pass's `room`
 * before it asks. If nothing fits, the plan is the least, and its allocation says why it fails. */
yk_plan yk_pass_plan(yk_pass *pass, yk_plan most,
                     yk_need (*need)(const void *context, yk_plan plan), const void *context);

#endif
