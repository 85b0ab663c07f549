/* Each of the double's checks fires: a misuse, made in a child process, aborts it with the cause.
 */
#include "rig.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Runs the statements in a child, which must abort with a message that holds `words`. */
#define assert_aborts(words, ...) \
    do {                          \
        if (in_child()) {         \
            __VA_ARGS__;          \
            _exit(0);             \
        }                         \
        expect_abort(words);      \
    } while (0)

static rig r;
static int child_errors;

static bool in_child(void)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        dup2(ends[1], STDERR_FILENO);
    }
    close(ends[1]);
    child_errors = ends[0];
    return child == 0;
}

static void expect_abort(const char *words)
{
    char message[4096] = "";
    size_t length = 0;
    for (ssize_t got;
         (got = read(child_errors, message + length, sizeof message - 1 - length)) > 0;)
        length += got;
    close(child_errors);
    int status;
    wait(&status);
    if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGABRT || !strstr(message, "CUDA double: ") ||
        !strstr(message, words))
        fail_msg("no abort with \"%s\": status %#x, \"%s\"", words, status, message);
}

static void before_initialisation(void **state)
{
    int count;
    assert_aborts("cuDeviceGetCount: cuInit has not", cuDeviceGetCount(&count));
    assert_aborts("flags", cuInit(1));
    assert_aborts("no device 1", cuInit(0), cuDeviceGet(&count, 1));
    assert_aborts("not a number", cuda_double_set("CUDA_DOUBLE_MEMORY", "1G"));
    assert_aborts("names cuMemAllo,", cuda_double_set("CUDA_DOUBLE_FAIL", "call=cuMemAllo"));
    assert_aborts("no field when", cuda_double_set("CUDA_DOUBLE_FAIL", "when=1"));
}

static void add_from(int first)
{
    r = rig_open(0);
    rig_load(&r, add_source, NULL);
    rig_add(&r, (add_arguments){.words = r.memory, .first = first, .step = {1}});
    rig_wait(&r, r.stream);
}

/* PoCL's threads would not survive a fork, so this comes before the parent starts them. */
static void kernels_that_stray(void **state)
{
    assert_aborts("add wrote out of the bounds of argument 0", add_from(-1));
}

static void *query_memory(void *unused)
{
    size_t bytes;
    cuMemGetInfo_v2(&bytes, &bytes);
    return NULL;
}

static void from_another_thread(void)
{
    pthread_t thread;
    r = rig_open(0);
    pthread_create(&thread, NULL, query_memory, NULL);
    pthread_join(thread, NULL);
}

static void contexts_are_per_thread(void **state)
{
    assert_aborts("no current context", from_another_thread());
    assert_aborts("no context to pop", cuCtxPopCurrent_v2(NULL));
    assert_aborts("not retained", cuInit(0), cuDevicePrimaryCtxRelease_v2(0));
}

static int open_rig(void **state)
{
    cuda_double_set("CUDA_DOUBLE_DEVICES", "2");
    r = rig_open(0);
    rig_load(&r, add_source, NULL);
    return 0;
}

static CUresult fill(CUdeviceptr to, size_t words)
{
    return cuMemsetD32Async(to, 0, words, r.stream);
}

static CUresult send(const void *from, size_t bytes)
{
    return cuMemcpyHtoDAsync_v2(r.memory, from, bytes, r.stream);
}

static CUresult add_at(CUdeviceptr words)
{
    return rig_add(&r, (add_arguments){.words = words});
}

static void handles_of_another_context(void **state)
{
    rig b;
    assert_aborts("stream belongs to device 0", rig_open(1), fill(r.memory, 1));
    assert_aborts("event belongs to device 0", b = rig_open(1), cuEventRecord(r.event, b.stream));
    assert_aborts("device memory belongs to device 0", rig_open(1), cuMemFree_v2(r.memory));
    assert_aborts("pinned memory belongs to device 0", b = rig_open(1),
                  cuMemcpyHtoDAsync_v2(b.memory, r.pinned, 4, b.stream));
    assert_aborts("module belongs to device 0", r.stream = rig_open(1).stream, add_at(0));
    assert_aborts("without popping", for (;;) cuCtxPushCurrent_v2(r.context));
}

static void handles_that_are_stale_or_wrong(void **state)
{
    assert_aborts("stream has been released", cuStreamDestroy_v2(r.stream), fill(r.memory, 1));
    assert_aborts("event has been released", cuEventDestroy_v2(r.event), rig_wait(&r, r.stream));
    assert_aborts("module has been released", cuModuleUnload(r.module), add_at(r.memory));
    assert_aborts("context has been released", rig_close(&r), cuCtxPushCurrent_v2(r.context));
    assert_aborts("in place of the event", cuEventSynchronize((CUevent)r.stream));
    assert_aborts("default stream", cuMemsetD32Async(r.memory, 0, 1, NULL));
}

static void pointers_out_of_range(void **state)
{
    char pageable[4] = {0};
    assert_aborts("overrun 256 bytes of device", fill(r.memory + 4, WORDS));
    assert_aborts("overrun 512 bytes of pinned", send(r.pinned + WORDS + 1, BYTES));
    assert_aborts("not in pinned memory", send(pageable, sizeof pageable));
    assert_aborts("not in pinned memory", cuMemcpyDtoHAsync_v2(pageable, r.memory, 4, r.stream));
    assert_aborts("not in device memory", add_at((uintptr_t)r.pinned));
    assert_aborts("in freed", cuMemFree_v2(r.memory), add_at(r.memory));
    assert_aborts("in freed", cuMemFree_v2(r.memory), cuMemFree_v2(r.memory));
    assert_aborts("not the start", cuMemFree_v2(r.memory + 4));
    assert_aborts("not aligned to 4", fill(r.memory + 2, 1));
    assert_aborts("not aligned to 16", add_at(r.memory + 4));
    assert_aborts("overlap", cuMemcpyDtoDAsync_v2(r.memory + 4, r.memory, 8, r.stream));
    assert_aborts("written out of bounds", r.pinned[-1] = 0, cuMemFreeHost(r.pinned));
    assert_aborts("size is 0", cuMemAlloc_v2(&r.memory, 0));
}

