/* Sparse row similarity on every kernel level, budget and device, against a brute force. */
#include "jobs/fixture.h"

#include "base/random.h"
#include "support/crews.h"
#include "support/spread.h"
#include "yoke/similar.h"

enum {
    METRICS = 5
};

typedef enum values_kind {
    RATINGS, /* small and whole, with many ties */
    COUNTS,  /* whole, and some over a byte */
    SIGNED,  /* whole but signed, so that sums cancel */
    REALS,
    EXTREMES, /* products underflow */
    KINDS
} values_kind;

typedef struct problem {
    int64_t rows, columns, used; /* columns, of which only every so many are used */
    double *dense;               /* rows × used */
    int64_t *starts;
    int32_t *indices, *places; /* of each entry, among all columns and among those used */
    double *values;
    yk_similar_options options;
} problem;

static double draw_value(values_kind kind, uint64_t bits)
{
    const double real = ldexp((double)(int64_t)bits, -63);
    switch (kind) {
    case RATINGS:
        return (double)(1 + bits % 3) / 2;
    case COUNTS:
        return (double)(bits % 64 ? 1 + (bits >> 8) % 255 : 256 + (bits >> 8) % 4000);
    case SIGNED:
        return bits % 2 ? 1 : -1;
    case REALS:
        return real;
    default:
        return ldexp(real, (int[]){0, 400, -530, -545}[bits % 4]);
    }
}

static void allocate(problem *p)
{
    p->dense = calloc((size_t)(p->rows * p->used), sizeof *p->dense);
    p->starts = calloc((size_t)p->rows + 1, sizeof *p->starts);
    p->indices = calloc((size_t)(p->rows * p->used), sizeof *p->indices);
    p->places = calloc((size_t)(p->rows * p->used), sizeof *p->places);
    p->values = calloc((size_t)(p->rows * p->used), sizeof *p->values);
    assert_true(p->dense && p->starts && p->indices && p->places && p->values);
}

/* Lists the entries of `dense`. */
static void compress(problem *p)
{
    for (int64_t row = 0, count = 0; row < p->rows; p->starts[++row] = count) {
        for (int32_t place = 0; place < p->used; place++) {
            if (p->dense[row * p->used + place] == 0)
                continue;
            p->places[count] = place;
            p->indices[count] = (int32_t)(place * (p->columns / p->used));
            p->values[count++] = p->dense[row * p->used + place];
        }
    }
}

static problem draw_problem(uint64_t number, int64_t most_rows, bool long_rows)
{
    const uint64_t seed = 77 + number;
    problem p = {.rows = 1 + yk_random_below(seed, 0, long_rows ? 40 : most_rows),
                 .used = long_rows ? 2500 : 1 + yk_random_below(seed, 1, 90),
                 .options = YK_SIMILAR_OPTIONS};
    const int64_t stride = number % 3 ? 1 : 100003;
    const double crowding =
        long_rows ? 3000 : (double[]){0.02, 0.3, 2, 30}[yk_random_below(seed, 2, 4)];
    p.columns = p.used * stride;
    p.options.metric = (yk_similarity)(number % METRICS);
    p.options.k = (int64_t[]){1, 3, 10, 40, p.rows + 1}[yk_random_below(seed, 3, 5)];
    p.options.threshold = (double[]){-INFINITY, -INFINITY, 0, 0.5, 1}[yk_random_below(seed, 4, 5)];
    allocate(&p);
    for (int64_t i = 0; i < p.rows * p.used; i++) {
        if (yk_random_unit(seed + 1000, (uint64_t)i) * (double)(1 + i % p.used * 7 % p.used) <=
            crowding)
            p.dense[i] = draw_value((values_kind)(number / METRICS % KINDS),
                                    yk_random(seed + 2000, (uint64_t)i));
    }
    compress(&p);
    return p;
}

/* Long rows for a wide panel and a narrow one, over several stretches, between short rows and rows
 * with values beyond a byte. In a run of columns, every other long row has an entry. */
