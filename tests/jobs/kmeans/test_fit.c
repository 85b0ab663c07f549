/* k-means against plain Lloyd on the float64 reference, and its seeding. */
#include "jobs/kmeans/plain_lloyd.h"
#include "jobs/kmeans/problem.h"

#include "jobs/kmeans/auto_init.h"
#include "jobs/kmeans/cells.h"
#include "yoke/isa.h"

static yk_status fit(const problem *p, int threads, size_t memory, int64_t block_rows, answer *a)
{
    messages heard = {0};
    yk_runtime *runtime = open_runtime(threads, memory, &heard);
    const yk_status status = fit_on(runtime, p, block_rows, a);
    yk_runtime_stats stats = {.size = sizeof stats};
    yk_runtime_read_stats(runtime, &stats);
    a->spilled = stats.spilled_bytes;
    a->heard = heard;
    yk_runtime_destroy(runtime);
    return status;
}

static answer fit_somehow(const problem *p, dice *d)
{
    const bool tight = dice_unit(d) < 0.4;
    problem own = *p;
    own.options.cache = dice_unit(d) < 0.3; /* no room for packed rows, or a bound for each pair */
    answer a;
    assert_ok(fit(&own, (int)dice_between(d, 1, 3), tight ? (size_t)3 << 20 : 0,
                  dice_between(d, 30, tight ? 200 : 2000), &a));
    assert_int_equal(a.labels.rows, p->rows);
    return a;
}

static void assert_labels_belong_to_centers(const problem *p, const answer *a, int number)
{
    double *values = plain_rows(p->data, p->rows, p->options.spherical);
    results expected = new_results(p->rows);
    const double inertia =
        plain_label(values, p->rows, p->data.columns, a->model->centers, a->model->k, &expected);
    const int64_t at = first_difference(&a->labels, &expected, p->rows);
    if (at >= 0)
        fail_msg("case %d on %s: row %ld has centre %ld, not %ld", number, yk_isa_name(), at,
                 a->labels.indices[at], expected.indices[at]);
    assert_true(fabs(a->model->inertia - inertia) <= 1e-12 * inertia);
    for (int64_t center = 0; center < a->model->k; center++) {
        int64_t size = 0;
        for (int64_t row = 0; row < p->rows; row++)
            size += expected.indices[row] == center;
        assert_int_equal(a->model->sizes[center], size);
    }
    free_results(&expected);
    free(values);
}

/* Also frees the problem. */
static void assert_gives_lloyds_answer(const problem *p, int number, dice *d)
{
    double *values = plain_rows(p->data, p->rows, p->options.spherical);
    double *centers = plain_rows(p->start, p->options.k, p->options.spherical);
    const int64_t rounds = plain_lloyd(values, p->rows, p->data.columns, &p->options, centers);
    for (int level = 0; use_level(level); level++) {
        answer a = fit_somehow(p, d);
        assert_labels_belong_to_centers(p, &a, number);
        if (a.model->k < p->options.k)
            assert_true(a.heard.warnings > 0 && a.model->inertia == 0);
        else if (a.model->iterations != rounds || !has_centers(a.model, centers))
            fail_msg("case %d on %s: other centres, after %ld rounds for %ld", number,
                     yk_isa_name(), a.model->iterations, rounds);
        free_answer(&a);
    }
    free(centers);
    free(values);
    free_problem(p);
}

static void every_level_thread_count_and_budget_gives_lloyds_answer(void **state)
{
    for (int number = 0; number < sample_cases(130); number++) {
        dice d = {.seed = 5000 + (uint64_t)number};
        const problem p = given_problem(number, &d);
        assert_gives_lloyds_answer(&p, number, &d);
    }
}

static void a_bound_for_each_center_gives_lloyds_answer(void **state)
{
    for (int number = 0; number < sample_cases(SAMPLE_KINDS); number++) {
        dice d = {.seed = 7000 + (uint64_t)number};
        const int64_t columns = dice_between(&d, 256, 300), k = dice_between(&d, 64, 80);
        assert_true(yk_centers_pair_well(k, columns));
        problem p = started_from_rows((sample_kind)(number % SAMPLE_KINDS), 300, columns, k);
        p.options.spherical = dice_unit(&d) < 0.2;
        p.options.max_iter = 4;
        assert_gives_lloyds_answer(&p, number, &d);
    }
}

