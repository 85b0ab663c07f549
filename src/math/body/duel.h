/* Which of two float32 rows is nearer to an int8 row. The int8 row's error counts only along the
 * line between the two, so this decides far more than their separate bounds do. */
#ifndef YK_MATH_BODY_DUEL_H
#define YK_MATH_BODY_DUEL_H

/* A vector of the int8 values of the rows' side, as floats. */
INLINE vf load_levels(const uint8_t *bytes)
{
    const vi values = load_bytes(bytes);
    return __builtin_convertvector(ROW_BIAS ? values - ROW_BIAS : (values ^ 128) - 128, vf);
}

INLINE void duel_step(vf levels, vf gap, vf *product, vf *square)
{
    *product = madd(levels, gap, *product);
    *square = madd(gap, gap, *square);
}

static int duel(const yk_frame *frame, const yk_packed *row, const yk_packed *a, const yk_packed *b)
{
    if (row->low == YK_LOW_WILD || a->low == YK_LOW_WILD || b->low == YK_LOW_WILD)
        return 0;
    const uint8_t *levels = (const uint8_t *)(row + 1);
    const float *left = (const float *)(a + 1);
    const float *right = (const float *)(b + 1);
    const int64_t columns = frame->columns;
    vf products[2] = {{0}};
    vf squares[2] = {{0}};
    int64_t j = 0;
    while (j + LANES + LANES <= columns) {
        UNROLL
        for (int i = 0; i < 2; i++, j += LANES)
            duel_step(load_levels(levels + j), load(left + j) - load(right + j), &products[i],
                      &squares[i]);
    }
    for (; j < columns; j += LANES) {
        const int64_t some = columns - j < LANES ? columns - j : LANES;
        const vf last = load_part(levels + j, (some + 3) / 4);
        duel_step(load_levels((const uint8_t *)&last),
                  load_part(left + j, some) - load_part(right + j, some), &products[0],
                  &squares[0]);
    }
    const float lead = (b->low - a->low) + 2 * row->step * sum_lanes(products[0] + products[1]);
    const float apart = sqrtf(sum_lanes(squares[0] + squares[1])) * 1.02f + 0x1p-50f;
    const float doubt = 2 * (row->error * apart + yk_guard(frame, row->reach) +
                             yk_guard(frame, a->reach) + yk_guard(frame, b->reach));
    return (lead > doubt) - (lead < -doubt);
}

#endif
