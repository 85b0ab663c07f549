/* Choosing, testing and calling the maker's matrix product. */
#include "math/device/tensor.h"

#include "base/random.h"
#include "device/device.h"

enum {
    LEAST_ROOM = 1 << 22,
    PAIRS_PER_EXACT = 128, /* screened in float32 for the cost of one exact distance */
    PROBE_ROWS = 16,       /* on one side, and twice that on the other */
    PROBE_COLUMNS = 64
};

/* The most that the product's sum is off, as a share of the sum of its terms' magnitudes. */
static double summing_error(int64_t columns)
{
    return 4 * (double)columns * 0x1p-24;
}

yk_frame yk_tensor_frame(yk_frame frame)
{
    frame.guard[2] = yk_float_above(frame.guard[2] + 0x1.01p-10 + summing_error(frame.columns));
    return frame;
}

typedef struct probe {
    float rows[3 * PROBE_ROWS][PROBE_COLUMNS];
    float products[PROBE_ROWS][2 * PROBE_ROWS];
} probe;

static bool is_within_bound(const probe *p, int own, int other)
{
    double sum = 0;
    double magnitudes = 0;
    for (int j = 0; j < PROBE_COLUMNS; j++) {
        const double term = (double)p->rows[own][j] * p->rows[PROBE_ROWS + other][j];
        sum += term;
        magnitudes += fabs(term);
    }
    return fabs(p->products[own][other] - sum) <= summing_error(PROBE_COLUMNS) * magnitudes;
}

/* Its values have 11 bits and float32's range, so it fails a product in either 16-bit format. */
static yk_status run_probe(yk_stream *stream, bool *passed)
{
    probe p;
    for (int i = 0; i < 3 * PROBE_ROWS * PROBE_COLUMNS; i++) {
        const int row = i / PROBE_COLUMNS;
        p.rows[row][i % PROBE_COLUMNS] =
            ldexpf((float)(yk_random_below(0, (uint64_t)i, 4095) - 2047), row - 32);
    }
    yk_spans spans = {.stream = stream};
    const yk_span rows = yk_spans_take(&spans, 1, sizeof p.rows);
    const yk_span products = yk_spans_take(&spans, 1, sizeof p.products);
    const size_t third = sizeof p.rows / 3;
    YK_TRY(spans.status);
    YK_TRY(yk_stream_write(stream, rows, p.rows));
    YK_TRY(yk_stream_multiply(stream, yk_span_part(rows, 0, third),
                              yk_span_part(rows, third, 2 * third), PROBE_COLUMNS, products));
    YK_TRY(yk_stream_read(stream, products, p.products));
    YK_TRY(yk_stream_wait(stream));
    *passed = true;
    for (int i = 0; i < PROBE_ROWS * 2 * PROBE_ROWS; i++)
        *passed = *passed && is_within_bound(&p, i % PROBE_ROWS, i / PROBE_ROWS);
    return YK_OK;
}

yk_status yk_tensor_choose(yk_pass *pass)
{
    yk_device_effort *effort = pass->caller->effort;
    if (!effort || effort->products < YK_TENSOR_PRODUCTS || atomic_load(&effort->refused) ||
        pass->columns < YK_TENSOR_COLUMNS || !pass->float64 ||
        yk_stream_room(pass->stream) < LEAST_ROOM + 64 * (size_t)(pass->tile * pass->depth) ||
        !yk_stream_can_multiply(pass->stream))
        return YK_OK;
    const int mark = yk_stream_mark(pass->stream);
    YK_TRY(run_probe(pass->stream, &pass->tensor));
    yk_stream_release(pass->stream, mark);
    if (!pass->tensor)
        atomic_store(&effort->refused, true);
    return YK_OK;
}

yk_status yk_tensor_multiply(const yk_pass *pass, const yk_window *own, const yk_window *other,
                             int64_t first_tile, int64_t tiles, yk_span products)
{
    const size_t tile_bytes = (size_t)(pass->tile * pass->depth) * sizeof(float);
    return yk_stream_multiply(
        pass->stream, own->values,
        yk_span_part(other->values, (size_t)first_tile * tile_bytes, (size_t)tiles * tile_bytes),
        pass->depth, products);
}

void yk_tensor_judge(yk_pass *pass, int64_t wasted, int64_t pairs)
{
    if (pass->tensor && wasted > pairs / PAIRS_PER_EXACT) {
        pass->tensor = false;
        atomic_store(&pass->caller->effort->refused, true);
    }
}
