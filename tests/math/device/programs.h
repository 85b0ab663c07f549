/* The kernels in a program's sources, and running the checks of all the library's programs. */
#ifndef YK_TESTS_MATH_DEVICE_PROGRAMS_H
#define YK_TESTS_MATH_DEVICE_PROGRAMS_H

#include "support/devices.h"

#define MOST_KERNELS 32
#define EVERY_SHAPE (-1)
#define FITTING_SHAPE (-2) /* the first that the device can run */

typedef struct kernel_names {
    int count;
    char names[MOST_KERNELS][64];
} kernel_names;

/* Without `float64`, it leaves out those under `#if YK_FLOAT64`. */
kernel_names kernels_of(const yk_program *program, bool float64);

/* YOKE_TEST_SCALE, or 0 without it. */
int test_scale(void);

/* Opens a device, with or without its float64. */
test_device open_probed(const char *name, size_t quota, bool float64);

/* Runs each program's check in this shape, or its last, and asserts that each kernel ran. */
void check_programs(yk_stream *stream, int shape, int depth);

#endif
