/* Sparse matrices from entries in any order and over the budget, from each kind of text, and from
 * arrays. The formats' finer points are in tests/cli. */
#include "jobs/fixture.h"

#include "base/random.h"
#include "yoke/sparse.h"

#include <stdio.h>
#include <unistd.h>

enum {
    ROWS = 700,
    COLUMNS = 500,
    BUDGET = 1 << 20
};

typedef enum layout {
    MTX,
    TRIPLES,
    LIBSVM
} layout;

static double sums[ROWS][COLUMNS];

/* Sums of the values depend on their order, and some are zero. Every row and column has entries. */
static int64_t write_entries(FILE *file, layout kind)
{
    const int64_t count = getenv("YOKE_TEST_QUICK") ? 70000 : 140000;
    memset(sums, 0, sizeof sums);
    if (kind == MTX)
        fprintf(file, "%%%%MatrixMarket matrix coordinate real general\n%d %d %ld\n", ROWS, COLUMNS,
                count);
    for (int64_t i = 0; i < count; i++) {
        static const char *const values[] = {"0.1", "-0.1", "1e16", "3"};
        const int64_t row =
            kind == LIBSVM ? i / (count / ROWS) : yk_random_below(1, (uint64_t)i, ROWS);
        const int64_t column = yk_random_below(2, (uint64_t)i, i % 2 ? COLUMNS : 20);
        const char *value = values[yk_random_below(3, (uint64_t)i, 4)];
        sums[row][column] += strtod(value, NULL);
        if (kind == LIBSVM && i % (count / ROWS) == 0)
            fprintf(file, "\n%ld", row);
        if (kind == LIBSVM)
            fprintf(file, " %ld:%s", column + 1, value);
        else
            fprintf(file, kind == MTX ? "%ld %ld %s\n" : "r%ld,c%ld,%s\n", row + 1, column + 1,
                    value);
    }
    return count;
}

static void assert_holds_the_sums(const yk_sparse *matrix, bool transpose)
{
    const yk_sparse_info *info = yk_sparse_describe(matrix);
    assert_int_equal(info->rows, transpose ? COLUMNS : ROWS);
    assert_int_equal(info->columns, transpose ? ROWS : COLUMNS);
    int64_t row = 0;
    int64_t entries = 0;
    for (int64_t b = 0; b < yk_sparse_block_count(matrix); b++) {
        yk_block *block = yk_sparse_block(matrix, b);
        const void *data = NULL;
        assert_int_equal(yk_block_describe(block)->position, row);
        assert_ok(yk_block_pin(block, &data));
        const yk_csr view = yk_sparse_view(block, data);
        for (int64_t i = 0, at = 0; i < view.rows; i++, row++) {
            for (int64_t column = 0; column < info->columns; column++) {
                const double sum = transpose ? sums[column][row] : sums[row][column];
                if (sum != 0 && (view.columns[at] != column || view.values[at++] != sum))
                    fail_msg("row %ld, column %ld is not %g", row, column, sum);
            }
            assert_int_equal(view.starts[i + 1], at);
        }
        entries += view.starts[view.rows];
        yk_block_unpin(block);
    }
    assert_int_equal(row, info->rows);
    assert_int_equal(entries, info->entries);
}

static void assert_text(yk_runtime *runtime, const yk_sparse *matrix, yk_field field,
                        const char *text)
{
    const char **texts = NULL;
    assert_ok(yk_dataset_gather_text(yk_sparse_fields(matrix), field, &(int64_t){499}, 1, &texts));
    assert_string_equal(texts[0], text);
    yk_memory_free(yk_runtime_memory(runtime), (void *)texts);
}

