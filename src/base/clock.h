/* Clocks, read in seconds. */
#ifndef YK_BASE_CLOCK_H
#define YK_BASE_CLOCK_H

#include <time.h>

static inline double yk_clock_read(clockid_t which)
{
    struct timespec now;
    clock_gettime(which, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Seconds since an arbitrary moment. */
static inline double yk_clock_seconds(void)
{
    return yk_clock_read(CLOCK_MONOTONIC);
}

#endif
