/* Pooling a device's buffers, and evicting replicas to stay within its quota. */
#include "device/depot.h"

#include "base/util.h"
#include "data/replicas.h"
#include "device/guard.h"

#include <stdlib.h>

enum {
    SIZES_PER_DOUBLING = 8, /* few enough that buffers are reused, at a waste of an eighth */
    POOLED_MOST = 256
};

struct yk_depot {
    yk_replica_book *book; /* its lock guards the rest, and the buffers */
    size_t quota;
    size_t ceiling; /* the quota, or less once the driver has refused a buffer */
    size_t charged;
    size_t peak;
    uint64_t clock;  /* counts the searches for replicas */
    uint64_t cached; /* the replicas in the next two */
    yk_cache clean;
    yk_cache sole;
    yk_cache pool;
    int pooled;
};

size_t yk_span_footprint(size_t bytes)
{
    size_t step = YK_SPAN_ALIGNMENT;
    while (step <= bytes / 2 / SIZES_PER_DOUBLING)
        step *= 2;
    return bytes > SIZE_MAX / 2 ? SIZE_MAX / 2 : (bytes + !bytes + step - 1) / step * step;
}

static void lock(const yk_depot *depot)
{
    pthread_mutex_lock(&depot->book->lock);
}

static void unlock(const yk_depot *depot)
{
    pthread_mutex_unlock(&depot->book->lock);
}

static yk_cache *list_of(const yk_device_buffer *buffer)
{
    yk_depot *depot = buffer->device->depot;
    return !buffer->block ? &depot->pool : buffer->sole ? &depot->sole : &depot->clean;
}

static void shelve(yk_device_buffer *buffer)
{
    yk_depot *depot = buffer->device->depot;
    yk_cache_add(list_of(buffer), &buffer->history);
    depot->cached += buffer->block != NULL;
    depot->pooled += buffer->block == NULL;
    pthread_cond_broadcast(&depot->book->changed);
}

static void unshelve(yk_device_buffer *buffer)
{
    yk_depot *depot = buffer->device->depot;
    yk_cache_remove(list_of(buffer), &buffer->history);
    depot->cached -= buffer->block != NULL;
    depot->pooled -= buffer->block == NULL;
}

/* Makes a replica a plain buffer. Once it is unlinked, its block may be freed at any moment. */
static void disown(yk_device_buffer *buffer)
{
    yk_device_buffer *_Atomic *head = yk_block_replicas(buffer->block);
    yk_device_buffer *before = *head;
    if (buffer->holds == 0)
        unshelve(buffer);
    buffer->block = NULL;
    if (before == buffer) {
        *head = buffer->sibling;
    } else {
        while (before->sibling != buffer)
            before = before->sibling;
        before->sibling = buffer->sibling;
    }
    if (buffer->holds == 0)
        shelve(buffer);
}

static void forget(yk_block *block)
{
    for (yk_device_buffer *replica; (replica = *yk_block_replicas(block));)
        disown(replica);
}

yk_status yk_depot_create(yk_device *device, size_t quota)
{
    yk_depot *depot = device->depot = yk_calloc(1, sizeof *depot);
    if (!depot)
        return YK_ENOMEM;
    *depot = (yk_depot){.book = yk_memory_book(device->memory), .quota = quota, .ceiling = quota};
    lock(depot);
    depot->book->forget = forget;
    unlock(depot);
    return YK_OK;
}

/* Lets go of the lock for a while. */
static void destroy_oldest_pooled(yk_depot *depot)
{
    yk_device_buffer *buffer = (yk_device_buffer *)depot->pool.oldest;
    yk_cache_remove(&depot->pool, &buffer->history);
    depot->pooled--;
    unlock(depot);
    buffer->device->backend->buffer_destroy(buffer->device->context, buffer->handle);
    lock(depot);
    depot->charged -= buffer->size;
    pthread_cond_broadcast(&depot->book->changed);
    free(buffer);
}

void yk_depot_destroy(yk_device *device)
{
    yk_depot *depot = device->depot;
    if (!depot)
        return;
    lock(depot);
    while (depot->cached > 0)
        disown((yk_device_buffer *)(depot->clean.oldest ? depot->clean : depot->sole).oldest);
    while (depot->pooled > 0)
        destroy_oldest_pooled(depot);
    unlock(depot);
    free(depot);
}

size_t yk_depot_quota(const yk_device *device)
{
    return device->depot->quota;
}

yk_depot_totals yk_depot_use(const yk_device *device)
{
    lock(device->depot);
    const yk_depot_totals totals = {device->depot->charged, device->depot->peak};
    unlock(device->depot);
    return totals;
}

static yk_device_buffer *take_pooled(yk_depot *depot, size_t size)
{
    for (yk_cached *entry = depot->pool.newest; entry; entry = entry->older) {
        yk_device_buffer *buffer = (yk_device_buffer *)entry;
        if (buffer->size == size) {
            unshelve(buffer);
            return buffer;
        }
    }
    return NULL;
}

/* Lets go of the lock for a while. */
static yk_status create(yk_device *device, size_t size, yk_device_buffer **buffer)
{
    yk_depot *depot = device->depot;
    yk_device_buffer *made = yk_calloc(1, sizeof *made);
    if (!made)
        return YK_ENOMEM;
    *made = (yk_device_buffer){.device = device, .size = size};
    depot->charged += size;
    unlock(depot);
    const yk_status status = device->backend->buffer_create(
        device->context, size + 2 * yk_guard_bytes(device), &made->handle);
    lock(depot);
    if (status != YK_OK) {
        depot->charged -= size;
        pthread_cond_broadcast(&depot->book->changed);
        free(made);
        return status;
    }
    depot->peak = depot->charged > depot->peak ? depot->charged : depot->peak;
    if (depot->charged > depot->ceiling && depot->charged <= depot->quota)
        depot->ceiling = depot->charged;
    *buffer = made;
    return YK_OK;
}

