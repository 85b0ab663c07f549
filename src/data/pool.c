/* The pool of freed buffers: a short array, searched in full. */
#include "data/pool.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

enum {
    SLOTS_PER_LANE = 8,
    BYTES_PER_LANE = 48 << 20,
    SPARE_LANES = 4 /* for what is freed outside tasks */
};

yk_status yk_pool_init(yk_pool *pool, int lanes)
{
    const size_t shares = (size_t)lanes + SPARE_LANES;
    *pool = (yk_pool){.capacity = shares * SLOTS_PER_LANE, .max_bytes = shares * BYTES_PER_LANE};
    pool->entries = yk_calloc(pool->capacity, sizeof *pool->entries);
    return pool->entries ? YK_OK : YK_ENOMEM;
}

void yk_pool_destroy(yk_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        yk_buffer_destroy(pool->entries[i].buffer);
    free(pool->entries);
}

bool yk_pool_has_space(const yk_pool *pool, size_t size)
{
    return pool->count < pool->capacity && pool->bytes + size <= pool->max_bytes;
}

bool yk_pool_holds(const yk_pool *pool, size_t size)
{
    for (size_t i = 0; i < pool->count; i++) {
        if (yk_buffer_fits(pool->entries[i].buffer, size))
            return true;
    }
    return false;
}

void yk_pool_put(yk_pool *pool, yk_buffer buffer)
{
    yk_buffer_expose(buffer, 0);
    pool->entries[pool->count++] = (yk_pooled){.buffer = buffer, .since = pool->requests};
    pool->bytes += buffer.size;
}

static yk_buffer take_at(yk_pool *pool, size_t index)
{
    yk_pooled *entry = &pool->entries[index];
    const yk_buffer buffer = entry->buffer;
    pool->count--;
    pool->bytes -= buffer.size;
    memmove(entry, entry + 1, (pool->count - index) * sizeof *entry);
    return buffer;
}

bool yk_pool_take(yk_pool *pool, size_t size, yk_buffer *buffer)
{
    size_t best = 0;
    size_t best_size = SIZE_MAX;
    pool->requests++;
    for (size_t i = pool->count; i-- > 0 && best_size != size;) {
        const yk_buffer candidate = pool->entries[i].buffer;
        if (candidate.size < best_size && yk_buffer_fits(candidate, size)) {
            best = i;
            best_size = candidate.size;
        }
    }
    if (best_size == SIZE_MAX)
        return false;
    *buffer = take_at(pool, best);
    return true;
}

bool yk_pool_oldest_is_stale(const yk_pool *pool)
{
    return pool->requests - pool->entries[0].since > pool->capacity;
}

yk_buffer yk_pool_take_oldest(yk_pool *pool)
{
    return take_at(pool, 0);
}
