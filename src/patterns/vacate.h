/* Freeing much memory on all lanes. */
#ifndef YK_PATTERNS_VACATE_H
#define YK_PATTERNS_VACATE_H

#include "yoke/runtime.h"

/* Does most of the work of releasing blocks that nobody will read again, if they are large enough
 * for that to pay. `block` gives one of `count`, or NULL. They are still to be released. */
void yk_blocks_vacate(yk_runtime *runtime, yk_block *(*block)(const void *context, int64_t index),
                      const void *context, int64_t count);

#endif
