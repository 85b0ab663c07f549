/* Chooses a program's shape for a device: by building, by the self-test, and by the clock. */
#ifndef YK_DEVICE_PROGRAM_CHOOSE_H
#define YK_DEVICE_PROGRAM_CHOOSE_H

#include "device/program_build.h"

/* In place of a shape's index. */
enum {
    YK_SHAPE_FIRST = -1,  /* the first that passes */
    YK_SHAPE_FASTEST = -2 /* the one that the cache or the trials favour */
};

/* `*active` must be the build in which the stream finds the program's kernels and shape. It is each
 * candidate in turn, and at the end the chosen one, or after a failure NULL. */
yk_status yk_program_choose(yk_stream *stream, const yk_program *program, int shape,
                            yk_build **active);

#endif
