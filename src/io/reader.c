/* Opens a file's format, and cuts arrays that come through a pipe or a decompressor. */
#include "io/reader.h"

#include "base/url.h"
#include "base/util.h"
#include "io/bridge/columnar.h"
#include "io/filter.h"

#include <stdlib.h>
#include <string.h>

enum {
    TAPE_BYTES = 65536, /* small, because a split takes a little of many blocks */
    SURPLUS_BYTES = 16384,
    FIRST_READ_BYTES = 4 << 20 /* what is allocated on the word of a header alone */
};

/* Checks that the array's data is the `bytes` read so far, and that nothing comes after them. */
static yk_status finish_array(yk_reader *reader, int64_t bytes)
{
    char rest[SURPLUS_BYTES];
    int64_t got;
    YK_TRY(yk_feed_read(&reader->feed, rest, sizeof rest, &got));
    if (got == SURPLUS_BYTES) /* and there may be no end to them */
        return YK_FAIL(YK_EINPUT,
                       "%s: more follows the rows that the header claims; trailing bytes are not "
                       "ignored, so save one array per file",
                       reader->input->name);
    return yk_array_check_size(&reader->input->array, reader->input->name, bytes + got);
}

static yk_status open_array(yk_reader *reader, yk_schema *schema)
{
    yk_input *input = reader->input;
    const yk_feed *feed = &reader->feed;
    YK_TRY(input->format->read_header(input->format, &reader->feed, &input->array));
    if ((feed->owns_fd || feed->far) && !feed->codec && S_ISREG(feed->status.st_mode)) {
        YK_TRY(yk_array_check_size(&input->array, input->name,
                                   feed->status.st_size - input->array.offset));
        /* Without one, it is read like a pipe. So is a URL, which is then downloaded once. */
        if (!yk_is_url(input->path)) {
            input->real_path = feed->far ? strdup(input->path) : realpath(input->path, NULL);
            input->far = feed->far;
        }
        input->status = feed->status;
    }
    if (input->array.rows == 0)
        return finish_array(reader, 0);
    schema->width = input->array.columns;
    return YK_OK;
}

/* Running text is cut and decoded as that of any table. */
static yk_status choose_columns(yk_reader *reader, const yk_request *request)
{
    yk_input *input = reader->input;
    input->dialect.delimiter = ',';
    if (request->prose)
        return yk_columnar_spell(&reader->feed, input->selection);
    yk_columnar_choice choice;
    YK_TRY(yk_columnar_select(&reader->feed, request, input->selection, &choice));
    reader->typed = true;
    input->narrow = choice.narrow;
    if (choice.partial && request->options.feature_names)
        input->dialect.warning = "a list is longer than the training data's features, so some of "
                                 "its values were left out";
    return YK_OK;
}

yk_status yk_reader_open(yk_reader *reader, const yk_io *io, const yk_request *request,
                         yk_selection *first, yk_input *input)
{
    const yk_dataset_options *options = &request->options;
    yk_schema schema = {0};
    *reader = (yk_reader){.input = input};
    input->array.type = YK_VALUE_TEXT;
    YK_TRY(yk_feed_open(&reader->feed, io, input->path));
    input->compression = reader->feed.codec ? reader->feed.codec->name : NULL;
    if (request->list)
        YK_TRY(yk_feed_from_npy_strings(&reader->feed, &input->dialect.strings));
    if (input->dialect.strings)
        input->format = &yk_format_csv;
    else
        YK_TRY(yk_format_choose(&reader->feed, options->format, &input->format));
    if (input->format && input->format->read_header)
        YK_TRY(open_array(reader, &schema));
    else if (yk_is_columnar(input))
        YK_TRY(
            yk_columnar_open(&reader->feed, input->format, first ? &first->schema : NULL, &schema));
    else if (input->format)
        YK_TRY(yk_table_open(
            &reader->feed, request,
            (char)(options->delimiter ? options->delimiter : input->format->delimiter),
            first ? &first->schema : NULL, &input->dialect, &schema, &reader->line));
    if (schema.width == 0)
        return YK_OK;
    YK_TRY(yk_selection_make(request, input->name, schema, first, &input->selection));
    if (schema.table && !first && request->table.only_numbers && !options->columns &&
        !(options->feature_names && schema.names))
        YK_TRY((yk_is_columnar(input) ? yk_columnar_leave_out_text : yk_table_leave_out_text)(
            &reader->feed, input->selection, &input->dialect));
    if (yk_is_columnar(input))
        return choose_columns(reader, request);
    return schema.table
               ? yk_table_guess_numbers(&reader->feed, request, input->selection, &input->dialect)
               : YK_OK;
}

void yk_reader_close(yk_reader *reader)
{
    for (int64_t i = 0; i < reader->tape_blocks; i++)
        yk_block_release(reader->tape[i]);
    free((void *)reader->tape);
    yk_feed_close(&reader->feed);
    *reader = (yk_reader){0};
}

