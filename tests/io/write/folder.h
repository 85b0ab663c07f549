/* Runs each test in an empty folder of its own, and reads and writes whole files there. */
#ifndef YK_TESTS_IO_WRITE_FOLDER_H
#define YK_TESTS_IO_WRITE_FOLDER_H

#include "testing.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define folder_test(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

static inline int enter_folder(void **state)
{
    static char path[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/yoke-test-XXXXXX", temporary ? temporary : "/tmp");
    *state = path;
    return !mkdtemp(path) || chdir(path);
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
                               struct FTW *place)
{
    return remove(path);
}

static inline int leave_folder(void **state)
{
    return chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static inline void put_file(const char *path, const void *data, size_t bytes)
{
    remove(path); /* truncating would wait for the disk */
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
}

/* Reads a file of fewer than `size` bytes, ends it with a NUL, and gives its length. */
static inline size_t get_file(const char *path, char *data, size_t size)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    const size_t bytes = fread(data, 1, size - 1, file);
    assert_true(feof(file));
    fclose(file);
    data[bytes] = '\0';
    return bytes;
}

static inline void assert_file(const char *path, const char *expected)
{
    char text[1024];
    get_file(path, text, sizeof text);
    assert_string_equal(text, expected);
}

#endif
