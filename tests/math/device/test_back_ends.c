/* Every kernel on every back end, with and without float64, against the reference. A build on PoCL
 * takes seconds, so each setting gets one shape, unless YOKE_TEST_SCALE asks for all. */
#include "programs.h"
#include "testing.h"

#include <stdlib.h>

typedef struct setting {
    const char *device;
    bool float64;
    int shape;
    int depth;
} setting;

static void every_kernel_gives_the_reference(void **state)
{
    const setting *given = *state;
    setenv("YOKE_DEVICE_GUARDS", "1", 1);
    test_device opened = open_probed(given->device, 0, given->float64);
    if (test_scale() > 0)
        check_programs(opened.stream, EVERY_SHAPE, test_scale());
    else
        check_programs(opened.stream, given->shape, getenv("YOKE_TEST_QUICK") ? 0 : given->depth);
    test_device_close(&opened);
}

#define with(label, ...)                                                \
    {                                                                   \
        .name = (label), .test_func = every_kernel_gives_the_reference, \
        .initial_state = &(setting){__VA_ARGS__},                       \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        with("OpenCL", "opencl:0", true, .shape = 0, .depth = 0),
        with("OpenCL without float64", "opencl:0", false, .shape = 0, .depth = 0),
        with("CUDA", "cuda:0", true, .shape = 0, .depth = 1),
        with("CUDA without float64", "cuda:0", false, .shape = 1, .depth = 1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
