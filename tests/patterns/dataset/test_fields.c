/* Ids and targets, from a column or from a file. */
#include "fixture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void ids_and_labels_stay_text(void **state)
{
    options.id_column = "ID";
    options.target_column = "2";
    assert_ok(open_text("id,x,label\n007,1,NA\n9223372036854775809,2,1.0\n5\" nail,3,\" a \"\n"));
    expect_rows("1;2;3");
    expect_texts(YK_FIELD_ID, "007;9223372036854775809;5\" nail");
    expect_texts(YK_FIELD_TARGET, "NA;1.0; a ");
    assert_fails(open_text("id,x,label\na,1,\n"), YK_EINPUT, "missing target");
    options.columns = "x,label";
    assert_fails(open_path("t.csv"), YK_EINPUT, "cannot be a feature");
}

static void numbers_from_arrays_are_spelled_exactly(void **state)
{
    options.id_column = "0";
    write_npy("a.npy", "=i8", "2, 2", (int64_t[]){INT64_MIN, 1, 9007199254740993, 2}, 32);
    assert_ok(open_path("a.npy"));
    expect_rows("1;2");
    expect_texts(YK_FIELD_ID, "-9223372036854775808;9007199254740993");
    write_npy("a.npy", "=f4", "2, 2", (float[]){0.1F, 1, -3, 2}, 16);
    assert_ok(open_path("a.npy"));
    expect_texts(YK_FIELD_ID, "0.1;-3");
    assert_false(yk_dataset_has(dataset, YK_FIELD_TARGET));
    options.target_column = "1";
    assert_fails(open_path("a.npy"), YK_EINPUT, "no column is left");
}

static void an_optional_target_may_be_absent(void **state)
{
    options.target_column = "label";
    assert_fails(open_text("x,y\n1,2\n"), YK_EINPUT, "wanted by --target");
    options.target_optional = true;
    assert_ok(open_path("t.csv"));
    assert_false(yk_dataset_has(dataset, YK_FIELD_TARGET));
    options.target_column = "0";
    options.feature_count = 2;
    assert_ok(open_text("1,2\n"));
    expect_rows("1 2");
    assert_ok(open_text("7,1,2\n"));
    expect_texts(YK_FIELD_TARGET, "7");
    options.id_column = "0";
    options.target_column = "1";
    options.id_optional = true;
    assert_ok(open_path("t.csv"));
    expect_rows("1 2");
    expect_texts(YK_FIELD_ID, "7");
    assert_ok(open_text("1,2\n"));
    expect_rows("1 2");
}

static void a_file_of_targets_may_have_a_header_or_not(void **state)
{
    write_text("t.csv", "1\n2\n3\n");
    options.target_file = "labels";
    const char *cases[][2] = {{"new york\nrome, italy\noslo", "new york;rome, italy;oslo"},
                              {"animal\r\ncat\r\ndog\r\ncat\r\n", "cat;dog;cat"},
                              {"y\n01\n2\n3\n", "01;2;3"},
                              {"0\n1\n2\n", "0;1;2"},
                              {",0\n0,a\n1,b\n2,c\n", "a;b;c"}};
    for (size_t i = 0; i < YK_COUNT(cases); i++) {
        write_text("labels", cases[i][0]);
        assert_ok(open_path("t.csv"));
        expect_texts(YK_FIELD_TARGET, cases[i][1]);
    }
    write_bytes("labels", "\0\0\x08\1\0\0\0\3\11\0\377", 11);
    assert_ok(open_path("t.csv"));
    expect_texts(YK_FIELD_TARGET, "9;0;255");
    const char *faults[][2] = {{"a\nb\n", "labels has 2 targets, but t.csv has 3 rows"},
                               {"label\na\nb\n", "2 targets below its header"},
                               {"cat\ndog\ncat\ndog\n", "4 targets"},
                               {"1\n2\n3\n4\n", "4 targets"},
                               {"k,v\n1,a\n2,b\n3,c\n", "needs one column"}};
    for (size_t i = 0; i < YK_COUNT(faults); i++) {
        write_text("labels", faults[i][0]);
        assert_fails(open_path("t.csv"), YK_EINPUT, faults[i][1]);
    }
    options.target_column = "v";
    assert_ok(open_path("t.csv"));
    expect_texts(YK_FIELD_TARGET, "a;b;c");
}

static void numeric_targets_must_be_numbers(void **state)
{
    const int64_t rows[] = {1, 0};
    double targets[2];
    options.numeric_target = options.float32 = true;
    options.target_column = "y";
    assert_fails(open_text("x,y\n1,2\n3,high\n"), YK_EINPUT, "line 3, column 1 (\"y\")");
    assert_ok(open_text("x,y\n1,0.1\n3,-4\n"));
    assert_ok(yk_dataset_gather_targets(dataset, rows, 2, targets));
    assert_true(targets[0] == -4 && targets[1] == 0.1);
    options.target_column = NULL;
    options.target_file = "y.npy";
    write_npy("y.npy", "=f8", "2,", (double[]){NAN, 5}, 16);
    assert_ok(open_path("t.csv"));
    assert_fails(yk_dataset_gather_targets(dataset, rows, 2, targets), YK_EINPUT, "y.npy: row 0");
    options.missing = YK_MISSING_DROP;
    assert_ok(open_path("t.csv"));
    expect_rows("3 -4");
    expect_texts(YK_FIELD_TARGET, "5");
}

static void fields_larger_than_the_budget_are_gathered_in_any_order(void **state)
{
    const int64_t count = 300000;
    use_runtime(2, SMALL_BUDGET);
    FILE *file = fopen("t.csv", "w");
    int64_t *rows = calloc((size_t)count, sizeof *rows);
    double *targets = calloc((size_t)count, sizeof *targets);
    for (int64_t row = 0; row < count; row++) {
        fprintf(file, "row-%" PRId64 ",1,%" PRId64 "\n", row, -row);
        rows[row] = row * 7919 % count;
    }
    fclose(file);
    options.id_column = "0";
    options.target_column = "2";
    options.numeric_target = true;
    assert_ok(open_path("t.csv"));
    assert_true(yk_dataset_block_count(dataset) > 256); /* more than one pass of the sort */
    assert_ok(yk_dataset_gather_targets(dataset, rows, count, targets));
    for (int64_t i = 0; i < count; i++)
        assert_true(targets[i] == (double)-rows[i]);
    const char **ids;
    assert_ok(yk_dataset_gather_text(dataset, YK_FIELD_ID, rows, 20000, &ids));
    for (int64_t i = 0; i < 20000; i++)
        assert_int_equal(strtol(ids[i] + 4, NULL, 10), rows[i]);
    yk_memory_free(yk_runtime_memory(runtime), (void *)ids);
    free(rows);
    free(targets);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        dataset_test(ids_and_labels_stay_text),
        dataset_test(numbers_from_arrays_are_spelled_exactly),
        dataset_test(an_optional_target_may_be_absent),
        dataset_test(a_file_of_targets_may_have_a_header_or_not),
        dataset_test(numeric_targets_must_be_numbers),
        dataset_test(fields_larger_than_the_budget_are_gathered_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
