/* What Yoke uses of OpenCL 1.2, so that it builds without the headers. A test holds every line to
 * them. */
#ifndef YK_DEVICE_OPENCL_API_H
#define YK_DEVICE_OPENCL_API_H

#include "device/library.h"

#include <stdint.h>

/* The tags are OpenCL's, which makes the types the same. */
/* NOLINTBEGIN */
typedef struct _cl_platform_id *yk_cl_platform;
typedef struct _cl_device_id *yk_cl_device;
typedef struct _cl_context *yk_cl_context;
typedef struct _cl_command_queue *yk_cl_queue;
typedef struct _cl_mem *yk_cl_memory;
typedef struct _cl_program *yk_cl_program;
typedef struct _cl_kernel *yk_cl_kernel;
typedef struct _cl_event *yk_cl_event;
/* NOLINTEND */

/* How every command ends: the events that it waits for, and its own. */
#define YK_CL_EVENTS unsigned, const yk_cl_event *, yk_cl_event *

/* X(symbol, slot in a driver's dispatch table, result, parameters..) */
#define YK_OPENCL_FUNCTIONS(X)                                                                     \
    X(clGetPlatformIDs, 0, int, unsigned, yk_cl_platform *, unsigned *)                            \
    X(clGetPlatformInfo, 1, int, yk_cl_platform, unsigned, size_t, void *, size_t *)               \
    X(clGetDeviceIDs, 2, int, yk_cl_platform, uint64_t, unsigned, yk_cl_device *, unsigned *)      \
    X(clGetDeviceInfo, 3, int, yk_cl_device, unsigned, size_t, void *, size_t *)                   \
    X(clCreateContext, 4, yk_cl_context, const intptr_t *, unsigned, const yk_cl_device *,         \
      void (*)(const char *, const void *, size_t, void *), void *, int *)                         \
    X(clReleaseContext, 7, int, yk_cl_context)                                                     \
    X(clCreateCommandQueue, 9, yk_cl_queue, yk_cl_context, yk_cl_device, uint64_t, int *)          \
    X(clReleaseCommandQueue, 11, int, yk_cl_queue)                                                 \
    X(clCreateBuffer, 14, yk_cl_memory, yk_cl_context, uint64_t, size_t, void *, int *)            \
    X(clReleaseMemObject, 18, int, yk_cl_memory)                                                   \
    X(clCreateProgramWithSource, 26, yk_cl_program, yk_cl_context, unsigned, const char **,        \
      const size_t *, int *)                                                                       \
    X(clCreateProgramWithBinary, 27, yk_cl_program, yk_cl_context, unsigned, const yk_cl_device *, \
      const size_t *, const unsigned char **, int *, int *)                                        \
    X(clReleaseProgram, 29, int, yk_cl_program)                                                    \
    X(clBuildProgram, 30, int, yk_cl_program, unsigned, const yk_cl_device *, const char *,        \
      void (*)(yk_cl_program, void *), void *)                                                     \
    X(clGetProgramInfo, 32, int, yk_cl_program, unsigned, size_t, void *, size_t *)                \
    X(clGetProgramBuildInfo, 33, int, yk_cl_program, yk_cl_device, unsigned, size_t, void *,       \
      size_t *)                                                                                    \
    X(clCreateKernel, 34, yk_cl_kernel, yk_cl_program, const char *, int *)                        \
    X(clReleaseKernel, 37, int, yk_cl_kernel)                                                      \
    X(clSetKernelArg, 38, int, yk_cl_kernel, unsigned, size_t, const void *)                       \
    X(clGetKernelInfo, 39, int, yk_cl_kernel, unsigned, size_t, void *, size_t *)                  \
    X(clGetKernelWorkGroupInfo, 40, int, yk_cl_kernel, yk_cl_device, unsigned, size_t, void *,     \
      size_t *)                                                                                    \
    X(clWaitForEvents, 41, int, unsigned, const yk_cl_event *)                                     \
    X(clGetEventInfo, 42, int, yk_cl_event, unsigned, size_t, void *, size_t *)                    \
    X(clReleaseEvent, 44, int, yk_cl_event)                                                        \
    X(clFlush, 46, int, yk_cl_queue)                                                               \
    X(clFinish, 47, int, yk_cl_queue)                                                              \
    X(clEnqueueReadBuffer, 48, int, yk_cl_queue, yk_cl_memory, unsigned, size_t, size_t, void *,   \
      YK_CL_EVENTS)                                                                                \
    X(clEnqueueWriteBuffer, 49, int, yk_cl_queue, yk_cl_memory, unsigned, size_t, size_t,          \
      const void *, YK_CL_EVENTS)                                                                  \
    X(clEnqueueCopyBuffer, 50, int, yk_cl_queue, yk_cl_memory, yk_cl_memory, size_t, size_t,       \
      size_t, YK_CL_EVENTS)                                                                        \
    X(clEnqueueMapBuffer, 56, void *, yk_cl_queue, yk_cl_memory, unsigned, uint64_t, size_t,       \
      size_t, YK_CL_EVENTS, int *)                                                                 \
    X(clEnqueueUnmapMemObject, 58, int, yk_cl_queue, yk_cl_memory, void *, YK_CL_EVENTS)           \
    X(clEnqueueNDRangeKernel, 59, int, yk_cl_queue, yk_cl_kernel, unsigned, const size_t *,        \
      const size_t *, const size_t *, YK_CL_EVENTS)                                                \
    X(clSetEventCallback, 81, int, yk_cl_event, int, void (*)(yk_cl_event, int, void *), void *)   \
    X(clCreateSubBuffer, 82, yk_cl_memory, yk_cl_memory, uint64_t, unsigned, const void *, int *)  \
    X(clEnqueueFillBuffer, 102, int, yk_cl_queue, yk_cl_memory, const void *, size_t, size_t,      \
      size_t, YK_CL_EVENTS)                                                                        \
    X(clEnqueueMarkerWithWaitList, 105, int, yk_cl_queue, YK_CL_EVENTS)                            \
    X(clEnqueueBarrierWithWaitList, 106, int, yk_cl_queue, YK_CL_EVENTS)

