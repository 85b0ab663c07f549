/* The bytes that the CSV and array writers give. */
#include "io/write/folder.h"

#include "io/csv_writer.h"
#include "io/npy_writer.h"
#include "io/utf8.h"

#include <math.h>

enum {
    HEADER_BYTES = 128
};

static yk_output *start(void)
{
    yk_output *output = NULL;
    assert_ok(yk_output_open("out", &output));
    return output;
}

static void finish(yk_output *output)
{
    assert_ok(yk_output_publish(&output, 1));
    yk_output_close(output);
}

static void csv_quotes_only_what_needs_it(void **state)
{
    static const char *const cells[] = {"007", "a b", "a,b", "\"hi\" x", "1\n2", " a", "", "é"};
    yk_output *output = start();
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++)
        yk_csv_put_text(output, cells[i], YK_CSV_MORE);
    yk_csv_put_integer(output, -12, YK_CSV_MORE);
    yk_csv_put_double(output, 0.1, YK_CSV_LAST);
    finish(output);
    assert_file("out", "007,a b,\"a,b\",\"\"\"hi\"\" x\",\"1\n2\",\" a\",\"\",é,-12,0.1\n");
}

static void assert_array(yk_npy_writer *array, const char *described, const void *values,
                         size_t bytes)
{
    char file[512];
    yk_npy_end(array);
    finish(array->output);
    assert_int_equal(get_file("out", file, sizeof file), HEADER_BYTES + bytes);
    assert_memory_equal(file, "\x93NUMPY\1\0\x76\0", 10);
    assert_memory_equal(file + 10, described, strlen(described));
    assert_int_equal(file[HEADER_BYTES - 1], '\n');
    assert_memory_equal(file + HEADER_BYTES, values, bytes);
}

static void gaps_in_arrays_are_filled(void **state)
{
    yk_npy_writer array = {start(), YK_NPY_INT64, .rows = 3, .columns = 2};
    const int64_t indices[] = {-1, 7, 8, -1, 9, -1};
    yk_npy_begin(&array);
    yk_npy_put(&array, 1, indices + 1, 2);
    yk_npy_put(&array, 4, indices + 4, 1);
    assert_array(&array, "{'descr': '<i8', 'fortran_order': False, 'shape': (3, 2), }", indices,
                 sizeof indices);

    array = (yk_npy_writer){start(), YK_NPY_FLOAT64, .rows = 2};
    const double distances[] = {NAN, 0.5};
    yk_npy_begin(&array);
    yk_npy_put(&array, 1, distances + 1, 1);
    assert_array(&array, "{'descr': '<f8', 'fortran_order': False, 'shape': (2,), }", distances,
                 sizeof distances);
}

static void text_arrays_hold_code_points(void **state)
{
    yk_npy_writer array = {start(), YK_NPY_TEXT, .characters = 2, .rows = 3};
    const uint32_t codes[] = {0xe9, 0x1f427, 0, 0, 0xdcff, 0};
    yk_npy_begin(&array);
    yk_npy_put_text(&array, 0, "é🐧");
    yk_npy_put_text(&array, 2, "\xff");
    assert_array(&array, "{'descr': '<U2'", codes, sizeof codes);
}

static void bad_utf8_is_taken_a_byte_at_a_time(void **state)
{
    /* A lone tail, a cut sequence, an overlong one, a surrogate, and two beyond Unicode. */
    static const char *const texts[] = {"\x80",         "\xe2\x82",         "\xc0\xaf",
                                        "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xf8\x90\x80\x80"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const char *at = texts[i];
        assert_int_equal(yk_utf8_next(&at), YK_UTF8_STRAY + (unsigned char)texts[i][0]);
        assert_ptr_equal(at, texts[i] + 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(csv_quotes_only_what_needs_it),
        folder_test(gaps_in_arrays_are_filled),
        folder_test(text_arrays_hold_code_points),
        cmocka_unit_test(bad_utf8_is_taken_a_byte_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
