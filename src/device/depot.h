/* A device's memory under its quota: buffers in use, a pool of free ones, and blocks' replicas.
 * These functions take the lock of the budget's replica book themselves. */
#ifndef YK_DEVICE_DEPOT_H
#define YK_DEVICE_DEPOT_H

#include "data/cache.h"
#include "device/device.h"

typedef struct yk_depot yk_depot;

typedef struct yk_device_buffer {
    yk_cached history; /* first, so that an entry of a cache or of the pool is its buffer */
    yk_device *device;
    void *handle;
    size_t size;  /* its footprint */
    size_t bytes; /* of that, in use */
    int holds;    /* while above 0 it is in no cache */
    bool working; /* only the stream that obtained it will ever use it */

    /* As a replica: */
    yk_block *block; /* not retained; NULL in working memory, and once the block is freed */
    size_t offset;   /* within the block */
    bool sole;       /* the host does not have these bytes */
    bool announced;  /* the work that fills it has been enqueued */
    void *sender;    /* the queue with that work, until it is known to be done */
    struct yk_device_buffer *sibling; /* the block's next replica, on any device */
} yk_device_buffer;

/* How far to go for a buffer. */
typedef enum yk_effort {
    YK_IF_SPARE, /* evict only replicas that have long been unused */
    YK_EVICT,    /* evict any, and wait for the other stream if it holds more than its share */
    YK_EXCEED    /* evict any, and then go past the quota */
} yk_effort;

yk_status yk_depot_create(yk_device *device, size_t quota);
void yk_depot_destroy(yk_device *device);

size_t yk_depot_quota(const yk_device *device);

typedef struct yk_depot_totals {
    size_t charged; /* now */
    size_t peak;
} yk_depot_totals;

yk_depot_totals yk_depot_use(const yk_device *device);

/* Gives a held buffer. With YK_IF_SPARE it may give NULL; with the others, the caller must hold no
 * more than its share, this buffer included. */
yk_status yk_depot_obtain(yk_device *device, size_t bytes, yk_effort effort,
                          yk_device_buffer **buffer);

/* Lets go of a buffer on which `queue` has no work left. */
void yk_depot_drop(yk_device_buffer *buffer, const void *queue);

/* Holds a replica that covers the extent, or gives NULL. `sender` is set to the queue that is still
 * filling it, or NULL. */
yk_device_buffer *yk_depot_find(yk_device *device, yk_extent extent, void **sender);

/* Makes a held buffer the replica of an extent, which `queue` is about to fill. False if another
 * stream was first. Whoever finds it waits for yk_depot_announce(). */
bool yk_depot_adopt(yk_device_buffer *buffer, yk_extent extent, void *queue, bool sole);
void yk_depot_announce(yk_device_buffer *buffer);

/* The host now has a held replica's bytes. */
void yk_depot_mark_safe(yk_device_buffer *buffer);

#endif
