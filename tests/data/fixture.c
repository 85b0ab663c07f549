/* Budgets, and blocks whose every byte is their position. */
#include "fixture.h"

#include <sys/mman.h>

atomic_int loads;
atomic_int mappings;

yk_memory *open_budget(size_t limit)
{
    yk_memory *memory = NULL;
    assert_ok(yk_memory_create(limit, NULL, 2, &memory));
    loads = 0;
    mappings = 0;
    return memory;
}

void close_budget(yk_memory *memory)
{
    assert_int_equal(yk_memory_available(memory), yk_memory_limit(memory));
    assert_int_equal(mappings, 0);
    yk_memory_destroy(memory);
}

yk_status read_position(void *context, const yk_block_info *info, void *data)
{
    loads++;
    memset(data, (int)info->position, info->bytes);
    return YK_OK;
}

static yk_status map_position(void *context, const yk_block_info *info, const void **data)
{
    void *window =
        mmap(NULL, info->bytes + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (window == MAP_FAILED)
        return YK_FAIL(YK_ENOMEM, "cannot map");
    mappings++;
    *data = window;
    return read_position(context, info, window);
}

static void unmap_position(void *context, const yk_block_info *info, const void *data)
{
    mappings--;
    munmap((void *)data, info->bytes + 1);
}

yk_block *made_block(yk_memory *memory, int64_t position, size_t bytes)
{
    const yk_block_info info = {.bytes = bytes, .position = position};
    yk_block *block;
    void *data;
    if (yk_block_create(memory, &info, &block, &data) != YK_OK)
        return NULL;
    memset(data, (int)position, bytes);
    yk_block_unpin(block);
    return block;
}

static yk_block *loaded_by(yk_loader loader, yk_memory *memory, int64_t position, size_t bytes)
{
    const yk_block_info info = {.bytes = bytes, .position = position};
    yk_block *block;
    return yk_block_create_lazy(memory, &info, &loader, &block) == YK_OK ? block : NULL;
}

yk_block *lazy_block(yk_memory *memory, int64_t position, size_t bytes)
{
    return loaded_by((yk_loader){.read = read_position}, memory, position, bytes);
}

yk_block *mapped_block(yk_memory *memory, int64_t position, size_t bytes)
{
    return loaded_by((yk_loader){.map = map_position, .unmap = unmap_position}, memory, position,
                     bytes);
}

bool is_intact(yk_block *block)
{
    const void *data;
    if (!block || yk_block_pin(block, &data) != YK_OK)
        return false;
    const yk_block_info *info = yk_block_describe(block);
    const unsigned char *bytes = data;
    const bool intact = info->bytes == 0 || (bytes[0] == (unsigned char)info->position &&
                                             memcmp(bytes, bytes + 1, info->bytes - 1) == 0);
    yk_block_unpin(block);
    return intact;
}

void release_all(yk_block **blocks, int count)
{
    for (int i = 0; i < count; i++)
        yk_block_release(blocks[i]);
}
