/* Operations that vectors without lane masks do through memory. */
#ifndef YK_MATH_ISA_NARROW_H
#define YK_MATH_ISA_NARROW_H

#include "math/body/vector.h"

/* Stores the first `bytes` bytes. */
INLINE void store_part(void *to, vf value, int64_t bytes)
{
    memcpy(to, &value, (size_t)bytes);
}

/* Stores the lanes whose bits are set, in order. It may write a whole vector. */
INLINE void store_chosen(void *to, vf value, unsigned bits)
{
    for (char *next = to; bits; bits &= bits - 1, next += 4)
        memcpy(next, (const char *)&value + 4 * (size_t)__builtin_ctz(bits), 4);
}

#if LANES == 4
/* yk_fold() of the partial sums in these vectors. */
INLINE double fold_parts(const vd parts[4])
{
    const vd two = (parts[0] + parts[2]) + (parts[1] + parts[3]);
    return two[0] + two[1];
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
