/* Getting blocks to a device, at most once while its quota allows, and back. */
#include "device/replica.h"

#include "base/util.h"
#include "data/budget.h"
#include "device/stream.h"

enum {
    WHOLE_BLOCK_SHARE = 8 /* of the quota: a smaller block is sent whole when a part is wanted */
};

static yk_status check_extent(const yk_stream *stream, yk_extent extent)
{
    if (!extent.block || !yk_block_belongs(extent.block, stream->device->memory))
        return YK_FAIL(YK_EINVAL, "an extent needs a block of the stream's own runtime");
    const size_t bytes = yk_block_describe(extent.block)->bytes;
    if (extent.offset > bytes || extent.bytes > bytes - extent.offset)
        return YK_FAIL(YK_EINVAL, "an extent of %zu bytes at %zu is outside its block of %zu",
                       extent.bytes, extent.offset, bytes);
    return YK_OK;
}

/* What to cache for an extent, so that later ones which are cut differently still find it. */
static yk_extent home_of(const yk_stream *stream, yk_extent extent)
{
    const yk_extent whole = yk_extent_of(extent.block);
    const bool small = whole.bytes <= yk_depot_quota(stream->device) / WHOLE_BLOCK_SHARE &&
                       whole.bytes <= stream->device->traits.span_bytes;
    return small ? whole : extent;
}

/* Makes later work wait for the other stream, if that is still sending the replica. */
static yk_status follow(yk_stream *stream, void *sender)
{
    const yk_device *device = stream->device;
    if (!sender || sender == stream->queue)
        return YK_OK;
    stream->pending = true;
    YK_TRY(yk_stream_note(stream, device->backend->record(device->context, sender, stream->event)));
    return yk_stream_note(stream,
                          device->backend->follow(device->context, stream->queue, stream->event));
}

/* Finds a replica, or NULL. It goes in `holds` if it is just the extent, or else in `released`. */
static yk_status find(yk_stream *stream, yk_extent extent, yk_holds *holds,
                      yk_device_buffer **replica)
{
    void *sender;
    *replica = yk_depot_find(stream->device, extent, &sender);
    if (!*replica)
        return YK_OK;
    const yk_status status = follow(stream, sender);
    YK_TRY(yk_holds_add(stream, (*replica)->bytes == extent.bytes ? holds : &stream->released,
                        *replica));
    return status;
}

/* Sends an extent whose block is at `data`, unless the other stream has just done so. Gives NULL
 * if `holds` is `released` and the device has no memory to spare. */
static yk_status create(yk_stream *stream, yk_extent extent, const char *data, yk_holds *holds,
                        yk_device_buffer **replica)
{
    YK_TRY(yk_holds_obtain(stream, holds, extent.bytes, replica));
    if (!*replica)
        return YK_OK;
    /* An extra stream may be closed at any time, so no other may come to depend on its queue. */
    if (!stream->extra && yk_depot_adopt(*replica, extent, stream->queue, false)) {
        const yk_status status =
            yk_stream_write(stream, yk_span_of(*replica), data + extent.offset);
        yk_depot_announce(*replica);
        return status;
    }
    yk_device_buffer *other;
    YK_TRY(find(stream, extent, &stream->released, &other));
    if (!other)
        return yk_stream_write(stream, yk_span_of(*replica), data + extent.offset);
    return yk_stream_copy(
        stream, yk_span_of(*replica),
        yk_span_part(yk_span_of(other), extent.offset - other->offset, extent.bytes));
}

static yk_status copy_from(yk_stream *stream, yk_device_buffer *replica, size_t start,
                           yk_extent extent, yk_span to)
{
    return yk_stream_copy(stream, to,
                          yk_span_part(yk_span_of(replica), extent.offset - start, extent.bytes));
}

static yk_status send_into(yk_stream *stream, yk_extent extent, const char *data, yk_span to)
{
    const yk_extent home = home_of(stream, extent);
    yk_device_buffer *replica;
    YK_TRY(create(stream, home, data, &stream->released, &replica));
    return replica ? copy_from(stream, replica, home.offset, extent, to)
                   : yk_stream_write(stream, to, data + extent.offset);
}

