/* The spill file: one unlinked file whose freed extents are used again. Thread-safe. */
#ifndef YK_DATA_SPILL_H
#define YK_DATA_SPILL_H

#include "yoke/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct yk_spill yk_spill;

/* A given `folder` is tried at once. With NULL, the first write picks one that is on a disk. */
yk_status yk_spill_create(const char *folder, yk_spill **spill);
void yk_spill_destroy(yk_spill *spill);

yk_status yk_spill_write(yk_spill *spill, const void *data, size_t bytes, int64_t *offset);
yk_status yk_spill_read(yk_spill *spill, void *data, size_t bytes, int64_t offset);

/* Frees what yk_spill_write() took. */
void yk_spill_discard(yk_spill *spill, size_t bytes, int64_t offset);

/* Where the last extent in use ends. */
int64_t yk_spill_extent(yk_spill *spill);

/* Whether `folder` may be chosen by default: on a disk, with space for `bytes`. */
bool yk_spill_folder_suits(const char *folder, size_t bytes);

#endif
