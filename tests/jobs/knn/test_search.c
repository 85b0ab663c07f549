/* k-NN against a brute force on the float64 reference. */
#include "jobs/knn/problem.h"

#include "math/reference.h"

static yk_status search(const problem *p, int threads, size_t memory, int64_t block_rows,
                        results *found)
{
    yk_runtime *runtime = open_runtime(threads, memory, NULL);
    const yk_status status = search_on(runtime, p, block_rows, found);
    yk_runtime_destroy(runtime);
    return status;
}

static void every_level_thread_count_and_budget_gives_the_reference(void **state)
{
    for (int number = 0; number < sample_cases(260); number++) {
        dice d = {.seed = 1000 + (uint64_t)number};
        problem p = random_problem(number, &d);
        results expected = brute_force(&p);
        for (int level = 0; use_level(level); level++) {
            const bool tight = dice_unit(&d) < 0.4;
            results found;
            assert_ok(search(&p, (int)dice_between(&d, 1, 3), tight ? 1 << 20 : 0,
                             dice_between(&d, 20, tight ? 150 : 1500), &found));
            assert_finds_all(&p, &found, &expected, number);
            free_results(&found);
        }
        free_results(&expected);
        free_problem(&p);
    }
}

/* The nearest rows come first, so a limit guessed from them is too low. */
static void a_base_sorted_by_distance_gives_the_reference(void **state)
{
    problem p = {.base = sample_rows(SAMPLE_SORTED, 1, 0, 2000, 20, true),
                 .queries = sample_rows(SAMPLE_SORTED, 2, 0, 60, 20, true),
                 .rows = 2000,
                 .query_count = 60,
                 .options = YK_KNN_OPTIONS};
    p.options.k = 200;
    results expected = brute_force(&p);
    results found;
    assert_ok(search(&p, 2, 0, p.rows, &found));
    assert_int_equal(first_difference(&found, &expected, p.query_count * p.options.k), -1);
    free_results(&found);
    free_results(&expected);
    free_problem(&p);
}

/* A limit is guessed from a few runs of the base. Where that is sorted, the guess is too low. */
static void a_large_k_over_many_pieces_gives_the_reference(void **state)
{
    for (sample_kind kind = 0; kind < SAMPLE_KINDS; kind++) {
        problem p = {.base = sample_rows(kind, 1, 0, 1200, 17, kind % 2),
                     .queries = sample_rows(kind, 1, 140, 20, 17, kind % 2),
                     .rows = 1200,
                     .query_count = 20,
                     .options = YK_KNN_OPTIONS};
        p.options.k = 128;
        p.options.metric = kind % 3 ? YK_METRIC_EUCLIDEAN : YK_METRIC_DOT;
        results expected = brute_force(&p);
        results found;
        assert_ok(search(&p, 2, 0, 150, &found));
        assert_finds_all(&p, &found, &expected, (int)kind);
        free_results(&found);
        free_results(&expected);
        free_problem(&p);
    }
}

/* No screen is used, and three queries at a time meet two rows. */
static void a_k_near_the_rows_gives_the_reference(void **state)
{
    for (int number = 0; number < sample_cases(SAMPLE_KINDS); number++) {
        dice d = {.seed = 5000 + (uint64_t)number};
        const sample_kind kind = (sample_kind)(number % SAMPLE_KINDS);
        const int64_t columns = 64 + number % 9;
        problem p = {.self = number % 3 == 0, .options = YK_KNN_OPTIONS};
        p.rows = dice_between(&d, 60, 130);
        p.query_count = p.self ? p.rows : dice_between(&d, 1, 60);
        p.base = sample_rows(kind, d.seed, 0, p.rows, columns, number % 2);
        p.queries = sample_rows(kind, d.seed, 0, p.query_count, columns, number % 2);
        p.options.k = dice_between(&d, p.rows / 3, p.rows);
        results expected = brute_force(&p);
        for (int level = 0; use_level(level); level++) {
            results found;
            assert_ok(search(&p, 1 + number % 2, 0, dice_between(&d, 20, 150), &found));
            assert_finds_all(&p, &found, &expected, number);
            free_results(&found);
        }
        free_results(&expected);
        free_problem(&p);
    }
}

/* Wide rows in six directions, whose sketches are as far apart as they are: no bound has slack. */
static yk_row flat_rows(sample_kind kind, int64_t first, int64_t count, bool single)
{
    enum {
        COLUMNS = 197,
        DIRECTIONS = 6
    };
    const yk_row rows = sample_rows(SAMPLE_NOISE, 0, 0, count, COLUMNS, single);
    for (int64_t row = 0; row < count; row++) {
        double along[DIRECTIONS];
        for (int64_t i = 0; i < DIRECTIONS; i++)
            along[i] = sample_value(kind, 1, first + row, i, single) / 4;
        for (int64_t j = 0, at = row * COLUMNS; j < COLUMNS; j++, at++) {
            const double value = along[j % DIRECTIONS] - along[j / 7 % DIRECTIONS];
            if (single)
                ((float *)rows.values)[at] = (float)value;
            else
                ((double *)rows.values)[at] = value;
        }
    }
    return rows;
}

