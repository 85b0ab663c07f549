/* Compressed files, FIFOs and standard input. */
#include "fixture.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef YK_HAVE_ZLIB
#include <zlib.h>
#endif
#ifdef YK_HAVE_ZSTD
#include <zstd.h>
#endif

enum {
    ROWS = 60000,
    COLUMNS = 11
};

static const char *const samples[] = {"c.npy", "f.npy", "t.csv"};

static void write_samples(void)
{
    write_pattern_npy("c.npy", false, 0, ROWS, COLUMNS);
    write_pattern_npy("f.npy", true, 0, ROWS, COLUMNS);
    write_pattern_csv("t.csv", 0, ROWS, COLUMNS);
}

static void expect_spilled_sample(void)
{
    yk_runtime_stats stats = {.size = sizeof stats};
    expect_values(ROWS, COLUMNS, pattern);
    yk_runtime_read_stats(runtime, &stats);
    assert_true(stats.spilled_bytes > 0);
    assert_string_equal(last_progress.stage, "reading");
}

typedef void appender(const char *path, const char *data, size_t bytes);

/* Compresses a file as two members, and gives the result's size. */
static int64_t pack(const char *from, const char *to, appender *append)
{
    size_t bytes;
    char *data = read_bytes(from, &bytes);
    remove(to);
    append(to, data, bytes / 3);
    append(to, data + bytes / 3, bytes - bytes / 3);
    free(data);
    struct stat status;
    assert_int_equal(stat(to, &status), 0);
    return status.st_size;
}

__attribute__((unused)) static void check_codec(const char *name, appender *append)
{
    write_samples();
    for (size_t i = 0; i < YK_COUNT(samples); i++) {
        use_runtime(2, 2 * SMALL_BUDGET);
        const int64_t size = pack(samples[i], "packed", append);
        assert_ok(open_path("packed"));
        expect_spilled_sample();
        assert_true(last_progress.done == size && last_progress.total == size);
        assert_string_equal(yk_dataset_file(dataset, 0)->compression, name);
        assert_int_equal(truncate("packed", size - 1), 0);
        assert_fails(open_path("packed"), YK_EINPUT, "truncated");
    }
    write_bytes("v", "\1\0\0\0\7\1\0\0\0\10", 10);
    pack("v", "v.bvecs.z", append);
    assert_ok(open_path("v.bvecs.z"));
    expect_rows("7;8");
    FILE *file = fopen("v.bvecs.z", "ab");
    fputs("some other bytes", file);
    fclose(file);
    assert_fails(open_path("v.bvecs.z"), YK_EINPUT, "damaged");
}

#ifdef YK_HAVE_ZLIB
static void append_gzip(const char *path, const char *data, size_t bytes)
{
    gzFile file = gzopen(path, "ab1");
    assert_int_equal(gzwrite(file, data, (unsigned)bytes), bytes);
    assert_int_equal(gzclose(file), Z_OK);
}
#endif

#ifdef YK_HAVE_ZSTD
static void append_zstd(const char *path, const char *data, size_t bytes)
{
    char *packed = malloc(ZSTD_compressBound(bytes));
    FILE *file = fopen(path, "ab");
    fwrite(packed, 1, ZSTD_compress(packed, ZSTD_compressBound(bytes), data, bytes, 1), file);
    fclose(file);
    free(packed);
}
#endif

static void gzip_is_read_or_its_package_named(void **state)
{
#ifdef YK_HAVE_ZLIB
    check_codec("gzip", append_gzip);
#else
    assert_fails(open_text("\x1f\x8b\x08\x08"), YK_EUNSUPPORTED, "zlib1g-dev");
#endif
}

static void zstd_is_read_or_its_package_named(void **state)
{
#ifdef YK_HAVE_ZSTD
    check_codec("zstd", append_zstd);
    use_runtime(1, SMALL_BUDGET / 2);
    pack("t.csv", "packed", append_zstd);
    assert_fails(open_path("packed"), YK_EBUDGET, "decompress");
#else
    assert_fails(open_text("\x28\xb5\x2f\xfd"), YK_EUNSUPPORTED, "libzstd-dev");
#endif
}

/* Copies a file to the FIFO, the start of it byte by byte. */
static void *feed(void *path)
{
    const int from = open(path, O_RDONLY);
    const int to = open("fifo", O_WRONLY);
    char data[5000];
    ssize_t got = 1;
    for (int step = 0; got > 0; step++) {
        got = read(from, data, step < 200 ? 1 : sizeof data);
        got = got > 0 ? write(to, data, (size_t)got) : 0;
    }
    close(from);
    close(to);
    return NULL;
}

static yk_status open_through_fifo(const char *path)
{
    pthread_t writer;
    remove("fifo");
    assert_int_equal(mkfifo("fifo", 0600), 0);
    assert_int_equal(pthread_create(&writer, NULL, feed, (void *)path), 0);
    const yk_status status = open_path("fifo");
    pthread_join(writer, NULL);
    return status;
}

static void a_fifo_is_read_within_the_budget(void **state)
{
    write_samples();
    for (size_t i = 0; i < YK_COUNT(samples); i++) {
        use_runtime(3, SMALL_BUDGET);
        assert_ok(open_through_fifo(samples[i]));
        expect_spilled_sample();
        assert_int_equal(last_progress.total, 0);
    }
}

static void a_piped_array_must_match_its_header(void **state)
{
    use_runtime(2, SMALL_BUDGET);
    for (int fortran = 0; fortran < 2; fortran++) {
        const char *cases[][2] = {{"1000000000000, 4", "truncated"}, {"1, 2", "trailing bytes"}};
        for (size_t i = 0; i < YK_COUNT(cases); i++) {
            FILE *file = start_npy("a.npy", 1, "<f4", fortran, cases[i][0]);
            fputs("twelve bytes", file);
            fclose(file);
            assert_fails(open_through_fifo("a.npy"), YK_EINPUT, cases[i][1]);
        }
    }
    write_npy("a.npy", "<f4", "2, 16000000", "", 0);
    assert_fails(open_through_fifo("a.npy"), YK_EBUDGET, "fifo: ");
}

static void a_dash_is_standard_input(void **state)
{
    write_text("t.csv", "a,b\n1,2\n");
    assert_non_null(freopen("t.csv", "r", stdin));
    assert_ok(open_path("-"));
    expect_rows("1 2");
    assert_fails(open_path("-"), YK_EINPUT, "standard input: the input is empty");
}

static void *cancel_soon(void *unused)
{
    usleep(20000);
    yk_runtime_cancel(runtime);
    return NULL;
}

static void an_idle_fifo_can_be_cancelled(void **state)
{
    assert_int_equal(mkfifo("fifo", 0600), 0);
    int idle_writer = -1;
    for (int has_writer = 0; has_writer < 2; has_writer++) {
        pthread_t canceller;
        if (has_writer) {
            idle_writer = open("fifo", O_RDWR);
            assert_int_equal(write(idle_writer, "1,2\n3,", 6), 6);
        }
        assert_int_equal(pthread_create(&canceller, NULL, cancel_soon, NULL), 0);
        assert_int_equal(open_path("fifo"), YK_ECANCELLED);
        pthread_join(canceller, NULL);
        yk_runtime_resume(runtime);
    }
    close(idle_writer);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        dataset_test(gzip_is_read_or_its_package_named),
        dataset_test(zstd_is_read_or_its_package_named),
        dataset_test(a_fifo_is_read_within_the_budget),
        dataset_test(a_piped_array_must_match_its_header),
        dataset_test(a_dash_is_standard_input),
        dataset_test(an_idle_fifo_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
