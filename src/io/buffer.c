/* Growth of byte buffers and lists. */
#include "io/buffer.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

yk_status yk_buffer_reserve(yk_buffer *buffer, yk_memory *memory, int64_t capacity)
{
    if (capacity <= buffer->capacity)
        return YK_OK;
    if (buffer->size == 0)
        yk_buffer_free(buffer, memory);
    void *data;
    YK_TRY(yk_memory_alloc(memory, (size_t)capacity, "a buffer for input", &data));
    if (buffer->size)
        memcpy(data, buffer->data, (size_t)buffer->size);
    yk_memory_free(memory, buffer->data);
    buffer->data = data;
    buffer->capacity = capacity;
    return YK_OK;
}

void yk_buffer_free(yk_buffer *buffer, yk_memory *memory)
{
    yk_memory_free(memory, buffer->data);
    *buffer = (yk_buffer){0};
}

yk_status yk_list_grow(void *list_pointer, int64_t count, size_t item_size)
{
    if (count & (count - 1)) /* the capacity is the next power of two */
        return YK_OK;
    void *list;
    memcpy((void *)&list, list_pointer, sizeof list);
    list = realloc(list, yk_size_mul((size_t)yk_max(1, 2 * count), item_size));
    if (!list)
        return YK_FAIL(YK_ENOMEM, "out of memory: could not grow a list of input");
    memcpy(list_pointer, (void *)&list, sizeof list);
    return YK_OK;
}
