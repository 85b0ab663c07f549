/* Freed buffers, kept so that using them again costs no page faults. */
#ifndef YK_DATA_POOL_H
#define YK_DATA_POOL_H

#include "data/buffer.h"

typedef struct yk_pooled {
    yk_buffer buffer;
    uint64_t since; /* the pool's `requests` when it came in */
} yk_pooled;

/* Not thread-safe. */
typedef struct yk_pool {
    yk_pooled *entries; /* oldest first */
    size_t count;
    size_t capacity;
    size_t bytes;
    size_t max_bytes;
    uint64_t requests;
} yk_pool;

/* Sizes the pool for the buffers that `lanes` lanes hand back at a barrier. */
yk_status yk_pool_init(yk_pool *pool, int lanes);
void yk_pool_destroy(yk_pool *pool);

bool yk_pool_has_space(const yk_pool *pool, size_t size);
bool yk_pool_holds(const yk_pool *pool, size_t size);
void yk_pool_put(yk_pool *pool, yk_buffer buffer);

/* Takes the buffer that fits `size` best, and of those the one most likely to be in a cache. */
bool yk_pool_take(yk_pool *pool, size_t size, yk_buffer *buffer);

/* Both need a pool that is not empty. A stale buffer has been passed over too often to be part of
 * a steady cycle of use. */
bool yk_pool_oldest_is_stale(const yk_pool *pool);
yk_buffer yk_pool_take_oldest(yk_pool *pool);

#endif
