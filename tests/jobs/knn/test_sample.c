/* A search of a sample keeps the screen that its whole base would, and the whole's packings can
 * be foretold. */
#include "testing.h"

#include "base/random.h"
#include "jobs/knn/search.h"
#include "math/kernels.h"

enum {
    ROWS = 512,
    COLUMNS = 128
};

static yk_status ignore(void *context, const yk_matches *matches)
{
    (void)context;
    (void)matches;
    return YK_OK;
}

static yk_runtime *runtime_of(int threads)
{
    yk_runtime_options options = YK_RUNTIME_OPTIONS;
    options.threads = threads;
    options.memory = 256 << 20;
    options.devices = "cpu";
    yk_runtime *runtime;
    assert_ok(yk_runtime_create(&options, &runtime));
    return runtime;
}

/* Two tight clusters far apart defeat a coarse screen, and a finer one runs the tasks again. */
static int64_t tasks_of(yk_knn_rehearsal *rehearsal)
{
    static float values[ROWS * COLUMNS];
    for (uint64_t i = 0; i < (uint64_t)ROWS * COLUMNS; i++)
        values[i] =
            (float)(yk_random_unit(0, i) + 1000 * yk_random_unit(1 + i / COLUMNS % 2, i % COLUMNS));
    yk_runtime *runtime = runtime_of(1);
    yk_dataset *base;
    assert_ok(yk_dataset_borrow(runtime, values, YK_BLOCK_F32, ROWS, COLUMNS, &base));
    yk_knn_options knn = YK_KNN_OPTIONS;
    knn.k = 1;
    const yk_match_sink sink = {.write = ignore};
    assert_ok(yk_knn_search_sample(runtime, base, rehearsal, NULL, &knn, &sink));
    yk_runtime_stats stats = {.size = sizeof stats};
    yk_runtime_read_stats(runtime, &stats);
    yk_dataset_close(base);
    yk_runtime_destroy(runtime);
    return stats.tasks;
}

static bool has_coarse_screen(void)
{
    return yk_precision_from(yk_kernels_get(), YK_INT8) != YK_FLOAT32;
}

static void a_large_base_has_patience_with_its_first_rows(void **state)
{
    (void)state;
    const int64_t patient = tasks_of(&(yk_knn_rehearsal){.scale = 1e6});
    assert_int_equal(patient < tasks_of(&(yk_knn_rehearsal){.scale = 1}), has_coarse_screen());
}

static void a_screen_is_given_up_only_once(void **state)
{
    (void)state;
    yk_knn_rehearsal rehearsal = {.scale = 1};
    const int64_t first = tasks_of(&rehearsal);
    assert_int_equal(rehearsal.refined, has_coarse_screen());
    assert_int_equal(tasks_of(&rehearsal) < first, has_coarse_screen());
    assert_false(rehearsal.refined);
}

/* The base is one piece. */
static int64_t packings_of(int threads, int64_t query_count)
{
    static const float values[ROWS * COLUMNS];
    yk_runtime *runtime = runtime_of(threads);
    yk_dataset *base, *queries;
    assert_ok(yk_dataset_borrow(runtime, values, YK_BLOCK_F32, ROWS, 1, &base));
    assert_ok(yk_dataset_borrow(runtime, values, YK_BLOCK_F32, query_count, 1, &queries));
    yk_knn_options knn = YK_KNN_OPTIONS;
    knn.k = 1;
    yk_knn_outlook outlook;
    assert_ok(yk_knn_foresee(runtime, base, queries, &knn, &outlook));
    yk_dataset_close(queries);
    yk_dataset_close(base);
    yk_runtime_destroy(runtime);
    return outlook.packings;
}

static void each_lane_packs_a_piece_until_sharing_pays(void **state)
{
    (void)state;
    assert_int_equal(packings_of(1, 200), 1);
    assert_int_equal(packings_of(3, 200), 3);
    assert_int_equal(packings_of(3, 20000), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_base_has_patience_with_its_first_rows),
        cmocka_unit_test(a_screen_is_given_up_only_once),
        cmocka_unit_test(each_lane_packs_a_piece_until_sharing_pays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
