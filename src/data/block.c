/* Blocks: their references, their pins, and loading their host replica. */
#include "data/renumber.h"
#include "data/store.h"
#include "data/vacate.h"

#include <sys/mman.h>

static yk_block *new_block_locked(yk_memory *memory, const yk_block_info *info, size_t footprint)
{
    yk_block *block = yk_slab_take(&memory->blocks);
    if (!block)
        return NULL;
    block->memory = memory;
    block->info = *info;
    block->footprint = footprint;
    block->spill_offset = -1;
    atomic_init(&block->references, 1);
    return block;
}

static yk_block *new_block(yk_memory *memory, const yk_block_info *info, size_t footprint)
{
    pthread_mutex_lock(&memory->lock);
    yk_block *block = new_block_locked(memory, info, footprint);
    pthread_mutex_unlock(&memory->lock);
    return block;
}

yk_status yk_store_create_block(yk_memory *memory, const yk_block_info *info, yk_block **block,
                                void **data)
{
    const yk_demand demand = {
        .size = yk_buffer_footprint(info->bytes), .bytes = info->bytes, .will_fill = true};
    yk_block *made = new_block_locked(memory, info, demand.size);
    const yk_status status = made ? yk_store_obtain(memory, &demand, &made->host.data) : YK_ENOMEM;
    if (status != YK_OK) {
        yk_store_unclaim(memory, demand.size);
        if (made)
            yk_slab_give(&memory->blocks, made);
        return status;
    }
    made->host.state = YK_VALID;
    made->host.pins = 1;
    yk_cache_touch(&made->history, ++memory->pins);
    *block = made;
    *data = made->host.data;
    return YK_OK;
}

yk_status yk_block_create(yk_memory *memory, const yk_block_info *info, yk_block **block,
                          void **data)
{
    pthread_mutex_lock(&memory->lock);
    yk_status status = yk_store_claim(memory, yk_buffer_footprint(info->bytes), "a block of data");
    if (status == YK_OK)
        status = yk_store_create_block(memory, info, block, data);
    pthread_mutex_unlock(&memory->lock);
    return status;
}

yk_status yk_block_create_lazy(yk_memory *memory, const yk_block_info *info,
                               const yk_loader *loader, yk_block **block)
{
    if (!loader || !loader->read == !loader->map || !loader->map != !loader->unmap)
        return YK_FAIL(YK_EINVAL, "a block's loader needs either `read`, or `map` and `unmap`");
    yk_block *made = new_block(memory, info,
                               loader->map ? yk_window_footprint(info->bytes)
                                           : yk_buffer_footprint(info->bytes));
    if (!made)
        return YK_ENOMEM;
    made->loader = *loader;
    *block = made;
    return YK_OK;
}

yk_status yk_block_create_away(yk_memory *memory, const yk_block_info *info, yk_rescue *rescue,
                               yk_block **block)
{
    yk_block *made = new_block(memory, info, yk_buffer_footprint(info->bytes));
    if (!made)
        return YK_ENOMEM;
    made->rescue = rescue;
    *block = made;
    return YK_OK;
}

yk_status yk_block_borrow(yk_memory *memory, const yk_block_info *info, const void *data,
                          yk_block **block)
{
    if (!data && info->bytes > 0)
        return YK_FAIL(YK_EINVAL, "cannot borrow %zu bytes at NULL", info->bytes);
    yk_block *made = new_block(memory, info, 0);
    if (!made)
        return YK_ENOMEM;
    made->host = (yk_replica){.state = YK_VALID, .data = (void *)data};
    *block = made;
    return YK_OK;
}

void yk_block_renumber(yk_block *block, int64_t position)
{
    block->info.position = position;
}

const yk_block_info *yk_block_describe(const yk_block *block)
{
    return &block->info;
}

const void *yk_block_data(const yk_block *block)
{
    return block->host.data;
}

const void *yk_block_data_if_loaded(const yk_block *block)
{
    pthread_mutex_lock(&block->memory->lock);
    const void *data = block->host.state == YK_VALID ? block->host.data : NULL;
    pthread_mutex_unlock(&block->memory->lock);
    return data;
}

bool yk_block_belongs(const yk_block *block, const yk_memory *memory)
{
    return block->memory == memory;
}

yk_block *yk_block_retain(yk_block *block)
{
    if (block)
        atomic_fetch_add_explicit(&block->references, 1, memory_order_relaxed);
    return block;
}

bool yk_block_try_retain(yk_block *block)
{
    long seen = atomic_load(&block->references);
    while (seen > 0 && !atomic_compare_exchange_weak(&block->references, &seen, seen + 1))
        continue;
    return seen > 0;
}

struct yk_device_buffer *_Atomic *yk_block_replicas(yk_block *block)
{
    return &block->replicas;
}

static void leave_devices(yk_block *block)
{
    yk_replica_book *book = &block->memory->book;
    if (block->replicas) {
        pthread_mutex_lock(&book->lock);
        book->forget(block);
        pthread_mutex_unlock(&book->lock);
    }
    if (block->rescue)
        block->rescue->end(block->rescue);
}

static void give_up_replica(yk_block *block)
{
    yk_memory *memory = block->memory;
    while (block->saving || block->host.state == YK_IN_FLIGHT) /* an eviction is using it */
        pthread_cond_wait(&memory->changed, &memory->lock);
    if (block->host.pins > 0)
        yk_store_unclaim(memory, block->footprint);
    else if (block->host.state == YK_VALID)
        yk_cache_remove(yk_store_cache_of(block), &block->history);
    if (block->host.state == YK_VALID)
        yk_store_drop(block);
}

