/* Packing: moves rows into the frame, quantises them, and measures the error that this made.
 *
 * A few rows go through each stage together. A row alone would wait on its own sums and roots. */
#ifndef YK_MATH_BODY_PACK_H
#define YK_MATH_BODY_PACK_H

#include "math/body/settle.h"

/* Beyond these the bounds are not derived, and a row is wild. */
#define WIDEST_ROW (1 << 20)
#define LARGEST_NORM 0x1p80f

/* The length of a quantised row stays near this, so that a product of two fits in 32 bits. */
#define LONGEST_WORDS 45000

/* A lane for each of the rows that go together. */
typedef struct pack_group {
    float norms[LANES]; /* sums of squares */
    float peaks[LANES]; /* largest magnitudes */
    float lengths[LANES];
    float steps[LANES];
    float inverses[LANES];
    float errors[LANES]; /* squared, until the heads are made */
    float reaches[LANES];
    float lows[LANES];
} pack_group;

/* Writes a row as it stands in the frame, and zeros up to a whole vector. Each load also starts
 * fetching what is `ahead` bytes further on. */
INLINE void frame_row(const yk_frame *frame, yk_row row, size_t ahead, float *framed, float *norm,
                      float *peak)
{
    const int64_t columns = row.columns;
    const float *center = frame->center;
    double scale = frame->scale;
    if (frame->unit) {
        const double square = settle_norm(row);
        if (!(square > 0x1p-900 && square < 0x1p990)) {
            *norm = INFINITY;
            return;
        }
        scale *= yk_reference_unit_factor(square);
    }
    /* In float, only a product with a power of two is exact. */
    const bool direct = row.single && !frame->unit && scale > 0x1p-100 && scale < 0x1p100;
    if (!direct) {
        for (int64_t j = 0; j < columns; j++)
            framed[j] = (float)(yk_row_value(row, j) * scale - center[j]);
    }
    const float *values = direct ? row.values : framed;
    const vf factor = splat(direct ? (float)scale : 1);
    vf squares[2] = {{0}};
    vf peaks = {0};
    for (int64_t j = 0; j < columns; j += LANES) {
        vf y = j + LANES <= columns ? load(values + j) : load_part(values + j, columns - j);
        if (direct) {
            __builtin_prefetch((const char *)(values + j) + ahead);
            y = madd(y, factor, -load(center + j));
        }
        store(framed + j, y);
        const vf waiting = squares[1];
        squares[1] = madd(y, y, squares[0]);
        squares[0] = waiting;
        peaks = greater(peaks, magnitude(y));
    }
    *norm = sum_lanes(squares[0] + squares[1]);
    *peak = -least_lane(-peaks);
}

