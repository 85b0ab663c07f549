/* The command line, clock and report that the benchmarks share. */
#ifndef YK_BENCH_COMMON_H
#define YK_BENCH_COMMON_H

#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct bench_request {
    long tasks;
    int threads;
} bench_request;

/* 0 unless the text is a number from 1 to `most`. */
static inline long bench_count(const char *text, long most)
{
    char *end;
    const long number = strtol(text, &end, 10);
    return *end || number < 1 || number > most ? 0 : number;
}

static inline bench_request bench_parse(int argc, char **argv)
{
    bench_request request = {0};
    if (argc == 3) {
        request.tasks = bench_count(argv[1], 1000000000);
        request.threads = (int)bench_count(argv[2], 4096);
    }
    if (!request.tasks || !request.threads) {
        (void)fprintf(stderr, "usage: %s TASKS THREADS\n", argv[0]);
        exit(2);
    }
    return request;
}

static inline int bench_fail(const char *why)
{
    (void)fprintf(stderr, "%s\n", why);
    return 1;
}

static inline void bench_report(const char *who, bench_request request, double seconds)
{
    printf("%s: %ld empty tasks on %d threads; seconds per task: %.4g\n", who, request.tasks,
           request.threads, seconds / (double)request.tasks);
}

#endif
