/* Dense arrays of fixed-size values: what every binary format comes down to after its header. */
#ifndef YK_IO_ARRAY_H
#define YK_IO_ARRAY_H

#include "io/value.h"
#include "yoke/status.h"

#define YK_MAX_COLUMNS ((int64_t)1 << 24)
#define YK_ARRAY_MAX_AXES 32
#define YK_ROWS_UNKNOWN (-1)

typedef struct yk_array {
    yk_value_type type;
    bool big_endian;
    bool fortran_order;
    bool width_prefix; /* each row starts with its width, as a little-endian int32 */
    int64_t offset;    /* of the first row */
    int64_t rows;      /* YK_ROWS_UNKNOWN where only the file's end tells */
    int64_t columns;
    int axes; /* those after the first, which are flattened into columns */
    int64_t extents[YK_ARRAY_MAX_AXES];
} yk_array;

/* Adjacent columns. */
typedef struct yk_run {
    int64_t first;
    int64_t count;
} yk_run;

/* Bytes that can be read at any offset. */
typedef struct yk_bytes {
    yk_status (*read)(const struct yk_bytes *bytes, int64_t offset, int64_t count, void *data);
    const void *context;
    const char *name;
    int64_t first_row; /* where these bytes are a piece of a file, its first row there */
} yk_bytes;

/* Which values to read, and as what type: float, double or the stored one. */
typedef struct yk_slice {
    int64_t first_row;
    int64_t rows;
    const yk_run *runs;
    int64_t run_count;
    int64_t columns; /* the total of the runs */
    yk_value_type type;
} yk_slice;

/* Sets rows and columns from a header's shape, once `type` is set. Refuses sizes that overflow. */
yk_status yk_array_set_shape(yk_array *array, const char *name, const int64_t *shape, int axes);

int64_t yk_array_row_bytes(const yk_array *array);

/* Fails unless `bytes` of data are exactly the array's rows, and sets them if they were unknown. */
yk_status yk_array_check_size(yk_array *array, const char *name, int64_t bytes);

/* Whether the slice is one stretch of the file that needs no conversion. */
bool yk_array_is_verbatim(const yk_array *array, const yk_slice *slice);

/* Reads a slice into rows without padding, through a small staging buffer. */
yk_status yk_array_read(const yk_array *array, const yk_bytes *bytes, const yk_slice *slice,
                        void *output);

#endif
