/* Allocations. Each lies between poisoned edges, and those between pages that cannot be touched. */
#include "memory.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 256, /* all that the driver promises */
    EDGE_BYTES = 256
};

struct allocation {
    object base;
    CUdeviceptr address; /* as its user knows it */
    char *data;
    size_t bytes;
    bool portable;
    char *mapping;
    size_t mapped;
    allocation *next; /* in its space */
};

typedef struct space {
    const char *kind;
    allocation *live;
} space;

static space on_device = {.kind = "device memory"}, pinned = {.kind = "pinned memory"};
static size_t used[MAX_DEVICES];

/* No host has these addresses, so a device pointer that is dereferenced crashes. None is reused. */
#define FIRST_ADDRESS ((CUdeviceptr)1 << 60)
static CUdeviceptr next_address = FIRST_ADDRESS;

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static char poison_at(const char *place)
{
    return "\xA5\xA5\xF5\x7F"[(uintptr_t)place % 4];
}

void poison(char *data, size_t bytes)
{
    for (size_t i = 0; i < bytes && i < 4; i++)
        data[i] = poison_at(data + i);
    for (size_t done = 4; done < bytes; done *= 2)
        memcpy(data + done, data, done < bytes - done ? done : bytes - done);
}

static bool is_poison(const char *from, const char *to)
{
    while (from < to && *from == poison_at(from))
        from++;
    return from == to;
}

bool has_clean_edges(const allocation *whole)
{
    return is_poison(whole->data - EDGE_BYTES, whole->data) &&
           is_poison(whole->data + whole->bytes, whole->data + round_up(whole->bytes, ALIGNMENT));
}

/* NULL if the host is full. */
static allocation *add(space *where, size_t bytes)
{
    const size_t page = getpagesize(), padded = round_up(bytes, ALIGNMENT);
    const size_t open = round_up(EDGE_BYTES + padded, page), mapped = open + 2 * page;
    char *mapping = mmap(NULL, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    if (padded < bytes || mprotect(mapping + page, open, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, mapped);
        return NULL;
    }
    poison(mapping + page, open);
    allocation *made = object_create(where->kind, sizeof *made, current_context());
    made->data = mapping + page + open - padded;
    made->bytes = bytes;
    made->mapping = mapping;
    made->mapped = mapped;
    made->next = where->live;
    return where->live = made;
}

static void discard(space *where, allocation *doomed)
{
    allocation **place = &where->live;
    while (*place != doomed)
        place = &(*place)->next;
    *place = doomed->next;
    if (where == &on_device)
        used[doomed->base.context->device] -= round_up(doomed->bytes, ALIGNMENT);
    munmap(doomed->mapping, doomed->mapped);
}

static void reclaim(space *where, CUcontext context)
{
    for (allocation *left = where->live; left; left = left->next)
        if (left->base.context == context)
            discard(where, left);
}

void reclaim_memory(CUcontext context)
{
    reclaim(&on_device, context);
    reclaim(&pinned, context);
}

/* An address just past the end counts as within, for an empty array's sake. */
static allocation *find(const space *where, CUdeviceptr address)
{
    allocation *found = where->live;
    while (found && address - found->address > found->bytes)
        found = found->next;
    const bool once = where == &on_device && address >= FIRST_ADDRESS && address < next_address;
    REQUIRE(found, "%#llx is %s %s", address, once ? "in freed, or out of," : "not in",
            where->kind);
    object_check(found, where->kind, found->portable ? NULL : current_context());
    return found;
}

static view use(const space *where, work *piece, CUdeviceptr address, size_t bytes)
{
    allocation *whole = find(where, address);
    const size_t offset = address - whole->address;
    REQUIRE(bytes <= whole->bytes - offset, "%zu bytes at offset %zu overrun %zu bytes of %s",
            bytes, offset, whole->bytes, where->kind);
    work_use(piece, &whole->base);
    return (view){.whole = whole, .data = whole->data + offset, .bytes = whole->bytes - offset};
}

view use_device_memory(work *piece, CUdeviceptr address, size_t bytes, size_t alignment)
{
    const view found = use(&on_device, piece, address, bytes);
    REQUIRE(address % alignment == 0, "%#llx is not aligned to %zu bytes", address, alignment);
    return found;
}

view use_pinned_memory(work *piece, const void *data, size_t bytes)
{
    return use(&pinned, piece, (uintptr_t)data, bytes);
}

static CUresult release(space *where, CUdeviceptr address)
{
    CUcontext context = current_context();
    allocation *doomed = find(where, address);
    REQUIRE(address == doomed->address, "%#llx is not the start of its allocation", address);
    REQUIRE(has_clean_edges(doomed), "the %s was written out of bounds", where->kind);
    object_destroy(&doomed->base);
    discard(where, doomed);
    return fault(context->device);
}

static size_t free_on(int device)
{
    return settings.memory > used[device] ? settings.memory - used[device] : 0;
}

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total)
{
    ENTER();
    const int device = current_context()->device;
    FAIL_HERE(device);
    *free_bytes = free_on(device);
    *total = settings.memory;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
    ENTER();
    const int device = current_context()->device;
    REQUIRE(bytes, "the size is 0");
    FAIL_HERE(device);
    allocation *made = bytes <= free_on(device) ? add(&on_device, bytes) : NULL;
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    used[device] += round_up(bytes, ALIGNMENT);
    *address = made->address = next_address + ALIGNMENT;
    next_address += round_up(2 * bytes + EDGE_BYTES, 1 << 20);
    return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    ENTER();
    return release(&on_device, address);
}

CUresult cuMemHostAlloc(void **data, size_t bytes, unsigned flags)
{
    ENTER();
    const int device = current_context()->device;
    REQUIRE(bytes, "the size is 0");
    REQUIRE(flags <= CU_MEMHOSTALLOC_PORTABLE, "the double does not have flags %#x", flags);
    FAIL_HERE(device);
    allocation *made = add(&pinned, bytes);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    made->address = (uintptr_t)made->data;
    made->portable = flags & CU_MEMHOSTALLOC_PORTABLE;
    *data = made->data;
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *data)
{
    ENTER();
    return release(&pinned, (uintptr_t)data);
}
