/* Exact sums of rows: each value is cut into limbs that add up in a double without rounding. */
#ifndef YK_MATH_BODY_SUMS_H
#define YK_MATH_BODY_SUMS_H

#include "math/body/settle.h"

/* Magnitudes order as their bits do, with NaN on top. Subtracting 1 wraps zero out of the way. */
static yk_range range_of_floats(const float *values, int64_t count)
{
    uint32_t bits[2] = {0, UINT32_MAX};
    for (int64_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, values + i, sizeof word);
        word &= INT32_MAX;
        bits[0] = word > bits[0] ? word : bits[0];
        bits[1] = word - 1 < bits[1] ? word - 1 : bits[1];
    }
    bits[1]++;
    float ends[2];
    memcpy(ends, bits, sizeof ends);
    return (yk_range){.largest = ends[0], .smallest = bits[1] ? ends[1] : INFINITY};
}

static yk_range range_of_doubles(const double *values, int64_t count)
{
    uint64_t top = 0;
    uint64_t bottom = UINT64_MAX;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t word = yk_bits_of(values[i]) & INT64_MAX;
        top = word > top ? word : top;
        bottom = word - 1 < bottom ? word - 1 : bottom;
    }
    return (yk_range){.largest = yk_double_of(top),
                      .smallest = top ? yk_double_of(bottom + 1) : INFINITY};
}

static yk_range sums_range(yk_row first, int64_t count)
{
    return first.single ? range_of_floats(first.values, count * first.columns)
                        : range_of_doubles(first.values, count * first.columns);
}

INLINE void add_to(double *sums, vd value)
{
    store(sums, (vf)((vd)load(sums) + value));
}

INLINE void accumulate_limbs(const yk_limbs *limbs, int count, yk_row row, double sign,
                             double *sums)
{
    const int64_t stride = yk_padded(row.columns);
    for (int64_t j = 0; j < row.columns; j += DOUBLES) {
        vd rest = load_last_doubles(row.values, row.single, j, row.columns);
        for (int limb = 0; limb < count - 1; limb++) {
            const vd head = (rest + limbs->rounder[limb]) - limbs->rounder[limb];
            add_to(sums + limb * stride + j, head * sign);
            rest -= head;
        }
        add_to(sums + (count - 1) * stride + j, rest * sign);
    }
}

static void sums_accumulate(const yk_limbs *limbs, yk_row row, double sign, double *sums)
{
    if (limbs->count == 1)
        accumulate_limbs(limbs, 1, row, sign, sums);
    else if (limbs->count == 2)
        accumulate_limbs(limbs, 2, row, sign, sums);
    else
        accumulate_limbs(limbs, limbs->count, row, sign, sums);
}

/* Adds the limbs to twice a double's precision, divides, and corrects by the remainder. So the
 * mean of equal rows is that row. */
static void sums_mean(const yk_limbs *limbs, const double *sums, int64_t columns, int64_t count,
                      double *means)
{
    const int64_t stride = yk_padded(columns);
    const double divisor = (double)count;
    for (int64_t j = 0; j < columns; j += DOUBLES) {
        vd high = {0};
        vd low = {0};
        for (int limb = 0; limb < limbs->count; limb++) {
            const vd value = (vd)load(sums + limb * stride + j);
            const vd sum = high + value;
            const vd taken = sum - high;
            low += (high - (sum - taken)) + (value - taken);
            high = sum;
        }
        const vd quotient = high / divisor;
        vd remainder;
        for (int lane = 0; lane < DOUBLES; lane++)
            remainder[lane] = fma(-quotient[lane], divisor, high[lane]);
        const vd mean = quotient + (remainder + low) / divisor;
        store_part(means + j, (vf)mean, (columns - j < DOUBLES ? columns - j : DOUBLES) * 8);
    }
}

#endif
