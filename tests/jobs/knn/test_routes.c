/* Searches whose shortcuts show in their tasks and in their calls of the sink. */
#include "jobs/knn/problem.h"

#include <stdatomic.h>

enum {
    QUERIES = 960
};

/* What a search was seen to do. */
typedef struct watch {
    atomic_int scans, joins; /* tasks that have ended */
    atomic_bool writing;
    int calls, failing_call;
    results found;
} watch;

static void count_task(void *context, const yk_task_event *event)
{
    ((watch *)context)->scans += !strcmp(event->name, "nearest neighbours");
    ((watch *)context)->joins += !strcmp(event->name, "join base");
}

static yk_status write_alone(void *context, const yk_matches *matches)
{
    watch *w = context;
    if (atomic_exchange(&w->writing, true))
        return YK_FAIL(YK_EFAILED, "two calls at once");
    const yk_status status = ++w->calls == w->failing_call ? YK_FAIL(YK_EIO, "the sink is full")
                                                           : keep_matches(&w->found, matches);
    atomic_store(&w->writing, false);
    return status;
}

/* Free what was found even if this fails. */
static yk_status search(const problem *p, int threads, size_t memory, int64_t block_rows, watch *w)
{
    yk_runtime_options options = YK_RUNTIME_OPTIONS;
    options.threads = threads;
    options.memory = memory;
    options.devices = "cpu";
    options.on_task = count_task;
    options.context = w;
    yk_runtime *runtime;
    assert_ok(yk_runtime_create(&options, &runtime));
    yk_dataset *base = open_rows(runtime, p->base, p->rows, block_rows);
    yk_dataset *queries = open_rows(runtime, p->queries, p->query_count, block_rows);
    w->found = new_results(p->query_count * p->options.k);
    const yk_status status =
        yk_knn_search_sample(runtime, base, &(yk_knn_rehearsal){.scale = 1, .route = p->route},
                             queries, &p->options, &(yk_match_sink){write_alone, w});
    yk_dataset_close(queries);
    yk_dataset_close(base);
    yk_runtime_destroy(runtime);
    return status;
}

static problem problem_of(int64_t rows, int64_t queries, int64_t k, yk_knn_route route)
{
    problem p = {.base = sample_rows(SAMPLE_NOISE, 1, 0, rows, 3, true),
                 .queries = sample_rows(SAMPLE_NOISE, 2, 0, queries, 3, true),
                 .rows = rows,
                 .query_count = queries,
                 .options = YK_KNN_OPTIONS,
                 .route = route};
    p.options.k = k;
    return p;
}

/* Lanes call the sink from their merges. */
static void a_sink_is_called_in_order_and_never_after_it_fails(void **state)
{
    problem p = problem_of(100, QUERIES, 2, YK_KNN_SCREEN);
    results expected = brute_force(&p);
    for (int i = 0; i < 6; i++) {
        p.route = i % 2 ? YK_KNN_TREE : YK_KNN_SCREEN;
        watch w = {.failing_call = i / 2};
        const yk_status status = search(&p, 4, 0, 50, &w);
        if (w.failing_call && w.calls >= w.failing_call) {
            assert_fails(status, YK_EIO, "the sink is full");
            assert_int_equal(w.calls, w.failing_call);
        } else {
            assert_ok(status);
            assert_finds_all(&p, &w.found, &expected, i);
        }
        free_results(&w.found);
    }
    free_results(&expected);
    free_problem(&p);
}

/* If a task's scratch held no whole panel, each batch would have a few queries, and read the base.
 */
static void a_small_budget_still_takes_whole_panels(void **state)
{
    problem p = problem_of(1024, QUERIES, 2, YK_KNN_SCREEN);
    watch w = {0};
    assert_ok(search(&p, 1, 1 << 20, p.rows, &w));
    assert_in_range(w.scans, 1, QUERIES / YK_PANEL);
    free_results(&w.found);
    free_problem(&p);
}

/* The rows from which limits are guessed are drawn in, to where the first query is. The other
 * queries are far off, and their lists are full after the first scan. */
