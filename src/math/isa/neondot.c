/* The kernels for NEON with its int8 dot product. */
#include "math/isa/arm_128.h"

#define LEVEL_NAME "neondot"
#define LEVEL_TABLE yk_kernels_neondot

INLINE vi dot8(vi sum, vi row, vi lanes)
{
    return vdotq_s32(sum, (int8x16_t)row, (int8x16_t)lanes);
}

#include "math/body/table.h"