static void entries_over_the_budget_add_up_in_their_order(void **state)
{
    for (layout kind = MTX; kind <= LIBSVM; kind++) {
        FILE *file = tmpfile();
        assert_non_null(file);
        const int64_t count = write_entries(file, kind);
        assert_int_equal(fflush(file), 0);
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
        for (int transpose = 0; transpose < 2; transpose++) {
            yk_runtime *runtime = open_runtime(2, BUDGET, NULL);
            yk_sparse_options options = YK_SPARSE_OPTIONS;
            options.transpose = transpose;
            yk_sparse *matrix = NULL;
            assert_ok(yk_sparse_open(runtime, &(const char *){path}, 1, &options, &matrix));
            assert_holds_the_sums(matrix, transpose);
            const yk_sparse_info *info = yk_sparse_describe(matrix);
            assert_int_equal(info->entries + info->repeats + info->zeros, count);
            if (kind == TRIPLES)
                assert_text(runtime, matrix, YK_FIELD_ID, transpose ? "c500" : "r500");
            if (kind == LIBSVM && !transpose)
                assert_text(runtime, matrix, YK_FIELD_TARGET, "499");
            yk_runtime_stats stats = {.size = sizeof stats};
            yk_runtime_read_stats(runtime, &stats);
            assert_true(stats.spilled_bytes > 0);
            assert_in_range(stats.peak_memory, 1, BUDGET);
            yk_sparse_close(matrix);
            yk_runtime_destroy(runtime);
        }
        fclose(file);
    }
}

static void borrowed_arrays_are_tidied_or_refused(void **state)
{
    static int64_t starts[ROWS + 1];
    int32_t columns[] = {9, 4, 9, 7};
    double values[] = {1, 2, 3, 0};
    for (int row = 1; row <= ROWS; row++)
        starts[row] = 4;
    memset(sums, 0, sizeof sums);
    sums[0][4] = 2;
    sums[0][9] = 4;
    yk_runtime *runtime = open_runtime(1, 0, NULL);
    const yk_csr arrays = {ROWS, starts, columns, values};
    yk_sparse *matrix = NULL;
    assert_ok(yk_sparse_borrow(runtime, &arrays, COLUMNS, &matrix));
    assert_holds_the_sums(matrix, false);
    yk_sparse_close(matrix);
    assert_fails(yk_sparse_borrow(runtime, &arrays, 9, &matrix), YK_EINPUT, "column 9 of 9");
    values[1] = NAN;
    assert_fails(yk_sparse_borrow(runtime, &arrays, COLUMNS, &matrix), YK_EINPUT,
                 "row 0, column 4");
    starts[5] = 3;
    assert_fails(yk_sparse_borrow(runtime, &arrays, COLUMNS, &matrix), YK_EINPUT, "row 4 ends");
    yk_runtime_destroy(runtime);
}

/* Each flaw stands alone in arrays that are otherwise tidy, beside an empty row. */
static void one_flaw_in_borrowed_arrays_is_seen(void **state)
{
    static const struct {
        int at;
        int32_t column;
        double value;
        int64_t entries; /* or 0 if it is refused */
    } flaws[] = {{0, 1, -1e140, 5}, {0, -1, 1, 0},   {4, 8, 1, 0},     {1, 1, 1, 4},
                 {3, 0, 1, 4},      {4, 5, -0.0, 4}, {0, 1, 1e141, 0}, {2, 0, NAN, 0}};
    yk_runtime *runtime = open_runtime(1, 0, NULL);
    for (size_t i = 0; i < sizeof flaws / sizeof *flaws; i++) {
        int32_t columns[] = {1, 7, 0, 2, 5};
        double values[] = {1, 1, 1, 1, 1};
        columns[flaws[i].at] = flaws[i].column;
        values[flaws[i].at] = flaws[i].value;
        const yk_csr arrays = {4, (int64_t[]){0, 2, 2, 5, 5}, columns, values};
        yk_sparse *matrix = NULL;
        assert_int_equal(yk_sparse_borrow(runtime, &arrays, 8, &matrix),
                         flaws[i].entries ? YK_OK : YK_EINPUT);
        assert_int_equal(matrix ? yk_sparse_describe(matrix)->entries : 0, flaws[i].entries);
        yk_sparse_close(matrix);
    }
    yk_runtime_destroy(runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_over_the_budget_add_up_in_their_order),
        cmocka_unit_test(borrowed_arrays_are_tidied_or_refused),
        cmocka_unit_test(one_flaw_in_borrowed_arrays_is_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