static problem draw_long_rows(yk_similarity metric, values_kind kind)
{
    problem p = {.rows = 250, .columns = 4500, .used = 4500, .options = YK_SIMILAR_OPTIONS};
    p.options.metric = metric;
    p.options.k = 5;
    allocate(&p);
    for (int64_t row = 0; row < p.rows; row++) {
        const bool short_row = row % 5 == 0;
        for (int64_t i = 0; i < (short_row ? row / 5 : 200); i++) {
            const uint64_t draw = (uint64_t)(row * p.used + i);
            const double value = draw_value(kind, yk_random(1, draw));
            const int64_t place = i < 80 && row % 2 ? 2000 + i : yk_random_below(2, draw, p.used);
            p.dense[row * p.used + place] = row % 8 ? fmin(value, UINT8_MAX) : value;
        }
    }
    compress(&p);
    return p;
}

static void free_problem(problem *p)
{
    free(p->dense);
    free(p->starts);
    free(p->indices);
    free(p->places);
    free(p->values);
}

static double quotient(double product, double a, double b)
{
    if (a <= 0 || b <= 0)
        return 0;
    return fmax(-1, fmin(1, product / (isnormal(a * b) ? sqrt(a * b) : sqrt(a) * sqrt(b)))) + 0.0;
}

typedef struct totals {
    double count, sum, squares, varied;
} totals;

static totals totals_of(const problem *p, int64_t row)
{
    totals t = {0};
    bool constant = true;
    for (int64_t i = p->starts[row]; i < p->starts[row + 1]; i++) {
        t = (totals){t.count + 1, t.sum + p->values[i], t.squares + p->values[i] * p->values[i], 0};
        constant &= p->values[i] == p->values[p->starts[row]];
    }
    const double width = (double)p->columns;
    t.varied = constant && t.count == width ? 0 : width * t.squares - t.sum * t.sum;
    return t;
}

/* The formulas of docs/similar.md, or NaN for no pair. */
static double score_of(const problem *p, const totals *all, int64_t a, int64_t b)
{
    double shared = 0;
    double product = 0;
    for (int64_t i = p->starts[a]; i < p->starts[a + 1]; i++) {
        const double other = p->dense[b * p->used + p->places[i]];
        shared += other != 0;
        product += p->values[i] * other;
    }
    const totals x = all[a];
    const totals y = all[b];
    if (shared == 0 || a == b)
        return NAN;
    switch (p->options.metric) {
    case YK_SIMILAR_COSINE:
        return quotient(product, x.squares, y.squares);
    case YK_SIMILAR_PEARSON:
        return quotient((double)p->columns * product - x.sum * y.sum, x.varied, y.varied);
    case YK_SIMILAR_JACCARD:
        return shared / (x.count + y.count - shared);
    default:
        return p->options.metric == YK_SIMILAR_DOT ? product : shared;
    }
}

static results brute_force(const problem *p)
{
    const int64_t k = p->options.k;
    results best = new_results(p->rows * k + 1);
    totals *all = calloc((size_t)p->rows, sizeof *all);
    assert_non_null(all);
    for (int64_t row = 0; row < p->rows; row++)
        all[row] = totals_of(p, row);
    for (int64_t row = 0; row < p->rows; row++) {
        int64_t *indices = best.indices + row * k;
        double *scores = best.distances + row * k;
        int64_t count = 0;
        for (int64_t other = 0; other < p->rows; other++) {
            const double score = score_of(p, all, row, other);
            if (!(score >= p->options.threshold))
                continue;
            int64_t at = count;
            for (; at > 0 && scores[at - 1] < score; at--) {
                scores[at] = scores[at - 1];
                indices[at] = indices[at - 1];
            }
            scores[at] = score;
            indices[at] = other;
            count += count < k;
        }
        for (; count < k; count++) {
            scores[count] = NAN;
            indices[count] = -1;
        }
    }
    free(all);
    return best;
}

static yk_status search(yk_runtime *runtime, const problem *p, results *found)
{
    yk_sparse *matrix = NULL;
    assert_ok(yk_sparse_borrow(runtime, &(yk_csr){p->rows, p->starts, p->indices, p->values},
                               p->columns, &matrix));
    const yk_status status =
        yk_similar_sparse(runtime, matrix, &p->options, &(yk_match_sink){keep_matches, found});
    yk_sparse_close(matrix);
    return status;
}

