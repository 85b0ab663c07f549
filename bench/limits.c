/* Measures what no kernel can beat on THREADS threads: multiply-adds per second in float32 and in
 * int8, and bytes read from memory per second. Prints them as JSON. */
#include "base/clock.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__aarch64__)
#include <sys/auxv.h>
#else
#include <cpuid.h>
#endif

enum {
    STEPS = 1 << 23,
    TRIALS = 7,
    MOST_THREADS = 4096,
    LINE = 64,
    STREAMS = 4,
    HUGE_PAGE = 1 << 21
};
static const size_t READ_BYTES = (size_t)1 << 30; /* in all: well beyond any cache */

/* A loop of STEPS steps, each of `per_step` multiply-adds into independent accumulators. The loops
 * are in assembly so that the compiler can neither spill the accumulators nor drop the work. */
typedef struct peak {
    const char *instructions;
    void (*loop)(void);
    double per_step;
} peak;

/* Repeats `text` for twelve or twenty-four registers, with `\r` as the register's number. */
#define EACH_OF_12(text) ".irp r,0,1,2,3,4,5,6,7,8,9,10,11\n" text "\n.endr\n"
#define EACH_OF_24(text) \
    EACH_OF_12(text) ".irp r,16,17,18,19,20,21,22,23,24,25,26,27\n" text "\n.endr\n"
#define REGISTERS_0_TO_14(x)                                                                      \
    x "0", x "1", x "2", x "3", x "4", x "5", x "6", x "7", x "8", x "9", x "10", x "11", x "12", \
        x "13", x "14"

#if defined(__x86_64__)

#define PEAK_LOOP(name, step, finish)                                      \
    static void name(void)                                                 \
    {                                                                      \
        int64_t steps = STEPS;                                             \
        __asm__ volatile(".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14\n"     \
                         "xorps %%xmm\\r, %%xmm\\r\n.endr\n"               \
                         "1:\n" EACH_OF_12(step) "dec %0\njnz 1b\n" finish \
                         : "+r"(steps)                                     \
                         :                                                 \
                         : "cc", REGISTERS_0_TO_14("xmm"));                \
    }

PEAK_LOOP(float_avx512, "vfmadd231ps %%zmm12, %%zmm13, %%zmm\\r", "vzeroupper")
PEAK_LOOP(float_avx2, "vfmadd231ps %%ymm12, %%ymm13, %%ymm\\r", "vzeroupper")
PEAK_LOOP(float_sse2, "movaps %%xmm12, %%xmm14\nmulps %%xmm13, %%xmm14\naddps %%xmm14, %%xmm\\r",
          "")
PEAK_LOOP(int8_avx512_vnni, "vpdpbusd %%zmm12, %%zmm13, %%zmm\\r", "vzeroupper")
PEAK_LOOP(int8_avx_vnni, "%{vex%} vpdpbusd %%ymm12, %%ymm13, %%ymm\\r", "vzeroupper")
PEAK_LOOP(int8_avx2,
          "vpmaddubsw %%ymm12, %%ymm13, %%ymm14\nvpmaddwd %%ymm12, %%ymm14, %%ymm14\n"
          "vpaddd %%ymm14, %%ymm\\r, %%ymm\\r",
          "vzeroupper")
PEAK_LOOP(int8_sse2, "movdqa %%xmm12, %%xmm14\npmaddwd %%xmm13, %%xmm14\npaddd %%xmm14, %%xmm\\r",
          "")

static peak best_float32(void)
{
    if (__builtin_cpu_supports("avx512f"))
        return (peak){"AVX-512", float_avx512, 12 * 16};
    if (__builtin_cpu_supports("fma"))
        return (peak){"AVX2", float_avx2, 12 * 8};
    return (peak){"SSE2", float_sse2, 12 * 4};
}

/* Older compilers have no name for this feature. */
static bool has_avx_vnni(void)
{
    unsigned a, b, c, d;
    return __builtin_cpu_supports("avx2") && __get_cpuid_count(7, 1, &a, &b, &c, &d) && a >> 4 & 1;
}

static peak best_int8(void)
{
    if (__builtin_cpu_supports("avx512vnni"))
        return (peak){"AVX-512 VNNI", int8_avx512_vnni, 12 * 64};
    if (has_avx_vnni())
        return (peak){"AVX-VNNI", int8_avx_vnni, 12 * 32};
    if (__builtin_cpu_supports("avx2"))
        return (peak){"AVX2, no dot product", int8_avx2, 12 * 32};
    return (peak){"SSE2, as int16", int8_sse2, 12 * 8};
}

#define WIDEST_LOADS __attribute__((target_clones("avx512f", "avx2", "default")))

