/* Blocks that are made on a device. */
#ifndef YK_DEVICE_REPLICA_H
#define YK_DEVICE_REPLICA_H

#include "device/device.h"

/* Gives the span of a new block's replica, held until the stream's work is finished. `sole` says
 * that the host will not get the bytes unless it calls yk_device_fetch(). */
yk_status yk_stream_produce(yk_stream *stream, yk_block *block, bool sole, yk_span *span);

/* Copies such a block to the host. Any thread may call it. YK_EDEVICE means that it is lost. */
yk_status yk_device_fetch(yk_device *device, yk_block *block, void *data);

#endif
