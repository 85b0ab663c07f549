/* Dropping rows with missing values, and filling in means. */
#include "fixture.h"

#include <math.h>
#include <sys/stat.h>

enum {
    ROWS = 40000,
    GAP_START =
        10000, /* the rows from here to GAP_END have a missing value: whole blocks of them */
    GAP_END = 25000
};

static void dropped_rows_keep_the_others_numbers_and_ids(void **state)
{
    options.missing = YK_MISSING_DROP;
    options.columns = "x,y";
    options.target_column = "t";
    options.id_file = "ids";
    write_text("ids", "a\nb\nc\nd\ne\nf\n");
    assert_ok(open_text("x,y,z,t\n?,1,1,p\n2,3,NA,q\n4,,1,r\n5,nan,1,s\n6,7,1,\n8,9,1,u\n"));
    expect_rows("2 3;8 9");
    expect_texts(YK_FIELD_ID, "b;f");
    expect_texts(YK_FIELD_TARGET, "q;u");
    assert_non_null(strstr(messages, "left out 4 of 6 rows"));
    char place[64];
    yk_dataset_locate(dataset, 1, 1, place, sizeof place);
    assert_string_equal(place, "t.csv: row 5, column 1 (\"y\")");
}

static void nothing_to_go_on_is_an_error(void **state)
{
    options.missing = YK_MISSING_DROP;
    assert_fails(open_text("a,b\n1,NA\n2,NA\n"), YK_EINPUT, "every row");
    options.missing = YK_MISSING_MEAN;
    assert_fails(open_path("t.csv"), YK_EINPUT, "(\"b\") has no mean");
    assert_ok(open_text("a,b\n1,NA\nNA,4\n2,8\n"));
    expect_rows("1 6;1.5 4;2 8");
}

static double whole(int64_t row, int64_t column)
{
    return pattern(row, column) / 7 + 1e6 * (double)(row % 3);
}

static double stored(int64_t row, int64_t column)
{
    return column == 1 && row >= GAP_START && row < GAP_END ? NAN : whole(row, column);
}

static void write_shards(const char *folder, int shards, bool text)
{
    assert_int_equal(mkdir(folder, 0700), 0);
    for (int64_t shard = 0, rows = ROWS / shards; shard < shards; shard++) {
        char path[64], shape[32];
        snprintf(path, sizeof path, "%s/%d", folder, (int)shard);
        snprintf(shape, sizeof shape, "%d, 2", (int)rows);
        FILE *file = text ? fopen(path, "w") : start_npy(path, 1, "=f8", false, shape);
        for (int64_t row = shard * rows; row < (shard + 1) * rows; row++) {
            const double values[] = {stored(row, 0), stored(row, 1)};
            if (text)
                fprintf(file, "%.17g,%.17g\n", values[0], values[1]);
            else
                fwrite(values, sizeof values, 1, file);
        }
        fclose(file);
    }
}

static int64_t source_of(int64_t row)
{
    return row < GAP_START ? row : row + GAP_END - GAP_START;
}

static double dropped(int64_t row, int64_t column)
{
    return whole(source_of(row), column);
}

static double mean;

static double filled(int64_t row, int64_t column)
{
    return isnan(stored(row, column)) ? mean : whole(row, column);
}

static void format_shards_threads_and_budget_change_nothing(void **state)
{
    const int64_t kept = ROWS - (GAP_END - GAP_START);
    long double sum = 0;
    for (int64_t row = 0; row < kept; row++)
        sum += dropped(row, 1);
    for (int variant = 0; variant < 4; variant++) {
        const char folder[] = {(char)('a' + variant), '\0'};
        write_shards(folder, variant & 1 ? 5 : 1, variant & 2);
        use_runtime(1 + variant, variant == 3 ? 64 << 20 : SMALL_BUDGET);
        options.map_files = true;
        options.missing = YK_MISSING_MEAN;
        assert_ok(open_path(folder));
        if (variant == 0) {
            double row[2];
            assert_ok(yk_dataset_gather(dataset, &(int64_t){GAP_START}, 1, row));
            mean = row[1];
            assert_true(fabsl(mean - sum / kept) < 1e-9);
        }
        expect_values(ROWS, 2, filled);
        options.missing = YK_MISSING_DROP;
        assert_ok(open_path(folder));
        expect_values(kept, 2, dropped);
        for (int64_t row = 0, number; row < kept; row += 13) {
            assert_ok(yk_dataset_source_rows(dataset, &row, 1, &number));
            assert_int_equal(number, source_of(row));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        dataset_test(dropped_rows_keep_the_others_numbers_and_ids),
        dataset_test(nothing_to_go_on_is_an_error),
        dataset_test(format_shards_threads_and_budget_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