#elif defined(__aarch64__)

#define PEAK_LOOP(name, step)                                                                \
    static void name(void)                                                                   \
    {                                                                                        \
        int64_t steps = STEPS;                                                               \
        __asm__ volatile(                                                                    \
            ".arch armv8.2-a+dotprod\nmovi v12.16b, 0\nmovi v13.16b, 0\n" EACH_OF_24(        \
                "movi v\\r\\().16b, 0") "1:\n" EACH_OF_24(step) "subs %0, %0, 1\nb.ne 1b"    \
            : "+r"(steps)                                                                    \
            :                                                                                \
            : "cc", REGISTERS_0_TO_14("v"), "v16", "v17", "v18", "v19", "v20", "v21", "v22", \
              "v23", "v24", "v25", "v26", "v27");                                            \
    }

PEAK_LOOP(float_neon, "fmla v\\r\\().4s, v12.4s, v13.4s")
PEAK_LOOP(int8_dot, "sdot v\\r\\().4s, v12.16b, v13.16b")
PEAK_LOOP(int8_neon, "smlal v\\r\\().8h, v12.8b, v13.8b")

static peak best_float32(void)
{
    return (peak){"NEON", float_neon, 24 * 4};
}

static peak best_int8(void)
{
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        return (peak){"NEON dot product", int8_dot, 24 * 16};
    return (peak){"NEON, no dot product", int8_neon, 24 * 8};
}

#define WIDEST_LOADS

#endif

typedef uint64_t line __attribute__((vector_size(LINE), aligned(LINE)));

/* One thread's part: a loop to run or, without one, lines to read. */
typedef struct share {
    pthread_t thread;
    void (*loop)(void);
    const line *lines;
    size_t count;
    volatile uint64_t checksum; /* keeps the reads from being optimised away */
} share;

/* Several streams at once keep more loads in flight than one does. */
WIDEST_LOADS static uint64_t read_lines(const line *lines, size_t count)
{
    const size_t stride = count / STREAMS;
    line total = {0};
    for (size_t i = 0; i < stride; i++) {
        for (size_t stream = 0; stream < STREAMS; stream++)
            total ^= lines[stream * stride + i];
    }
    uint64_t checksum = 0;
    for (size_t i = 0; i < LINE / sizeof checksum; i++)
        checksum ^= total[i];
    return checksum;
}

static void *run_share(void *argument)
{
    share *own = argument;
    if (own->loop)
        own->loop();
    else
        own->checksum = read_lines(own->lines, own->count);
    return NULL;
}

static void fail(const char *message)
{
    fprintf(stderr, "limits: %s\n", message);
    exit(1);
}

/* The best trial's rate, where each thread does `amount` of work. */
static double best_rate(share *shares, long threads, void (*loop)(void), double amount)
{
    double best = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double start = yk_clock_seconds();
        for (long i = 0; i < threads; i++) {
            shares[i].loop = loop;
            if (pthread_create(&shares[i].thread, NULL, run_share, &shares[i]) != 0)
                fail("could not start a thread");
        }
        for (long i = 0; i < threads; i++)
            pthread_join(shares[i].thread, NULL);
        const double rate = amount * (double)threads / (yk_clock_seconds() - start);
        best = rate > best ? rate : best;
    }
    return best;
}

static void print_peak(const char *type, peak loop, share *shares, long threads)
{
    printf("\"%s_instructions\": \"%s\", \"%s_per_second\": %.4g, ", type, loop.instructions, type,
           best_rate(shares, threads, loop.loop, loop.per_step * STEPS));
}

int main(int argc, char **argv)
{
    char *end = NULL;
    const long threads = argc == 2 ? strtol(argv[1], &end, 10) : 0;
    if (threads < 1 || threads > MOST_THREADS || *end) {
        fprintf(stderr, "usage: limits THREADS\n");
        return 2;
    }
    static share shares[MOST_THREADS];
    line *lines = aligned_alloc(HUGE_PAGE, READ_BYTES);
    if (!lines)
        fail("out of memory");
    madvise(lines, READ_BYTES, MADV_HUGEPAGE);
    memset(lines, 1, READ_BYTES);
    const size_t count = READ_BYTES / LINE / STREAMS / (size_t)threads * STREAMS;
    for (long i = 0; i < threads; i++)
        shares[i] = (share){.lines = lines + (size_t)i * count, .count = count};

    printf("{");
    print_peak("float32", best_float32(), shares, threads);
    print_peak("int8", best_int8(), shares, threads);
    printf("\"read_bytes_per_second\": %.4g}\n",
           best_rate(shares, threads, NULL, (double)count * LINE));
    free(lines);
    return 0;
}