static void regrouping_the_centers_changes_nothing(void **state)
{
    const problem grouped =
        resting_problem(getenv("YOKE_TEST_QUICK") ? 400 : 1000, RESTING_CENTERS);
    const problem paired = resting_problem(400, PAIRED_COLUMNS);
    assert_true(yk_centers_pair_well(paired.options.k, PAIRED_COLUMNS));
    assert_gives_lloyds_answer(&grouped, 0, &(dice){.seed = 1});
    assert_gives_lloyds_answer(&paired, 1, &(dice){.seed = 1});
}

static void one_center_takes_rows_that_the_screen_cannot_hold(void **state)
{
    for (int64_t columns = 5; columns < 100; columns += 70) {
        problem p = started_from_rows(SAMPLE_OUTLIERS, 300, columns, 1);
        assert_gives_lloyds_answer(&p, 0, &(dice){.seed = 1});
    }
}

/* Whole pieces make cells pay, and small blocks do not. Seeding changes the packing on the way. */
static void cells_change_nothing(void **state)
{
    for (int number = 0; number < sample_cases(SAMPLE_KINDS); number++) {
        problem p = started_from_rows((sample_kind)(number % SAMPLE_KINDS), 6000, 2, 40);
        const yk_points whole = {.columns = 2, .pieces.most_rows = p.rows / 2};
        const yk_points cut = {.columns = 2, .pieces.most_rows = 250};
        assert_true(yk_cells_pay(&whole, p.options.k, 4) && !yk_cells_pay(&cut, p.options.k, 4));
        p.options.init = (yk_kmeans_init)(YK_INIT_GREEDY + number % 4);
        p.options.restarts = 1 + (number % 4 < 2);
        p.options.spherical = number % 5 == 1;
        p.options.max_iter = 3;
        answer in_cells, plain;
        assert_ok(fit(&p, 1, 0, p.rows, &in_cells));
        assert_ok(fit(&p, 1, 0, 250, &plain));
        assert_true(same_answer(&p, &in_cells, &plain));
        assert_labels_belong_to_centers(&p, &in_cells, number);
        free_answer(&in_cells);
        free_answer(&plain);
        free_problem(&p);
    }
}

static void a_small_cache_saves_memory_and_changes_nothing(void **state)
{
    problem p = started_from_rows(SAMPLE_BLOBS, 40000, 40, YK_DIRECT_MOST + 1);
    answer answers[2];
    yk_runtime_stats stats[2];
    for (int i = 0; i < 2; i++) {
        yk_runtime *runtime = open_runtime(1, 0, NULL);
        p.options.cache = (size_t)i << 20;
        p.options.max_iter = 2;
        assert_ok(fit_on(runtime, &p, 5000, &answers[i]));
        stats[i].size = sizeof *stats;
        yk_runtime_read_stats(runtime, &stats[i]);
        yk_runtime_destroy(runtime);
    }
    assert_true(same_answer(&p, &answers[0], &answers[1]));
    assert_true(stats[1].peak_memory + (2 << 20) < stats[0].peak_memory);
    free_answer(&answers[0]);
    free_answer(&answers[1]);
    free_problem(&p);
}

/* The packed rows do not fit, and the labels and bounds spill. */
static void a_budget_far_below_the_rows_state_changes_nothing(void **state)
{
    problem p = started_from_rows(SAMPLE_BLOBS, 60000, 10, 5);
    answer roomy;
    answer tight;
    assert_ok(fit(&p, 2, 0, 5000, &roomy));
    assert_ok(fit(&p, 2, 600 << 10, 5000, &tight));
    assert_true(roomy.spilled == 0 && tight.spilled > 0);
    assert_true(has_centers(tight.model, roomy.model->centers));
    assert_labels_belong_to_centers(&p, &tight, 0);
    free_answer(&roomy);
    free_answer(&tight);
    free_problem(&p);
}

static void seeding_sampling_and_restarts_give_the_same_bits_anywhere(void **state)
{
    for (int number = 0; number < sample_cases(65); number++) {
        dice d = {.seed = 9000 + (uint64_t)number};
        const problem p = seeded_problem(number, &d);
        answer first = fit_somehow(&p, &d);
        assert_labels_belong_to_centers(&p, &first, number);
        for (int level = 0; use_level(level); level++) {
            answer a = fit_somehow(&p, &d);
            if (!same_answer(&p, &a, &first))
                fail_msg("case %d differs on %s", number, yk_isa_name());
            free_answer(&a);
        }
        free_answer(&first);
        free_problem(&p);
    }
}

