/* The kernels for AVX-512 with its integer dot products. */
#include "math/isa/x86_512.h"

#define ROW_LEVELS 127
#define ROW_BIAS 128
#define LEVEL_NAME "vnni"
#define LEVEL_TABLE yk_kernels_vnni

/* With the intrinsics, gcc 12 copies and spills the tile's sums, at a third of the speed. */
INLINE vi dot8(vi sum, vi row, vi lanes)
{
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(row), "v"(lanes));
    return sum;
}

INLINE vi dot16(vi sum, vi row, vi lanes)
{
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(row), "v"(lanes));
    return sum;
}

#include "math/body/table.h"