/* X(name, value); Yoke's name for each has YK_ in front. */
#define YK_OPENCL_CONSTANTS(X)                   \
    X(CL_COMPLETE, 0)                            \
    X(CL_PLATFORM_NAME, 0x0902)                  \
    X(CL_DEVICE_TYPE_CPU, 2)                     \
    X(CL_DEVICE_TYPE_GPU, 4)                     \
    X(CL_DEVICE_TYPE, 0x1000)                    \
    X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002)       \
    X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)     \
    X(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)     \
    X(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)      \
    X(CL_DEVICE_MEM_BASE_ADDR_ALIGN, 0x1019)     \
    X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101B)        \
    X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F)         \
    X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)          \
    X(CL_DEVICE_ENDIAN_LITTLE, 0x1026)           \
    X(CL_DEVICE_AVAILABLE, 0x1027)               \
    X(CL_DEVICE_COMPILER_AVAILABLE, 0x1028)      \
    X(CL_DEVICE_NAME, 0x102B)                    \
    X(CL_DRIVER_VERSION, 0x102D)                 \
    X(CL_DEVICE_PROFILE, 0x102E)                 \
    X(CL_DEVICE_VERSION, 0x102F)                 \
    X(CL_DEVICE_EXTENSIONS, 0x1030)              \
    X(CL_DEVICE_HOST_UNIFIED_MEMORY, 0x1035)     \
    X(CL_DEVICE_OPENCL_C_VERSION, 0x103D)        \
    X(CL_DEVICE_UUID_KHR, 0x106A)                \
    X(CL_DEVICE_TOPOLOGY_AMD, 0x4037)            \
    X(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, 0x4039)  \
    X(CL_DEVICE_PCI_BUS_INFO_KHR, 0x410F)        \
    X(CL_FP_DENORM, 1)                           \
    X(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128)  \
    X(CL_CONTEXT_PLATFORM, 0x1084)               \
    X(CL_MEM_READ_WRITE, 1)                      \
    X(CL_MEM_ALLOC_HOST_PTR, 16)                 \
    X(CL_MAP_READ, 1)                            \
    X(CL_MAP_WRITE, 2)                           \
    X(CL_PROGRAM_BINARY_SIZES, 0x1165)           \
    X(CL_PROGRAM_BINARIES, 0x1166)               \
    X(CL_PROGRAM_BUILD_LOG, 0x1183)              \
    X(CL_KERNEL_NUM_ARGS, 0x1191)                \
    X(CL_KERNEL_LOCAL_MEM_SIZE, 0x11B2)          \
    X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3) \
    X(CL_BUFFER_CREATE_TYPE_REGION, 0x1220)

