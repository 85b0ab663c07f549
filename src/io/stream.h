/* The bytes of a file or pipe in sequence, decompressed if need be. */
#ifndef YK_IO_STREAM_H
#define YK_IO_STREAM_H

#include "io/buffer.h"
#include "io/codec.h"

#include <sys/stat.h>

/* What reading needs from the layers above. */
typedef struct yk_io {
    yk_memory *memory;
    /* Told of each read from a file, and of 0 bytes every so often while waiting or decompressing.
     * A failure ends the reading. */
    yk_status (*tick)(void *context, int64_t bytes);
    void *context;
} yk_io;

typedef struct yk_stream {
    const yk_io *io;
    const char *name;
    int fd;
    bool owns_fd;
    bool file_ended;
    struct stat status;
    int64_t file_bytes; /* read so far */
    yk_buffer ahead;    /* bytes peeked at or put back, from `ahead_start` on */
    int64_t ahead_start;
    const yk_codec *codec; /* NULL for plain bytes */
    void *codec_state;
    yk_codec_step step;
    yk_buffer packed; /* the codec's input */
    yk_buffer charge; /* never touched: it stands for the codec's own memory in the budget */
} yk_stream;

/* "standard input" for "-", and otherwise the path. */
const char *yk_stream_name(const char *path);

/* `path` and `io` must outlive the stream, which is to be closed even if this fails. */
yk_status yk_stream_open(yk_stream *stream, const yk_io *io, const char *path);
void yk_stream_close(yk_stream *stream);

/* Each gives fewer bytes than asked for only at the end. What was peeked at is valid until the
 * next call. */
yk_status yk_stream_read(yk_stream *stream, void *data, int64_t bytes, int64_t *got);
yk_status yk_stream_peek(yk_stream *stream, int64_t bytes, const char **data, int64_t *got);

/* Passes over bytes that were peeked at. */
void yk_stream_skip(yk_stream *stream, int64_t bytes);

/* Puts back the bytes that were read last. */
yk_status yk_stream_unread(yk_stream *stream, const char *data, int64_t bytes);

#endif
