/* Fitting a frame to a sample, and laying packed rows out in strips. */
#include "math/screen.h"

#include "base/util.h"
#include "math/reference.h"

#include <stdlib.h>
#include <string.h>

enum {
    GROUPS = 7,       /* the centre is a median of this many means, so outliers do not move it */
    SCALE_ROWS = 63,  /* the scale comes from the median of this many rows */
    SCALE_LIMIT = 450 /* of the scale's exponent */
};

static double median(double *values, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        const double value = values[i];
        int64_t at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
    return values[count / 2];
}

static double typical_value(const double *sample, int64_t count, int64_t columns, int64_t column)
{
    const int64_t groups = yk_min(GROUPS, count);
    double means[GROUPS] = {0};
    for (int64_t group = 0; group < groups; group++) {
        int64_t members = 0;
        for (int64_t row = group; row < count; row += groups, members++)
            means[group] += sample[row * columns + column];
        means[group] /= (double)members;
    }
    return median(means, groups);
}

/* The power of two that brings a typical row's largest value near 1. */
static double fit_scale(const double *sample, int64_t count, int64_t columns, bool centered)
{
    double sizes[SCALE_ROWS];
    int64_t found = 0;
    const int64_t rows = yk_min(SCALE_ROWS, count);
    for (int64_t i = 0; i < rows; i++) {
        const double *row = sample + i * count / rows * columns;
        const double *next = sample + (i + 1) % rows * count / rows * columns;
        double size = 0;
        for (int64_t j = 0; j < columns; j++) {
            const double value = fabs(centered ? row[j] - next[j] : row[j]);
            size = value > size ? value : size;
        }
        if (size > 0)
            sizes[found++] = size;
    }
    if (found == 0)
        return centered ? fit_scale(sample, 1, columns, false) : 1;
    return ldexp(1, (int)yk_clamp(-ilogb(median(sizes, found)), -SCALE_LIMIT, SCALE_LIMIT));
}

static void set_guard(yk_frame *frame)
{
    const double columns = (double)frame->columns;
    const double relative = (1.5 * columns + 96) * 0x1p-24;
    const double unit_error = frame->unit ? (columns + 16) * 0x1p-51 : 0;
    const double shift = 0x1p-40 + frame->scale * unit_error;
    if (frame->form == YK_FORM_ABSOLUTE) {
        frame->guard[1] = yk_float_above(relative * sqrt(columns));
        frame->guard[0] = yk_float_above(2 * shift * sqrt(columns));
    } else {
        frame->guard[2] = yk_float_above(relative);
        frame->guard[0] =
            yk_float_above(0x1p27 * shift * shift + 2 * frame->scale * frame->scale * unit_error);
    }
}

yk_frame yk_frame_fit(yk_form form, bool unit, double *sample, int64_t count, int64_t columns,
                      float *center)
{
    for (int64_t i = 0; i < count * columns; i++) {
        if (!(fabs(sample[i]) <= YK_VALUE_LIMIT))
            sample[i] = 0; /* reported when its row is packed */
    }
    for (int64_t row = 0; unit && row < count; row++) {
        double *values = sample + row * columns;
        const double factor =
            yk_reference_unit_factor(yk_reference_norm(yk_row_of_doubles(values, columns)));
        for (int64_t j = 0; j < columns; j++)
            values[j] *= factor;
    }
    const bool centered = form != YK_FORM_PRODUCT;
    yk_frame frame = {.form = form, .unit = unit, .columns = columns, .center = center};
    frame.scale = unit ? 1 : fit_scale(sample, count, columns, centered);
    memset(center, 0, (size_t)yk_padded(columns) * sizeof *center);
    for (int64_t j = 0; centered && j < columns; j++) {
        /* A centre far out could hide a value above YK_VALUE_LIMIT from the packing kernel. */
        const double value = typical_value(sample, count, columns, j);
        if (fabs(value * frame.scale) < 0x1p100 && fabs(value) < YK_VALUE_LIMIT / 2)
            center[j] = (float)(value * frame.scale);
    }
    set_guard(&frame);
    return frame;
}

yk_layout yk_layout_of(const yk_frame *frame, yk_precision precision)
{
    static const int per_word[] = {[YK_INT8] = 4, [YK_INT16] = 2, [YK_FLOAT32] = 1};
    const int64_t words = yk_ceil_div(frame->columns, per_word[precision]);
    return (yk_layout){.precision = precision,
                       .form = frame->form,
                       .words = words,
                       .row_bytes = sizeof(yk_packed) + (size_t)words * 4,
                       .strip_bytes = sizeof(yk_strip) + (size_t)words * 4 * YK_STRIP};
}

void yk_strip_set(const yk_layout *layout, void *strips, int64_t slot, const yk_packed *row,
                  int bias)
{
    yk_strip *strip =
        (yk_strip *)((char *)strips + (size_t)(slot / YK_STRIP) * layout->strip_bytes);
    const int64_t lane = slot % YK_STRIP;
    const yk_packed head = row ? *row : (yk_packed){.low = INFINITY};
    strip->step[lane] = -2 * head.step;
    strip->low[lane] = head.low;
    strip->reach[lane] = -2 * head.reach;
    strip->error[lane] = -2 * head.error;
    strip->start[lane] = 0;

    uint32_t *words = (uint32_t *)(strip + 1) + lane;
    const int64_t count = layout->words;
    if (!row) {
        for (int64_t w = 0; w < count; w++)
            words[w * YK_STRIP] = 0;
        return;
    }
    const int8_t *bytes = (const int8_t *)(row + 1);
    for (int64_t w = 0; w < count; w++)
        memcpy(&words[w * YK_STRIP], bytes + w * 4, 4);
    if (layout->precision == YK_INT8) {
        int32_t sum = 0;
        for (int64_t i = 0; i < count * 4; i++)
            sum += bytes[i];
        strip->start[lane] = (uint32_t)-sum * (uint32_t)bias;
    }
}
