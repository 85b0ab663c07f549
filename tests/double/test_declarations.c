/* The double's declarations are the toolkit's. */
#ifdef YK_CUDA_INCLUDE_DIR
#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>
#endif

#include "double/api.h"
#include "support/needs.h"
#include "testing.h"

#define SAME_VALUE(name, value) assert_int_equal((int)(name), value);
#define SAME_TYPE(result, name, ...) \
    assert_true(__builtin_types_compatible_p(__typeof__(name), result(__VA_ARGS__)));

static void every_constant_and_function_matches(void **state)
{
#ifndef YK_CUDA_INCLUDE_DIR
    need(false, "the CUDA toolkit's headers");
#endif
    DOUBLE_CONSTANTS(SAME_VALUE)
    DOUBLE_FUNCTIONS(SAME_TYPE)
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_constant_and_function_matches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