/* The errors that messages give by name. */
#define YK_OPENCL_ERRORS(X)                              \
    X(CL_DEVICE_NOT_FOUND, -1)                           \
    X(CL_DEVICE_NOT_AVAILABLE, -2)                       \
    X(CL_COMPILER_NOT_AVAILABLE, -3)                     \
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)              \
    X(CL_OUT_OF_RESOURCES, -5)                           \
    X(CL_OUT_OF_HOST_MEMORY, -6)                         \
    X(CL_BUILD_PROGRAM_FAILURE, -11)                     \
    X(CL_MAP_FAILURE, -12)                               \
    X(CL_MISALIGNED_SUB_BUFFER_OFFSET, -13)              \
    X(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14) \
    X(CL_INVALID_VALUE, -30)                             \
    X(CL_INVALID_COMMAND_QUEUE, -36)                     \
    X(CL_INVALID_MEM_OBJECT, -38)                        \
    X(CL_INVALID_BINARY, -42)                            \
    X(CL_INVALID_KERNEL_NAME, -46)                       \
    X(CL_INVALID_ARG_INDEX, -49)                         \
    X(CL_INVALID_ARG_VALUE, -50)                         \
    X(CL_INVALID_ARG_SIZE, -51)                          \
    X(CL_INVALID_KERNEL_ARGS, -52)                       \
    X(CL_INVALID_WORK_GROUP_SIZE, -54)                   \
    X(CL_INVALID_WORK_ITEM_SIZE, -55)                    \
    X(CL_INVALID_BUFFER_SIZE, -61)                       \
    X(CL_INVALID_GLOBAL_WORK_SIZE, -63)                  \
    X(CL_PLATFORM_NOT_FOUND_KHR, -1001)

enum {
    YK_OPENCL_CONSTANTS(YK_DECLARE_CONSTANT) YK_OPENCL_ERRORS(YK_DECLARE_CONSTANT)
};

#define YK_CL_DEVICE_TYPE_ALL 0xFFFFFFFF

/* Of cl_nv_device_attribute_query, but not in Khronos's headers. */
enum {
    YK_CL_DEVICE_PCI_BUS_ID_NV = 0x4008,
    YK_CL_DEVICE_PCI_SLOT_ID_NV = 0x4009,
    YK_CL_DEVICE_PCI_DOMAIN_ID_NV = 0x400A
};

typedef struct yk_cl_region {
    size_t origin, size;
} yk_cl_region;

typedef struct yk_cl_pci_address {
    unsigned domain, bus, device, function;
} yk_cl_pci_address;

/* cl_device_topology_amd, which only some releases of Khronos's headers have. */
typedef struct yk_cl_topology {
    unsigned type; /* 1 for PCI */
    unsigned char unused[17], bus, device, function;
} yk_cl_topology;

#define YK_DECLARE_OPENCL_FUNCTION(symbol, slot, ...) YK_DECLARE_FUNCTION(symbol, __VA_ARGS__)
typedef struct yk_opencl_api {
    YK_OPENCL_FUNCTIONS(YK_DECLARE_OPENCL_FUNCTION)
} yk_opencl_api;

#endif
