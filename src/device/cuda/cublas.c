/* cuBLAS's matrix product, for a card that has a copy to suit it. */
#include "device/cuda/cuda.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static yk_status check(const char *call, unsigned code)
{
    return code ? YK_FAIL(YK_EDEVICE, "%s: cuBLAS status %u", call, code) : YK_OK;
}

#define CUBLAS(blas, function, ...) check(#function, (blas)->function(__VA_ARGS__))

static void *pointer_to(yk_address address)
{
    return (char *)address.buffer + address.offset;
}

static yk_status make_handle(const yk_cublas_api *blas, yk_cuda_queue *queue)
{
    yk_cu_blas handle;
    YK_TRY(CUBLAS(blas, cublasCreate_v2, &handle));
    const yk_status status = CUBLAS(blas, cublasSetStream_v2, handle, queue->id);
    if (status == YK_OK)
        queue->blas = handle;
    else
        blas->cublasDestroy_v2(handle);
    return status;
}

/* cuBLAS reads matrices by columns, so to it ours are transposed, and it computes b × aᵀ. */
static yk_status multiply(const yk_cublas_api *blas, yk_cuda_queue *queue,
                          const yk_matrix_product *product)
{
    if (!queue->blas)
        YK_TRY(make_handle(blas, queue));
    const float one = 1, zero = 0;
    const int a_rows = (int)product->a_rows, b_rows = (int)product->b_rows;
    const int columns = (int)product->columns;
    return CUBLAS(blas, cublasGemmEx, queue->blas, YK_CUBLAS_OP_T, YK_CUBLAS_OP_N, b_rows, a_rows,
                  columns, &one, pointer_to(product->b), YK_CUDA_R_32F, columns,
                  pointer_to(product->a), YK_CUDA_R_32F, columns, &zero, pointer_to(product->out),
                  YK_CUDA_R_32F, b_rows, YK_CUBLAS_COMPUTE_32F_FAST_TF32, YK_CUBLAS_GEMM_DEFAULT);
}

static yk_status multiply_on(const yk_cuda *cuda, yk_cuda_queue *queue,
                             const yk_matrix_product *product)
{
    pthread_mutex_lock(&queue->blas_lock);
    const yk_status status = YK_CUDA_WITHIN(cuda, multiply(&cuda->blas, queue, product));
    pthread_mutex_unlock(&queue->blas_lock);
    return status;
}

/* A copy that has no code for the card may say so only when it is asked for a product. */
static bool works(yk_cuda *cuda)
{
    enum {
        SIDE = 16,
        BYTES = SIDE * SIDE * sizeof(float)
    };
    const yk_backend *backend = &yk_backend_cuda;
    void *buffer, *queue;
    if (backend->buffer_create(cuda, 2 * BYTES, &buffer) != YK_OK)
        return false;
    const yk_address in = {buffer, 0}, out = {buffer, BYTES};
    const yk_matrix_product product = {in, in, out, SIDE, SIDE, SIDE};
    yk_status status = backend->queue_create(cuda, &queue);
    if (status == YK_OK) {
        status = backend->fill(cuda, queue, in, 0, BYTES);
        if (status == YK_OK)
            status = multiply_on(cuda, queue, &product);
        backend->queue_destroy(cuda, queue);
    }
    backend->buffer_destroy(cuda, buffer);
    return status == YK_OK;
}

static bool try_copy(const char *path, void *user)
{
    static const char *const symbols[] = {YK_CUBLAS_FUNCTIONS(YK_FUNCTION_NAME) NULL};
    yk_cuda *cuda = user;
    const char *slash = strrchr(path, '/');
    const char *ending = strstr(slash ? slash : path, ".so") + strlen(".so");
    /* Each copy maps hundreds of megabytes, so one that the driver cannot run is not opened. */
    if (*ending && strtol(ending + 1, NULL, 10) > YK_CUDA_MAJOR(cuda->device->driver_version))
        return false;
    char companion[64];
    snprintf(companion, sizeof companion, "libcublasLt.so%s", ending);
    if (slash)
        yk_cuda_open_beside(path, companion);
    void *library;
    return yk_library_open(path, &library) == YK_OK &&
           yk_library_bind(library, symbols, &cuda->blas) == YK_OK && works(cuda);
}

bool yk_cuda_can_multiply(void *context)
{
    yk_cuda *cuda = context;
    pthread_mutex_lock(&cuda->blas_lock);
    if (!cuda->blas_sought)
        cuda->blas_found = yk_cuda_search("cublas", try_copy, cuda);
    cuda->blas_sought = true;
    const bool found = cuda->blas_found;
    pthread_mutex_unlock(&cuda->blas_lock);
    return found;
}

yk_status yk_cuda_multiply(void *context, void *queue, const yk_matrix_product *product)
{
    if (!yk_cuda_can_multiply(context))
        return YK_FAIL(YK_EDEVICE, "no cuBLAS that suits the card was found");
    if (product->a_rows > INT_MAX || product->b_rows > INT_MAX || product->columns > INT_MAX)
        return YK_FAIL(YK_EDEVICE, "a matrix has more rows or columns than cuBLAS takes");
    if (!product->a_rows || !product->b_rows)
        return YK_OK;
    return multiply_on(context, queue, product);
}
