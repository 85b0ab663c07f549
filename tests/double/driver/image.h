/* The double's cubin and PTX: a heading, a line of OpenCL options, and the source. */
#ifndef YK_TESTS_DOUBLE_IMAGE_H
#define YK_TESTS_DOUBLE_IMAGE_H

#include "pocl.h"

/* A string, to be free()d. */
char *image_write(const program *code, bool ptx, int architecture);

/* Builds an image's program, if this driver and its devices could. Lets go of the lock meanwhile.
 */
CUresult image_load(const char *image, const program **code);

#endif
