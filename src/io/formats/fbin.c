/* The big-ann-benchmarks formats: rows and columns as little-endian uint32, then the values. */
#include "io/format.h"

enum {
    HEADER_BYTES = 8
};

static yk_status read_header(const yk_format *format, yk_feed *feed, yk_array *array)
{
    const unsigned char *header;
    YK_TRY(yk_format_peek_header(feed, HEADER_BYTES, &header));
    *array = (yk_array){.type = format->type, .offset = HEADER_BYTES};
    const int64_t shape[] = {yk_load_u32(header, false), yk_load_u32(header + 4, false)};
    yk_feed_skip(feed, HEADER_BYTES);
    return yk_array_set_shape(array, feed->name, shape, 2);
}

const yk_format yk_format_fbin = {.name = "fbin", .read_header = read_header, .type = YK_VALUE_F32};
const yk_format yk_format_u8bin = {
    .name = "u8bin", .read_header = read_header, .type = YK_VALUE_U8};
const yk_format yk_format_i8bin = {
    .name = "i8bin", .read_header = read_header, .type = YK_VALUE_I8};