static yk_status record_tape(yk_reader *reader)
{
    const yk_array *array = &reader->input->array;
    const yk_block_info info = {.type = YK_BLOCK_BYTES, .bytes = TAPE_BYTES};
    int64_t bytes = 0;
    for (int64_t got = TAPE_BYTES;
         got == TAPE_BYTES && bytes < array->rows * yk_array_row_bytes(array); bytes += got) {
        yk_block *block;
        void *data;
        YK_TRY(yk_list_grow((void *)&reader->tape, reader->tape_blocks, sizeof(yk_block *)));
        YK_TRY(yk_block_create(reader->feed.io->memory, &info, &block, &data));
        reader->tape[reader->tape_blocks++] = block;
        const yk_status status = yk_feed_read(&reader->feed, data, TAPE_BYTES, &got);
        if (status == YK_OK)
            memset((char *)data + got, 0, (size_t)(TAPE_BYTES - got));
        yk_block_unpin(block);
        YK_TRY(status);
    }
    return finish_array(reader, bytes);
}

static yk_status copy_from_tape(const yk_reader *reader, int64_t offset, int64_t bytes,
                                char *output)
{
    for (const char *end = output + bytes; output < end;) {
        yk_block *block = reader->tape[offset / TAPE_BYTES];
        const int64_t piece = yk_min(end - output, TAPE_BYTES - offset % TAPE_BYTES);
        const void *data;
        YK_TRY(yk_block_pin(block, &data));
        memcpy(output, (const char *)data + offset % TAPE_BYTES, (size_t)piece);
        yk_block_unpin(block);
        output += piece;
        offset += piece;
    }
    return reader->feed.io->tick(reader->feed.io->context, 0);
}

/* Makes the split a small array in Fortran order. */
static yk_status cut_columns(yk_reader *reader, yk_split *split)
{
    const yk_array *array = &reader->input->array;
    const int64_t size = yk_value_size(array->type);
    if (!reader->tape)
        YK_TRY(record_tape(reader));
    YK_TRY(yk_buffer_reserve(&split->bytes, reader->feed.io->memory,
                             split->rows * yk_array_row_bytes(array)));
    for (int64_t column = 0; column < array->columns; column++)
        YK_TRY(copy_from_tape(reader, (column * array->rows + split->first_row) * size,
                              split->rows * size, split->bytes.data + column * split->rows * size));
    return YK_OK;
}

/* Reads up to `bytes`. The buffer grows only as they come. */
static yk_status read_growing(yk_feed *feed, int64_t bytes, yk_buffer *buffer)
{
    for (int64_t end = 0, got; buffer->size == end && end < bytes; buffer->size += got) {
        end = yk_min(bytes, yk_max(buffer->capacity, yk_max(4 * end, FIRST_READ_BYTES)));
        YK_TRY(yk_buffer_reserve(buffer, feed->io->memory, end));
        YK_TRY(yk_feed_read(feed, buffer->data + buffer->size, end - buffer->size, &got));
    }
    return YK_OK;
}

static yk_status cut_array(yk_reader *reader, int64_t max_rows, int64_t max_bytes, yk_split *split)
{
    const yk_array *array = &reader->input->array;
    const int64_t row_bytes = yk_array_row_bytes(array);
    split->rows = yk_clamp(max_bytes / row_bytes, 1, max_rows);
    if (array->rows != YK_ROWS_UNKNOWN)
        split->rows = yk_min(split->rows, array->rows - split->first_row);
    if (split->rows == 0)
        return array->fortran_order ? YK_OK : finish_array(reader, split->first_row * row_bytes);
    const int64_t bytes = split->rows * row_bytes;
    split->bytes.size = 0;
    if (array->fortran_order)
        return cut_columns(reader, split);
    YK_TRY(read_growing(&reader->feed, bytes, &split->bytes));
    split->rows = split->bytes.size / row_bytes;
    if (split->bytes.size == bytes)
        return YK_OK;
    return finish_array(reader, split->first_row * row_bytes + split->bytes.size);
}

yk_status yk_reader_next(yk_reader *reader, int64_t max_rows, int64_t max_bytes, yk_split *split)
{
    yk_input *input = reader->input;
    split->first_row = input->rows;
    if (reader->typed)
        YK_TRY(yk_columnar_cut(&reader->feed, max_rows, max_bytes, split));
    else if (input->array.type == YK_VALUE_TEXT)
        YK_TRY(yk_table_cut(&reader->feed, &input->dialect, max_rows, max_bytes, &reader->line,
                            split));
    else
        YK_TRY(cut_array(reader, max_rows, max_bytes, split));
    input->rows += split->rows;
    return YK_OK;
}

static yk_status read_memory(const yk_bytes *bytes, int64_t offset, int64_t count, void *data)
{
    memcpy(data, (const char *)bytes->context + offset, (size_t)count);
    return YK_OK;
}

yk_status yk_split_read(const yk_input *input, const yk_split *split, const yk_slice *slice,
                        void *output)
{
    /* Copied by member, because the reader may be setting the array's `rows` just now. */
    const yk_array *whole = &input->array;
    yk_array part = {.type = whole->type,
                     .big_endian = whole->big_endian,
                     .fortran_order = whole->fortran_order,
                     .width_prefix = whole->width_prefix,
                     .rows = split->rows,
                     .columns = whole->columns,
                     .axes = whole->axes};
    memcpy(part.extents, whole->extents, sizeof part.extents);
    const yk_bytes bytes = {.read = read_memory,
                            .context = split->bytes.data,
                            .name = input->name,
                            .first_row = split->first_row};
    return yk_array_read(&part, &bytes, slice, output);
}
