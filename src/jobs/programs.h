/* The device programs of the built-in jobs, for what tests or compiles them all. */
#ifndef YK_JOBS_PROGRAMS_H
#define YK_JOBS_PROGRAMS_H

#include "yoke/stream.h"

/* NULL ends the list. */
extern const yk_program *const yk_programs[];

#endif
