/* The fixture of the data set tests. */
#include "fixture.h"

#include "base/random.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FEW_ROWS = 64,
    TEXT_BYTES = 1024
};

yk_runtime *runtime;
yk_dataset *dataset;
yk_dataset_options options;
char messages[4096];
yk_progress last_progress;

static char folder[TEXT_BYTES];

static void keep_message(void *context, yk_message_level level, const char *text)
{
    const size_t used = strlen(messages);
    snprintf(messages + used, sizeof messages - used, "%s\n", text);
}

static void keep_progress(void *context, const yk_progress *progress)
{
    last_progress = *progress;
}

static void close_dataset(void)
{
    yk_dataset_close(dataset);
    dataset = NULL;
    messages[0] = '\0';
    if (runtime) {
        yk_memory *memory = yk_runtime_memory(runtime);
        assert_int_equal(yk_memory_available(memory), yk_memory_limit(memory));
    }
}

void use_runtime(int threads, size_t memory)
{
    close_dataset();
    yk_runtime_destroy(runtime);
    yk_runtime_options wanted = YK_RUNTIME_OPTIONS;
    wanted.threads = threads;
    wanted.memory = memory;
    wanted.spill_dir = folder;
    wanted.on_message = keep_message;
    wanted.on_progress = keep_progress;
    assert_ok(yk_runtime_create(&wanted, &runtime));
}

int set_up(void **state)
{
    const char *root = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/yoke-dataset-XXXXXX", root ? root : "/tmp");
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    options = YK_DATASET_OPTIONS;
    use_runtime(2, 256 << 20);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    return remove(path);
}

int tear_down(void **state)
{
    close_dataset();
    yk_runtime_destroy(runtime);
    runtime = NULL;
    return chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    return file;
}

static void finish(FILE *file, const void *data, size_t bytes)
{
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
}

void write_bytes(const char *path, const void *data, size_t bytes)
{
    finish(create(path), data, bytes);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

FILE *start_npy(const char *path, int version, const char *descr, bool fortran, const char *shape)
{
    FILE *file = create(path);
    const int length = version == 1 ? 128 - 10 : 70016 - 12;
    fprintf(file, "\x93NUMPY%c%c", version, 0);
    for (int i = 0; i < (version == 1 ? 2 : 4); i++)
        fputc(length >> (8 * i) & 0xff, file);
    const char *quote = descr[0] == '[' ? "" : "'";
    const int used = fprintf(file, "{'descr': %s%s%s, 'fortran_order': %s, 'shape': (%s), }", quote,
                             descr, quote, fortran ? "True" : "False", shape);
    fprintf(file, "%*s", length - used, "\n");
    return file;
}

void write_npy(const char *path, const char *descr, const char *shape, const void *data,
               size_t bytes)
{
    finish(start_npy(path, 1, descr, false, shape), data, bytes);
}

char *read_bytes(const char *path, size_t *bytes)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    *bytes = (size_t)ftell(file);
    fseek(file, 0, SEEK_SET);
    char *data = malloc(*bytes + 1);
    assert_int_equal(fread(data, 1, *bytes, file), *bytes);
    fclose(file);
    return data;
}

yk_status open_path(const char *path)
{
    close_dataset();
    return yk_dataset_open(runtime, &path, 1, &options, &dataset);
}

yk_status open_text(const char *text)
{
    write_text("t.csv", text);
    return open_path("t.csv");
}

void expect_rows(const char *expected)
{
    char text[TEXT_BYTES] = "";
    double values[FEW_ROWS];
    assert_in_range(yk_dataset_columns(dataset), 1, FEW_ROWS);
    for (int64_t row = 0; row < yk_dataset_rows(dataset); row++) {
        assert_ok(yk_dataset_gather(dataset, &row, 1, values));
        for (int64_t i = 0; i < yk_dataset_columns(dataset); i++) {
            const char *gap = row ? ";" : "";
            snprintf(text + strlen(text), sizeof text - strlen(text), "%s%.10g", i ? " " : gap,
                     values[i]);
        }
    }
    assert_string_equal(text, expected);
}

void expect_texts(yk_field field, const char *expected)
{
    char text[TEXT_BYTES] = "";
    for (int64_t row = 0; row < yk_dataset_rows(dataset); row++) {
        const char **texts;
        assert_ok(yk_dataset_gather_text(dataset, field, &row, 1, &texts));
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", row ? ";" : "", texts[0]);
        yk_memory_free(yk_runtime_memory(runtime), (void *)texts);
    }
    assert_string_equal(text, expected);
}

static void expect_gathered(int64_t count, double (*value)(int64_t row, int64_t column))
{
    const int64_t columns = yk_dataset_columns(dataset);
    int64_t *rows = calloc((size_t)count, sizeof *rows);
    double *values = calloc((size_t)(count * columns), sizeof *values);
    for (int64_t i = 0; i < count; i++)
        rows[i] = (int64_t)(yk_random(0, (uint64_t)i + 1) % (uint64_t)yk_dataset_rows(dataset));
    assert_ok(yk_dataset_gather(dataset, rows, count, values));
    for (int64_t i = 0; i < count * columns; i++)
        assert_true(values[i] == value(rows[i / columns], i % columns));
    free(rows);
    free(values);
}

void expect_values(int64_t rows, int64_t columns, double (*value)(int64_t row, int64_t column))
{
    assert_int_equal(yk_dataset_rows(dataset), rows);
    assert_int_equal(yk_dataset_columns(dataset), columns);
    expect_gathered(2, value);
    int64_t next = 0;
    for (int64_t b = 0; b < yk_dataset_block_count(dataset); b++) {
        yk_block *block = yk_dataset_block(dataset, b);
        const yk_block_info *info = yk_block_describe(block);
        const void *data;
        assert_int_equal(info->position, next);
        assert_in_range(info->rows, 1, 65536);
        assert_ok(yk_block_pin(block, &data));
        for (int64_t i = 0; i < info->rows * columns; i++) {
            const double got =
                info->type == YK_BLOCK_F32 ? ((const float *)data)[i] : ((const double *)data)[i];
            if (got != value(next + i / columns, i % columns))
                fail_msg("row %" PRId64 ", column %" PRId64 " is %g", next + i / columns,
                         i % columns, got);
        }
        yk_block_unpin(block);
        next += info->rows;
    }
    assert_int_equal(next, rows);
    expect_gathered(yk_min(2 * rows, 1000), value);
}

double pattern(int64_t row, int64_t column)
{
    return (double)(yk_random(0, (uint64_t)(row << 24 | column)) % 101);
}

void write_pattern_npy(const char *path, bool fortran, int64_t first_row, int64_t rows,
                       int64_t columns)
{
    char shape[64];
    snprintf(shape, sizeof shape, "%" PRId64 ", %" PRId64, rows, columns);
    FILE *file = start_npy(path, 1, "=f4", fortran, shape);
    for (int64_t i = 0; i < rows * columns; i++) {
        const float value = (float)(fortran ? pattern(first_row + i % rows, i / rows)
                                            : pattern(first_row + i / columns, i % columns));
        fwrite(&value, sizeof value, 1, file);
    }
    finish(file, "", 0);
}

void write_pattern_csv(const char *path, int64_t first_row, int64_t rows, int64_t columns)
{
    FILE *file = create(path);
    for (int64_t i = 0; i < rows * columns; i++)
        fprintf(file, "%d%c", (int)pattern(first_row + i / columns, i % columns),
                (i + 1) % columns ? ',' : '\n');
    finish(file, "", 0);
}
