/* Giving a block's pages back ahead of its release. */
#ifndef YK_DATA_VACATE_H
#define YK_DATA_VACATE_H

#include "yoke/memory.h"

/* The bytes of a block that nobody will read again become zeros or stay as they are. Unlike the
 * unmapping in a release, many threads can do this at once. */
void yk_block_vacate(yk_block *block);

#endif
