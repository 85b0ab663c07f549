/* A runtime and a scratch folder for each test of data sets, and ways to fill and check them. */
#ifndef YK_TESTS_DATASET_FIXTURE_H
#define YK_TESTS_DATASET_FIXTURE_H

#include "testing.h"

#include "base/util.h"
#include "yoke/dataset.h"

#include <stdio.h>

/* Each test runs inside an empty folder of its own. */
extern yk_runtime *runtime;
extern yk_dataset *dataset;        /* the one opened last */
extern yk_dataset_options options; /* what it is opened with */
extern char messages[4096];        /* the notes and warnings of the last opening */
extern yk_progress last_progress;

int set_up(void **state);
int tear_down(void **state);
#define dataset_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#define SMALL_BUDGET (1 << 20)

/* Closes the data set, checks that it gave all its memory back, and makes another runtime. */
void use_runtime(int threads, size_t memory);

void write_bytes(const char *path, const void *data, size_t bytes);
void write_text(const char *path, const char *text);
/* Starts a .npy file, whose values the caller writes. */
FILE *start_npy(const char *path, int version, const char *descr, bool fortran, const char *shape);
void write_npy(const char *path, const char *descr, const char *shape, const void *data,
               size_t bytes);
/* Gives a file's bytes, to be freed. */
char *read_bytes(const char *path, size_t *bytes);

yk_status open_path(const char *path);
/* Writes the text as t.csv and opens it. */
yk_status open_text(const char *text);

/* The data set's rows, as in "1 2;3 4", or one field's, as in "a;b". */
void expect_rows(const char *expected);
void expect_texts(yk_field field, const char *expected);

/* Checks the blocks against `value`, and yk_dataset_gather() for few rows and for many. */
void expect_values(int64_t rows, int64_t columns, double (*value)(int64_t row, int64_t column));

/* Integers from 0 to 100, which every stored type holds. */
double pattern(int64_t row, int64_t column);
void write_pattern_npy(const char *path, bool fortran, int64_t first_row, int64_t rows,
                       int64_t columns);
void write_pattern_csv(const char *path, int64_t first_row, int64_t rows, int64_t columns);

#endif
