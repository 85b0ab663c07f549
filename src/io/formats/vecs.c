/* The TEXMEX formats: each row is its width, as a little-endian int32, and then its values. */
#include "io/format.h"

static yk_status read_header(const yk_format *format, yk_feed *feed, yk_array *array)
{
    const unsigned char *prefix;
    YK_TRY(yk_format_peek_header(feed, 4, &prefix));
    *array = (yk_array){.type = format->type, .width_prefix = true};
    const int64_t shape[] = {YK_ROWS_UNKNOWN, yk_load_u32(prefix, false)};
    return yk_array_set_shape(array, feed->name, shape, 2);
}

const yk_format yk_format_fvecs = {
    .name = "fvecs", .read_header = read_header, .type = YK_VALUE_F32};
const yk_format yk_format_bvecs = {
    .name = "bvecs", .read_header = read_header, .type = YK_VALUE_U8};
const yk_format yk_format_ivecs = {
    .name = "ivecs", .read_header = read_header, .type = YK_VALUE_I32};
