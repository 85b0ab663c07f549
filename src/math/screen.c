/* The sizes of packed rows, and laying them out in strips. */
#include "math/screen.h"

#include "base/util.h"

#include <string.h>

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
