/* The CPU's loops, and the launches of the kernels in sums.cl. */
#include "jobs/bayes/sums.h"

#include "base/util.h"

#include <string.h>

enum {
    THREADS = 64,
    WIDEST = 16,
    PER_LINE = 8, /* gains in a line of the cache */
    AHEAD = 8     /* entries between fetching a place and using it */
};

extern const char yk_cl_jobs_similar_float64[], yk_cl_jobs_bayes_sums[];

const yk_program yk_bayes_program = {
    .size = sizeof(yk_program),
    .background = true,
    .name = "naive Bayes",
    .sources = (const char *const[]){yk_cl_jobs_similar_float64, yk_cl_jobs_bayes_sums, NULL},
    .check = yk_bayes_check};

void yk_add_members(yk_csr block, const yk_members *members, int64_t width, double *sums)
{
    for (int64_t c = 0; c < members->classes; c++, sums += width) {
        for (int32_t m = members->starts[c]; m < members->starts[c + 1]; m++) {
            const int64_t *range = block.starts + members->rows[m];
            const double weight = members->weights[m];
            for (int64_t i = range[0]; i < range[1]; i++)
                sums[block.columns[i]] += weight * block.values[i];
        }
    }
}

yk_status yk_bayes_copy_to(yk_stream *stream, const void *data, size_t bytes, yk_span *span)
{
    YK_TRY(yk_stream_alloc(stream, bytes, span));
    return yk_stream_write(stream, *span, data);
}

yk_status yk_add_members_on(yk_stream *stream, yk_span block, int64_t rows,
                            const yk_members *members, int64_t width, yk_span sums)
{
    const size_t count = (size_t)members->starts[members->classes];
    yk_span starts, listed, weights;
    YK_TRY(yk_bayes_copy_to(stream, members->starts,
                            (size_t)(members->classes + 1) * sizeof(int32_t), &starts));
    YK_TRY(yk_bayes_copy_to(stream, members->rows, count * sizeof(int32_t), &listed));
    YK_TRY(yk_bayes_copy_to(stream, members->weights, count * sizeof(double), &weights));
    return YK_LAUNCH(stream, &yk_bayes_program, "add_members",
                     yk_grid_over(members->classes * THREADS, THREADS), YK_SPAN(block),
                     YK_VALUE(int64_t, rows), YK_SPAN(starts), YK_SPAN(listed), YK_SPAN(weights),
                     YK_VALUE(int64_t, width), YK_SPAN(sums));
}

static inline void add_gains(const yk_gains *table, int32_t feature, double value,
                             double *restrict sums)
{
    const int64_t first = table->starts[feature], count = table->starts[feature + 1] - first;
    const double *gains = table->gains + first;
    if (count == table->classes) { /* as for most of a text's words, and it fills the vectors */
        for (int64_t c = 0; c < count; c++)
            sums[c] += value * gains[c];
        return;
    }
    for (int64_t i = 0; i < count; i++)
        sums[table->owners[first + i]] += value * gains[i];
}

void yk_sum_gains(yk_csr rows, const yk_gains *table, double *sums)
{
    const int64_t last = rows.starts[rows.rows] - 1;
    memset(sums, 0, (size_t)(rows.rows * table->classes) * sizeof *sums);
    for (int64_t row = 0; row < rows.rows; row++, sums += table->classes) {
        for (int64_t i = rows.starts[row]; i < rows.starts[row + 1]; i++) {
            const int64_t *soon = &table->starts[rows.columns[yk_min(i + AHEAD, last)]];
            __builtin_prefetch(&table->starts[rows.columns[yk_min(i + AHEAD + AHEAD, last)]]);
            for (int at = 0; at <= 2 * PER_LINE; at += PER_LINE)
                __builtin_prefetch(&table->gains[yk_min(soon[0] + at, soon[1])]);
            __builtin_prefetch(&table->owners[soon[0]]);
            __builtin_prefetch(&table->owners[soon[1]]);
            add_gains(table, rows.columns[i], rows.values ? rows.values[i] : 1, sums);
        }
    }
}

/* Sums a row's classes from `first` on, `width` at a time so that the sums stay in registers. Gives
 * the first class that is left. */
static inline __attribute__((always_inline)) int64_t
sum_classes(yk_csr rows, int64_t row, const yk_gains *table, int64_t first, int width, double *sums)
{
    const int64_t last = rows.starts[rows.rows] - 1;
    for (; first + width <= table->classes; first += width) {
        double some[WIDEST] = {0};
        for (int64_t i = rows.starts[row]; i < rows.starts[row + 1]; i++) {
            const double *gains = table->gains + rows.columns[i] * table->classes + first;
            for (int c = 0; width > PER_LINE / 2 && c <= width; c += PER_LINE)
                __builtin_prefetch(table->gains + first + c +
                                   rows.columns[yk_min(i + AHEAD + AHEAD, last)] * table->classes);
            for (int c = 0; c < width; c++)
                some[c] += rows.values[i] * gains[c];
        }
        memcpy(sums + first, some, (size_t)width * sizeof *some);
    }
    return first;
}

void yk_sum_full_gains(yk_csr rows, const yk_gains *table, double *sums)
{
    for (int64_t row = 0; row < rows.rows; row++, sums += table->classes) {
        int64_t first = sum_classes(rows, row, table, 0, WIDEST, sums);
        first = sum_classes(rows, row, table, first, 8, sums);
        first = sum_classes(rows, row, table, first, 4, sums);
        first = sum_classes(rows, row, table, first, 2, sums);
        sum_classes(rows, row, table, first, 1, sums);
    }
}

yk_status yk_sum_gains_on(yk_stream *stream, yk_span batch, int64_t rows, bool valued,
                          const yk_span table[YK_GAIN_ARRAYS], int64_t classes, yk_span sums)
{
    return YK_LAUNCH(stream, &yk_bayes_program, "sum_gains", yk_grid_over(rows * classes, THREADS),
                     YK_SPAN(batch), YK_VALUE(int64_t, rows), YK_VALUE(int32_t, valued),
                     YK_SPAN(table[0]), YK_SPAN(table[1]), YK_SPAN(table[2]),
                     YK_VALUE(int32_t, (int32_t)classes), YK_SPAN(sums));
}
