/* The memory budget, and the blocks of data that live under it. All of it is thread-safe. */
#ifndef YOKE_MEMORY_H
#define YOKE_MEMORY_H

#include "yoke/status.h"

#include <stddef.h>
#include <stdint.h>

/* One budget and its spill file. A runtime owns one: see yk_runtime_memory(). */
typedef struct yk_memory yk_memory;

/* The budget in bytes. */
YK_API size_t yk_memory_limit(const yk_memory *memory);

/* The budget less what cannot be evicted now: allocations, pinned blocks and tasks' room. */
YK_API size_t yk_memory_available(yk_memory *memory);

/* Allocates working memory under the budget: aligned to 64 bytes, not cleared, never evicted.
 * Evicts blocks to make room. Fails with YK_EBUDGET, naming `what` and the budget it would take.
 * Tasks may call this, yk_block_create() and yk_block_pin(). None of them fails for the sake of
 * other tasks' room: they wait for it, or overdraw the budget if those tasks cannot end first. */
YK_API yk_status yk_memory_alloc(yk_memory *memory, size_t bytes, const char *what, void **data);

/* Frees what yk_memory_alloc() gave. NULL is ignored. */
YK_API void yk_memory_free(yk_memory *memory, void *data);

/* An immutable, reference-counted batch of data. Its bytes may be evicted unless it is pinned:
 * dropped if it has a loader, and otherwise spilled to disk. */
typedef struct yk_block yk_block;

typedef enum yk_block_type {
    YK_BLOCK_BYTES, /* a layout private to the code that made it */
    YK_BLOCK_F32,   /* dense rows of float, without padding */
    YK_BLOCK_F64    /* dense rows of double, without padding */
} yk_block_type;

typedef struct yk_block_info {
    yk_block_type type;
    size_t bytes;
    int64_t rows;
    int64_t columns;
    int64_t position; /* its place in its stream; in a data set, the index of its first row */
    uint64_t key;     /* what a keyed route hashes */
} yk_block_info;

/* How to get a block's bytes again. Set either `read`, or `map` and `unmap`. */
typedef struct yk_loader {
    /* Fills `data` with the block's bytes. */
    yk_status (*read)(void *context, const yk_block_info *info, void *data);
    /* Maps the block's bytes, which are charged to the budget until they are unmapped. */
    yk_status (*map)(void *context, const yk_block_info *info, const void **data);
    void (*unmap)(void *context, const yk_block_info *info, const void *data);
    void *context; /* must outlive the block */
} yk_loader;

/* Makes a block whose `data` (aligned to 64 bytes) the caller fills. It starts with one reference
 * and one pin, and may be written only until that pin is released. */
YK_API yk_status yk_block_create(yk_memory *memory, const yk_block_info *info, yk_block **block,
                                 void **data);

/* Makes a block that is loaded when first pinned. */
YK_API yk_status yk_block_create_lazy(yk_memory *memory, const yk_block_info *info,
                                      const yk_loader *loader, yk_block **block);

/* Makes a block of the caller's own bytes, which are not copied, charged or evicted. */
YK_API yk_status yk_block_borrow(yk_memory *memory, const yk_block_info *info, const void *data,
                                 yk_block **block);

YK_API const yk_block_info *yk_block_describe(const yk_block *block);

/* Adds a reference and returns the block. */
YK_API yk_block *yk_block_retain(yk_block *block);

/* Drops a reference. The last one frees the block, which must not be pinned. NULL is ignored. */
YK_API void yk_block_release(yk_block *block);

/* Brings the bytes into host memory and keeps them there until yk_block_unpin(). */
YK_API yk_status yk_block_pin(yk_block *block, const void **data);
YK_API void yk_block_unpin(yk_block *block);

#endif