/* Copies a sole replica to the host, which makes it a clean one. Lets go of the lock for a while.
 */
static yk_status write_back(yk_depot *depot, yk_block *block)
{
    if (!yk_block_try_retain(block)) {
        pthread_cond_wait(&depot->book->changed, &depot->book->lock);
        return YK_OK;
    }
    unlock(depot);
    const yk_status status = yk_block_bring_home(block);
    yk_block_release(block);
    lock(depot);
    return status;
}

/* A scan of up to four times what is cached keeps a fixed part of its blocks here. */
static yk_device_buffer *choose_victim(const yk_depot *depot, yk_effort effort)
{
    const uint64_t cycle = 2 * depot->cached;
    yk_cached *victim = yk_cache_victim(&depot->clean, depot->clock, cycle);
    if (effort == YK_IF_SPARE)
        return victim && depot->clock - victim->last_use > 2 * cycle ? (yk_device_buffer *)victim
                                                                     : NULL;
    return (yk_device_buffer *)(victim ? victim : depot->sole.newest);
}

/* Frees something, or sets `stuck`. */
static yk_status make_way(yk_depot *depot, yk_effort effort, bool *stuck)
{
    yk_device_buffer *victim = choose_victim(depot, effort);
    *stuck = !victim && depot->pooled == 0;
    if (depot->pooled > 0)
        destroy_oldest_pooled(depot);
    else if (victim && victim->sole)
        return write_back(depot, victim->block);
    else if (victim)
        disown(victim);
    return YK_OK;
}

static yk_status obtain_locked(yk_device *device, size_t size, yk_effort effort,
                               yk_device_buffer **buffer)
{
    yk_depot *depot = device->depot;
    while (!(*buffer = take_pooled(depot, size))) {
        YK_TRY(yk_device_check(device));
        bool stuck = false;
        if (depot->charged + size > depot->ceiling || depot->pooled > POOLED_MOST) {
            YK_TRY(make_way(depot, effort, &stuck));
            if (!stuck)
                continue;
            if (effort == YK_IF_SPARE)
                break;
            if (effort == YK_EVICT && depot->charged + size > depot->quota) {
                pthread_cond_wait(&depot->book->changed, &depot->book->lock);
                continue;
            }
        }
        const yk_status status = create(device, size, buffer);
        if (status != YK_ENOMEM || stuck)
            return status == YK_ENOMEM ? YK_EDEVICE : status;
        depot->ceiling = depot->charged; /* another program has the rest */
    }
    return YK_OK;
}

yk_status yk_depot_obtain(yk_device *device, size_t bytes, yk_effort effort,
                          yk_device_buffer **buffer)
{
    lock(device->depot);
    const yk_status status = obtain_locked(device, yk_span_footprint(bytes), effort, buffer);
    unlock(device->depot);
    yk_device_buffer *given = status == YK_OK ? *buffer : NULL;
    if (given)
        *given = (yk_device_buffer){.device = device,
                                    .handle = given->handle,
                                    .size = given->size,
                                    .bytes = bytes,
                                    .holds = 1};
    return status;
}

void yk_depot_drop(yk_device_buffer *buffer, const void *queue)
{
    const yk_depot *depot = buffer->device->depot;
    lock(depot);
    if (buffer->sender == queue)
        buffer->sender = NULL;
    if (--buffer->holds == 0)
        shelve(buffer);
    unlock(depot);
}

static yk_device_buffer *covering(const yk_device *device, yk_extent extent)
{
    yk_device_buffer *replica = *yk_block_replicas(extent.block);
    while (replica && (replica->device != device || replica->offset > extent.offset ||
                       replica->offset + replica->bytes < extent.offset + extent.bytes))
        replica = replica->sibling;
    return replica;
}

yk_device_buffer *yk_depot_find(yk_device *device, yk_extent extent, void **sender)
{
    yk_depot *depot = device->depot;
    lock(depot);
    yk_device_buffer *replica = covering(device, extent);
    depot->clock++;
    if (replica) {
        if (replica->holds++ == 0)
            unshelve(replica);
        yk_cache_touch(&replica->history, depot->clock);
        while (!replica->announced)
            pthread_cond_wait(&depot->book->changed, &depot->book->lock);
        *sender = replica->sender;
    }
    unlock(depot);
    return replica;
}

bool yk_depot_adopt(yk_device_buffer *buffer, yk_extent extent, void *queue, bool sole)
{
    const yk_depot *depot = buffer->device->depot;
    lock(depot);
    const bool first = !covering(buffer->device, extent);
    if (first) {
        buffer->block = extent.block;
        buffer->offset = extent.offset;
        buffer->sole = sole;
        buffer->sender = queue;
        buffer->sibling = *yk_block_replicas(extent.block);
        *yk_block_replicas(extent.block) = buffer;
        yk_cache_touch(&buffer->history, depot->clock);
    }
    unlock(depot);
    return first;
}

void yk_depot_announce(yk_device_buffer *buffer)
{
    const yk_depot *depot = buffer->device->depot;
    lock(depot);
    buffer->announced = true;
    pthread_cond_broadcast(&depot->book->changed);
    unlock(depot);
}

void yk_depot_mark_safe(yk_device_buffer *buffer)
{
    lock(buffer->device->depot);
    buffer->sole = false;
    unlock(buffer->device->depot);
}