static void sketches_lose_no_neighbour(void **state)
{
    for (int number = 0; number < sample_cases(SAMPLE_KINDS); number++) {
        const sample_kind kind = (sample_kind)(number % SAMPLE_KINDS);
        problem p = {.self = number % 6 == 1, .options = YK_KNN_OPTIONS, .route = YK_KNN_SHORTCUTS};
        const bool streams = number % 4 == 0; /* so that each scan makes its own sketches */
        p.rows = p.self ? 400 : streams ? 1400 : 900;
        p.query_count = p.self ? p.rows : 53;
        p.base = flat_rows(kind, 0, p.rows, number % 2);
        p.queries = flat_rows(kind, p.self ? 0 : p.rows - 3, p.query_count, number % 2);
        p.options.k = 1 + number % 3;
        p.options.metric = number % 4 == 2 ? YK_METRIC_COSINE : YK_METRIC_EUCLIDEAN;
        results expected = brute_force(&p);
        for (int level = 0; use_level(level); level++) {
            results found;
            assert_ok(search(&p, 1 + number % 2, streams ? 8 << 20 : 0, 150, &found));
            assert_finds_all(&p, &found, &expected, number);
            free_results(&found);
        }
        free_results(&expected);
        free_problem(&p);
    }
}

static void set_length(yk_row row, double length)
{
    const double factor = length / sqrt(yk_reference_norm(row));
    for (int64_t j = 0; j < row.columns; j++)
        ((double *)row.values)[j] *= factor;
}

/* The blocks that the frame samples give it a scale of 1, so a row is wild from a length of 2^40.
 * Each other block has one row of just that length, which the order of a sum can tip either way. */
static void sketches_lose_no_row_that_is_all_but_wild(void **state)
{
    enum {
        BLOCKS = 42,
        BLOCK_ROWS = 60
    };
    problem p = {.rows = (int64_t)BLOCKS * BLOCK_ROWS, .query_count = BLOCKS};
    p.base = flat_rows(SAMPLE_NOISE, 0, p.rows, false);
    p.queries = flat_rows(SAMPLE_NOISE, 0, BLOCKS, false);
    p.options = YK_KNN_OPTIONS;
    p.options.k = 1;
    p.route = YK_KNN_SHORTCUTS;
    for (int64_t row = 0; row < p.rows; row++) {
        const int64_t block = row / BLOCK_ROWS;
        const bool edge = row % BLOCK_ROWS == 0;
        set_length(yk_row_at(p.base, row), block % 14 == 7 ? 6 : edge ? 0x1p40 : 0x1.fp39);
        if (edge) {
            const yk_row query = yk_row_at(p.queries, block);
            memcpy((void *)query.values, yk_row_at(p.base, row).values, yk_row_bytes(query));
            set_length(query, 0x1.ffp39);
        }
    }
    results expected = brute_force(&p);
    for (int level = 0; use_level(level); level++) {
        results found;
        assert_ok(search(&p, 1, 0, BLOCK_ROWS, &found));
        assert_finds_all(&p, &found, &expected, level);
        free_results(&found);
    }
    free_results(&expected);
    free_problem(&p);
}

static problem problem_of(const double *base, int64_t rows, const double *query, yk_metric metric)
{
    problem p = {.base = yk_row_of_doubles(base, 2),
                 .queries = yk_row_of_doubles(query, 2),
                 .rows = rows,
                 .query_count = 1,
                 .options = YK_KNN_OPTIONS};
    p.options.k = rows;
    p.options.metric = metric;
    return p;
}

static void assert_finds(const problem *p, const int64_t *indices, const double *distances)
{
    results found;
    assert_ok(search(p, 1, 0, 100, &found));
    assert_memory_equal(found.indices, indices, (size_t)p->rows * 8);
    assert_memory_equal(found.distances, distances, (size_t)p->rows * 8);
    free_results(&found);
}

