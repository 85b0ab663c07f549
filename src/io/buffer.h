/* A growing byte buffer under the memory budget. */
#ifndef YK_IO_BUFFER_H
#define YK_IO_BUFFER_H

#include "yoke/memory.h"

typedef struct yk_buffer {
    char *data;
    int64_t size;
    int64_t capacity;
} yk_buffer;

/* Makes room for `capacity` bytes in all, and keeps the content. */
yk_status yk_buffer_reserve(yk_buffer *buffer, yk_memory *memory, int64_t capacity);
void yk_buffer_free(yk_buffer *buffer, yk_memory *memory);

/* Makes room for one more item in a list of `count` from malloc(), by doubling. */
yk_status yk_list_grow(void *list_pointer, int64_t count, size_t item_size);

#endif
