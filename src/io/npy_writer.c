/* Version 1.0 of NumPy's format, in C order and this machine's byte order. */
#include "io/npy_writer.h"

#include "base/util.h"
#include "io/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    HEADER_BYTES = 128, /* a multiple of 64, with room for the largest shape */
    PREFIX_BYTES = 10,  /* the magic string, the version and the length of the rest */
    FIELD_BYTES = 24
};

void yk_npy_begin(yk_npy_writer *writer)
{
    char type[FIELD_BYTES] = "i8", columns[FIELD_BYTES] = "";
    if (writer->kind == YK_NPY_FLOAT64)
        type[0] = 'f';
    if (writer->kind == YK_NPY_TEXT)
        snprintf(type, sizeof type, "U%" PRId64, writer->characters);
    if (writer->columns)
        snprintf(columns, sizeof columns, " %" PRId64, writer->columns);

    char header[HEADER_BYTES] = {
        '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES - PREFIX_BYTES};
    snprintf(header + PREFIX_BYTES, HEADER_BYTES - PREFIX_BYTES,
             "{'descr': '%c%s', 'fortran_order': False, 'shape': (%" PRId64 ",%s), }",
             __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>', type, writer->rows, columns);
    const size_t end = PREFIX_BYTES + strlen(header + PREFIX_BYTES);
    memset(header + end, ' ', HEADER_BYTES - end);
    header[HEADER_BYTES - 1] = '\n';
    yk_output_write(writer->output, header, sizeof header);
    writer->written = 0;
}

static void write_text(yk_npy_writer *writer, const char *text)
{
    for (int64_t i = 0; i < writer->characters; i++) {
        const uint32_t code = *text ? yk_utf8_next(&text) : 0;
        yk_output_write(writer->output, &code, sizeof code);
    }
}

static void fill_to(yk_npy_writer *writer, int64_t position)
{
    for (; writer->written < position; writer->written++) {
        if (writer->kind == YK_NPY_INT64)
            yk_output_write(writer->output, &(int64_t){-1}, sizeof(int64_t));
        else if (writer->kind == YK_NPY_FLOAT64)
            yk_output_write(writer->output, &(double){NAN}, sizeof(double));
        else
            write_text(writer, "");
    }
}

void yk_npy_put(yk_npy_writer *writer, int64_t position, const void *values, int64_t count)
{
    fill_to(writer, position);
    yk_output_write(writer->output, values, (size_t)count * sizeof(int64_t));
    writer->written += count;
}

void yk_npy_put_text(yk_npy_writer *writer, int64_t position, const char *text)
{
    fill_to(writer, position);
    write_text(writer, text);
    writer->written++;
}

void yk_npy_end(yk_npy_writer *writer)
{
    fill_to(writer, writer->rows * yk_max(writer->columns, 1));
}
