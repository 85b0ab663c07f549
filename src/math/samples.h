/* Seeded values of the kinds that are hard for a screen, for a device's self-test and the tests. */
#ifndef YK_MATH_SAMPLES_H
#define YK_MATH_SAMPLES_H

#include "base/random.h"
#include "base/util.h"
#include "math/row.h"

#include <float.h>
#include <math.h>

typedef enum sample_kind {
    SAMPLE_BLOBS,
    SAMPLE_NOISE,
    SAMPLE_OFFSET,
    SAMPLE_DOMINANT_COLUMN,
    SAMPLE_HEAVY_TAILS,
    SAMPLE_DUPLICATES,
    SAMPLE_SMALL_INTEGERS,
    SAMPLE_HUGE,
    SAMPLE_TINY,
    SAMPLE_OUTLIERS,
    SAMPLE_SORTED,
    SAMPLE_TIGHT_CLUSTERS,
    SAMPLE_SPARSE,
    SAMPLE_KINDS
} sample_kind;

typedef struct dice {
    uint64_t seed;
    uint64_t thrown;
} dice;

static inline double dice_unit(dice *d)
{
    return yk_random_unit(d->seed, d->thrown++);
}

static inline int64_t dice_between(dice *d, int64_t low, int64_t high)
{
    return low + yk_random_below(d->seed, d->thrown++, high - low + 1);
}

/* Close to a unit Gaussian. */
static inline double bell(uint64_t seed, int64_t counter)
{
    const uint64_t bits = yk_random(seed, (uint64_t)counter);
    const uint64_t sum = (bits & 0xfffff) + (bits >> 20 & 0xfffff) + (bits >> 40 & 0xfffff);
    return (double)sum * 0x1p-19 - 3;
}

/* Widths on both sides of every vector's and word's size. */
static inline int64_t dice_width(dice *d)
{
    static const int64_t widths[] = {1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65, 70, 131};
    return widths[dice_between(d, 0, YK_COUNT(widths) - 1)];
}

static inline double sample_value(sample_kind kind, uint64_t seed, int64_t row, int64_t column,
                                  bool single)
{
    const uint64_t pick = yk_random(seed + 1, (uint64_t)row);
    const double noise = bell(seed, row * 4096 + column);
    const double center = bell(seed + 2, (int64_t)(pick % 12) * 4096 + column);
    switch (kind) {
    case SAMPLE_BLOBS:
        return 2 * center + noise;
    case SAMPLE_OFFSET:
        return (single ? 1e6 : 1e14) + noise;
    case SAMPLE_DOMINANT_COLUMN:
        return column ? noise : 1000 * noise;
    case SAMPLE_HEAVY_TAILS:
        return exp(4 * noise);
    case SAMPLE_DUPLICATES:
        return bell(seed, (int64_t)(pick % 37) * 4096 + column);
    case SAMPLE_SMALL_INTEGERS:
        return floor(noise);
    case SAMPLE_HUGE:
        return noise / 3 * (single ? FLT_MAX : YK_VALUE_LIMIT);
    case SAMPLE_TINY:
        return noise * (single ? 1e-42 : 1e-161);
    case SAMPLE_OUTLIERS:
        return noise * (pick % 40 == 0 ? 1e37 : pick % 40 == 1 ? 1e-37 : 1);
    case SAMPLE_SORTED:
        return noise - (double)row;
    case SAMPLE_TIGHT_CLUSTERS:
        return 1e4 * center + 0.01 * noise;
    case SAMPLE_SPARSE:
        return noise > 1.5 && pick % 8 ? noise : 0;
    default:
        return noise;
    }
}

#endif
