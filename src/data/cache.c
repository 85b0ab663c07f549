/* Eviction for jobs that scan their data round after round. There the block just used is the one
 * needed last, so evicting it keeps a fixed part of the data resident; evicting the least recently
 * used would miss every time. */
#include "data/cache.h"

#include <stddef.h>

enum {
    CANDIDATES = 8
};

void yk_cache_touch(yk_cached *entry, uint64_t now)
{
    entry->interval = entry->last_use ? now - entry->last_use : 0;
    entry->last_use = now;
}

void yk_cache_add(yk_cache *cache, yk_cached *entry)
{
    entry->older = cache->newest;
    entry->newer = NULL;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = entry;
    cache->newest = entry;
}

void yk_cache_remove(yk_cache *cache, yk_cached *entry)
{
    *(entry->older ? &entry->older->newer : &cache->oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &cache->newest) = entry->older;
}

static uint64_t next_use(const yk_cached *entry)
{
    return entry->interval ? entry->last_use + entry->interval : UINT64_MAX;
}

yk_cached *yk_cache_victim(const yk_cache *cache, uint64_t now, uint64_t interval)
{
    if (!cache->oldest)
        return NULL;
    /* A block that sat out two of the newcomer's cycles belongs to work that is over. */
    if (interval && now - cache->oldest->last_use > 2 * interval)
        return cache->oldest;
    /* Looking a little way back spares a block that is used far more often than the scan's. */
    yk_cached *victim = cache->newest;
    yk_cached *entry = victim->older;
    for (int seen = 1; entry && seen < CANDIDATES; seen++, entry = entry->older) {
        if (next_use(entry) > next_use(victim))
            victim = entry;
    }
    return victim;
}
