/* Device memory and pinned memory. */
#ifndef YK_TESTS_DOUBLE_MEMORY_H
#define YK_TESTS_DOUBLE_MEMORY_H

#include "work.h"

typedef struct allocation allocation;

/* Where the host keeps an address's bytes. */
typedef struct view {
    allocation *whole;
    char *data;
    size_t bytes; /* to the allocation's end */
} view;

/* These require `bytes` within one live allocation that the current context may use, and note that
 * the work uses it. */
view use_device_memory(work *piece, CUdeviceptr address, size_t bytes, size_t alignment);
view use_pinned_memory(work *piece, const void *data, size_t bytes);

/* Whether the bytes just before and after an allocation are as they were. */
bool has_clean_edges(const allocation *whole);

/* Writes what is a NaN as float32 and as float64, and far out of range as an index. */
void poison(char *data, size_t bytes);

/* Unmaps what a released context has left. */
void reclaim_memory(CUcontext context);

#endif
