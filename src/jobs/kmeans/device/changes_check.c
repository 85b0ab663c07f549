/* Compares the changes that a device sums with the CPU's sums of the same moves. */
#include "jobs/kmeans/device/changes.h"

#include "base/random.h"
#include "jobs/kmeans/sums.h"

#include <stdlib.h>

typedef struct trial {
    int rows, columns, k;
    int binades; /* that the values span, which decides the number of limbs */
    int top;     /* the exponent that they stay below */
    bool single, unit;
} trial;

enum {
    QUICK_TRIALS = 2,
    WINDOWS = 2 /* the first has rows without a cluster, and the second moves some of them */
};

static const trial trials[] = {
    {.rows = 700, .columns = 3, .k = 4, .binades = 30, .top = -115, .single = true},
    {.rows = 60, .columns = 33, .k = 9, .binades = 140, .top = 20, .unit = true},
    {.rows = 2500, .columns = 1, .k = 1300, .binades = 1, .top = 0, .single = true},
    {.rows = 1100, .columns = 35, .k = 2, .binades = 20, .top = 9, .single = true, .unit = true},
    {.rows = 300, .columns = 8, .k = 1, .binades = 1500, .top = 490},
    {.rows = 1, .columns = 70, .k = 5, .binades = 3, .top = 0},
};

typedef struct bench {
    const trial *trial;
    yk_limbs limbs;
    yk_changes changes;
    yk_row rows;
    double *norms;
    int32_t *labels; /* before each window, and after the last */
    double *expected;
    int64_t *growths;
    bool *changed;
    int64_t moved;
} bench;

static int64_t padded_stride(const bench *b)
{
    return b->limbs.count * yk_padded(b->trial->columns);
}

static size_t lay_out(bench *b, void *memory)
{
    const trial *t = b->trial;
    yk_arena arena = {.memory = memory};
    b->rows = (yk_row){.columns = t->columns, .single = t->single};
    b->rows.values = yk_arena_take(&arena, t->rows, yk_row_bytes(b->rows));
    YK_TAKE(&arena, b->norms, t->rows);
    YK_TAKE(&arena, b->labels, (int64_t)(WINDOWS + 1) * t->rows);
    YK_TAKE(&arena, b->expected, t->k * padded_stride(b));
    YK_TAKE(&arena, b->growths, t->k);
    YK_TAKE(&arena, b->changed, t->k);
    yk_changes_lay_out(&b->changes, &arena);
    return arena.used;
}

/* Row 0 is zero, and cluster 0 has half of the rows. */
static void draw_rows(const bench *b)
{
    const trial *t = b->trial;
    for (int64_t i = t->rows > 1 ? t->columns : 0; i < (int64_t)t->rows * t->columns; i++) {
        const double digits = (yk_random_unit(1, (uint64_t)i) + 1) * (i % 3 ? 0.5 : -0.5);
        const double value =
            ldexp(digits, t->top - (int)yk_random_below(2, (uint64_t)i, t->binades));
        if (t->single)
            ((float *)b->rows.values)[i] = (float)value;
        else
            ((double *)b->rows.values)[i] = value;
    }
    for (int64_t row = 0; row < t->rows; row++)
        b->norms[row] = yk_kernels_get()->norm(yk_row_at(b->rows, row));
    for (int64_t i = 0; i < (int64_t)(WINDOWS + 1) * t->rows; i++)
        b->labels[i] =
            i < t->rows
                ? -1
                : (int32_t)yk_max(yk_random_below(3, (uint64_t)i, 2 * (int64_t)t->k) - t->k, 0);
}

static void expect_move(bench *b, int32_t cluster, int32_t move)
{
    yk_kernels_get()->accumulate(&b->limbs, b->rows, b->trial->unit, &move, 1,
                                 b->expected + cluster * padded_stride(b));
    b->growths[cluster] += move < 0 ? -1 : 1;
    b->moved += move >= 0;
    b->changed[cluster] = true;
}

static yk_status put(yk_stream *stream, const void *data, size_t bytes, yk_span *span)
{
    YK_TRY(yk_stream_alloc(stream, bytes, span));
    return yk_stream_write(stream, *span, data);
}

static yk_status add_window(yk_stream *stream, bench *b, const int32_t *before)
{
    const trial *t = b->trial;
    const int32_t *after = before + t->rows;
    for (int32_t row = 0; row < t->rows; row++) {
        if (before[row] != after[row])
            expect_move(b, after[row], row);
        if (before[row] != after[row] && before[row] >= 0)
            expect_move(b, before[row], ~row);
    }
    const size_t rows = (size_t)t->rows;
    yk_nearest_window window = {.count = t->rows, .single = t->single};
    yk_span earlier;
    YK_TRY(put(stream, b->rows.values, rows * yk_row_bytes(b->rows), &window.rows));
    if (t->unit)
        YK_TRY(put(stream, b->norms, rows * sizeof *b->norms, &window.norms));
    YK_TRY(put(stream, after, rows * sizeof *after, &window.labels));
    YK_TRY(put(stream, before, rows * sizeof *before, &earlier));
    return yk_changes_add(stream, &b->changes, &window, earlier);
}

/* Clears `changed` as it goes. */
static bool is_expected(const bench *b)
{
    const yk_changes *changes = &b->changes;
    const double *sum = changes->sums;
    bool right = changes->moved == b->moved;
    for (int64_t i = 0; right && i < changes->count; i++) {
        const yk_change change = changes->clusters[i];
        if (change.cluster < 0 || change.cluster >= changes->k || !b->changed[change.cluster])
            return false;
        b->changed[change.cluster] = false;
        right = change.growth == b->growths[change.cluster];
        const double *expected = b->expected + change.cluster * padded_stride(b);
        for (int limb = 0; limb < b->limbs.count; limb++, expected += yk_padded(changes->columns)) {
            for (int64_t j = 0; j < changes->columns; j++)
                right &= *sum++ == expected[j];
        }
    }
    for (int64_t cluster = 0; cluster < changes->k; cluster++)
        right &= !b->changed[cluster];
    return right;
}

static yk_status compare(yk_stream *stream, bench *b)
{
    const trial *t = b->trial;
    const int mark = yk_stream_mark(stream);
    draw_rows(b);
    YK_TRY(yk_changes_open(stream, &b->changes));
    for (int64_t window = 0; window < WINDOWS; window++)
        YK_TRY(add_window(stream, b, b->labels + window * t->rows));
    YK_TRY(yk_changes_read(stream, &b->changes));
    YK_TRY(yk_stream_wait(stream));
    yk_stream_release(stream, mark);
    if (!is_expected(b))
        return YK_FAIL(YK_EDEVICE, "its sums of %d rows of %d columns in %d clusters are wrong",
                       t->rows, t->columns, t->k);
    return YK_OK;
}

yk_status yk_changes_check(yk_stream *stream, int depth)
{
    yk_status status = YK_OK;
    for (size_t i = 0; status == YK_OK && i < (depth ? YK_COUNT(trials) : QUICK_TRIALS); i++) {
        const trial *t = &trials[i];
        const int top = t->unit ? 1 : t->top;
        bench b = {.trial = t, .changes = {.k = t->k, .columns = t->columns, .limbs = &b.limbs}};
        const int digits = t->single && !t->unit ? 24 : 60;
        yk_limbs_choose(t->rows, ldexp(1, top), ldexp(1, top - t->binades - digits), &b.limbs);
        void *memory = yk_calloc(1, lay_out(&b, NULL));
        if (!memory)
            return YK_ENOMEM;
        lay_out(&b, memory);
        status = compare(stream, &b);
        free(memory);
    }
    return status;
}
