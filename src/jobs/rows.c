/* Checking a data set's values, and sampling it for a frame. */
#include "jobs/rows.h"

#include "base/util.h"
#include "math/frame.h"

#include <inttypes.h>
#include <string.h>

enum {
    SAMPLE_BLOCKS = 3, /* spread out, since sorted input differs from end to end */
    SAMPLE_SPOTS = 16  /* in each; one costs a page fault, before any other lane has work */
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
    if (yk_dataset_columns(dataset) == 1 && yk_dataset_rows(dataset) == columns)
        return YK_FAIL(YK_EINPUT,
                       "%s has 1 column, but %s has %" PRId64
                       "; if it is one vector, save it as a row, with reshape(1, -1)",
                       yk_dataset_name(dataset), other, columns);
    return YK_FAIL(YK_EINPUT,
                   "%s has %" PRId64 " columns, but %s has %" PRId64
                   "; both need the same features (--columns chooses them)",
                   yk_dataset_name(dataset), yk_dataset_columns(dataset), other, columns);
}

static yk_status sample_block(yk_block *block, int64_t most, yk_fitter *fitter)
{
    const void *data;
    YK_TRY(yk_block_pin(block, &data));
    const yk_row first = yk_rows_of(block, data);
    const int64_t rows = yk_block_describe(block)->rows;
    const int64_t count = yk_min(most, rows);
    const int64_t spots = yk_clamp(count, 1, SAMPLE_SPOTS);
    for (int64_t i = 0; i < count / spots * spots; i++)
        yk_fitter_add(fitter, yk_row_at(first, i % spots * rows / spots + i / spots));
    yk_block_unpin(block);
    return YK_OK;
}

/* A frame only steers the screens, so a rank fits its own to the next rows that it need not fetch.
 */
static yk_block *block_at_hand(const yk_dataset *dataset, int64_t index)
{
    const int64_t blocks = yk_dataset_block_count(dataset);
    for (int64_t i = 0; i < blocks; i++) {
        yk_block *block = yk_dataset_block(dataset, (index + i) % blocks);
        if (yk_dataset_is_here(dataset, yk_block_describe(block)->position))
            return block;
    }
    return yk_dataset_block(dataset, index);
}

yk_status yk_rows_frame(yk_memory *memory, const yk_dataset *dataset, yk_form form, bool unit,
                        int64_t sample_rows, yk_frame *frame)
{
    const int64_t columns = yk_dataset_columns(dataset);
    if (columns > INT32_MAX / 2)
        return YK_FAIL(YK_EINPUT, "%s has %" PRId64 " columns; the most is %d",
                       yk_dataset_name(dataset), columns, INT32_MAX / 2);
    const size_t work_bytes = (size_t)columns * YK_FRAME_WORK * sizeof(double);
    void *center = NULL;
    void *work = NULL;
    yk_status status =
        yk_memory_alloc(memory, (size_t)yk_padded(columns) * sizeof(float), "a row", &center);
    if (status == YK_OK)
        status = yk_memory_alloc(memory, work_bytes, "a sample of rows", &work);
    yk_fitter fitter = {
        .kernels = yk_kernels_get(), .form = form, .unit = unit, .columns = columns};
    if (status == YK_OK)
        fitter.work = memset(work, 0, work_bytes);
    const int64_t blocks = yk_dataset_block_count(dataset);
    const int64_t parts = yk_min(blocks, SAMPLE_BLOCKS);
    for (int64_t part = 0; status == YK_OK && part < parts; part++)
        status = sample_block(block_at_hand(dataset, (2 * part + 1) * blocks / (2 * parts)),
                              yk_ceil_div(sample_rows, parts), &fitter);
    if (status == YK_OK)
        *frame = yk_fitter_finish(&fitter, center);
    else
        yk_memory_free(memory, center);
    yk_memory_free(memory, work);
    return status;
}

void yk_rows_frame_free(yk_memory *memory, yk_frame *frame)
{
    yk_memory_free(memory, (void *)frame->center);
    frame->center = NULL;
}
