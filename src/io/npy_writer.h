/* Writes a NumPy array in order, with gaps. Failures are the output's: see yk_output_check(). */
#ifndef YK_IO_NPY_WRITER_H
#define YK_IO_NPY_WRITER_H

#include "io/output.h"

#include <stdint.h>

/* Each type has a value that fills the gaps. */
typedef enum yk_npy_kind {
    YK_NPY_INT64,   /* -1 */
    YK_NPY_FLOAT64, /* NaN */
    YK_NPY_TEXT     /* the empty string */
} yk_npy_kind;

/* The caller sets all but `written`. */
typedef struct yk_npy_writer {
    yk_output *output;
    yk_npy_kind kind;
    int64_t characters; /* for text: the most that a value has, at least 1 */
    int64_t rows;
    int64_t columns; /* 0 for the shape (rows,) */
    int64_t written; /* values */
} yk_npy_writer;

void yk_npy_begin(yk_npy_writer *writer);

/* Puts int64_t or double values from `position`, counted in values, on. Positions must rise. */
void yk_npy_put(yk_npy_writer *writer, int64_t position, const void *values, int64_t count);

/* Puts UTF-8 text. A byte that is not UTF-8 is kept as Python's "surrogateescape" keeps it. */
void yk_npy_put_text(yk_npy_writer *writer, int64_t position, const char *text);

/* Fills the rest of the array. */
void yk_npy_end(yk_npy_writer *writer);

#endif
