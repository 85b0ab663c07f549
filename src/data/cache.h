/* Which unpinned block to evict. Pure bookkeeping: the caller holds the budget's lock. */
#ifndef YK_DATA_CACHE_H
#define YK_DATA_CACHE_H

#include <stdint.h>

/* A block's history. Times count pins, from 1. */
typedef struct yk_cached {
    struct yk_cached *older;
    struct yk_cached *newer;
    uint64_t last_use; /* 0 if it was never used */
    uint64_t interval; /* between its last two uses; 0 if it was used at most once */
} yk_cached;

/* Blocks in the order in which they were unpinned. */
typedef struct yk_cache {
    yk_cached *oldest;
    yk_cached *newest;
} yk_cache;

void yk_cache_touch(yk_cached *entry, uint64_t now);
void yk_cache_add(yk_cache *cache, yk_cached *entry);
void yk_cache_remove(yk_cache *cache, yk_cached *entry);

/* The entry least likely to be wanted soon, or NULL if there is none. `interval` is that of the
 * block which needs the space, or 0. */
yk_cached *yk_cache_victim(const yk_cache *cache, uint64_t now, uint64_t interval);

#endif
