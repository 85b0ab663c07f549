/* Builds OpenCL programs and launches their kernels. */
#include "base/util.h"
#include "device/card.h"
#include "device/opencl/opencl.h"

#include <stdlib.h>

typedef struct opencl_kernel {
    yk_cl_kernel id;
    unsigned argument_count;
    pthread_mutex_t lock; /* held from setting its arguments until it is enqueued */
    struct opencl_kernel *next;
} opencl_kernel;

typedef struct opencl_module {
    yk_cl_program id;
    pthread_mutex_t lock; /* guards `kernels` */
    opencl_kernel *kernels;
} opencl_module;

static yk_status check_use(const char *call, int code)
{
    const yk_status status = yk_opencl_check(call, code);
    const bool misused = code == YK_CL_INVALID_KERNEL_NAME || code == YK_CL_INVALID_MEM_OBJECT ||
                         (code <= YK_CL_INVALID_ARG_INDEX && code >= YK_CL_INVALID_WORK_ITEM_SIZE);
    return misused ? YK_EINVAL : status;
}

#define USE(cl, function, ...) check_use(#function, (cl)->function(__VA_ARGS__))

/* Adds the compiler's words to the message. */
static void quote_log(const yk_opencl *opencl, yk_cl_program program)
{
    const yk_opencl_api *cl = opencl->cl;
    yk_cl_device device = opencl->device->id;
    size_t size = 0;
    if (cl->clGetProgramBuildInfo(program, device, YK_CL_PROGRAM_BUILD_LOG, 0, NULL, &size))
        return;
    char *log = calloc(size + 1, 1);
    if (log &&
        !cl->clGetProgramBuildInfo(program, device, YK_CL_PROGRAM_BUILD_LOG, size, log, NULL))
        yk_quote_errors(log);
    free(log);
}

/* Takes the program over. */
static yk_status build(const yk_opencl *opencl, yk_cl_program program, void **module)
{
    const yk_status status = YK_OPENCL(opencl->cl, clBuildProgram, program, 1, &opencl->device->id,
                                       opencl->card->options, NULL, NULL);
    if (status != YK_OK)
        quote_log(opencl, program);
    opencl_module *made = status == YK_OK ? yk_calloc(1, sizeof *made) : NULL;
    if (!made) {
        opencl->cl->clReleaseProgram(program);
        return YK_EDEVICE;
    }
    made->id = program;
    pthread_mutex_init(&made->lock, NULL);
    *module = made;
    return YK_OK;
}

/* Empty if the driver gives none. */
static yk_binary binary_of(const yk_opencl_api *cl, yk_cl_program program)
{
    yk_binary binary = {0};
    if (!cl->clGetProgramInfo(program, YK_CL_PROGRAM_BINARY_SIZES, sizeof binary.bytes,
                              &binary.bytes, NULL) &&
        binary.bytes)
        binary.data = calloc(binary.bytes, 1);
    if (binary.data && !cl->clGetProgramInfo(program, YK_CL_PROGRAM_BINARIES, sizeof binary.data,
                                             &binary.data, NULL))
        return binary;
    free(binary.data);
    return (yk_binary){0};
}

yk_status yk_opencl_module_build(void *context, const char *text, void **module, yk_binary *binary)
{
    const yk_opencl *opencl = context;
    int code;
    yk_cl_program program =
        opencl->cl->clCreateProgramWithSource(opencl->id, 1, &text, NULL, &code);
    YK_TRY(yk_opencl_check("clCreateProgramWithSource", code));
    YK_TRY(build(opencl, program, module));
    *binary = opencl->device->caches_builds ? (yk_binary){0} : binary_of(opencl->cl, program);
    return YK_OK;
}

yk_status yk_opencl_module_load(void *context, const yk_binary *binary, void **module)
{
    const yk_opencl *opencl = context;
    const unsigned char *data = binary->data;
    int code;
    yk_cl_program program = opencl->cl->clCreateProgramWithBinary(
        opencl->id, 1, &opencl->device->id, &binary->bytes, &data, NULL, &code);
    YK_TRY(yk_opencl_check("clCreateProgramWithBinary", code));
    return build(opencl, program, module);
}

void yk_opencl_module_destroy(void *context, void *module)
{
    const yk_opencl *opencl = context;
    opencl_module *own = module;
    while (own->kernels) {
        opencl_kernel *kernel = own->kernels;
        own->kernels = kernel->next;
        opencl->cl->clReleaseKernel(kernel->id);
        pthread_mutex_destroy(&kernel->lock);
        free(kernel);
    }
    opencl->cl->clReleaseProgram(own->id);
    pthread_mutex_destroy(&own->lock);
    free(own);
}

/* A driver may find that out only once the kernel runs, which would lose the device. */
static yk_status check_fit(const yk_opencl *opencl, yk_cl_kernel kernel)
{
    uint64_t bytes = 0;
    opencl->cl->clGetKernelWorkGroupInfo(kernel, opencl->device->id, YK_CL_KERNEL_LOCAL_MEM_SIZE,
                                         sizeof bytes, &bytes, NULL);
    if (bytes <= opencl->card->group_bytes)
        return YK_OK;
    return YK_FAIL(YK_EDEVICE, "it needs %zu bytes of local memory, and the device has %zu",
                   (size_t)bytes, opencl->card->group_bytes);
}