static yk_status solve(yk_runtime *runtime, const problem *p, const results *expected, int number)
{
    results found = new_results(p->rows * p->options.k);
    const yk_status status = search(runtime, p, &found);
    const int64_t at =
        status == YK_OK ? first_difference(&found, expected, p->rows * p->options.k) : -1;
    if (at >= 0)
        fail_msg("case %d, row %ld, rank %ld: row %ld at %.17g, not %ld at %.17g", number,
                 at / p->options.k, at % p->options.k, found.indices[at], found.distances[at],
                 expected->indices[at], expected->distances[at]);
    free_results(&found);
    return status;
}

/* The small budget makes many bands, and for a large k many batches. */
static void every_level_and_budget_gives_the_formulas(void **state)
{
    yk_runtime *runtimes[] = {open_runtime(1, 0, NULL), open_runtime(3, 1 << 20, NULL)};
    for (int number = 0; number < sample_cases(3 * METRICS * KINDS); number++) {
        problem p = draw_problem((uint64_t)number, 400, number % 23 == 7);
        results expected = brute_force(&p);
        for (int level = 0; use_level(level); level++)
            assert_ok(solve(runtimes[0], &p, &expected, number));
        assert_ok(solve(runtimes[1], &p, &expected, number));
        free_results(&expected);
        free_problem(&p);
    }
    yk_runtime_stats stats = {.size = sizeof stats};
    yk_runtime_read_stats(runtimes[1], &stats);
    assert_in_range(stats.peak_memory, 1, 1 << 20);
    yk_runtime_destroy(runtimes[0]);
    yk_runtime_destroy(runtimes[1]);
}

static void long_rows_give_the_formulas(void **state)
{
    yk_runtime *runtime = open_runtime(1, 0, NULL);
    const int metrics = getenv("YOKE_TEST_QUICK") ? 2 : METRICS;
    for (int metric = 0; metric < metrics; metric++) {
        problem p = draw_long_rows((yk_similarity)metric, metric % 2 ? COUNTS : RATINGS);
        results expected = brute_force(&p);
        for (int level = 0; use_level(level); level++)
            assert_ok(solve(runtime, &p, &expected, metric));
        free_results(&expected);
        free_problem(&p);
    }
    yk_runtime_destroy(runtime);
}

/* Two bands' worth of short rows, with longer ones among them. Some of the last columns are
 * popular, and with `dense` the very last is in a third of the first band. */
static problem draw_uneven_rows(yk_similarity metric, values_kind kind, bool dense)
{
    enum {
        ROWS = 8600,
        COLUMNS = 60000,
        LONGEST = 1500
    };
    problem p = {.rows = ROWS, .columns = COLUMNS, .options = YK_SIMILAR_OPTIONS};
    p.options.metric = metric;
    p.options.k = 3;
    p.starts = calloc(ROWS + 1, sizeof *p.starts);
    p.indices = calloc(20 * (size_t)ROWS, sizeof *p.indices);
    p.values = calloc(20 * (size_t)ROWS, sizeof *p.values);
    assert_true(p.starts && p.indices && p.values);
    for (int64_t row = 0, count = 0; row < ROWS; p.starts[++row] = count) {
        const int64_t length = LONGEST / (1 + yk_random_below(3, (uint64_t)row, LONGEST));
        for (int64_t i = 0; i < length + (dense && row % 3 == 0 && row < ROWS / 2); i++, count++) {
            const int64_t span = (COLUMNS - 1) / length;
            const int64_t choices = length == 1 && row % 2 ? 20 : span;
            p.indices[count] =
                (int32_t)(i == length
                              ? COLUMNS - 1
                              : (i + 1) * span - 1 - yk_random_below(4, (uint64_t)count, choices));
            p.values[count] = draw_value(kind, yk_random(5, (uint64_t)count));
        }
    }
    return p;
}

