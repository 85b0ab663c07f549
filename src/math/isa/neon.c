/* The kernels for NEON without its dot product. */
#include "math/isa/arm_128.h"

#define LEVEL_NAME "neon"
#define LEVEL_TABLE yk_kernels_neon

/* Two products of magnitudes up to 127 fit in 16 bits. */
INLINE vi dot8(vi sum, vi row, vi lanes)
{
    const int8x16_t a = (int8x16_t)row;
    const int8x16_t b = (int8x16_t)lanes;
    return vpadalq_s16(sum,
                       vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b)));
}

#include "math/body/table.h"
