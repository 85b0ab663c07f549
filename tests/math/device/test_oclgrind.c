/* Every kernel under Oclgrind's checks of races and bounds, since PoCL hides a missing barrier. */
#include "programs.h"
#include "testing.h"

#include <stdio.h>
#include <stdlib.h>

#define LOG YK_TEST_BUILD_DIR "/oclgrind.log"

/* Guards would hide a stray read from the simulator, which knows each buffer's own size. */
static void simulate(bool float64, int shape)
{
#ifdef YK_OCLGRIND_ICD
    setenv("YOKE_OPENCL_LIBRARY", YK_OCLGRIND_ICD, 1);
#else
    need(false, "Oclgrind: install oclgrind");
#endif
    setenv("OCLGRIND_DATA_RACES", "1", 1);
    setenv("OCLGRIND_UNIFORM_WRITES", "1", 1);
    setenv("OCLGRIND_NUM_THREADS", "1", 1);
    setenv("OCLGRIND_MAX_ERRORS", "3", 1);
    setenv("OCLGRIND_LOG", LOG, 1);
    remove(LOG);
    test_device opened = open_probed("opencl:0", 0, float64);
    check_programs(opened.stream, shape, 0);
    test_device_close(&opened);

    char findings[900] = "";
    FILE *log = fopen(LOG, "r");
    assert_non_null(log);
    const size_t length = fread(findings, 1, sizeof findings - 1, log);
    fclose(log);
    if (length > 0)
        fail_msg("%s", findings);
}

static void kernels_are_clean_on_the_smallest_device(void **state)
{
    setenv("OCLGRIND_MAX_WGSIZE", "128", 1);
    setenv("OCLGRIND_LOCAL_MEM_SIZE", "16384", 1);
    simulate(true, FITTING_SHAPE);
}

static void kernels_are_clean_in_every_shape(void **state)
{
    setenv("OCLGRIND_MAX_WGSIZE", "1024", 1);
    setenv("OCLGRIND_LOCAL_MEM_SIZE", "49152", 1);
    simulate(true, EVERY_SHAPE);
    simulate(false, EVERY_SHAPE);
}

int main(void)
{
    const struct CMUnitTest usual[] = {cmocka_unit_test(kernels_are_clean_on_the_smallest_device)};
    const struct CMUnitTest scaled[] = {cmocka_unit_test(kernels_are_clean_in_every_shape)};
    return test_scale() > 0 ? cmocka_run_group_tests(scaled, NULL, NULL)
                            : cmocka_run_group_tests(usual, NULL, NULL);
}
