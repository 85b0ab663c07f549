/* The cache on disk gives back exactly what was stored, or nothing. */
#include "io/disk_cache.h"
#include "io/write/folder.h"

#include <glob.h>
#include <sys/stat.h>

static void assert_entry(const char *key, const char *expected)
{
    size_t bytes;
    char *data = yk_disk_cache_load("kind", key, &bytes);
    if (expected) {
        assert_string_equal(data, expected);
        assert_int_equal(bytes, strlen(expected));
    } else {
        assert_null(data);
    }
    free(data);
}

static bool store(const char *key, const char *text)
{
    return yk_disk_cache_store("kind", key, text, strlen(text));
}

/* The path of the only file that a pattern finds. It lasts until the next call. */
static const char *only_file(const char *pattern)
{
    static char path[PATH_MAX];
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static void an_entry_is_replaced_whole(void **state)
{
    setenv("YOKE_CACHE_DIR", "deep/down", 1);
    assert_entry("key", NULL);
    assert_true(store("key", "a long first value"));
    assert_true(store("key", "second"));
    assert_entry("key", "second");
    assert_entry("other", NULL);
    only_file("deep/down/kind/*");
}

static void any_damage_is_a_miss(void **state)
{
    setenv("YOKE_CACHE_DIR", ".", 1);
    umask(077);
    assert_true(store("key", "value"));
    const char *path = only_file("kind/*");
    char bytes[256];
    const size_t size = get_file(path, bytes, sizeof bytes);
    for (size_t i = 0; i < size; i++) {
        put_file(path, bytes, i);
        assert_entry("key", NULL);
        bytes[i] ^= 0x40;
        put_file(path, bytes, size);
        assert_entry("key", NULL);
        bytes[i] ^= 0x40;
    }
    put_file(path, bytes, size + 1);
    assert_entry("key", NULL);
    put_file(path, bytes, size);
    assert_entry("key", "value");

    assert_int_equal(chmod(path, 0666), 0);
    assert_entry("key", NULL);
    assert_int_equal(remove(path) || mkfifo(path, 0600), 0);
    assert_entry("key", NULL);
    assert_true(store("key", "mended"));
    assert_entry("key", "mended");
}

static void a_folder_that_cannot_be_written_is_harmless(void **state)
{
    put_file("file", "", 0);
    setenv("YOKE_CACHE_DIR", "file", 1);
    assert_false(store("key", "value"));
    assert_entry("key", NULL);

    setenv("YOKE_CACHE_DIR", ".", 1);
    assert_true(store("key", "value"));
    const char *path = only_file("kind/*");
    assert_int_equal(remove(path) || mkdir(path, 0700), 0);
    assert_false(store("key", "value"));
    only_file("kind/*");
}

static void the_folder_follows_the_environment(void **state)
{
    unsetenv("YOKE_CACHE_DIR");
    setenv("HOME", *state, 1);
    setenv("XDG_CACHE_HOME", *state, 1);
    assert_true(store("key", "value"));
    only_file("yoke/kind/*");
    setenv("XDG_CACHE_HOME", "relative", 1);
    assert_true(store("key", "value"));
    only_file(".cache/yoke/kind/*");
    unsetenv("HOME");
    assert_false(store("key", "value"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(an_entry_is_replaced_whole),
        folder_test(any_damage_is_a_miss),
        folder_test(a_folder_that_cannot_be_written_is_harmless),
        folder_test(the_folder_follows_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
