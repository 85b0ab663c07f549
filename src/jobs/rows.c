/* Checking a data set's values, and sampling it for a frame. */
#include "jobs/rows.h"

#include "base/util.h"

#include <inttypes.h>

enum {
    SAMPLE_BLOCKS = 3, /* first, middle and last: sorted input differs from end to end */
    SAMPLE_ROWS = 126
};

yk_status yk_rows_check(const yk_dataset *dataset, yk_row first, int64_t number, int64_t count)
{
    for (int64_t i = 0; i < count * first.columns; i++) {
        const double value = yk_row_value(first, i);
        if (fabs(value) <= YK_VALUE_LIMIT)
            continue;
        char place[1024];
        yk_dataset_locate(dataset, number + i / first.columns, i % first.columns, place,
                          sizeof place);
        if (isnan(value))
            return YK_FAIL(YK_EINPUT,
                           "%s: the value is NaN; use --missing drop to leave such rows out, or "
                           "--missing mean to fill them in",
                           place);
        if (isinf(value))
            return YK_FAIL(YK_EINPUT, "%s: the value is infinite; replace it or remove the row",
                           place);
        return YK_FAIL(YK_EINPUT, "%s: %g is too large to square; scale the data to within 1e150",
                       place, value);
    }
    return YK_OK;
}

yk_status yk_rows_match(const yk_dataset *dataset, const char *other, int64_t columns)
{
    if (yk_dataset_columns(dataset) == columns)
        return YK_OK;
    return YK_FAIL(YK_EINPUT,
                   "%s has %" PRId64 " columns, but %s has %" PRId64
                   "; both need the same features (--columns chooses them)",
                   yk_dataset_name(dataset), yk_dataset_columns(dataset), other, columns);
}

static void choose_sample(const yk_dataset *dataset, int64_t count, int64_t *rows)
{
    const int64_t last_block = yk_dataset_block_count(dataset) - 1;
    for (int64_t i = 0; i < count; i++) {
        const int64_t part = i * SAMPLE_BLOCKS / count;
        const yk_block_info *info =
            yk_block_describe(yk_dataset_block(dataset, part * last_block / (SAMPLE_BLOCKS - 1)));
        rows[i] = info->position + (i * SAMPLE_BLOCKS % count) * info->rows / count;
    }
}

yk_status yk_rows_frame(yk_memory *memory, const yk_dataset *dataset, yk_form form, bool unit,
                        yk_frame *frame)
{
    const int64_t columns = yk_dataset_columns(dataset);
    if (columns > INT32_MAX / 2)
        return YK_FAIL(YK_EINPUT, "%s has %" PRId64 " columns; the most is %d",
                       yk_dataset_name(dataset), columns, INT32_MAX / 2);
    const size_t row_bytes = (size_t)columns * sizeof(double);
    const int64_t count =
        yk_clamp((int64_t)(yk_memory_available(memory) / 8 / row_bytes), 1, SAMPLE_ROWS);
    int64_t rows[SAMPLE_ROWS];
    choose_sample(dataset, count, rows);

    void *center = NULL;
    void *sample = NULL;
    yk_status status =
        yk_memory_alloc(memory, (size_t)yk_padded(columns) * sizeof(float), "a row", &center);
    if (status == YK_OK)
        status = yk_memory_alloc(memory, (size_t)count * row_bytes, "a sample of rows", &sample);
    if (status == YK_OK)
        status = yk_dataset_gather(dataset, rows, count, sample);
    if (status == YK_OK)
        *frame = yk_frame_fit(form, unit, sample, count, columns, center);
    else
        yk_memory_free(memory, center);
    yk_memory_free(memory, sample);
    return status;
}

void yk_rows_frame_free(yk_memory *memory, yk_frame *frame)
{
    yk_memory_free(memory, (void *)frame->center);
    frame->center = NULL;
}