/* Of 40 far-apart clusters, every other one has a single row. Uniform draws miss most of those. */
static void seeding_finds_small_far_clusters(void **state)
{
    enum {
        ROWS = 4020,
        CLUSTERS = 40
    };
    static double values[ROWS][2];
    for (int64_t row = 0; row < ROWS; row++) {
        const int64_t cluster = row < 4000 ? row % 20 * 2 : (row - 4000) * 2 + 1;
        values[row][0] = 1e4 * (double)cluster + bell(1, row);
        values[row][1] = bell(2, row);
    }
    problem p = {
        .data = yk_row_of_doubles(values[0], 2), .rows = ROWS, .options = YK_KMEANS_OPTIONS};
    p.options.k = CLUSTERS;
    for (p.options.init = YK_INIT_GREEDY; p.options.init <= YK_INIT_RANDOM; p.options.init++) {
        answer a;
        assert_ok(fit(&p, 2, 0, 1000, &a));
        assert_true((a.model->inertia < 2.2 * ROWS) == (p.options.init != YK_INIT_RANDOM));
        free_answer(&a);
    }
}

/* The same options and seed give another answer if one of these moves. */
static void the_default_seeding_changes_where_the_manual_says(void **state)
{
    assert_int_equal(yk_kmeans_auto_init(8192, 64, 128), YK_INIT_GREEDY);
    assert_int_equal(yk_kmeans_auto_init(8193, 64, 128), YK_INIT_SCALABLE);
    assert_int_equal(yk_kmeans_auto_init(1 << 30, 64, 8), YK_INIT_GREEDY);
    assert_int_equal(yk_kmeans_auto_init(1 << 30, 64, 9), YK_INIT_SCALABLE);
    assert_int_equal(yk_kmeans_auto_init(20000, 64, 1000), YK_INIT_GREEDY);
    assert_int_equal(yk_kmeans_auto_init(20001, 64, 1000), YK_INIT_SCALABLE);
}

static void restarts_keep_the_best_run(void **state)
{
    problem p = {.data = sample_rows(SAMPLE_BLOBS, 3, 0, 600, 5, true),
                 .rows = 600,
                 .options = YK_KMEANS_OPTIONS};
    p.options.k = 12;
    p.options.init = YK_INIT_RANDOM;
    double inertias[7];
    for (p.options.restarts = 1; p.options.restarts <= 6; p.options.restarts++) {
        answer a;
        assert_ok(fit(&p, 2, 0, 1000, &a));
        inertias[p.options.restarts] = a.model->inertia;
        assert_true(p.options.restarts == 1 ||
                    a.model->inertia <= inertias[p.options.restarts - 1]);
        free_answer(&a);
    }
    assert_true(inertias[6] < inertias[1]);
    free_problem(&p);
}

static void too_few_distinct_rows_end_at_once(void **state)
{
    static double values[1000];
    for (int row = 0; row < 1000; row++)
        values[row] = row % 3 ? 0.1 * (row % 3) : row % 2 ? 0.0 : -0.0;
    problem p = {.data = yk_row_of_doubles(values, 1), .rows = 1000, .options = YK_KMEANS_OPTIONS};
    p.options.k = 8;
    for (p.options.init = YK_INIT_AUTO; p.options.init <= YK_INIT_RANDOM; p.options.init++) {
        answer a;
        assert_ok(fit(&p, 2, 0, 300, &a));
        assert_int_equal(a.model->k, 3);
        assert_int_equal(a.model->iterations, 0);
        assert_int_equal(a.heard.warnings, 1);
        assert_true(a.model->inertia == 0);
        free_answer(&a);
    }
}

/* A glance at some columns finds only two kinds of these rows, and there are six. */
static void wide_rows_that_differ_in_one_column_are_distinct(void **state)
{
    static double values[60][64];
    problem p = {
        .data = yk_row_of_doubles(values[0], 64), .rows = 60, .options = YK_KMEANS_OPTIONS};
    for (int row = 0; row < 60; row++) {
        values[row][0] = row % 3;
        values[row][2] = row % 2 ? 1 : row % 4 ? 0.0 : -0.0;
    }
    for (p.options.k = 2; p.options.k <= 8; p.options.k++) {
        answer a;
        assert_ok(fit(&p, 2, 0, 60, &a));
        assert_int_equal(a.model->k, yk_min(p.options.k, 6));
        assert_true((a.model->inertia == 0) == (p.options.k >= 6));
        free_answer(&a);
    }
}

