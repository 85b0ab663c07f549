/* The kernels for AVX-512 without integer dot products. */
#include "math/isa/x86_512.h"

/* Two byte products are summed in 16 bits, so the rows' side keeps to 7 bits. */
#define ROW_LEVELS 63
#define ROW_BIAS 64
#define LEVEL_NAME "avx512"
#define LEVEL_TABLE yk_kernels_avx512

INLINE vi dot16(vi sum, vi row, vi lanes)
{
    sum = (vi)((vu)sum + (vu)_mm512_madd_epi16((__m512i)row, (__m512i)lanes));
    __asm__("" : "+v"(sum)); /* keeps gcc from making all the products first, and spilling them */
    return sum;
}

INLINE vi dot8(vi sum, vi row, vi lanes)
{
    const __m512i pairs = _mm512_maddubs_epi16((__m512i)row, (__m512i)lanes);
    return dot16(sum, (vi)pairs, (vi)_mm512_set1_epi16(1));
}

#include "math/body/table.h"
