/* Copies a sample of a data set's rows, from few enough blocks that a large file is hardly read. */
#include "cli/plan_trial.h"

#include "base/random.h"
#include "base/util.h"
#include "jobs/rows.h"

#include <string.h>

enum {
    STRETCHES = 128,
    GATHER_BYTES = 1 << 18
};

/* The rows come evenly from stretches of about a block each, which are spread evenly too. */
static int64_t source_row(const yk_dataset *dataset, const cli_excerpt *sample, int64_t index)
{
    if (sample->rows * 2 > sample->of_rows)
        return (int64_t)((double)index * ((double)sample->of_rows / (double)sample->rows));
    const int64_t stretches = yk_min(STRETCHES, sample->rows);
    const int64_t each = yk_ceil_div(sample->rows, stretches), gap = sample->of_rows / stretches;
    const int64_t block = sample->of_rows / yk_dataset_block_count(dataset);
    return index / each * gap + index % each * yk_clamp(block, each, gap) / each;
}

/* Puts row `index` at a random place up to its own, so that the sample ends up shuffled. */
static void place(const cli_excerpt *sample, int64_t index, const double *values)
{
    const int64_t spot = (int64_t)(yk_random(0, (uint64_t)index) % (uint64_t)(index + 1));
    void *to = (void *)yk_row_at(sample->first, spot).values;
    memmove((void *)yk_row_at(sample->first, index).values, to, yk_row_bytes(sample->first));
    for (int64_t column = 0; column < sample->first.columns; column++) {
        if (sample->first.single)
            ((float *)to)[column] = (float)values[column];
        else
            ((double *)to)[column] = values[column];
    }
}

static yk_status fill(const yk_dataset *dataset, const cli_excerpt *sample, int64_t most,
                      int64_t *numbers)
{
    const int64_t columns = sample->first.columns;
    double *values = (double *)(numbers + most);
    for (int64_t first = 0; first < sample->rows; first += most) {
        const int64_t count = yk_min(most, sample->rows - first);
        for (int64_t i = 0; i < count; i++)
            numbers[i] = source_row(dataset, sample, first + i);
        YK_TRY(yk_dataset_gather(dataset, numbers, count, values));
        for (int64_t i = 0; i < count; i++) {
            const double *row = values + i * columns;
            YK_TRY(yk_rows_check(dataset, yk_row_of_doubles(row, columns), numbers[i], 1));
            place(sample, first + i, row);
        }
    }
    return YK_OK;
}

yk_status cli_excerpt_take(yk_memory *memory, const yk_dataset *dataset, int64_t rows,
                           cli_excerpt *sample)
{
    cli_excerpt made = {.first = {.columns = (int32_t)yk_dataset_columns(dataset), .single = true},
                        .rows = yk_min(rows, yk_dataset_rows(dataset)),
                        .of_rows = yk_dataset_rows(dataset)};
    for (int64_t i = 0; i < yk_dataset_block_count(dataset); i++)
        made.first.single &= yk_block_describe(yk_dataset_block(dataset, i))->type == YK_BLOCK_F32;
    const int64_t gathered_bytes = ((int64_t)made.first.columns + 1) * (int64_t)sizeof(double);
    const int64_t most = yk_max(1, GATHER_BYTES / gathered_bytes);
    void *values, *work = NULL;
    YK_TRY(yk_memory_alloc(memory, yk_size_mul((size_t)made.rows, yk_row_bytes(made.first)),
                           "a sample to profile", &values));
    made.first.values = values;
    yk_status status = yk_memory_alloc(memory, (size_t)(most * gathered_bytes), "sampling", &work);
    if (status == YK_OK)
        status = fill(dataset, &made, most, work);
    yk_memory_free(memory, work);
    if (status == YK_OK)
        *sample = made;
    else
        yk_memory_free(memory, values);
    return status;
}