static void releasing_what_work_uses(void **state)
{
    assert_aborts("device memory is used by work", fill(r.memory, 1), cuMemFree_v2(r.memory));
    assert_aborts("pinned memory is used by work", send(r.pinned, 4), cuMemFreeHost(r.pinned));
    assert_aborts("module is used by work", add_at(r.memory), cuModuleUnload(r.module));
    assert_aborts("is used by work", fill(r.memory, 1), rig_wait(&r, r.other),
                  cuMemFree_v2(r.memory));
}

static void waits_that_spin(void **state)
{
    assert_aborts("would spin", fill(r.memory, 1), cuStreamSynchronize(r.stream));
    assert_aborts("would spin", cuEventCreate(&r.event, 0), rig_wait(&r, r.stream));
}

static void leaks(void **state)
{
    assert_aborts("leaks its device memory", cuMemAlloc_v2(&r.memory, 1), rig_close(&r));
    assert_aborts("leaks its stream", cuStreamCreate(&r.stream, 0), rig_close(&r));
    assert_aborts("leaks its module", r.module = NULL, rig_close(&r));
}

static void launch(unsigned grid_x, unsigned grid_y, unsigned threads, size_t bytes)
{
    add_arguments arguments = {.words = r.memory};
    void *extra[] = {(void *)1, &arguments, (void *)2, &bytes, NULL};
    cuLaunchKernel(r.add, grid_x, grid_y, 1, threads, 1, 1, 0, r.stream, NULL, extra);
}

static void launches_past_the_limits(void **state)
{
    const size_t right = sizeof(add_arguments);
    assert_aborts("grid is 0 along x", launch(0, 1, WORDS, right));
    assert_aborts("grid is 2147483648 along x", launch(1U << 31, 1, WORDS, right));
    assert_aborts("grid is 65536 along y", launch(1, 65536, WORDS, right));
    assert_aborts("block is 1025 along x", launch(1, 1, 1025, right));
    assert_aborts("128 threads and a launch bound of 64", launch(1, 1, 128, right));
    assert_aborts("3 arguments in 24 bytes, and got 20", launch(1, 1, WORDS, right - 4));
    assert_aborts("and got 32", launch(1, 1, WORDS, right + 8));
    assert_aborts("lacks argument 1", cuLaunchKernel(r.add, 1, 1, 1, WORDS, 1, 1, 0, r.stream,
                                                     (void *[]){&r.memory, NULL}, NULL));
}

static void builds_and_images(void **state)
{
    assert_aborts("no option \"--fmad=no\"", compile(add_source, "-arch=sm_80", "--fmad=no"));
    assert_aborts("no option \"-O3\"", compile(add_source, "-arch=sm_80", "-O3"));
    char *image = compile(add_source, "-arch=sm_80", NULL);
    image[strlen(image) - 3] = 0;
    assert_aborts("damaged", cuModuleLoadData(&r.module, image));
    free(image);
}

static void multiply(CUstream stream, int m, int leading, cublasComputeType_t arithmetic)
{
    const float one = 1;
    void *data = (void *)(uintptr_t)r.memory; /* NOLINT(performance-no-int-to-ptr) */
    cublasHandle_t handle;
    cublasCreate_v2(&handle);
    if (stream)
        cublasSetStream_v2(handle, stream);
    cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, 2, 2, &one, data, CUDA_R_32F, leading, data,
                 CUDA_R_32F, 2, &one, data, CUDA_R_32F, m, arithmetic, CUBLAS_GEMM_DEFAULT);
}

static void products(void **state)
{
    const cublasComputeType_t bfloat16 = 75;
    assert_aborts("default stream", multiply(NULL, 2, 2, CUBLAS_COMPUTE_32F));
    assert_aborts("leading dimension of 2", multiply(r.stream, 3, 2, CUBLAS_COMPUTE_32F));
    assert_aborts("overrun", multiply(r.stream, 2, WORDS, CUBLAS_COMPUTE_32F));
    assert_aborts("coarser", multiply(r.stream, 2, 2, bfloat16));
}

int main(void)
{
    const struct CMUnitTest fresh[] = {cmocka_unit_test(before_initialisation),
                                       cmocka_unit_test(kernels_that_stray),
                                       cmocka_unit_test(contexts_are_per_thread)};
    const struct CMUnitTest opened[] = {cmocka_unit_test(handles_of_another_context),
                                        cmocka_unit_test(handles_that_are_stale_or_wrong),
                                        cmocka_unit_test(pointers_out_of_range),
                                        cmocka_unit_test(releasing_what_work_uses),
                                        cmocka_unit_test(waits_that_spin),
                                        cmocka_unit_test(leaks),
                                        cmocka_unit_test(launches_past_the_limits),
                                        cmocka_unit_test(builds_and_images),
                                        cmocka_unit_test(products)};
    const int failures = cmocka_run_group_tests(fresh, NULL, NULL);
    return failures + cmocka_run_group_tests(opened, open_rig, NULL);
}
