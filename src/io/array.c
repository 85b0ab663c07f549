/* Checks an array's size, and reads slices of it in either order and byte order. */
#include "io/array.h"

#include "base/util.h"

#include <inttypes.h>

enum {
    PREFIX_BYTES = 4,
    STAGE_BYTES = 32768,
    PIECE_BYTES = 4096
};

/* Far beyond any file, and far enough from overflow to add offsets to. */
#define MAX_ARRAY_BYTES ((size_t)1 << 60)

yk_status yk_array_set_shape(yk_array *array, const char *name, const int64_t *shape, int axes)
{
    if (axes < 1 || axes > YK_ARRAY_MAX_AXES)
        return YK_FAIL(YK_EINPUT, "%s: the array has %d dimensions; save it as rows by columns",
                       name, axes);
    size_t columns = 1;
    for (int i = 1; i < axes; i++) {
        array->extents[i - 1] = shape[i];
        columns = yk_size_mul(columns, (size_t)shape[i]);
    }
    if (columns > (size_t)YK_MAX_COLUMNS)
        return YK_FAIL(YK_EINPUT,
                       "%s: the header claims rows of more than %" PRId64
                       " values, which is the limit; the file is damaged or of another format "
                       "(see --format)",
                       name, YK_MAX_COLUMNS);
    array->axes = axes - 1;
    array->rows = shape[0];
    array->columns = (int64_t)columns;
    if (columns == 0 && array->rows != 0)
        return YK_FAIL(YK_EINPUT, "%s: the rows have no columns", name);
    if (array->rows > 0 &&
        yk_size_mul((size_t)array->rows, (size_t)yk_array_row_bytes(array)) > MAX_ARRAY_BYTES)
        return YK_FAIL(YK_EINPUT,
                       "%s: the header claims %" PRId64
                       " rows, more than any file holds; the file is damaged",
                       name, array->rows);
    return YK_OK;
}

int64_t yk_array_row_bytes(const yk_array *array)
{
    return array->columns * yk_value_size(array->type) + (array->width_prefix ? PREFIX_BYTES : 0);
}

yk_status yk_array_check_size(yk_array *array, const char *name, int64_t bytes)
{
    const int64_t row_bytes = yk_array_row_bytes(array);
    if (array->rows == YK_ROWS_UNKNOWN) {
        if (bytes % row_bytes)
            return YK_FAIL(YK_EINPUT,
                           "%s: the file ends inside row %" PRId64 " (rows of %" PRId64
                           " %s values); it is truncated, its rows differ in width, or it is of "
                           "another format (see --format)",
                           name, bytes / row_bytes, array->columns, yk_value_name(array->type));
        array->rows = bytes / row_bytes;
    }
    const int64_t claimed = array->rows * row_bytes;
    if (bytes == claimed)
        return YK_OK;
    return YK_FAIL(YK_EINPUT,
                   "%s: the header claims %" PRId64 " rows of %" PRId64 " %s values (%" PRId64
                   " bytes), but %" PRId64 " bytes follow it; %s",
                   name, array->rows, array->columns, yk_value_name(array->type), claimed, bytes,
                   bytes < claimed ? "the file is truncated, so copy or write it again"
                                   : "trailing bytes are not ignored, so save one array per file");
}

static bool is_swapped(const yk_array *array)
{
    return array->big_endian != YK_HOST_IS_BIG_ENDIAN && yk_value_size(array->type) > 1;
}

static bool is_contiguous(const yk_array *array, const yk_slice *slice)
{
    return !array->width_prefix && (!array->fortran_order || array->columns == 1) &&
           slice->run_count == 1 && slice->columns == array->columns;
}

bool yk_array_is_verbatim(const yk_array *array, const yk_slice *slice)
{
    return is_contiguous(array, slice) && slice->type == array->type && !is_swapped(array);
}

/* A window that slides over the bytes. */
typedef struct stage {
    const yk_array *array;
    const yk_bytes *bytes;
    yk_value_type to;
    int64_t start, end; /* what `data` holds */
    int64_t limit;      /* nothing is read past this */
    unsigned char data[STAGE_BYTES];
} stage;

static yk_status stage_bytes(stage *s, int64_t offset, int64_t count, const unsigned char **data)
{
    if (offset < s->start || offset + count > s->end) {
        s->start = offset;
        s->end = yk_min(offset + STAGE_BYTES, s->limit);
        YK_TRY(s->bytes->read(s->bytes, offset, s->end - offset, s->data));
    }
    *data = s->data + (offset - s->start);
    return YK_OK;
}