/* Writes round(framed / step) + bias as values of `width` bytes, and gives the squared error. */
INLINE float quantise(const float *framed, float step, float inverse, int bias, int64_t width,
                      int64_t bytes, char *words)
{
    vf errors = {0};
    for (int64_t at = 0; at < bytes; at += LANES * width, framed += LANES) {
        const vf y = load(framed);
        const vi whole = nearest(y * inverse);
        const vf error = madd(__builtin_convertvector(whole, vf), splat(-step), y);
        errors += error * error;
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

/* At least the true root of a computed sum of squares, whatever rounded or underflowed in it. */
INLINE vf root_above(const yk_frame *frame, vf squares)
{
    return root(squares) * (1 + (float)(frame->columns + 64) * 0x1p-26f) + 0x1p-50f;
}

INLINE void choose_steps(const yk_frame *frame, float levels, pack_group *group)
{
    const vf lengths = root_above(frame, load(group->norms));
    const vf peaks = load(group->peaks);
    const vf steps = greater(peaks * (1 / levels), lengths * (1.0f / LONGEST_WORDS));
    const vi visible = peaks >= 0x1p-40f;
    store(group->lengths, lengths);
    store(group->steps, (vf)((vi)steps & visible));
    store(group->inverses, (vf)((vi)(1 / steps) & visible));
}

INLINE void make_heads(const yk_frame *frame, yk_precision precision, pack_group *group)
{
    const vf lengths = load(group->lengths);
    vf errors = {0};
    if (precision != YK_FLOAT32)
        errors = root_above(frame, load(group->errors)) + lengths * 0x1p-22f;
    vf reaches = (lengths + errors) * YK_ROUND_UP;
    if (precision == YK_INT16) {
        /* The error is so small a share of the reach that the guard can take it over, which spares
         * the tile two steps. Any `usual` share is valid, and the true one is the tightest. */
        const float usual = sqrtf((float)frame->columns / 12) / LONGEST_WORDS;
        const vf share = reaches * reaches * usual + errors * errors * (1 / usual);
        reaches = root(reaches * reaches + share * (1 / frame->guard[2])) * (1 + 0x1p-19f);
        errors = (vf){0};
    }
    const vf norms = frame->form == YK_FORM_SQUARES ? load(group->norms) : (vf){0};
    store(group->errors, errors);
    store(group->reaches, reaches);
    store(group->lows, norms - guards(frame, reaches));
}

INLINE bool pack_together(const yk_frame *frame, const yk_layout *layout, yk_side side,
                          yk_row first, int count, size_t ahead, float *work, char *packed)
{
    static const float int8_levels[] = {[YK_SIDE_ROWS] = ROW_LEVELS, [YK_SIDE_LANES] = 127};
    const int64_t stride = yk_padded(first.columns);
    const int64_t bytes = layout->words * 4;
    pack_group group;
    store(group.norms, splat(1));
    store(group.peaks, splat(1));
    store(group.errors, splat(0));
    for (int i = 0; i < count; i++)
        frame_row(frame, yk_row_at(first, i), ahead, work + i * stride, &group.norms[i],
                  &group.peaks[i]);
    const unsigned tame =
        first.columns > WIDEST_ROW ? 0 : at_most(load(group.norms), splat(LARGEST_NORM));
    choose_steps(frame, layout->precision == YK_INT8 ? int8_levels[side] : 32767, &group);
    for (int i = 0; i < count; i++) {
        const float *framed = work + i * stride;
        char *words = packed + (size_t)i * layout->row_bytes + sizeof(yk_packed);
        if (!(tame >> i & 1))
            memset(words, 0, (size_t)bytes);
        else if (layout->precision == YK_FLOAT32)
            copy_words(framed, layout->words, (float *)words);
        else if (layout->precision == YK_INT16)
            group.errors[i] =
                quantise(framed, group.steps[i], group.inverses[i], 0, 2, bytes, words);
        else
            group.errors[i] = quantise(framed, group.steps[i], group.inverses[i],
                                       (side == YK_SIDE_ROWS) * ROW_BIAS, 1, bytes, words);
    }
    make_heads(frame, layout->precision, &group);
    for (int i = 0; i < count; i++) {
        yk_packed *head = (yk_packed *)(packed + (size_t)i * layout->row_bytes);
        *head = (yk_packed){.step = group.steps[i],
                            .low = group.lows[i],
                            .reach = group.reaches[i],
                            .error = group.errors[i]};
        if (!(tame >> i & 1))
            *head = (yk_packed){.low = YK_LOW_WILD};
    }
    return (~tame & ((1U << count) - 1)) != 0;
}

static bool pack_rows(const yk_frame *frame, const yk_layout *layout, yk_side side, yk_row first,
                      int64_t count, float *work, void *packed)
{
    /* Copies, which the stores below cannot alias. */
    const yk_frame own_frame = *frame;
    const yk_layout own_layout = *layout;
    const size_t ahead = count > 1 ? 8192 : 0;
    int64_t together = count > 1 ? yk_pack_work(first.columns) / yk_padded(first.columns) : 1;
    together = together < LANES ? together : LANES;
    bool wild = false;
    for (int64_t at = 0; at < count; at += together) {
        wild |= pack_together(&own_frame, &own_layout, side, yk_row_at(first, at),
                              (int)(count - at < together ? count - at : together), ahead, work,
                              (char *)packed + (size_t)at * own_layout.row_bytes);
    }
    return wild;
}

#endif
