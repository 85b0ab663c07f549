/* A view of dense rows in either floating-point type. */
#ifndef YK_MATH_ROW_H
#define YK_MATH_ROW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The largest magnitude a value may have, so that sums of squares stay finite. */
#define YK_VALUE_LIMIT 1e150

/* A row, which may be the first of several that follow each other without padding. */
typedef struct yk_row {
    const void *values;
    int32_t columns;
    bool single; /* float, not double */
} yk_row;

static inline size_t yk_row_bytes(yk_row row)
{
    return (size_t)row.columns * (row.single ? sizeof(float) : sizeof(double));
}

static inline yk_row yk_row_at(yk_row first, int64_t index)
{
    first.values = (const char *)first.values + (size_t)index * yk_row_bytes(first);
    return first;
}

static inline yk_row yk_row_of_doubles(const double *values, int64_t columns)
{
    return (yk_row){.values = values, .columns = (int32_t)columns};
}

static inline double yk_row_value(yk_row row, int64_t column)
{
    return row.single ? ((const float *)row.values)[column] : ((const double *)row.values)[column];
}

/* How many scattered rows to be fetching at once. */
static inline int64_t yk_rows_ahead(yk_row row)
{
    const size_t rows = 8192 / yk_row_bytes(row);
    return rows < 2 ? 2 : rows > 32 ? 32 : (int64_t)rows;
}

/* Starts fetching the head of a range that is about to be read; the hardware follows on. */
static inline void yk_prefetch(const void *data, size_t bytes)
{
    for (size_t at = 0; at < bytes && at < 4096; at += 64)
        __builtin_prefetch((const char *)data + at);
}

#endif
