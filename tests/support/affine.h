/* The simplest of kernels, for the tests of streams and of the engine. */
#ifndef YK_TESTS_SUPPORT_AFFINE_H
#define YK_TESTS_SUPPORT_AFFINE_H

#include "yoke/stream.h"

extern const yk_program affine_program;

static inline uint32_t affine(uint32_t word)
{
    return word * 3 + 1;
}

/* Enqueues to[i] = affine(from[i]) for `words` 32-bit words. */
yk_status affine_launch(yk_stream *stream, yk_span to, yk_span from, size_t words);

#endif
