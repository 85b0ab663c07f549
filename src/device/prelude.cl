/* Turns Yoke's dialect into OpenCL C 1.2 or CUDA. It goes before every program's sources, after the
 * definitions of YK_FLOAT64 and of the program's shape. */
#ifdef __OPENCL_VERSION__

#pragma OPENCL FP_CONTRACT OFF
#if YK_FLOAT64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef long yk_i64;
typedef ulong yk_u64;

#define YK_KERNEL(name, threads) \
    __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void name
#define YK_FUNCTION static inline __attribute__((always_inline))
#define YK_GLOBAL __global
#define YK_LOCAL __local
#define YK_SHARED __local

#define yk_thread() ((int)get_local_id(0))
#define yk_group(axis) ((int)get_group_id(axis))
#define yk_groups(axis) ((int)get_num_groups(axis))
#define yk_item() ((yk_i64)get_global_id(0))
#define yk_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define yk_atomic_add(place, value) atomic_add(place, value)

#else

typedef long long yk_i64;
typedef unsigned long long yk_u64;
typedef unsigned uint;

#define YK_KERNEL(name, threads) extern "C" __global__ __launch_bounds__(threads) void name
#define YK_FUNCTION static __device__ __forceinline__
#define YK_GLOBAL
#define YK_LOCAL
#define YK_SHARED __shared__

#define yk_thread() ((int)threadIdx.x)
#define yk_group(axis) ((int)((axis) ? blockIdx.y : blockIdx.x))
#define yk_groups(axis) ((int)((axis) ? gridDim.y : gridDim.x))
#define yk_item() ((yk_i64)blockIdx.x * blockDim.x + threadIdx.x)
#define yk_barrier() __syncthreads()
#define yk_atomic_add(place, value) atomicAdd(place, value)

#endif