void yk_block_release(yk_block *block)
{
    if (!block || atomic_fetch_sub_explicit(&block->references, 1, memory_order_acq_rel) > 1)
        return;
    yk_memory *memory = block->memory;
    const size_t bytes = block->info.bytes;
    leave_devices(block);
    pthread_mutex_lock(&memory->lock);
    if (block->footprint > 0)
        give_up_replica(block);
    const int64_t spill_offset = block->spill_offset;
    yk_slab_give(&memory->blocks, block);
    pthread_mutex_unlock(&memory->lock);
    if (spill_offset >= 0)
        yk_spill_discard(memory->spill, bytes, spill_offset);
}

void yk_block_vacate(yk_block *block)
{
    yk_memory *memory = block->memory;
    pthread_mutex_lock(&memory->lock);
    if (yk_buffer_is_mapped(block->footprint) && !block->loader.map &&
        block->host.state == YK_VALID && !block->saving) {
        yk_store_hold(block);
        pthread_mutex_unlock(&memory->lock);
        (void)madvise(block->host.data, block->footprint, MADV_DONTNEED);
        pthread_mutex_lock(&memory->lock);
        yk_store_unhold(block, false);
    }
    pthread_mutex_unlock(&memory->lock);
}

void yk_store_hold(yk_block *block)
{
    if (block->footprint == 0 || block->host.pins++ > 0)
        return;
    block->memory->claimed += block->footprint;
    yk_cache_touch(&block->history, ++block->memory->pins);
    if (block->host.state == YK_VALID && !block->saving)
        yk_cache_remove(yk_store_cache_of(block), &block->history);
}

void yk_store_unhold(yk_block *block, bool last_use)
{
    if (block->footprint == 0 || --block->host.pins > 0)
        return;
    yk_store_unclaim(block->memory, block->footprint);
    if (block->host.state != YK_VALID || block->saving)
        return;
    if (last_use && (block->loader.read || block->loader.map))
        yk_store_drop(block);
    else
        yk_cache_add(yk_store_cache_of(block), &block->history);
}

static yk_status rescue(yk_block *block, void *data)
{
    YK_TRY(block->rescue->fetch(block->rescue, data));
    block->rescue->end(block->rescue);
    block->rescue = NULL;
    return YK_OK;
}

/* Runs without the lock. */
static yk_status fetch(yk_block *block, void **data)
{
    const yk_loader *loader = &block->loader;
    if (block->rescue)
        return rescue(block, *data);
    if (loader->read)
        return loader->read(loader->context, &block->info, *data);
    if (!loader->map)
        return yk_spill_read(block->memory->spill, *data, block->info.bytes, block->spill_offset);
    const void *mapped = NULL;
    YK_TRY(loader->map(loader->context, &block->info, &mapped));
    *data = (void *)mapped;
    return YK_OK;
}

static yk_status bring_in(yk_block *block)
{
    yk_memory *memory = block->memory;
    const yk_demand demand = {.size = block->footprint,
                              .bytes = block->info.bytes,
                              .will_fill = true,
                              .charge_only = block->loader.map != NULL,
                              .interval = block->history.interval};
    void *data = NULL;
    YK_TRY(yk_store_obtain(memory, &demand, &data));
    pthread_mutex_unlock(&memory->lock);
    const yk_status status = fetch(block, &data);
    pthread_mutex_lock(&memory->lock);
    if (status == YK_OK)
        block->host.data = data;
    else if (demand.charge_only)
        memory->charged -= demand.size;
    else
        yk_store_recycle(memory, (yk_buffer){.data = data, .size = demand.size});
    return status;
}

yk_status yk_store_load(yk_block *block)
{
    yk_memory *memory = block->memory;
    while (block->host.state == YK_IN_FLIGHT)
        pthread_cond_wait(&memory->changed, &memory->lock);
    if (block->host.state == YK_VALID)
        return YK_OK;
    block->host.state = YK_IN_FLIGHT;
    const yk_status status = bring_in(block);
    block->host.state = status == YK_OK ? YK_VALID : YK_ABSENT;
    pthread_cond_broadcast(&memory->changed);
    return status;
}

static yk_status pin_locked(yk_block *block)
{
    if (block->host.pins == 0) {
        /* Claiming may wait, and another thread may take the first pin meanwhile. */
        YK_TRY(yk_store_claim(block->memory, block->footprint, "a block of data"));
        yk_store_unclaim(block->memory, block->footprint);
    }
    yk_store_hold(block);
    const yk_status status = yk_store_load(block);
    if (status != YK_OK)
        yk_store_unhold(block, false);
    return status;
}

yk_status yk_block_pin(yk_block *block, const void **data)
{
    if (block->footprint > 0) {
        pthread_mutex_lock(&block->memory->lock);
        const yk_status status = pin_locked(block);
        pthread_mutex_unlock(&block->memory->lock);
        YK_TRY(status);
    }
    *data = block->host.data;
    return YK_OK;
}

void yk_block_unpin(yk_block *block)
{
    if (block->footprint == 0)
        return;
    pthread_mutex_lock(&block->memory->lock);
    yk_store_unhold(block, false);
    pthread_mutex_unlock(&block->memory->lock);
}

yk_status yk_block_bring_home(yk_block *block)
{
    const void *data;
    YK_TRY(yk_block_pin(block, &data));
    yk_block_unpin(block);
    return YK_OK;
}

void yk_block_await_load(yk_block *block)
{
    yk_memory *memory = block->memory;
    pthread_mutex_lock(&memory->lock);
    while (block->host.state == YK_IN_FLIGHT)
        pthread_cond_wait(&memory->changed, &memory->lock);
    pthread_mutex_unlock(&memory->lock);
}