static void each_metric_gives_the_values_worked_by_hand(void **state)
{
    const double base[] = {0, 0, -3, -4, 6, 8, 4, -3};
    const double query[] = {3, 4};
    problem p = problem_of(base, 4, query, YK_METRIC_EUCLIDEAN);
    assert_finds(&p, (int64_t[]){0, 2, 3, 1}, (double[]){5, 5, sqrt(50), 10});
    p.options.metric = YK_METRIC_COSINE;
    assert_finds(&p, (int64_t[]){2, 0, 3, 1}, (double[]){0, 1, 1, 2});
    p.options.metric = YK_METRIC_MANHATTAN;
    assert_finds(&p, (int64_t[]){0, 2, 3, 1}, (double[]){7, 7, 8, 14});
    p.options.metric = YK_METRIC_DOT;
    assert_finds(&p, (int64_t[]){2, 0, 3, 1}, (double[]){50, 0, 0, -25});
    p.options.metric = YK_METRIC_MINKOWSKI;
    p.options.p = INFINITY;
    assert_finds(&p, (int64_t[]){0, 2, 3, 1}, (double[]){4, 4, 7, 8});
}

static void assert_refused(const problem *p, yk_status status, const char *words)
{
    results found;
    assert_fails(search(p, 2, 0, 100, &found), status, words);
    free_results(&found);
}

static void bad_values_and_options_are_refused(void **state)
{
    double base[] = {0, 0, 1, 1, 2, 2};
    double query[] = {3, 4};
    for (yk_metric metric = 0; metric <= YK_METRIC_DOT; metric++) {
        problem p = problem_of(base, 3, query, metric);
        p.options.p = 3;
        base[5] = NAN;
        assert_refused(&p, YK_EINPUT, "NaN");
        base[5] = 2e150;
        assert_refused(&p, YK_EINPUT, "too large");
        base[5] = 2;
        query[0] = -INFINITY;
        assert_refused(&p, YK_EINPUT, "infinite");
        query[0] = 3;
    }
    problem p = problem_of(base, 3, query, YK_METRIC_MINKOWSKI);
    p.options.p = 0.5;
    assert_refused(&p, YK_EINVAL, "from 1 to 1000");
    p.options.metric = YK_METRIC_EUCLIDEAN;
    p.options.k = 4;
    assert_refused(&p, YK_EINVAL, "has 3 rows");
    p.options.k = 1;
    p.queries.columns = 1;
    assert_refused(&p, YK_EINPUT, "has 1 columns");
    assert_int_equal(setenv("YOKE_ISA", "abacus", 1), 0);
    assert_refused(&p, YK_EINVAL, "portable");
    assert_int_equal(unsetenv("YOKE_ISA"), 0);
}

static void bad_floats_are_refused_with_or_without_a_screen(void **state)
{
    static float base[60][2], queries[20][2];
    problem p = {.base = {base, 2, true}, .queries = {queries, 2, true}, .rows = 60};
    p.options = YK_KNN_OPTIONS;
    p.options.k = 30;
    p.options.p = 3;
    for (int i = 0; i < 8 * (YK_METRIC_DOT + 1); i++) {
        base[50][1] = i & 1 ? NAN : -INFINITY;
        queries[0][0] = i & 2 ? 1 : 0;
        p.query_count = i & 4 ? 20 : 1;
        p.options.metric = (yk_metric)(i / 8);
        assert_refused(&p, YK_EINPUT, "row 50, column 1");
    }
}

/* Samples for a guess or for sketches, and a base that is packed first, must not show. */
static void the_first_bad_value_is_named_on_every_route(void **state)
{
    for (int i = 0; i < 4; i++) {
        const bool sketches = i & 1, bad_query = i & 2;
        problem p = {.base = flat_rows(SAMPLE_BLOBS, 0, 600, true),
                     .queries = flat_rows(SAMPLE_BLOBS, 0, 100, true),
                     .rows = 600,
                     .query_count = 100,
                     .options = YK_KNN_OPTIONS,
                     .route = sketches ? YK_KNN_SHORTCUTS : YK_KNN_CHOOSE};
        p.options.k = sketches ? 1 : 128;
        for (int64_t row = 90; row < p.rows; row += 10)
            *(float *)yk_row_at(p.base, row).values = NAN;
        *(float *)yk_row_at(p.queries, 70).values = bad_query ? NAN : 0;
        assert_refused(&p, YK_EINPUT, bad_query ? "row 70," : "row 90,");
        free_problem(&p);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_metric_gives_the_values_worked_by_hand),
        cmocka_unit_test(a_base_sorted_by_distance_gives_the_reference),
        cmocka_unit_test(a_large_k_over_many_pieces_gives_the_reference),
        cmocka_unit_test(a_k_near_the_rows_gives_the_reference),
        cmocka_unit_test(bad_floats_are_refused_with_or_without_a_screen),
        cmocka_unit_test(sketches_lose_no_neighbour),
        cmocka_unit_test(sketches_lose_no_row_that_is_all_but_wild),
        cmocka_unit_test(the_first_bad_value_is_named_on_every_route),
        cmocka_unit_test(bad_values_and_options_are_refused),
        cmocka_unit_test(every_level_thread_count_and_budget_gives_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
