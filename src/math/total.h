/* A sum of finite, non-negative doubles that does not depend on their order. */
#ifndef YK_MATH_TOTAL_H
#define YK_MATH_TOTAL_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#define YK_TOTAL_BINS 64

/* Each bin holds the exact sum of the values in 32 binades, for up to 2^43 values. Start at 0. */
typedef struct yk_total {
    __uint128_t bins[YK_TOTAL_BINS];
} yk_total;

static inline void yk_total_add(yk_total *total, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const unsigned exponent = (unsigned)(bits >> 52) & 2047;
    const uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
    const uint64_t digits = exponent ? fraction | UINT64_C(1) << 52 : fraction << 1;
    total->bins[exponent / 32] += (__uint128_t)digits << (exponent % 32);
}

static inline void yk_total_merge(yk_total *total, const yk_total *part)
{
    for (int bin = 0; bin < YK_TOTAL_BINS; bin++)
        total->bins[bin] += part->bins[bin];
}

static inline double yk_total_value(const yk_total *total)
{
    double value = 0;
    for (int bin = 0; bin < YK_TOTAL_BINS; bin++)
        value += ldexp((double)total->bins[bin], bin * 32 - 1075);
    return value;
}

#endif
