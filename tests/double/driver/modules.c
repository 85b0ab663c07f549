/* Modules, and launches of their kernels. */
#include "image.h"

enum {
    VECTOR_BYTES = 16 /* a kernel's widest load, which faults on a card unless aligned */
};

struct CUfunc_st {
    object base; /* it goes with its module, and is never alive itself */
    CUmodule module;
    const kernel *code;
};

struct CUmod_st {
    object base;
    unsigned count;
    struct CUfunc_st functions[];
};

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    ENTER();
    CUcontext context = current_context();
    REQUIRE(image, "the image is null");
    FAIL_HERE(context->device);
    const program *code;
    const CUresult result = image_load(image, &code);
    if (result)
        return result;
    CUmodule made = object_create(
        "module", sizeof *made + code->kernel_count * sizeof *made->functions, context);
    made->count = code->kernel_count;
    for (unsigned i = 0; i < made->count; i++)
        made->functions[i] =
            (struct CUfunc_st){.base.kind = "function", .module = made, .code = &code->kernels[i]};
    *module = made;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    ENTER();
    object_check(module, "module", current_context());
    object_destroy(&module->base);
    return fault(module->base.context->device);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    ENTER();
    object_check(module, "module", current_context());
    FAIL_HERE(module->base.context->device);
    for (unsigned i = 0; i < module->count; i++) {
        if (!strcmp(module->functions[i].code->name, name)) {
            *function = &module->functions[i];
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_NOT_FOUND;
}

/* Gives the threads in all. */
static double check_limits(const launch *job)
{
    static const size_t most_blocks[3] = {INT32_MAX, 65535, 65535};
    static const size_t most_threads[3] = {MAX_THREADS, MAX_THREADS, 64};
    const kernel *code = job->code;
    size_t threads = 1;
    double blocks = 1;
    for (int axis = 0; axis < 3; axis++) {
        REQUIRE(job->grid[axis] - 1 < most_blocks[axis], "%s's grid is %zu along %c", code->name,
                job->grid[axis], 'x' + axis);
        REQUIRE(job->block[axis] - 1 < most_threads[axis], "%s's block is %zu along %c", code->name,
                job->block[axis], 'x' + axis);
        threads *= job->block[axis];
        blocks *= (double)job->grid[axis];
    }
    REQUIRE(threads <= MAX_THREADS, "%s's block has %zu threads", code->name, threads);
    REQUIRE(!code->threads || (threads == code->threads && threads == job->block[0]),
            "%s has %zu threads and a launch bound of %zu", code->name, threads, code->threads);
    return blocks * (double)threads;
}

static void take_listed(launch *job, void **arguments)
{
    for (unsigned i = 0; i < job->code->parameter_count; i++) {
        const parameter *slot = &job->code->parameters[i];
        REQUIRE(arguments && arguments[i], "%s lacks argument %u", job->code->name, i);
        memcpy(job->packed + slot->offset, arguments[i], slot->bytes);
    }
}

static void take_packed(launch *job, void **extra)
{
    const void *packed = NULL;
    const size_t *bytes = NULL;
    for (; *extra; extra += 2) {
        if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
            packed = extra[1];
        else if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
            bytes = extra[1];
        else
            misuse("`extra` has no key %p", extra[0]);
    }
    REQUIRE(packed && bytes, "`extra` needs both a buffer and its size");
    REQUIRE(*bytes == job->code->parameter_bytes,
            "%s takes %u arguments in %zu bytes, and got %zu bytes", job->code->name,
            job->code->parameter_count, job->code->parameter_bytes, *bytes);
    memcpy(job->packed, packed, *bytes);
}

static void resolve_pointers(launch *job)
{
    for (unsigned i = 0; i < job->code->parameter_count; i++) {
        CUdeviceptr address = 0;
        if (job->code->parameters[i].pointer)
            memcpy(&address, job->packed + job->code->parameters[i].offset, sizeof address);
        if (address)
            job->views[i] = use_device_memory(&job->base, address, 0, VECTOR_BYTES);
    }
}

static void run_kernel(work *piece)
{
    const launch *job = (launch *)piece;
    pocl_run(job);
    for (unsigned i = 0; i < job->code->parameter_count; i++)
        REQUIRE(!job->views[i].whole || has_clean_edges(job->views[i].whole),
                "%s wrote out of the bounds of argument %u", job->code->name, i);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra)
{
    ENTER();
    CUcontext context = check_stream(stream);
    REQUIRE(function && !strcmp(function->base.kind, "function"), "that is not a function");
    object_check(function->module, "module", context);
    REQUIRE(!shared_bytes, "the double has no dynamic shared memory");
    REQUIRE(!arguments || !extra, "the arguments are given both ways");
    launch *job = allocate(sizeof *job);
    *job = (launch){.base.run = run_kernel,
                    .code = function->code,
                    .grid = {grid_x, grid_y, grid_z},
                    .block = {block_x, block_y, block_z}};
    const double threads = check_limits(job);
    if (extra)
        take_packed(job, extra);
    else
        take_listed(job, arguments);
    resolve_pointers(job);
    work_use(&job->base, &function->module->base);
    const CUresult result = work_submit(stream, &job->base, ENGINE_COMPUTE, threads);
    counts.launches += !result;
    return result;
}