static void rows_too_close_to_tell_apart_get_a_warning(void **state)
{
    const double values[] = {0, 1e-170, 5e-170, 6e-170};
    problem p = {.data = yk_row_of_doubles(values, 1), .rows = 4, .options = YK_KMEANS_OPTIONS};
    p.options.k = 2;
    for (p.options.init = YK_INIT_AUTO; p.options.init <= YK_INIT_RANDOM; p.options.init++) {
        answer a;
        assert_ok(fit(&p, 1, 0, 10, &a));
        assert_int_equal(a.model->sizes[0], 4);
        assert_int_equal(a.heard.warnings, 1);
        free_answer(&a);
    }
}

static void an_empty_cluster_moves_to_the_farthest_row(void **state)
{
    const double values[] = {0, 1, 2, 10};
    const double start[] = {1, 1000};
    problem p = {.data = yk_row_of_doubles(values, 1),
                 .rows = 4,
                 .start = yk_row_of_doubles(start, 1),
                 .options = YK_KMEANS_OPTIONS};
    p.options.k = 2;
    p.options.init = YK_INIT_GIVEN;
    p.options.max_iter = 1;
    answer a;
    assert_ok(fit(&p, 1, 0, 10, &a));
    assert_true(has_centers(a.model, (double[]){1, 10}));
    assert_memory_equal(a.labels.indices, ((int64_t[]){0, 0, 0, 1}), 32);
    free_answer(&a);
}

static void assert_refused(const problem *p, yk_status status, const char *words)
{
    answer a;
    assert_fails(fit(p, 2, 0, 2, &a), status, words);
    free_answer(&a);
}

static void bad_values_and_options_are_refused(void **state)
{
    double values[] = {0, 1, 2, 3, 4, NAN};
    problem p = {.data = yk_row_of_doubles(values, 1), .rows = 6, .options = YK_KMEANS_OPTIONS};
    p.options.k = 2;
    assert_refused(&p, YK_EINPUT, "row 5");
    p.options.sample = 2;
    assert_refused(&p, YK_EINPUT, "row 5");
    p.options.sample = 1;
    assert_refused(&p, YK_EINVAL, "at least k");
    p.options.k = 7;
    assert_refused(&p, YK_EINVAL, "has 6 rows");
}

/* Only the labelling meets the row that is not in the sample. */
static void a_bad_value_is_found_in_cells_and_in_unpacked_rows(void **state)
{
    static const int64_t shapes[][2] = {{1, 100}, {20, 3}};
    for (size_t i = 0; i < 2 * YK_COUNT(shapes); i++) {
        problem p = started_from_rows(SAMPLE_NOISE, 3000, shapes[i / 2][0], shapes[i / 2][1]);
        ((float *)p.data.values)[2777 * p.data.columns] = i % 2 ? NAN : -INFINITY;
        p.options.sample = p.options.k;
        answer a;
        assert_fails(fit(&p, 1, 0, p.rows, &a), YK_EINPUT, "row 2777");
        free_answer(&a);
        free_problem(&p);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_cluster_moves_to_the_farthest_row),
        cmocka_unit_test(rows_too_close_to_tell_apart_get_a_warning),
        cmocka_unit_test(too_few_distinct_rows_end_at_once),
        cmocka_unit_test(wide_rows_that_differ_in_one_column_are_distinct),
        cmocka_unit_test(bad_values_and_options_are_refused),
        cmocka_unit_test(a_bad_value_is_found_in_cells_and_in_unpacked_rows),
        cmocka_unit_test(seeding_finds_small_far_clusters),
        cmocka_unit_test(the_default_seeding_changes_where_the_manual_says),
        cmocka_unit_test(a_bound_for_each_center_gives_lloyds_answer),
        cmocka_unit_test(regrouping_the_centers_changes_nothing),
        cmocka_unit_test(one_center_takes_rows_that_the_screen_cannot_hold),
        cmocka_unit_test(cells_change_nothing),
        cmocka_unit_test(a_small_cache_saves_memory_and_changes_nothing),
        cmocka_unit_test(a_budget_far_below_the_rows_state_changes_nothing),
        cmocka_unit_test(restarts_keep_the_best_run),
        cmocka_unit_test(every_level_thread_count_and_budget_gives_lloyds_answer),
        cmocka_unit_test(seeding_sampling_and_restarts_give_the_same_bits_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
