/* Opens and closes a little of everything on the double. */
#include "rig.h"

#include <stdlib.h>

const char add_source[] = "typedef struct { long amount; } stride;\n"
                          "__kernel __attribute__((reqd_work_group_size(64, 1, 1)))\n"
                          "void add(__global uint *words, int first, stride step)\n"
                          "{ words[first + (int)get_global_id(0)] += step.amount; }\n";

rig rig_open(CUdevice device)
{
    rig r = {.device = device};
    assert_cuda(cuInit(0));
    assert_cuda(cuDevicePrimaryCtxRetain(&r.context, device));
    assert_cuda(cuCtxPushCurrent_v2(r.context));
    assert_cuda(cuStreamCreate(&r.stream, CU_STREAM_NON_BLOCKING));
    assert_cuda(cuStreamCreate(&r.other, CU_STREAM_NON_BLOCKING));
    assert_cuda(cuEventCreate(&r.event, CU_EVENT_BLOCKING_SYNC));
    assert_cuda(cuMemAlloc_v2(&r.memory, BYTES));
    assert_cuda(cuMemHostAlloc((void **)&r.pinned, 2 * BYTES, 0));
    return r;
}

void rig_close(rig *r)
{
    if (r->module)
        cuModuleUnload(r->module);
    cuMemFreeHost(r->pinned);
    cuMemFree_v2(r->memory);
    cuEventDestroy_v2(r->event);
    cuStreamDestroy_v2(r->stream);
    cuStreamDestroy_v2(r->other);
    cuCtxPopCurrent_v2(NULL);
    cuDevicePrimaryCtxRelease_v2(r->device);
}

char *compile(const char *text, const char *architecture, const char *option)
{
    const char *const options[] = {architecture, option};
    const bool ptx = strstr(architecture, "compute_");
    nvrtcProgram program;
    size_t bytes;
    assert_cuda(nvrtcCreateProgram(&program, text, NULL, 0, NULL, NULL));
    assert_cuda(nvrtcCompileProgram(program, option ? 2 : 1, options));
    assert_cuda(nvrtcGetCUBINSize(program, &bytes));
    assert_int_equal(bytes == 0, ptx);
    if (ptx)
        assert_cuda(nvrtcGetPTXSize(program, &bytes));
    char *image = malloc(bytes);
    assert_cuda((ptx ? nvrtcGetPTX : nvrtcGetCUBIN)(program, image));
    assert_cuda(nvrtcDestroyProgram(&program));
    return image;
}

void rig_load(rig *r, const char *text, const char *option)
{
    char *image = compile(text, "-arch=sm_80", option);
    assert_cuda(cuModuleLoadData(&r->module, image));
    assert_cuda(cuModuleGetFunction(&r->add, r->module, "add"));
    free(image);
}

CUresult rig_add(const rig *r, add_arguments arguments)
{
    void *list[] = {&arguments.words, &arguments.first, &arguments.step};
    return cuLaunchKernel(r->add, 1, 1, 1, WORDS, 1, 1, 0, r->stream, list, NULL);
}

CUresult rig_wait(const rig *r, CUstream stream)
{
    const CUresult result = cuEventRecord(r->event, stream);
    return result ? result : cuEventSynchronize(r->event);
}