/* Only large bands put their long rows first, so the small budget's are the reference. */
static void large_bands_give_what_small_ones_do(void **state)
{
    yk_runtime *small = open_runtime(1, 2 << 20, NULL), *large = open_runtime(1, 8 << 20, NULL);
    const yk_similarity metrics[] = {YK_SIMILAR_COSINE, YK_SIMILAR_DOT, YK_SIMILAR_PEARSON};
    for (int number = 0; number < (getenv("YOKE_TEST_QUICK") ? 2 : 6); number++) {
        problem p = draw_uneven_rows(metrics[number % 3], number % 2 ? SIGNED : REALS, number > 3);
        results expected = new_results(p.rows * p.options.k);
        assert_ok(search(small, &p, &expected));
        assert_ok(solve(large, &p, &expected, number));
        free_results(&expected);
        free_problem(&p);
    }
    yk_runtime_destroy(small);
    yk_runtime_destroy(large);
}

/* Long rows go to the first set of devices, since two of them would not fit a tiny quota. */
static void device_cases(yk_runtime *runtime, int first)
{
    const int cases = getenv("YOKE_TEST_QUICK") ? 3 : sample_cases(KINDS);
    for (int i = 0; i < cases; i++) {
        const int number = first + first / 1000 + i * (METRICS + 1);
        problem p = draw_problem((uint64_t)number, 140, first == 0 && i % 2);
        results expected = brute_force(&p);
        assert_ok(solve(runtime, &p, &expected, number));
        free_results(&expected);
        free_problem(&p);
    }
}

static void every_set_of_devices_gives_the_formulas(void **state)
{
    for_each_crew(device_cases);
}

typedef struct shared {
    const problem *p;
    results found;
} shared;

static yk_status solve_together(void *context, yk_runtime *runtime, int rank)
{
    shared *s = context;
    const problem *p = s->p;
    yk_sparse *matrix;
    YK_TRY(yk_sparse_borrow(runtime, &(yk_csr){p->rows, p->starts, p->indices, p->values},
                            p->columns, &matrix));
    if (rank == 0)
        s->found.rows = 0;
    const yk_status status = yk_similar_sparse(
        runtime, matrix, &p->options, &(yk_match_sink){keep_matches, rank ? NULL : &s->found});
    yk_sparse_close(matrix);
    return status;
}

static void any_ranks_and_resumes_give_the_formulas(void **state)
{
    int resumes = 0;
    for (int number = 0; number < spread_cases(); number++) {
        problem p = draw_problem(7 * (uint64_t)number, 400, false);
        results expected = brute_force(&p);
        shared s = {&p, new_results(p.rows * p.options.k)};
        resumes += run_spread(number, number % 3 ? 2 << 20 : 64 << 20, solve_together, &s);
        assert_int_equal(s.found.rows, p.rows);
        assert_int_equal(first_difference(&s.found, &expected, p.rows * p.options.k), -1);
        free_results(&s.found);
        free_results(&expected);
        free_problem(&p);
    }
    assert_true(resumes > 0);
}

static void bad_options_are_refused(void **state)
{
    yk_runtime *runtime = open_runtime(1, 0, NULL);
    yk_sparse *matrix = NULL;
    assert_ok(
        yk_sparse_borrow(runtime, &(yk_csr){.rows = 1, .starts = (int64_t[]){0, 0}}, 0, &matrix));
    const yk_match_sink sink = {.write = keep_matches};
    yk_similar_options options = YK_SIMILAR_OPTIONS;
    assert_fails(yk_similar_sparse(runtime, matrix, &options, &sink), YK_EINVAL, "k is 0");
    options.k = 1;
    assert_fails(yk_similar_sparse(runtime, matrix, &options, NULL), YK_EINVAL, "sink");
    options.threshold = NAN;
    assert_fails(yk_similar_sparse(runtime, matrix, &options, &sink), YK_EINVAL, "threshold");
    options.metric = (yk_similarity)METRICS;
    assert_fails(yk_similar_sparse(runtime, matrix, &options, &sink), YK_EINVAL, "metric");
    yk_sparse_close(matrix);
    yk_runtime_destroy(runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_level_and_budget_gives_the_formulas),
        cmocka_unit_test(long_rows_give_the_formulas),
        cmocka_unit_test(large_bands_give_what_small_ones_do),
        cmocka_unit_test(every_set_of_devices_gives_the_formulas),
        cmocka_unit_test(any_ranks_and_resumes_give_the_formulas),
        cmocka_unit_test(bad_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
