/* Holds Yoke's declarations of CUDA and OpenCL to the makers' headers. */
/* NOLINTBEGIN(misc-redundant-expression): that both sides are the same is the point. */
#include "device/cuda/api.h"
#include "device/opencl/api.h"
#include "support/needs.h"
#include "testing.h"

#ifdef YK_CUDA_INCLUDE_DIR
#include <cublas_v2.h>
#include <cuda.h>
#include <cudaTypedefs.h>
#include <nvrtc.h>
#endif

#ifdef YK_OPENCL_INCLUDE_DIR
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#endif

typedef struct claim {
    const char *about;
    bool holds;
} claim;

#define EXPANDED(symbol) #symbol
#define SAME_TYPE(a, b) __builtin_types_compatible_p(a, b)

/* The headers define a name that has been superseded as a macro for its successor. */
#define FUNCTION(symbol, result, ...)                                             \
    {"the type of " #symbol, SAME_TYPE(__typeof__(symbol), result(__VA_ARGS__))}, \
        {"the version of " #symbol, !strcmp(#symbol, EXPANDED(symbol))},
#define CONSTANT(name, value) {#name, (int)(name) == (int)YK_##name},

#define assert_claims(claims)                                      \
    for (size_t i = 0; i < sizeof(claims) / sizeof *(claims); i++) \
        if (!(claims)[i].holds)                                    \
    fail_msg("%s is not the header's", (claims)[i].about)

static void cuda_is_declared_as_in_the_toolkit(void **state)
{
#ifdef YK_CUDA_INCLUDE_DIR
/* The type that a symbol has had since some release, whatever later headers call by its name. */
#define RELEASE(symbol, type)                                          \
    {                                                                  \
#type, SAME_TYPE(__typeof__(((yk_cuda_api *)0)->symbol), type) \
    }
    const claim claims[] = {
        RELEASE(cuDeviceGetUuid_v2, PFN_cuDeviceGetUuid_v11040),
        RELEASE(cuDevicePrimaryCtxRelease_v2, PFN_cuDevicePrimaryCtxRelease_v11000),
        RELEASE(cuMemAlloc_v2, PFN_cuMemAlloc_v3020),
        RELEASE(cuLaunchKernel, PFN_cuLaunchKernel_v4000),
        {"a UUID's size", sizeof(CUuuid) == 16},
        {"the key of arguments",
         CU_LAUNCH_PARAM_BUFFER_POINTER == YK_CU_LAUNCH_PARAM_BUFFER_POINTER},
        {"the key of their size", CU_LAUNCH_PARAM_BUFFER_SIZE == YK_CU_LAUNCH_PARAM_BUFFER_SIZE},
        {"the last key", CU_LAUNCH_PARAM_END == NULL},
        YK_CUDA_FUNCTIONS(FUNCTION) YK_NVRTC_FUNCTIONS(FUNCTION) YK_CUBLAS_FUNCTIONS(FUNCTION)
            YK_CUDA_CONSTANTS(CONSTANT)};
    assert_claims(claims);
#else
    need(false, "the CUDA toolkit's headers");
#endif
}

static void opencl_is_declared_as_in_its_headers(void **state)
{
#ifdef YK_OPENCL_INCLUDE_DIR
#define SLOT(symbol, slot, ...)                                                             \
    {"the slot of " #symbol, offsetof(cl_icd_dispatch, symbol) == (slot) * sizeof(void *)}, \
        FUNCTION(symbol, __VA_ARGS__)
#define FIELD(ours, field, theirs, name)                       \
    {                                                          \
#name, offsetof(ours, field) == offsetof(theirs, name) \
    }
    const claim claims[] = {
        {"CL_DEVICE_TYPE_ALL", CL_DEVICE_TYPE_ALL == YK_CL_DEVICE_TYPE_ALL},
        {"CL_UUID_SIZE_KHR", CL_UUID_SIZE_KHR == 16},
        {"a region's size", sizeof(cl_buffer_region) == sizeof(yk_cl_region)},
        {"an address's size", sizeof(cl_device_pci_bus_info_khr) == sizeof(yk_cl_pci_address)},
        FIELD(yk_cl_region, size, cl_buffer_region, size),
        FIELD(yk_cl_pci_address, bus, cl_device_pci_bus_info_khr, pci_bus),
        FIELD(yk_cl_pci_address, device, cl_device_pci_bus_info_khr, pci_device),
        FIELD(yk_cl_pci_address, function, cl_device_pci_bus_info_khr, pci_function),
        YK_OPENCL_FUNCTIONS(SLOT) YK_OPENCL_CONSTANTS(CONSTANT) YK_OPENCL_ERRORS(CONSTANT)};
    assert_claims(claims);
#else
    need(false, "OpenCL's headers: install opencl-headers");
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuda_is_declared_as_in_the_toolkit),
        cmocka_unit_test(opencl_is_declared_as_in_its_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
/* NOLINTEND(misc-redundant-expression) */
