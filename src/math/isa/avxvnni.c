/* The kernels for AVX2 with the integer dot products of AVX-VNNI. */
#include "math/isa/x86_256.h"

#define TILE_ROWS 6
#define ROW_LEVELS 127
#define ROW_BIAS 128
#define LEVEL_NAME "avxvnni"
#define LEVEL_TABLE yk_kernels_avxvnni

/* In assembly for the reason given in vnni.c. */
INLINE vi dot8(vi sum, vi row, vi lanes)
{
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(row), "x"(lanes));
    return sum;
}

INLINE vi dot16(vi sum, vi row, vi lanes)
{
    __asm__("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sum) : "x"(row), "x"(lanes));
    return sum;
}

#include "math/body/table.h"
