/* Libraries opened at run time, and tables of their functions. None is ever closed, since drivers
 * leave threads and exit handlers behind. */
#ifndef YK_DEVICE_LIBRARY_H
#define YK_DEVICE_LIBRARY_H

#include "yoke/status.h"

#include <stddef.h>

/* For lists of X(symbol, result, parameters..) and of X(name, value). */
#define YK_DECLARE_FUNCTION(symbol, result, ...) result (*symbol)(__VA_ARGS__);
#define YK_FUNCTION_NAME(symbol, ...) #symbol,
#define YK_DECLARE_CONSTANT(name, value) YK_##name = (value),

/* A name without a slash is left to the system's loader. */
yk_status yk_library_open(const char *name, void **library);

/* Fills a struct of function pointers, one for each of `symbols`, which ends with NULL. */
yk_status yk_library_bind(void *library, const char *const *symbols, void *table);

#endif
