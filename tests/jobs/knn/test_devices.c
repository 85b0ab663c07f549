/* k-NN on devices, against a brute force on the float64 reference. */
#include "jobs/knn/problem.h"

#include "jobs/knn/bite.h"
#include "support/crews.h"
#include "support/job_faults.h"
#include "support/needs.h"
#include "yoke/sum.h"

static yk_status search_and_compare(yk_runtime *runtime, const problem *p, int64_t block_rows,
                                    int number)
{
    results found;
    const yk_status status = search_on(runtime, p, block_rows, &found);
    if (status == YK_OK) {
        results expected = brute_force(p);
        assert_finds_all(p, &found, &expected, number);
        free_results(&expected);
    }
    free_results(&found);
    return status;
}

static problem plain_problem(sample_kind kind, int64_t rows, int64_t queries, int64_t columns)
{
    problem p = {.base = sample_rows(kind, 1, 0, rows, columns, true),
                 .queries = sample_rows(kind, 1, rows, queries, columns, true),
                 .rows = rows,
                 .query_count = queries,
                 .options = YK_KNN_OPTIONS};
    p.options.k = 3;
    return p;
}

/* A bad query is named before a bad row of the base, wherever it is in its batch. */
static void assert_names_the_first_bad_row(yk_runtime *runtime)
{
    problem p = plain_problem(SAMPLE_BLOBS, 400, 200, 3);
    ((float *)p.base.values)[50 * 3 + 1] = INFINITY;
    ((float *)p.base.values)[380 * 3] = NAN;
    assert_fails(search_and_compare(runtime, &p, 30, 0), YK_EINPUT,
                 "row 50, column 1: the value is infinite");
    ((float *)p.queries.values)[190 * 3 + 2] = NAN;
    assert_fails(search_and_compare(runtime, &p, 30, 0), YK_EINPUT,
                 "row 190, column 2: the value is NaN");
    free_problem(&p);
}

static void search_cases(yk_runtime *runtime, int first)
{
    const int cases = getenv("YOKE_TEST_QUICK") ? 2 : sample_cases(7);
    for (int number = first; number < first + cases; number++) {
        dice d = {.seed = 30000 + (uint64_t)number};
        problem p = random_problem(number, &d);
        assert_ok(search_and_compare(runtime, &p, dice_between(&d, 40, 900), number));
        free_problem(&p);
    }
    dice d = {.seed = 31000 + (uint64_t)first};
    problem p = mirror_problem(first, &d);
    assert_ok(search_and_compare(runtime, &p, 100, first));
    free_problem(&p);
    assert_names_the_first_bad_row(runtime);
}

static void every_set_of_devices_gives_the_reference(void **state)
{
    for_each_crew(search_cases);
}

static void describe_bite(void *context, int64_t term, yk_term *needs)
{
    const yk_knn_bite *bites = context;
    needs->scratch_bytes = yk_knn_bite_scratch(bites->job, bites->batch);
}

static yk_status map_bite(void *context, yk_task *task, int64_t term)
{
    return yk_knn_bite_run((const yk_knn_bite *)context + term, task, yk_task_scratch(task));
}

static yk_status merge_bite(void *context, yk_task *task, int64_t term)
{
    yk_knn_bite_merge((const yk_knn_bite *)context + term, yk_task_scratch(task));
    return YK_OK;
}

/* Four pieces by four slices. One bite takes the terms from `from` to `to`, and two others the
 * rest; with `overlap`, they search some of its terms again. */
static void search_in_bites(const yk_knn_job *job, int from, int to, int overlap, results *found)
{
    yk_knn_batch batch;
    assert_ok(yk_knn_batch_open(job, 0, yk_dataset_rows(job->queries), &batch));
    const int64_t runs[][2] = {{from, to}, {0, from - 1 + overlap}, {to + 1 - overlap, 15}};
    yk_knn_bite bites[YK_COUNT(runs)];
    for (size_t i = 0; i < YK_COUNT(runs); i++)
        bites[i] = (yk_knn_bite){.job = job,
                                 .batch = &batch,
                                 .slice = 3,
                                 .slices = 4,
                                 .first_term = runs[i][0],
                                 .last_term = runs[i][1]};
    const yk_sum sum = {.size = sizeof sum,
                        .context = bites,
                        .first = {.terms = YK_COUNT(runs)},
                        .describe = describe_bite,
                        .map = map_bite,
                        .merge = merge_bite,
                        .device = {.map = map_bite, .programs = {&yk_best_program}}};
    assert_ok(yk_sum_run(job->runtime, &sum));
    found->rows = 0;
    const yk_match_sink sink = {.write = keep_matches, .context = found};
    assert_ok(yk_knn_batch_deliver(job, &batch, &sink));
    yk_knn_batch_close(job, &batch);
}

/* Which runs a device gets in a search depends on timing, so here they are chosen. */
static void a_bite_may_start_and_end_anywhere_and_repeat_terms(void **state)
{
    need_opencl();
    setenv("YOKE_DEVICE_SHAPE", "0", 0);
    problem p = plain_problem(SAMPLE_DUPLICATES, 20, 11, 2);
    p.options.k = 12;
    results expected = brute_force(&p);
    results found = new_results(p.query_count * p.options.k);
    yk_runtime *runtime =
        open_runtime_with((yk_runtime_options){.threads = 1, .devices = "opencl:0"}, NULL);
    yk_dataset *base = open_rows(runtime, p.base, p.rows, 5);
    yk_dataset *queries = open_rows(runtime, p.queries, p.query_count, 4);
    yk_knn_job job = {.runtime = runtime,
                      .memory = yk_runtime_memory(runtime),
                      .base = base,
                      .queries = queries,
                      .k = p.options.k};
    assert_ok(yk_knn_metric_open(job.memory, &p.options, base, queries, &job.metric));
    assert_ok(yk_pieces_cut(runtime, base, 5, &job.pieces));
    assert_int_equal(job.pieces.count, 4);
    for (int from = 4; from < 8; from++) {
        for (int to = from; to < 14; to++) {
            search_in_bites(&job, from, to, to % 3 == 0, &found);
            assert_finds_all(&p, &found, &expected, 100 * from + to);
        }
    }
    yk_pieces_free(&job.pieces);
    yk_knn_metric_close(job.memory, &job.metric);
    yk_dataset_close(queries);
    yk_dataset_close(base);
    yk_runtime_destroy(runtime);
    free_results(&found);
    free_results(&expected);
    free_problem(&p);
}

static yk_status search_despite_faults(void *context, yk_runtime *runtime)
{
    return search_and_compare(runtime, context, 40, 0);
}

static void a_device_that_fails_anywhere_leaves_the_same_answer(void **state)
{
    problem p = plain_problem(SAMPLE_NOISE, 400, 20, 4);
    sweep_job_faults(search_despite_faults, &p);
    free_problem(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_set_of_devices_gives_the_reference),
        cmocka_unit_test(a_bite_may_start_and_end_anywhere_and_repeat_terms),
        cmocka_unit_test(a_device_that_fails_anywhere_leaves_the_same_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
