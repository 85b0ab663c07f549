/* Operations that vectors without lane masks do through memory. */
#ifndef YK_MATH_ISA_NARROW_H
#define YK_MATH_ISA_NARROW_H

#include "math/body/vector.h"

/* Stores the first `bytes` bytes. */
INLINE void store_part(void *to, vf value, int64_t bytes)
{
    memcpy(to, &value, (size_t)bytes);
}

/* `chosen` in the lanes whose bits are set, and `others` elsewhere. */
INLINE vf choose(unsigned bits, vf chosen, vf others)
{
    const vi mask = ((int32_t)bits & 1 << lane_numbers()) == 1 << lane_numbers();
    return (vf)((mask & (vi)chosen) | (~mask & (vi)others));
}

/* Each lane's word of a table, which is in runs of YK_STRIP words that are `stride` bytes apart. */
INLINE vf look_up(const void *table, size_t stride, int64_t runs, vi places)
{
    (void)runs;
    vf values;
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        const size_t place = (uint32_t)places[lane];
        float word;
        memcpy(&word, (const char *)table + place / YK_STRIP * stride + place % YK_STRIP * 4, 4);
        values[lane] = word;
    }
    return values;
}

#if LANES == 4
/* a × b + c. It is not fused, so where the bits matter, the product must be exact. */
INLINE vd madd_doubles(vd a, vd b, vd c)
{
    return a * b + c;
}

INLINE vs lesser_halves(vs a, vs b)
{
    return ((a < b) & a) | (~(a < b) & b);
}

/* Bit i is set if values[i] <= limit, for i below 32. */
INLINE uint32_t halves_within(const int16_t *values, int16_t limit)
{
    uint32_t bits = 0;
    UNROLL
    for (int i = 0; i < 32; i += 8) {
        const vl set = (vl)(((vs)load(values + i) <= limit) & (vs){1, 2, 4, 8, 16, 32, 64, 128});
        bits |= (uint32_t)((uint64_t)(set[0] | set[1]) * 0x0001000100010001 >> 48) << i;
    }
    return bits;
}

/* Stores the lanes whose bits are set, in order. It may write a whole vector. */
INLINE void store_chosen(void *to, vf value, unsigned bits)
{
    for (char *next = to; bits; bits &= bits - 1, next += 4)
        memcpy(next, (const char *)&value + 4 * (size_t)__builtin_ctz(bits), 4);
}

/* Loads consecutive words into the lanes whose bits are set. It may read a whole vector. */
INLINE vf load_chosen(vf others, const void *from, unsigned bits)
{
    vf value;
    const char *next = from;
    UNROLL
    for (int lane = 0; lane < LANES; next += (size_t)4 * (bits >> lane++ & 1)) {
        float word;
        memcpy(&word, next, sizeof word);
        value[lane] = word;
    }
    return choose(bits, value, others);
}

/* Four words from `at` on, of every fourth row. */
INLINE vf load_quads(const float *const *rows, int64_t at)
{
    return load(rows[0] + at);
}

/* yk_fold() of the partial sums in these vectors. */
INLINE double fold_parts(const vd parts[4])
{
    const vd two = (parts[0] + parts[2]) + (parts[1] + parts[3]);
    return two[0] + two[1];
}

/* Loads `count` floats as doubles, and zeros. `count` is above 0 and below DOUBLES. */
INLINE vd load_widened_part(const float *from, int64_t count)
{
    (void)count;
    return (vd){from[0], 0};
}

/* Loads the first `count` words, and zeros. */
INLINE vf load_part(const void *from, int64_t count)
{
    vf value = {0};
    memcpy(&value, from, (size_t)count * 4);
    return value;
}
#endif

#endif
