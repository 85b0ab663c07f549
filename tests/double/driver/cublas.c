/* cuBLAS's float32 product, with the worst arithmetic that tensor cores may use. */
#include "memory.h"

#include <fenv.h>

struct cublasContext {
    object base;
    CUstream stream;
};

/* Element (i, j) is at data[i × row_step + j × column_step]. */
typedef struct matrix {
    float *data;
    size_t row_step, column_step;
} matrix;

/* c = alpha × a × b + beta × c, where a is m × k and b is k × n. */
typedef struct product {
    work base;
    size_t m, n, k;
    float alpha, beta;
    matrix a, b, c;
} product;

static cublasStatus_t status_of(CUresult error)
{
    if (error == CUDA_ERROR_OUT_OF_MEMORY)
        return CUBLAS_STATUS_ALLOC_FAILED;
    return error ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle)
{
    ENTER();
    CUcontext context = current_context();
    FAIL_WITH(status_of(fault(context->device)));
    *handle = object_create("cuBLAS handle", sizeof **handle, context);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle)
{
    ENTER();
    object_check(handle, "cuBLAS handle", current_context());
    object_destroy(&handle->base);
    return status_of(fault(handle->base.context->device));
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, CUstream stream)
{
    ENTER();
    CUcontext context = check_stream(stream);
    object_check(handle, "cuBLAS handle", context);
    FAIL_WITH(status_of(fault(context->device)));
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

static float *element(const matrix *of, size_t row, size_t column)
{
    return of->data + row * of->row_step + column * of->column_step;
}

/* Keeps 11 significant bits. */
static float cut(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits &= ~(uint32_t)0x1FFF;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

/* `a` has been cut, and laid column after column. */
static void multiply_column(const product *job, const float *a, size_t column, float *sums)
{
    memset(sums, 0, job->m * sizeof *sums);
    for (size_t l = 0; l < job->k; l++) {
        const float factor = cut(*element(&job->b, l, column));
        for (size_t i = 0; i < job->m; i++)
            sums[i] += a[l * job->m + i] * factor;
    }
    for (size_t i = 0; i < job->m; i++) {
        float *out = element(&job->c, i, column);
        *out = job->alpha * sums[i] + (job->beta != 0 ? job->beta * *out : 0);
    }
}

static void multiply(work *piece)
{
    const product *job = (product *)piece;
    float *a = allocate(job->m * job->k * sizeof *a), *sums = allocate(job->m * sizeof *sums);
    for (size_t i = 0; i < job->m; i++)
        for (size_t l = 0; l < job->k; l++)
            a[l * job->m + i] = cut(*element(&job->a, i, l));
    const int rounding = fegetround();
    fesetround(FE_TOWARDZERO);
    for (size_t j = 0; j < job->n; j++)
        multiply_column(job, a, j, sums);
    fesetround(rounding);
    free(a);
    free(sums);
}

/* A matrix that is `rows` × `columns` after the operation. It is stored column after column. */
static matrix use_matrix(product *job, const void *address, cublasOperation_t operation,
                         size_t rows, size_t columns, int leading)
{
    REQUIRE(operation <= CUBLAS_OP_T, "the double has no operation %u", operation);
    const bool turned = operation == CUBLAS_OP_T;
    const size_t height = turned ? columns : rows, width = turned ? rows : columns;
    REQUIRE(leading >= (int)height, "a leading dimension of %d is less than %zu", leading, height);
    const size_t bytes = ((width - 1) * leading + height) * sizeof(float);
    void *data = use_device_memory(&job->base, (uintptr_t)address, bytes, sizeof(float)).data;
    return (matrix){
        .data = data, .row_step = turned ? leading : 1, .column_step = turned ? 1 : leading};
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_operation,
                            cublasOperation_t b_operation, int m, int n, int k, const void *alpha,
                            const void *a, cudaDataType a_type, int a_leading, const void *b,
                            cudaDataType b_type, int b_leading, const void *beta, void *c,
                            cudaDataType c_type, int c_leading, cublasComputeType_t arithmetic,
                            cublasGemmAlgo_t algorithm)
{
    ENTER();
    object_check(handle, "cuBLAS handle", current_context());
    check_stream(handle->stream);
    REQUIRE(m > 0 && n > 0 && k > 0, "the product is %d by %d by %d", m, n, k);
    REQUIRE(a_type == CUDA_R_32F && b_type == CUDA_R_32F && c_type == CUDA_R_32F &&
                algorithm == CUBLAS_GEMM_DEFAULT,
            "the double has only float32 and the default algorithm");
    REQUIRE(arithmetic == CUBLAS_COMPUTE_32F || arithmetic == CUBLAS_COMPUTE_32F_FAST_TF32,
            "compute type %u may be coarser than TF32", arithmetic);
    product *job = allocate(sizeof *job);
    *job = (product){.base.run = multiply,
                     .m = m,
                     .n = n,
                     .k = k,
                     .alpha = *(const float *)alpha,
                     .beta = *(const float *)beta};
    job->a = use_matrix(job, a, a_operation, m, k, a_leading);
    job->b = use_matrix(job, b, b_operation, k, n, b_leading);
    job->c = use_matrix(job, c, CUBLAS_OP_N, m, n, c_leading);
    work_use(&job->base, &handle->base);
    const CUresult error = work_submit(handle->stream, &job->base, ENGINE_COMPUTE, (double)m * n);
    counts.products += !error;
    return status_of(error);
}
