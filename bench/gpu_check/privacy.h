/* Keeps the names of the user and the machine out of the report. */
#ifndef YK_BENCH_GPU_CHECK_PRIVACY_H
#define YK_BENCH_GPU_CHECK_PRIVACY_H

#include <stdio.h>

/* Writes a driver's or a program's message, with stand-ins for those names and the home folder. */
void write_without_names(FILE *report, const char *text);

#endif
