/* A test device opened outside any runtime. */
#ifndef YK_TESTS_SUPPORT_DEVICES_H
#define YK_TESTS_SUPPORT_DEVICES_H

#include "device/choice.h"
#include "device/device.h"
#include "support/needs.h"

typedef struct test_device {
    yk_choice choice;
    yk_memory *memory;
    yk_device *device;
    yk_stream *stream;
} test_device;

/* Opens one such as "opencl:1" or "cuda:0", or skips the test. `quota` may be 0. */
test_device test_device_open(const char *name, size_t quota);
/* The same under a budget for the host, which also sizes the pinned memory. */
test_device test_device_open_within(const char *name, size_t quota, size_t budget);
void test_device_close(test_device *opened);

/* Calls `body` with a device of each back end. */
void for_each_test_device(void (*body)(test_device *opened));

#endif
