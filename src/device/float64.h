/* The test of a device's float64. */
#ifndef YK_DEVICE_FLOAT64_H
#define YK_DEVICE_FLOAT64_H

#include "yoke/stream.h"

/* Its `check` passes only where float64 gives the CPU's bits. */
extern const yk_program yk_float64_program;

#endif
