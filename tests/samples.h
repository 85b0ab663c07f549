/* Arrays of seeded rows, and how many cases to try, for the tests of kernels and jobs. */
#ifndef YK_TESTS_SAMPLES_H
#define YK_TESTS_SAMPLES_H

#include "testing.h"

#include "math/samples.h"

#include <stdlib.h>

/* Fewer cases under emulation and sanitizers. YOKE_TEST_SCALE multiplies them, for a long hunt. */
static inline int sample_cases(int full)
{
    const char *scale = getenv("YOKE_TEST_SCALE");
    if (scale)
        return full * (int)strtol(scale, NULL, 10);
    return getenv("YOKE_TEST_QUICK") ? (int)yk_max(SAMPLE_KINDS, full / 8) : full;
}

/* Rows `first` to `first + rows` of an endless sample. Free `values`. */
static inline yk_row sample_rows(sample_kind kind, uint64_t seed, int64_t first, int64_t rows,
                                 int64_t columns, bool single)
{
    void *values = malloc((size_t)(rows * columns) * (single ? sizeof(float) : sizeof(double)));
    assert_non_null(values);
    for (int64_t i = 0; i < rows * columns; i++) {
        const double value = sample_value(kind, seed, first + i / columns, i % columns, single);
        if (single)
            ((float *)values)[i] = (float)value;
        else
            ((double *)values)[i] = value;
    }
    return (yk_row){.values = values, .columns = (int32_t)columns, .single = single};
}

/* A copy of `count` rows as doubles. */
static inline double *sample_widened(yk_row first, int64_t count)
{
    double *values = calloc((size_t)(count * first.columns), sizeof *values);
    assert_non_null(values);
    for (int64_t i = 0; i < count * first.columns; i++)
        values[i] = yk_row_value(first, i);
    return values;
}

#endif