static void a_guess_that_is_too_low_is_made_good(void **state)
{
    enum {
        BLOCKS = 8,
        BLOCK_ROWS = 150,
        SAMPLED_ROWS = 25
    };
    for (int misleads = 0; misleads < 2; misleads++) {
        problem p = problem_of((int64_t)BLOCKS * BLOCK_ROWS, 20, 128, YK_KNN_SCREEN);
        float *base = (float *)p.base.values, *queries = (float *)p.queries.values;
        for (int64_t i = 0; misleads && i < 3 * p.rows; i++)
            base[i] /= i / 3 / BLOCK_ROWS % 2 && i / 3 % BLOCK_ROWS < SAMPLED_ROWS ? 64 : 1;
        for (int64_t i = 0; i < 3 * p.query_count; i++)
            queries[i] *= i < 3 ? 0 : 100;
        results expected = brute_force(&p);
        watch w = {0};
        assert_ok(search(&p, 1, 0, BLOCK_ROWS, &w));
        assert_finds_all(&p, &w.found, &expected, misleads);
        assert_int_equal(w.scans, BLOCKS / 2 + (1 + misleads) * BLOCKS);
        free_results(&w.found);
        free_results(&expected);
        free_problem(&p);
    }
}

static void a_base_is_joined_where_queries_want_most_of_its_rows(void **state)
{
    for (sample_kind kind = 0; kind < SAMPLE_KINDS; kind++) {
        const int threads = 1 + kind % 2;
        problem p = {.rows = 300, .query_count = (int64_t)threads * 100, .options = YK_KNN_OPTIONS};
        p.base = sample_rows(kind, 1, 0, p.rows, 21, kind % 3);
        p.queries = sample_rows(kind, 1, 250, p.query_count, 21, kind % 3);
        p.options.k = 24 + 3 * kind;
        p.options.metric = (yk_metric[]){YK_METRIC_EUCLIDEAN, YK_METRIC_COSINE, YK_METRIC_DOT,
                                         YK_METRIC_MANHATTAN}[kind % 4];
        results expected = brute_force(&p);
        watch w = {0};
        assert_ok(search(&p, threads, kind % 5 ? 0 : 2 << 20, 100, &w));
        assert_finds_all(&p, &w.found, &expected, (int)kind);
        assert_int_equal(w.joins, 3);
        free_results(&w.found);
        free_results(&expected);
        free_problem(&p);
    }
}

/* As `yoke plan` asks, of a runtime with other lanes than the dataset's. */
static void a_join_is_foreseen_without_being_done(void **state)
{
    const yk_row rows = sample_rows(SAMPLE_NOISE, 1, 0, 300, 21, true);
    yk_runtime *owner = open_runtime(2, 0, NULL), *alone = open_runtime(1, 0, NULL);
    yk_dataset *base = open_rows(owner, rows, 300, 100);
    yk_knn_options options = YK_KNN_OPTIONS;
    options.k = 30;
    yk_knn_outlook outlook;
    assert_ok(yk_knn_foresee(alone, base, NULL, &options, &outlook));
    assert_int_equal(outlook.packings, 1);
    yk_dataset_close(base);
    yk_runtime_destroy(alone);
    yk_runtime_destroy(owner);
    free((void *)rows.values);
}

/* It is packed in parts, and its lanes settle their candidates a run of rows at a time. */
static void a_base_that_no_cache_keeps_gives_the_reference(void **state)
{
    problem p = {.rows = 540, .query_count = 96, .options = YK_KNN_OPTIONS};
    p.base = sample_rows(SAMPLE_BLOBS, 1, 0, p.rows, 2001, false);
    p.queries = sample_rows(SAMPLE_BLOBS, 1, 500, p.query_count, 2001, false);
    p.options.k = 30;
    watch w = {0};
    assert_ok(search(&p, 1, 0, 200, &w));
    assert_int_equal(w.joins, 3);
    w.found.rows = p.query_count = 8; /* the brute force is slow */
    results expected = brute_force(&p);
    assert_finds_all(&p, &w.found, &expected, 0);
    free_results(&w.found);
    free_results(&expected);
    free_problem(&p);
}

static void the_last_pieces_are_cut_finer_for_several_lanes(void **state)
{
    problem p = problem_of(1600, 20, 3, YK_KNN_SCREEN);
    results expected = brute_force(&p);
    for (int threads = 1; threads <= 2; threads++) {
        watch w = {0};
        assert_ok(search(&p, threads, 0, 160, &w));
        assert_finds_all(&p, &w.found, &expected, threads);
        assert_in_range(w.scans, threads == 1 ? 10 : 15, threads == 1 ? 10 : 25);
        free_results(&w.found);
    }
    free_results(&expected);
    free_problem(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sink_is_called_in_order_and_never_after_it_fails),
        cmocka_unit_test(a_small_budget_still_takes_whole_panels),
        cmocka_unit_test(a_guess_that_is_too_low_is_made_good),
        cmocka_unit_test(a_base_is_joined_where_queries_want_most_of_its_rows),
        cmocka_unit_test(a_join_is_foreseen_without_being_done),
        cmocka_unit_test(a_base_that_no_cache_keeps_gives_the_reference),
        cmocka_unit_test(the_last_pieces_are_cut_finer_for_several_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
