/* Equal small items, packed side by side. Scattered among the heap's buffers, each would keep a
 * page or two resident after its neighbours had been freed. Not thread-safe. */
#ifndef YK_DATA_SLAB_H
#define YK_DATA_SLAB_H

#include <stddef.h>

/* Set `item_bytes`, a multiple of the items' alignment and of a pointer's, and zero the rest. */
typedef struct yk_slab {
    size_t item_bytes;
    void *chunks;     /* each starts with a pointer to the next */
    void *free_items; /* likewise */
} yk_slab;

/* Zeroed. On failure it gives NULL and has set the message for YK_ENOMEM. */
void *yk_slab_take(yk_slab *slab);
void yk_slab_give(yk_slab *slab, void *item);
void yk_slab_destroy(yk_slab *slab);

#endif
