/* Times both jobs on the CPU, on the first card, on both together, and in PyTorch. */
#ifndef YK_BENCH_GPU_CHECK_BENCHMARK_H
#define YK_BENCH_GPU_CHECK_BENCHMARK_H

#include "survey.h"

/* `deadline` and `patience` are those of run_parts(). */
void run_benchmark(const survey *found, double deadline, double patience);

/* Writes nothing if that has not run. */
void write_benchmark(FILE *report);

#endif
