/* Packing: moves a row into the frame, quantises it, and measures the error that this made. */
#ifndef YK_MATH_BODY_PACK_H
#define YK_MATH_BODY_PACK_H

#include "math/body/settle.h"

/* Beyond these the bounds are not derived, and a row is wild. */
#define WIDEST_ROW (1 << 20)
#define LARGEST_NORM 0x1p80f

/* The length of a quantised row stays near this, so that a product of two fits in 32 bits. */
#define LONGEST_WORDS 45000

typedef struct row_size {
    float norm; /* the sum of squares */
    float peak; /* the largest magnitude */
} row_size;

/* Writes the row as it stands in the frame, and zeros up to a whole vector. */
INLINE row_size frame_row(const yk_frame *frame, yk_row row, size_t ahead, float *framed)
{
    const int64_t columns = row.columns;
    const float *center = frame->center;
    double scale = frame->scale;
    if (frame->unit) {
        const double norm = settle_norm(row);
        if (!(norm > 0x1p-900 && norm < 0x1p990))
            return (row_size){.norm = INFINITY};
        scale *= yk_reference_unit_factor(norm);
    }
    /* In float, only a product with a power of two is exact. */
    const bool direct = row.single && !frame->unit && scale > 0x1p-100 && scale < 0x1p100;
    if (!direct) {
        for (int64_t j = 0; j < columns; j++)
            framed[j] = (float)(yk_row_value(row, j) * scale - center[j]);
    }
    const float *values = direct ? row.values : framed;
    const vf factor = splat(direct ? (float)scale : 1);
    vf norms = {0};
    vf peaks = {0};
    for (int64_t j = 0; j < columns; j += LANES) {
        vf y = j + LANES <= columns ? load(values + j) : load_part(values + j, columns - j);
        if (direct) {
            __builtin_prefetch((const char *)(values + j) + ahead);
            y = madd(y, factor, -load(center + j));
        }
        store(framed + j, y);
        norms = madd(y, y, norms);
        peaks = greater(peaks, magnitude(y));
    }
    return (row_size){.norm = sum_lanes(norms), .peak = -least_lane(-peaks)};
}

/* Writes round(framed / step) + bias as values of `width` bytes, and gives the squared error. */
INLINE float quantise(const float *framed, float step, int bias, int64_t width, int64_t bytes,
                      char *words)
{
    const vf inverse = splat(step > 0 ? 1 / step : 0);
    vf errors = {0};
    for (int64_t at = 0; at < bytes; at += LANES * width, framed += LANES) {
        const vf y = load(framed);
        const vi whole = nearest(y * inverse);
        const vf error = madd(__builtin_convertvector(whole, vf), splat(-step), y);
        errors = madd(error, error, errors);
        const vf narrow = width == 1 ? low_bytes(whole + bias) : low_halves(whole);
        if (at + LANES * width <= bytes)
            memcpy(words + at, &narrow, (size_t)(LANES * width));
        else
            store_part(words + at, narrow, bytes - at);
    }
    return sum_lanes(errors);
}

INLINE void copy_words(const float *framed, int64_t count, float *words)
{
    int64_t j = 0;
    for (; j + LANES <= count; j += LANES)
        store(words + j, load(framed + j));
    if (j < count)
        store_part(words + j, load(framed + j), (count - j) * 4);
}

INLINE bool pack_row(const yk_frame *frame, const yk_layout *layout, yk_side side, yk_row row,
                     size_t ahead, float *framed, yk_packed *packed)
{
    char *words = (char *)(packed + 1);
    const int64_t bytes = layout->words * 4;
    const row_size size = frame_row(frame, row, ahead, framed);
    if (!(size.norm < LARGEST_NORM) || row.columns > WIDEST_ROW) {
        *packed = (yk_packed){.low = YK_LOW_WILD};
        memset(words, 0, (size_t)bytes);
        return true;
    }
    /* A computed length is short by at most this factor, and by what underflowed. */
    const float stretch = 1 + (float)(row.columns + 64) * 0x1p-26f;
    const float length = sqrtf(size.norm) * stretch + 0x1p-50f;
    yk_packed head = {.step = 1};
    if (layout->precision == YK_FLOAT32) {
        copy_words(framed, layout->words, (float *)words);
    } else {
        const bool small = layout->precision == YK_INT8;
        const bool biased = side == YK_SIDE_ROWS;
        const float by_peak = size.peak * (!small   ? 1.0f / 32767
                                           : biased ? 1.0f / ROW_LEVELS
                                                    : 1.0f / 127);
        const float by_length = length * (1.0f / LONGEST_WORDS);
        head.step = size.peak < 0x1p-40f ? 0 : by_peak > by_length ? by_peak : by_length;
        const float error =
            small ? quantise(framed, head.step, biased ? ROW_BIAS : 0, 1, bytes, words)
                  : quantise(framed, head.step, 0, 2, bytes, words);
        head.error = sqrtf(error) * stretch + length * 0x1p-22f + 0x1p-50f;
    }
    head.reach = (length + head.error) * YK_ROUND_UP;
    head.low = (frame->form == YK_FORM_SQUARES ? size.norm : 0) - yk_guard(frame, head.reach);
    *packed = head;
    return false;
}

static bool pack_rows(const yk_frame *frame, const yk_layout *layout, yk_side side, yk_row first,
                      int64_t count, float *work, void *packed)
{
    /* Copies, which the stores below cannot alias. */
    const yk_frame own_frame = *frame;
    const yk_layout own_layout = *layout;
    const size_t ahead = count > 1 ? 4096 : 0; /* how far past each load to start fetching */
    bool wild = false;
    for (int64_t i = 0; i < count; i++) {
        wild |= pack_row(&own_frame, &own_layout, side, yk_row_at(first, i), ahead, work,
                         (yk_packed *)((char *)packed + (size_t)i * own_layout.row_bytes));
    }
    return wild;
}

#endif
