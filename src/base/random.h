/* Random numbers as a pure function of a seed and a counter, so that order never shows. */
#ifndef YK_BASE_RANDOM_H
#define YK_BASE_RANDOM_H

#include <stdint.h>

/* SplitMix64's output function: a bijection that spreads every bit over the word. */
static inline uint64_t yk_mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* Number `counter` of the stream `seed`. The result can seed a stream of its own. */
static inline uint64_t yk_random(uint64_t seed, uint64_t counter)
{
    return yk_mix(yk_mix(seed) + (counter + 1) * UINT64_C(0x9e3779b97f4a7c15));
}

/* Uniform in [0, 1). */
static inline double yk_random_unit(uint64_t seed, uint64_t counter)
{
    return (double)(yk_random(seed, counter) >> 11) * 0x1p-53;
}

/* Uniform in [0, bound), with a bias of at most bound / 2^64. */
static inline int64_t yk_random_below(uint64_t seed, uint64_t counter, int64_t bound)
{
    return (int64_t)(((__uint128_t)yk_random(seed, counter) * (uint64_t)bound) >> 64);
}

#endif
