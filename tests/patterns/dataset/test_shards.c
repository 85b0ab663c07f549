/* Several files, and folders of them, as one data set. */
#include "fixture.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void thousands_of_shards_need_few_open_files(void **state)
{
    const int shards = 2000;
    assert_int_equal(mkdir("d", 0700), 0);
    for (int i = 0; i < shards; i++) {
        char path[32];
        snprintf(path, sizeof path, "d/part-%d", i);
        if (i % 7 < 3)
            write_pattern_csv(path, 3 * i, 3, 2);
        else
            write_pattern_npy(path, i % 2, 3 * i, 3, 2);
    }
    write_text("d/_SUCCESS", "not, data\nat, all\n");
    write_text("d/.part-0.crc", "nor, this\none, either\n");
    write_text("d/part-5a", "");
    write_text("d/part-5b", "\n");
    write_pattern_npy("d/part-5c", false, 0, 0, 9);
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){24, before.rlim_max}), 0);
    assert_ok(open_path("d"));
    expect_values(3 * shards, 2, pattern);
    setrlimit(RLIMIT_NOFILE, &before);
    assert_non_null(strstr(messages, "d/part-5a holds no bytes"));
    assert_int_equal(yk_dataset_file_count(dataset), shards + 3);
    char place[64];
    yk_dataset_locate(dataset, 32, 1, place, sizeof place);
    assert_string_equal(place, "d/part-10: row 2, column 1");
}

static yk_status append_path(void *context, const char *path)
{
    const size_t used = strlen(context);
    snprintf((char *)context + used, 64 - used, "%s ", path);
    return YK_OK;
}

static void paths_and_nested_folders_go_in_natural_order(void **state)
{
    assert_true(mkdir("p3", 0700) == 0 && mkdir("p3/x", 0700) == 0);
    write_text("p10", "10\n");
    write_text("p2", "2\n");
    write_text("p3/x/a", "3\n");
    const char *paths[] = {"p10", "p2", "p3/"};
    assert_ok(yk_dataset_open(runtime, paths, 3, NULL, &dataset));
    expect_rows("2;3;10");
    assert_non_null(strstr(messages, "p2 comes before p10"));
    char listed[64] = "";
    assert_ok(yk_dataset_list_files(paths, 3, append_path, listed));
    assert_string_equal(listed, "p2 p3/x/a p10 ");
}

static void a_folder_without_data_is_refused(void **state)
{
    assert_fails(open_path("d"), YK_EINPUT, "d: cannot open");
    assert_int_equal(mkdir("d", 0700), 0);
    assert_fails(open_path("d"), YK_EINPUT, "no files");
    assert_int_equal(symlink(".", "d/loop"), 0);
    assert_fails(open_path("d"), YK_EINPUT, "circle");
}

static yk_status open_pair(const char *first, const char *second)
{
    mkdir("d", 0700);
    write_text("d/1.csv", first);
    write_text("d/2.csv", second);
    return open_path("d");
}

static void tables_are_matched_by_name(void **state)
{
    const char *first = "id,x,y\na,1,2\n";
    options.id_column = "0";
    const char *seconds[] = {"y;ID;X\n4;b;3\n", "b,3,4\n", ",y,x,id\n0,4,3,b\n"};
    for (size_t i = 0; i < YK_COUNT(seconds); i++) {
        assert_ok(open_pair(first, seconds[i]));
        expect_rows("1 2;3 4");
        expect_texts(YK_FIELD_ID, "a;b");
    }
    assert_ok(open_pair(first, "y,id,x\n"));
    expect_rows("1 2");
    assert_fails(open_pair(first, "b,NA,NA\n"), YK_EINPUT, "d/2.csv: line 1, column 1");
    assert_fails(open_pair(first, "id,x,z\nb,3,4\n"), YK_EINPUT,
                 "d/2.csv: there is no column \"y\"");
    assert_fails(open_pair(first, "id,x,y,z\nb,3,4,5\n"), YK_EINPUT, "(\"z\") is not in d/1.csv");
    options.columns = "y";
    assert_ok(open_path("d"));
    expect_rows("2;4");
}

static void a_mismatch_is_reported_after_any_earlier_fault(void **state)
{
    assert_fails(open_pair("1,2\n", "1,2,3\n"), YK_EINPUT,
                 "d/2.csv: its rows have 3 columns, but those of d/1.csv have 2");
    assert_fails(open_pair("1,2\n3,4\n5,x\n", "1,2,3\n"), YK_EINPUT, "d/1.csv: line 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        dataset_test(thousands_of_shards_need_few_open_files),
        dataset_test(paths_and_nested_folders_go_in_natural_order),
        dataset_test(a_folder_without_data_is_refused),
        dataset_test(tables_are_matched_by_name),
        dataset_test(a_mismatch_is_reported_after_any_earlier_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
