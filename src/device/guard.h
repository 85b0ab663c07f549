/* Guard values around buffers, to catch kernels that write out of bounds or read what was never
 * written. They do nothing unless the device is `guarded`. */
#ifndef YK_DEVICE_GUARD_H
#define YK_DEVICE_GUARD_H

#include "device/depot.h"

/* On each side of a buffer's bytes. They do not count towards the quota. */
static inline size_t yk_guard_bytes(const yk_device *device)
{
    return device->guarded ? YK_SPAN_ALIGNMENT : 0;
}

/* Fills a new buffer and its guards with a value that is NaN as a float and as a double. */
yk_status yk_guards_set(yk_stream *stream, const yk_device_buffer *buffer);

/* Waits for the stream, and fails if the guards of a buffer that it holds have changed. */
yk_status yk_guards_check(yk_stream *stream, yk_status (*wait)(yk_stream *stream));

#endif