/* Converts `count` adjacent values to every `stride`th place of `output`. */
static yk_status stage_values(stage *s, int64_t offset, int64_t count, char *output, int64_t stride)
{
    const yk_value_type from = s->array->type;
    const int64_t size = yk_value_size(from);
    unsigned char swapped[PIECE_BYTES];
    while (count > 0) {
        const int64_t piece = count * size <= PIECE_BYTES ? count : PIECE_BYTES / size;
        const unsigned char *data;
        YK_TRY(stage_bytes(s, offset, piece * size, &data));
        if (is_swapped(s->array)) {
            yk_values_swap(from, data, piece, swapped);
            data = swapped;
        }
        yk_values_convert(from, data, piece, s->to, output, stride);
        count -= piece;
        offset += piece * size;
        if (count > 0)
            output += piece * stride * yk_value_size(s->to);
    }
    return YK_OK;
}

static yk_status check_prefix(stage *s, int64_t offset, int64_t row)
{
    const unsigned char *prefix;
    YK_TRY(stage_bytes(s, offset, PREFIX_BYTES, &prefix));
    const int32_t width = (int32_t)yk_load_u32(prefix, false);
    if (width == s->array->columns)
        return YK_OK;
    return YK_FAIL(YK_EINPUT,
                   "%s: row %" PRId64 " claims %" PRId32 " values, but the first has %" PRId64
                   "; the file is damaged or of another format (see --format)",
                   s->bytes->name, s->bytes->first_row + row, width, s->array->columns);
}

static yk_status read_rows(stage *s, const yk_slice *slice, char *output)
{
    const yk_array *array = s->array;
    const int64_t row_bytes = yk_array_row_bytes(array);
    for (int64_t row = slice->first_row; row < slice->first_row + slice->rows; row++) {
        int64_t offset = array->offset + row * row_bytes;
        if (array->width_prefix) {
            YK_TRY(check_prefix(s, offset, row));
            offset += PREFIX_BYTES;
        }
        for (const yk_run *run = slice->runs; run < slice->runs + slice->run_count; run++) {
            YK_TRY(stage_values(s, offset + run->first * yk_value_size(array->type), run->count,
                                output, 1));
            output += run->count * yk_value_size(slice->type);
        }
    }
    return YK_OK;
}

/* Columns are numbered with the last axis fastest; Fortran order stores the first fastest. */
static int64_t stored_column(const yk_array *array, int64_t column)
{
    int64_t stored = 0;
    for (int axis = array->axes - 1; axis >= 0; axis--) {
        stored = stored * array->extents[axis] + column % array->extents[axis];
        column /= array->extents[axis];
    }
    return stored;
}

static yk_status read_columns(stage *s, const yk_slice *slice, char *output)
{
    const yk_array *array = s->array;
    const int64_t size = yk_value_size(array->type);
    for (const yk_run *run = slice->runs; run < slice->runs + slice->run_count; run++) {
        for (int64_t column = run->first; column < run->first + run->count; column++) {
            const int64_t first = stored_column(array, column) * array->rows + slice->first_row;
            const int64_t offset = array->offset + first * size;
            s->limit = offset + slice->rows * size;
            YK_TRY(stage_values(s, offset, slice->rows, output, slice->columns));
            output += yk_value_size(slice->type);
        }
    }
    return YK_OK;
}

yk_status yk_array_read(const yk_array *array, const yk_bytes *bytes, const yk_slice *slice,
                        void *output)
{
    const int64_t row_bytes = yk_array_row_bytes(array);
    const int64_t offset = array->offset + slice->first_row * row_bytes;
    if (yk_array_is_verbatim(array, slice))
        return bytes->read(bytes, offset, slice->rows * row_bytes, output);
    stage s; /* not cleared: it is large, and one row may be all that is read */
    s.array = array;
    s.bytes = bytes;
    s.to = slice->type;
    s.start = s.end = 0;
    s.limit = offset + slice->rows * row_bytes;
    if (is_contiguous(array, slice))
        return stage_values(&s, offset, slice->rows * slice->columns, output, 1);
    return array->fortran_order ? read_columns(&s, slice, output) : read_rows(&s, slice, output);
}
