/* Setting and checking the guard values. */
#include "device/guard.h"

#include "base/util.h"
#include "device/stream.h"

#include <stdlib.h>

#define GUARD_WORD UINT32_C(0xFFF5A5C3)

typedef struct guards {
    unsigned char before[YK_SPAN_ALIGNMENT];
    unsigned char after[YK_SPAN_ALIGNMENT];
    size_t bytes; /* between them */
} guards;

yk_status yk_guards_set(yk_stream *stream, const yk_device_buffer *buffer)
{
    const yk_device *device = stream->device;
    if (!device->guarded)
        return YK_OK;
    stream->pending = true;
    return yk_stream_note(stream, device->backend->fill(device->context, stream->queue,
                                                        (yk_address){buffer->handle, 0}, GUARD_WORD,
                                                        buffer->size + 2 * yk_guard_bytes(device)));
}

static yk_status read_guards(yk_stream *stream, const yk_holds *holds, guards **next)
{
    for (int i = 0; i < holds->count; i++) {
        const yk_device_buffer *buffer = holds->buffers[i];
        guards *read = (*next)++;
        read->bytes = buffer->bytes;
        YK_TRY(yk_staging_read(stream, (yk_address){buffer->handle, 0}, read->before,
                               sizeof read->before));
        YK_TRY(yk_staging_read(stream,
                               (yk_address){buffer->handle, sizeof read->before + buffer->bytes},
                               read->after, sizeof read->after));
    }
    return YK_OK;
}

static bool is_intact(const unsigned char *guard, size_t offset)
{
    for (size_t i = 0; i < YK_SPAN_ALIGNMENT; i++) {
        if (guard[i] != (unsigned char)(GUARD_WORD >> (offset + i) % 4 * 8))
            return false;
    }
    return true;
}

yk_status yk_guards_check(yk_stream *stream, yk_status (*wait)(yk_stream *stream))
{
    const yk_holds *all[] = {&stream->live, &stream->kept, &stream->released};
    const int count = stream->live.count + stream->kept.count + stream->released.count;
    guards *read = yk_calloc((size_t)count, sizeof *read);
    guards *next = read;
    yk_status status = read ? YK_OK : YK_ENOMEM;
    for (size_t i = 0; status == YK_OK && i < YK_COUNT(all); i++)
        status = read_guards(stream, all[i], &next);
    const yk_status waited = wait(stream);
    status = status == YK_OK ? waited : status;
    for (const guards *g = read; status == YK_OK && g < next; g++) {
        const bool before = !is_intact(g->before, 0);
        if (before || !is_intact(g->after, g->bytes))
            status = YK_FAIL(YK_EFAILED, "a kernel wrote %s a buffer of %zu bytes",
                             before ? "before the start of" : "past the end of", g->bytes);
    }
    free(read);
    return status;
}
