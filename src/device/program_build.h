/* One shape of a program, compiled for a device or taken from the cache on disk. */
#ifndef YK_DEVICE_PROGRAM_BUILD_H
#define YK_DEVICE_PROGRAM_BUILD_H

#include "device/device.h"

typedef struct yk_build {
    int shape;
    void *module;
    struct yk_named_kernel *kernels; /* those asked for so far */
} yk_build;

yk_status yk_build_create(const yk_device *device, const yk_program *program, int shape,
                          yk_build **build);

/* NULL is ignored. */
void yk_build_destroy(const yk_device *device, yk_build *build);

/* These two need one thread at a time. The first gives NULL unless the second has been asked. */
void *yk_build_known_kernel(const yk_build *build, const char *name);
yk_status yk_build_kernel(const yk_device *device, yk_build *build, const char *name,
                          void **kernel);

/* The shape that tuning chose on such a device before, or -1. */
int yk_shape_recall(const yk_device *device, const yk_program *program);
void yk_shape_remember(const yk_device *device, const yk_program *program, int shape);

#endif
