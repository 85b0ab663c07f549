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

#define SUM_ROWS 8 /* added in registers between a load and a store of the sums */

typedef struct addends {
    const void *rows[SUM_ROWS];
    double factors[SUM_ROWS];
    int count;
} addends;

INLINE void add_value(const yk_limbs *limbs, int count, vd rest, vd *parts)
{
    for (int limb = 0; limb < count - 1; limb++) {
        const vd head = (rest + limbs->rounder[limb]) - limbs->rounder[limb];
        parts[limb] += head;
        rest -= head;
    }
    parts[count - 1] += rest;
}

/* `parts` is room for the limbs, which stays in registers where their number is a constant. */
INLINE void add_limbs(const yk_limbs *limbs, int count, const addends *some, yk_row shape,
                      vd *parts, double *sums)
{
    const int64_t stride = yk_padded(shape.columns);
    for (int64_t j = 0; j < shape.columns; j += DOUBLES) {
        for (int limb = 0; limb < count; limb++)
            parts[limb] = (vd)load(sums + limb * stride + j);
        if (shape.single && j + DOUBLES <= shape.columns) { /* the usual case, without branches */
            for (int i = 0; i < some->count; i++)
                add_value(limbs, count, load_doubles(some->rows[i], true, j) * some->factors[i],
                          parts);
        } else {
            for (int i = 0; i < some->count; i++) {
                const vd values = load_last_doubles(some->rows[i], shape.single, j, shape.columns);
                add_value(limbs, count, values * some->factors[i], parts);
            }
        }
        for (int limb = 0; limb < count; limb++)
            store(sums + limb * stride + j, (vf)parts[limb]);
    }
}

/* Rounding to a limb is symmetric, so taking a row out undoes adding it. */
static void sums_accumulate(const yk_limbs *limbs, yk_row first, bool unit, const int32_t *entries,
                            int64_t count, double *sums)
{
    for (int64_t at = 0; at < count; at += SUM_ROWS) {
        addends some;
        some.count = count - at < SUM_ROWS ? (int)(count - at) : SUM_ROWS;
        for (int i = 0; i < some.count; i++) {
            const int32_t leaves = entries[at + i] >> 31;
            const yk_row row = yk_row_at(first, entries[at + i] ^ leaves);
            some.rows[i] = row.values;
            some.factors[i] =
                (leaves | 1) * (unit ? yk_reference_unit_factor(settle_norm(row)) : 1);
        }
        if (limbs->count == 1) {
            vd one[1];
            add_limbs(limbs, 1, &some, first, one, sums);
        } else if (limbs->count == 2) {
            vd two[2];
            add_limbs(limbs, 2, &some, first, two, sums);
        } else if (limbs->count == 3) {
            vd three[3];
            add_limbs(limbs, 3, &some, first, three, sums);
        } else {
            vd many[YK_LIMBS_MAX];
            add_limbs(limbs, limbs->count, &some, first, many, sums);
        }
    }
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
