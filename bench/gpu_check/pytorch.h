/* Runs pytorch.py with the machine's python3. */
#ifndef YK_BENCH_GPU_CHECK_PYTORCH_H
#define YK_BENCH_GPU_CHECK_PYTORCH_H

#include "work.h"

typedef struct pytorch {
    const char *device; /* "cuda" or "cpu" */
    bool usable;
    char about[256]; /* its version and card, or why it cannot be used */
} pytorch;

/* A part, on a `pytorch`. Its absence is no failure. */
yk_status find_pytorch(void *context);

/* Does `result->rounds` rounds, and fills in the total and the seconds of a warm run. */
yk_status time_pytorch(const pytorch *found, const work *job, const float *values, answer *result);

#endif
