/* The test of a device's float64. */
#ifndef YK_DEVICE_FLOAT64_H
#define YK_DEVICE_FLOAT64_H

#include "yoke/stream.h"

/* Its `check` passes only where float64 gives the CPU's bits. */
extern const yk_program yk_float64_program;

/* The same check for another program with a kernel like that of float64.cl. */
yk_status yk_float64_check(yk_stream *stream, const yk_program *program);

#endif
