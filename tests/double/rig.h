/* A correct user of the double, for tests to build on. */
#ifndef YK_TESTS_DOUBLE_RIG_H
#define YK_TESTS_DOUBLE_RIG_H

#include "double/api.h"
#include "support/cuda_double.h"
#include "testing.h"

#define assert_cuda(call) assert_int_equal((call), CUDA_SUCCESS)

enum {
    WORDS = 64, /* in each buffer, and the kernel's threads */
    BYTES = 4 * WORDS
};

typedef struct rig {
    CUdevice device;
    CUcontext context; /* current */
    CUstream stream, other;
    CUevent event;
    CUdeviceptr memory;
    uint32_t *pinned; /* twice BYTES */
    CUmodule module;  /* after rig_load() */
    CUfunction add;
} rig;

/* The kernel `add` adds `step.amount` to the words from `first` on. */
typedef struct add_arguments {
    CUdeviceptr words;
    int32_t first;
    struct {
        int64_t amount;
    } step;
} add_arguments;

extern const char add_source[];

rig rig_open(CUdevice device);
void rig_close(rig *r);

/* Gives a cubin to free(), or PTX for a compute_ architecture. `option` may be NULL. */
char *compile(const char *text, const char *architecture, const char *option);

void rig_load(rig *r, const char *text, const char *option);

/* Launches one block. */
CUresult rig_add(const rig *r, add_arguments arguments);
CUresult rig_wait(const rig *r, CUstream stream);

#endif
