/* The insides of the budget and of blocks, shared by the files of this folder.
 *
 * Two totals are kept. `claimed` is what cannot be evicted, present or only promised; `charged` is
 * what the process really holds, cached blocks and pooled buffers included. Memory is first
 * claimed, which is arithmetic and may be refused, then obtained, which may evict and do I/O.
 * While the claims fit the limit, evicting can always make the charges fit too. */
#ifndef YK_DATA_STORE_H
#define YK_DATA_STORE_H

#include "data/budget.h"
#include "data/cache.h"
#include "data/pool.h"
#include "data/replicas.h"
#include "data/slab.h"
#include "data/spill.h"

#include <pthread.h>
#include <stdatomic.h>

struct yk_memory {
    size_t limit;
    yk_spill *spill;
    yk_paging paging;
    yk_replica_book book;
    atomic_int busy_rooms; /* being worked in, by a thread that is not waiting for memory */
    atomic_int claimants;  /* threads that are waiting for memory */

    pthread_mutex_t lock;   /* guards the rest, and is never held during I/O or a loader's call */
    pthread_cond_t changed; /* a load or an eviction has ended, or a claim was given back */
    size_t claimed;
    size_t in_rooms; /* of `claimed`, the sizes of the open rooms */
    size_t charged;
    size_t heap_bytes; /* of `charged`, the small buffers */
    size_t heap_peak;  /* since the heap was last trimmed */
    int leaving;       /* evictions under way, each of which may lower `charged` */
    uint64_t pins;     /* the caches' clock */
    yk_cache clean;    /* unpinned blocks that can be read again */
    yk_cache dirty;    /* unpinned blocks that would have to be written first */
    yk_pool pool;
    yk_slab blocks;
    yk_memory_totals totals;
};

typedef enum yk_replica_state {
    YK_ABSENT,
    YK_IN_FLIGHT, /* one thread is loading or unmapping it; others wait */
    YK_VALID
} yk_replica_state;

/* A block's presence in host memory. Guarded by the budget's lock. */
typedef struct yk_replica {
    yk_replica_state state;
    int pins; /* while above 0 the footprint is claimed, even if the bytes are not there yet */
    void *data;
} yk_replica;

struct yk_block {
    yk_cached history; /* first, so that a cache's entry is its block */
    yk_memory *memory;
    yk_block_info info;
    yk_loader loader;
    size_t footprint; /* 0 if borrowed: then nothing from `host` on ever changes */
    atomic_long references;

    struct yk_device_buffer *_Atomic replicas; /* on devices */

    yk_replica host;
    yk_rescue *rescue;    /* while its only copy is on a device */
    bool saving;          /* being written to the spill file, and meanwhile in no cache */
    int64_t spill_offset; /* -1 until it has been written */
    bool counted;         /* a mark for yk_room_measure() */
};

typedef struct yk_demand {
    size_t size;       /* a footprint, already claimed */
    size_t bytes;      /* how much of it will be used */
    bool will_fill;    /* see yk_buffer_create() */
    bool charge_only;  /* a loader maps the bytes, so no buffer is wanted */
    uint64_t interval; /* see yk_cache_victim() */
} yk_demand;

/* All of these need the lock held. Those marked (*) may let go of it for a while. */

/* (*) Adds to `claimed`, or fails with YK_EBUDGET. */
yk_status yk_store_claim(yk_memory *memory, size_t size, const char *what);
void yk_store_unclaim(yk_memory *memory, size_t size);

/* (*) Charges the demand, evicting as needed, and gives its buffer. */
yk_status yk_store_obtain(yk_memory *memory, const yk_demand *demand, void **data);

/* (*) Takes back a buffer that is no longer claimed. */
void yk_store_recycle(yk_memory *memory, yk_buffer buffer);

/* (*) Makes absent a valid, unpinned block that is in no cache. */
void yk_store_drop(yk_block *block);

/* The cache that holds the block whenever it is valid, unpinned and not being saved. */
yk_cache *yk_store_cache_of(yk_block *block);

/* Adds a pin. The first one adds the footprint to `claimed` unchecked. */
void yk_store_hold(yk_block *block);

/* (*) Removes a pin. */
void yk_store_unhold(yk_block *block, bool last_use);

/* (*) Makes a held block valid. */
yk_status yk_store_load(yk_block *block);

/* (*) Makes a pinned block out of a claim on its footprint, which a failure gives back. */
yk_status yk_store_create_block(yk_memory *memory, const yk_block_info *info, yk_block **block,
                                void **data);

/* Needs no lock. The room that this thread is working in under `memory`, or NULL. */
yk_room *yk_store_own_room(const yk_memory *memory);

#endif
