/* What the distance jobs tell the policy about their tasks. It learns each device's real pace, so
 * only the proportions here matter. */
#ifndef YK_JOBS_COST_H
#define YK_JOBS_COST_H

#include "base/util.h"
#include "yoke/device.h"

/* The seconds to compare each of `rows` rows with `others`. */
static inline double yk_cost_seconds(int64_t rows, int64_t others, int64_t columns,
                                     yk_device_kind kind)
{
    /* Reading a row costs about as much as 32 comparisons, and a comparison 16 more columns. */
    const double products = (double)rows * (double)(others + 32) * (double)(columns + 16);
    return products / (kind == YK_DEVICE_CPU ? 5e10 : 1e13);
}

/* The most bytes of rows in a device's bite, if each is compared with `others`. That is a tenth of
 * a second for a large card, and progress shows in between. */
static inline size_t yk_cost_bite_bytes(int64_t others)
{
    return (size_t)yk_ceil_div(INT64_C(1) << 41, others) * sizeof(float);
}

/* The exponent of the power of two that stands for a size in a profile. */
static inline int yk_cost_scale(int64_t size)
{
    return 63 - __builtin_clzll((uint64_t)size);
}

#endif