yk_status yk_opencl_kernel_find(void *context, void *module, const char *name, void **kernel)
{
    const yk_opencl *opencl = context;
    opencl_module *own = module;
    int code;
    yk_cl_kernel id = opencl->cl->clCreateKernel(own->id, name, &code);
    YK_TRY(check_use("clCreateKernel", code));
    opencl_kernel *made = check_fit(opencl, id) == YK_OK ? yk_calloc(1, sizeof *made) : NULL;
    if (!made) {
        opencl->cl->clReleaseKernel(id);
        return YK_EDEVICE;
    }
    made->id = id;
    opencl->cl->clGetKernelInfo(id, YK_CL_KERNEL_NUM_ARGS, sizeof made->argument_count,
                                &made->argument_count, NULL);
    pthread_mutex_init(&made->lock, NULL);
    pthread_mutex_lock(&own->lock);
    made->next = own->kernels;
    own->kernels = made;
    pthread_mutex_unlock(&own->lock);
    *kernel = made;
    return YK_OK;
}

/* OpenCL has no pointer into a buffer, only sub-buffers, and does not say what happens when a
 * buffer is used together with one of its own. */
static bool needs_part(const yk_parameter *parameters, int count, const void *buffer)
{
    for (int i = 0; i < count; i++) {
        if (!parameters[i].value && parameters[i].address.buffer == buffer &&
            parameters[i].address.offset)
            return true;
    }
    return false;
}

/* The first argument that is the same span. Writes through two sub-buffers that overlap are
 * undefined, so a span that is passed twice gets one. */
static int first_alike(const yk_parameter *parameters, int index)
{
    const yk_parameter *own = &parameters[index], *other = parameters;
    while (other->value || other->address.buffer != own->address.buffer ||
           other->address.offset != own->address.offset || other->size != own->size)
        other++;
    return (int)(other - parameters);
}

/* Sets one of `parts` if it makes a sub-buffer. */
static yk_status set_argument(const yk_opencl_api *cl, yk_cl_kernel kernel,
                              const yk_parameter *parameters, int count, int index,
                              yk_cl_memory *parts)
{
    const yk_parameter *parameter = &parameters[index];
    if (parameter->value)
        return USE(cl, clSetKernelArg, kernel, index, parameter->size, parameter->value);
    yk_cl_memory memory = parameter->size ? parameter->address.buffer : NULL;
    if (memory && needs_part(parameters, count, memory)) {
        const yk_cl_region region = {parameter->address.offset, parameter->size};
        yk_cl_memory *part = &parts[first_alike(parameters, index)];
        int code = 0;
        if (!*part)
            *part = cl->clCreateSubBuffer(memory, YK_CL_MEM_READ_WRITE,
                                          YK_CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
        YK_TRY(yk_opencl_check("clCreateSubBuffer", code));
        memory = *part;
    }
    return USE(cl, clSetKernelArg, kernel, index, sizeof memory, &memory);
}

static yk_status enqueue(const yk_opencl_api *cl, yk_cl_queue queue, yk_cl_kernel kernel,
                         const yk_grid *grid, const yk_parameter *parameters, int count,
                         yk_cl_memory *parts, yk_cl_event *command)
{
    for (int i = 0; i < count; i++) {
        const yk_status status = set_argument(cl, kernel, parameters, count, i, parts);
        if (status != YK_OK)
            return YK_FAIL(status, "argument %d: %s", i, yk_error_message());
    }
    const size_t group[2] = {grid->threads, 1};
    const size_t all[2] = {(size_t)grid->groups[0] * group[0], grid->groups[1]};
    return USE(cl, clEnqueueNDRangeKernel, queue, kernel, 2, NULL, all, group, 0, NULL, command);
}

yk_status yk_opencl_launch(void *context, void *queue, void *kernel, const yk_grid *grid,
                           const yk_parameter *parameters, int count)
{
    yk_opencl *opencl = context;
    opencl_kernel *own = kernel;
    /* The driver would take the rest from an earlier launch, whose buffers may have gone. */
    if ((unsigned)count < own->argument_count)
        return YK_FAIL(YK_EINVAL, "it takes %u arguments, and was given %d", own->argument_count,
                       count);
    yk_cl_memory parts[YK_MAX_ARGUMENTS] = {0};
    yk_cl_event command;
    pthread_mutex_lock(&own->lock);
    const yk_status status =
        enqueue(opencl->cl, queue, own->id, grid, parameters, count, parts, &command);
    pthread_mutex_unlock(&own->lock);
    /* The command keeps them for as long as it needs them. */
    for (int i = 0; i < count; i++) {
        if (parts[i])
            opencl->cl->clReleaseMemObject(parts[i]);
    }
    YK_TRY(status);
    YK_TRY(yk_opencl_watch(opencl, command));
    /* Or the kernel might not start until the host has prepared all that follows it. */
    return YK_OPENCL(opencl->cl, clFlush, queue);
}
