/* Builds and runs kernels with PoCL. Call these without the double's lock. What they make lasts as
 * long as the process. */
#ifndef YK_TESTS_DOUBLE_POCL_H
#define YK_TESTS_DOUBLE_POCL_H

#include "memory.h"

enum {
    MAX_PARAMETERS = MAX_USES - 1,
    MAX_PARAMETER_BYTES = 4096
};

/* Its place among a kernel's packed arguments. */
typedef struct parameter {
    bool pointer;
    size_t offset, bytes;
} parameter;

typedef struct kernel {
    struct _cl_kernel *handle;
    char name[128];
    size_t threads; /* its launch bound, or 0 */
    size_t shared_bytes;
    parameter parameters[MAX_PARAMETERS];
    unsigned parameter_count;
    size_t parameter_bytes;
} kernel;

typedef struct program {
    char *text, *options;
    char *log;
    bool built;
    kernel *kernels;
    unsigned kernel_count;
    struct program *next;
} program;

typedef struct launch {
    work base;
    const kernel *code;
    size_t grid[3], block[3];
    char packed[MAX_PARAMETER_BYTES];
    view views[MAX_PARAMETERS]; /* of the pointers that are not null */
} launch;

const program *pocl_build(const char *text, const char *options);
void pocl_run(const launch *job);

#endif
