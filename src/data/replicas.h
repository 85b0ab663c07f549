/* What the devices' memory needs of blocks and of the budget. */
#ifndef YK_DATA_REPLICAS_H
#define YK_DATA_REPLICAS_H

#include "yoke/memory.h"

#include <pthread.h>
#include <stdbool.h>

struct yk_device_buffer;

/* Shared by the devices under one budget, since a block may be on several. No other lock is taken
 * while this one is held. */
typedef struct yk_replica_book {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    /* Called, with the lock, when a block that has replicas is freed. */
    void (*forget)(yk_block *block);
} yk_replica_book;

yk_replica_book *yk_memory_book(yk_memory *memory);

/* The head of a block's list of replicas. It is written under the book's lock. */
struct yk_device_buffer *_Atomic *yk_block_replicas(yk_block *block);

/* Adds a reference, unless the block is being freed. */
bool yk_block_try_retain(yk_block *block);

/* How to get the bytes of a block that was made on a device. It is used until it has once
 * succeeded; from then on the block is an ordinary one. */
typedef struct yk_rescue {
    yk_status (*fetch)(struct yk_rescue *rescue, void *data);
    void (*end)(struct yk_rescue *rescue); /* it has succeeded, or the block was freed */
} yk_rescue;

yk_status yk_block_create_away(yk_memory *memory, const yk_block_info *info, yk_rescue *rescue,
                               yk_block **block);

/* Makes sure that the host has such a block, though it may then spill it. */
yk_status yk_block_bring_home(yk_block *block);

/* Returns once no thread is loading the block. */
void yk_block_await_load(yk_block *block);

/* Counts host memory that a driver allocates. */
yk_status yk_memory_charge(yk_memory *memory, size_t bytes, const char *what);
void yk_memory_discharge(yk_memory *memory, size_t bytes);

#endif
