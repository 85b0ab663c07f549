/* Equal small items, packed side by side. */
#include "data/slab.h"

#include "base/util.h"
#include "data/buffer.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_ITEMS = 256 /* the first holds the chunk's link */
};

static void push(void **list, void *item)
{
    *(void **)item = *list;
    *list = item;
}

static void *pop(void **list)
{
    void *item = *list;
    *list = *(void **)item;
    return item;
}

/* AddressSanitizer gets separate items, so that it can see one leaked or used after it is freed. */
void *yk_slab_take(yk_slab *slab)
{
    if (YK_ASAN)
        return yk_calloc(1, slab->item_bytes);
    if (!slab->free_items) {
        char *chunk = yk_calloc(CHUNK_ITEMS, slab->item_bytes);
        if (!chunk)
            return NULL;
        push(&slab->chunks, chunk);
        for (size_t i = CHUNK_ITEMS - 1; i > 0; i--)
            push(&slab->free_items, chunk + i * slab->item_bytes);
    }
    return memset(pop(&slab->free_items), 0, slab->item_bytes);
}

void yk_slab_give(yk_slab *slab, void *item)
{
    if (YK_ASAN)
        free(item);
    else
        push(&slab->free_items, item);
}

void yk_slab_destroy(yk_slab *slab)
{
    while (slab->chunks)
        free(pop(&slab->chunks));
}
