/* MNIST's format: two zeros, a type code, a count of axes, their extents, then the values, all
 * big-endian. */
#include "io/format.h"

#include "base/util.h"

enum {
    MAGIC_BYTES = 4
};

static yk_value_type type_of(unsigned char code)
{
    static const struct {
        unsigned char code;
        yk_value_type type;
    } types[] = {{0x08, YK_VALUE_U8},  {0x09, YK_VALUE_I8},  {0x0b, YK_VALUE_I16},
                 {0x0c, YK_VALUE_I32}, {0x0d, YK_VALUE_F32}, {0x0e, YK_VALUE_F64}};
    for (size_t i = 0; i < YK_COUNT(types); i++) {
        if (types[i].code == code)
            return types[i].type;
    }
    return YK_VALUE_TEXT;
}

static bool matches(const unsigned char *head, int64_t size)
{
    return size >= MAGIC_BYTES && head[0] == 0 && head[1] == 0 &&
           type_of(head[2]) != YK_VALUE_TEXT && head[3] >= 1 && head[3] <= YK_ARRAY_MAX_AXES;
}

static yk_status read_header(const yk_format *format, yk_feed *feed, yk_array *array)
{
    const unsigned char *header;
    YK_TRY(yk_format_peek_header(feed, MAGIC_BYTES, &header));
    if (!format->matches(header, MAGIC_BYTES))
        return YK_FAIL(YK_EINPUT, "%s: this is not an IDX file; check --format", feed->name);
    const int axes = header[3];
    *array = (yk_array){
        .type = type_of(header[2]), .big_endian = true, .offset = MAGIC_BYTES + 4 * (int64_t)axes};
    YK_TRY(yk_format_peek_header(feed, array->offset, &header));
    int64_t shape[YK_ARRAY_MAX_AXES];
    for (int64_t i = 0; i < axes; i++)
        shape[i] = yk_load_u32(header + MAGIC_BYTES + 4 * i, true);
    yk_feed_skip(feed, array->offset);
    return yk_array_set_shape(array, feed->name, shape, axes);
}

const yk_format yk_format_idx = {.name = "idx", .matches = matches, .read_header = read_header};
