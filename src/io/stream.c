/* Reads files and pipes without ever blocking for long, and decompresses them by their magic. */
#include "io/stream.h"

#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    MAGIC_BYTES = 4,
    PACKED_BYTES = 32768,
    PIPE_BYTES = 1 << 20,
    POLL_MILLISECONDS = 50
};

static const yk_codec *const codecs[] = {&yk_codec_gzip, &yk_codec_zstd};

const char *yk_stream_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static yk_status tick(const yk_stream *stream, int64_t bytes)
{
    return stream->io->tick(stream->io->context, bytes);
}

/* Gives at least one byte, or none at the end. */
static yk_status read_file(yk_stream *stream, char *data, int64_t bytes, int64_t *got)
{
    *got = 0;
    while (!stream->file_ended && *got == 0) {
        struct pollfd wanted = {.fd = stream->fd, .events = POLLIN};
        if (S_ISREG(stream->status.st_mode) || poll(&wanted, 1, POLL_MILLISECONDS) > 0) {
            const ssize_t count = read(stream->fd, data, (size_t)bytes);
            if (count < 0 && errno != EINTR && errno != EAGAIN)
                return YK_FAIL(YK_EIO, "%s: cannot read: %s", stream->name, strerror(errno));
            stream->file_ended = count == 0;
            *got = yk_max(count, 0);
        }
        stream->file_bytes += *got;
        YK_TRY(tick(stream, *got));
    }
    return YK_OK;
}

static yk_status fail_to_decompress(const yk_stream *stream, yk_status status, const char *cause)
{
    if (status != YK_EINPUT)
        return status;
    return YK_FAIL(status, "%s: the %s data is damaged (%s); copy or compress the file again",
                   stream->name, stream->codec->name, cause);
}

static yk_status read_packed(yk_stream *stream, char *data, int64_t bytes, int64_t *got)
{
    yk_codec_step *step = &stream->step;
    step->output = data;
    step->output_left = (size_t)bytes;
    while (step->output == data) {
        if (step->input_left == 0) {
            int64_t count;
            YK_TRY(read_file(stream, stream->packed.data, stream->packed.capacity, &count));
            step->input = stream->packed.data;
            step->input_left = (size_t)count;
        }
        const bool starved = step->input_left == 0;
        if (starved && step->complete)
            break;
        const yk_status status = stream->codec->step(stream->codec_state, step);
        if (status != YK_OK)
            return fail_to_decompress(stream, status, yk_error_message());
        if (starved && step->output == data && !step->complete)
            return fail_to_decompress(stream, YK_EINPUT, "it is truncated");
        if (yk_buffer_reserve(&stream->charge, stream->io->memory, (int64_t)step->footprint))
            return YK_FAIL(YK_EBUDGET, "no room to decompress it: %s", yk_error_message());
    }
    *got = step->output - data;
    return tick(stream, 0);
}

/* Reads what comes after the bytes that are ahead. */
static yk_status read_more(yk_stream *stream, char *data, int64_t bytes, int64_t *got)
{
    int64_t done = 0;
    for (int64_t count = 1; count > 0 && done < bytes; done += count)
        YK_TRY(
            (stream->codec ? read_packed : read_file)(stream, data + done, bytes - done, &count));
    *got = done;
    return YK_OK;
}

static yk_status start_codec(yk_stream *stream, const yk_codec *codec)
{
    if (!codec->open)
        return YK_FAIL(YK_EUNSUPPORTED,
                       "%s: this build cannot read %s; install %s and build again, or pipe the "
                       "file through `%s -dc`",
                       stream->name, codec->name, codec->package, codec->name);
    YK_TRY(codec->open(&stream->codec_state));
    stream->codec = codec;
    stream->packed = stream->ahead;
    stream->ahead = (yk_buffer){0};
    YK_TRY(yk_buffer_reserve(&stream->packed, stream->io->memory, PACKED_BYTES));
    stream->step.input = stream->packed.data;
    stream->step.input_left = (size_t)stream->packed.size;
    return YK_OK;
}

yk_status yk_stream_open(yk_stream *stream, const yk_io *io, const char *path)
{
    *stream = (yk_stream){.io = io, .name = yk_stream_name(path), .fd = STDIN_FILENO};
    if (strcmp(path, "-") != 0) {
        /* Without O_NONBLOCK, opening a FIFO would wait for its writer beyond cancellation. */
        stream->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        stream->owns_fd = stream->fd >= 0;
    }
    if (stream->fd < 0 || fstat(stream->fd, &stream->status) != 0)
        return YK_FAIL(errno == EMFILE || errno == ENFILE ? YK_EIO : YK_EINPUT,
                       "%s: cannot open: %s", stream->name, strerror(errno));
#ifdef F_SETPIPE_SZ
    if (S_ISFIFO(stream->status.st_mode))
        (void)fcntl(stream->fd, F_SETPIPE_SZ, PIPE_BYTES); /* fewer wake-ups, where allowed */
#endif
    const char *magic;
    int64_t got;
    YK_TRY(yk_stream_peek(stream, MAGIC_BYTES, &magic, &got));
    for (size_t i = 0; got == MAGIC_BYTES && i < YK_COUNT(codecs); i++) {
        if (codecs[i]->matches((const unsigned char *)magic))
            return start_codec(stream, codecs[i]);
    }
    return YK_OK;
}

void yk_stream_close(yk_stream *stream)
{
    if (!stream->io)
        return;
    if (stream->codec)
        stream->codec->close(stream->codec_state);
    if (stream->owns_fd)
        close(stream->fd);
    yk_buffer_free(&stream->ahead, stream->io->memory);
    yk_buffer_free(&stream->packed, stream->io->memory);
    yk_buffer_free(&stream->charge, stream->io->memory);
    *stream = (yk_stream){0};
}

yk_status yk_stream_read(yk_stream *stream, void *data, int64_t bytes, int64_t *got)
{
    const int64_t ready = yk_min(bytes, stream->ahead.size - stream->ahead_start);
    if (ready)
        memcpy(data, stream->ahead.data + stream->ahead_start, (size_t)ready);
    stream->ahead_start += ready;
    int64_t more;
    YK_TRY(read_more(stream, (char *)data + ready, bytes - ready, &more));
    *got = ready + more;
    return YK_OK;
}

yk_status yk_stream_peek(yk_stream *stream, int64_t bytes, const char **data, int64_t *got)
{
    yk_buffer *ahead = &stream->ahead;
    const int64_t end = stream->ahead_start + bytes;
    if (end > ahead->size) {
        int64_t more;
        YK_TRY(yk_buffer_reserve(ahead, stream->io->memory, end));
        YK_TRY(read_more(stream, ahead->data + ahead->size, end - ahead->size, &more));
        ahead->size += more;
    }
    *data = ahead->data + stream->ahead_start;
    *got = yk_min(end, ahead->size) - stream->ahead_start;
    return YK_OK;
}

void yk_stream_skip(yk_stream *stream, int64_t bytes)
{
    stream->ahead_start += bytes;
}

yk_status yk_stream_unread(yk_stream *stream, const char *data, int64_t bytes)
{
    yk_buffer *ahead = &stream->ahead;
    if (stream->ahead_start < ahead->size) { /* the bytes came from there, and still are there */
        stream->ahead_start -= bytes;
        return YK_OK;
    }
    stream->ahead_start = ahead->size = 0;
    YK_TRY(yk_buffer_reserve(ahead, stream->io->memory, bytes));
    if (bytes)
        memcpy(ahead->data, data, (size_t)bytes);
    ahead->size = bytes;
    return YK_OK;
}