static yk_status place(yk_stream *stream, yk_extent extent, yk_span to)
{
    yk_device_buffer *replica;
    YK_TRY(find(stream, extent, &stream->released, &replica));
    if (replica)
        return copy_from(stream, replica, replica->offset, extent, to);
    const void *data;
    YK_TRY(yk_block_pin(extent.block, &data));
    const yk_status status = send_into(stream, extent, data, to);
    yk_block_unpin(extent.block);
    return status;
}

static yk_status assemble(yk_stream *stream, const yk_extent *extents, int count, size_t bytes,
                          yk_span *span)
{
    yk_span all;
    YK_TRY(yk_stream_alloc(stream, bytes, &all));
    size_t at = 0;
    for (int i = 0; i < count;) {
        yk_extent run = extents[i++];
        const bool joins = home_of(stream, run).bytes == yk_block_describe(run.block)->bytes;
        while (joins && i < count && extents[i].block == run.block &&
               extents[i].offset == run.offset + run.bytes)
            run.bytes += extents[i++].bytes;
        if (run.bytes > 0)
            YK_TRY(place(stream, run, yk_span_part(all, at, run.bytes)));
        at += run.bytes;
    }
    *span = all;
    return YK_OK;
}

yk_status yk_stream_send(yk_stream *stream, yk_extent extent, yk_span *span)
{
    YK_TRY(check_extent(stream, extent));
    YK_TRY(yk_holds_admit(stream, extent.bytes));
    yk_device_buffer *replica;
    YK_TRY(find(stream, extent, &stream->live, &replica));
    if ((replica ? replica->bytes : home_of(stream, extent).bytes) != extent.bytes)
        return assemble(stream, &extent, 1, extent.bytes, span);
    if (!replica) {
        const void *data;
        YK_TRY(yk_block_pin(extent.block, &data));
        const yk_status status = create(stream, extent, data, &stream->live, &replica);
        yk_block_unpin(extent.block);
        YK_TRY(status);
    }
    *span = yk_span_of(replica);
    return YK_OK;
}

yk_status yk_stream_gather(yk_stream *stream, const yk_extent *extents, int count, yk_span *span)
{
    if (count == 1)
        return yk_stream_send(stream, extents[0], span);
    size_t bytes = 0;
    for (int i = 0; i < count; i++) {
        YK_TRY(check_extent(stream, extents[i]));
        bytes += extents[i].bytes;
    }
    return assemble(stream, extents, count, bytes, span);
}

yk_status yk_stream_produce(yk_stream *stream, yk_block *block, bool sole, yk_span *span)
{
    const yk_extent whole = yk_extent_of(block);
    yk_device_buffer *replica;
    YK_TRY(yk_holds_obtain(stream, &stream->kept, whole.bytes, &replica));
    yk_depot_adopt(replica, whole, stream->queue, sole);
    yk_depot_announce(replica);
    *span = yk_span_of(replica);
    return YK_OK;
}

static yk_status fetch(yk_stream *courier, yk_block *block, void *data)
{
    yk_device_buffer *replica;
    YK_TRY(find(courier, yk_extent_of(block), &courier->released, &replica));
    if (!replica)
        return YK_FAIL(YK_EFAILED, "a block's only copy is not on its device");
    YK_TRY(yk_stream_read(courier, yk_span_of(replica), data));
    yk_depot_mark_safe(
        replica); /* if the wait fails, the device is lost and nothing on it counts */
    return YK_OK;
}

yk_status yk_device_fetch(yk_device *device, yk_block *block, void *data)
{
    YK_TRY(yk_device_check(device));
    pthread_mutex_lock(&device->courier_lock);
    const yk_status status = yk_stream_finish(device->courier, fetch(device->courier, block, data));
    pthread_mutex_unlock(&device->courier_lock);
    return status;
}
