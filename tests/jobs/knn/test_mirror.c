/* Self-searches that screen each pair once, against a brute force on the float64 reference. */
#include "jobs/knn/problem.h"

#include "jobs/knn/mirror.h"

static void mirroring_gives_the_reference(void **state)
{
    for (int number = 0; number < sample_cases(3 * SAMPLE_KINDS); number++) {
        dice d = {.seed = 7000 + (uint64_t)number};
        problem p = mirror_problem(number, &d);
        results expected = brute_force(&p);
        for (int level = 0; use_level(level); level++) {
            const bool tight = dice_unit(&d) < 0.3;
            yk_runtime *runtime =
                open_runtime((int)dice_between(&d, 1, 3), tight ? 1 << 20 : 0, NULL);
            results found;
            assert_ok(search_on(runtime, &p, dice_between(&d, 20, tight ? 150 : 600), &found));
            assert_finds_all(&p, &found, &expected, number);
            free_results(&found);
            yk_runtime_destroy(runtime);
        }
        free_results(&expected);
        free_problem(&p);
    }
}

static yk_status ignore(void *context, const yk_matches *matches)
{
    (void)context;
    (void)matches;
    return YK_OK;
}

static void a_large_self_search_spares_the_pairs_that_were_foreseen(void **state)
{
    enum {
        ROWS = 6000
    };
    const yk_row rows = sample_rows(SAMPLE_NOISE, 1, 0, ROWS, 20, true);
    yk_runtime *runtime = open_runtime(1, 0, NULL);
    yk_dataset *base = open_rows(runtime, rows, ROWS, ROWS);
    yk_knn_options options = YK_KNN_OPTIONS;
    options.k = 1;
    yk_knn_rehearsal rehearsal = {.scale = 1};
    yk_knn_outlook outlook;
    assert_ok(yk_knn_foresee(runtime, base, NULL, &options, &outlook));
    assert_ok(yk_knn_search_sample(runtime, base, &rehearsal, NULL, &options,
                                   &(yk_match_sink){.write = ignore}));
    assert_true(outlook.screened < 0.6);
    assert_float_equal(1 - (double)rehearsal.spared / ROWS / ROWS, outlook.screened, 0.05);
    yk_dataset_close(base);
    yk_runtime_destroy(runtime);
    free((void *)rows.values);
}

/* A device takes terms without mirroring them, and a batch may have only some of the rows. */
static void a_term_is_covered_only_if_all_its_pairs_were_mirrored(void **state)
{
    enum {
        ROWS = 40
    };
    int covered = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        dice d = {.seed = seed};
        yk_piece pieces[ROWS];
        int64_t piece_of[ROWS];
        yk_knn_job job = {.pieces.at = pieces};
        for (int64_t row = 0; row < ROWS; row++) {
            if (row == 0 || dice_unit(&d) < 0.2)
                pieces[job.pieces.count++] = (yk_piece){.first = row};
            pieces[piece_of[row] = job.pieces.count - 1].rows++;
        }
        const int64_t first = dice_between(&d, 0, 6), slice = dice_between(&d, 1, 7);
        const yk_knn_batch batch = {.first = first, .count = dice_between(&d, 20, ROWS - first)};
        const int64_t slices = yk_ceil_div(batch.count, slice), terms = job.pieces.count * slices;
        atomic_bool mirrored[ROWS * ROWS];
        const yk_knn_ledger ledger = {&job, &batch, slice, slices, mirrored};
        for (int64_t term = 0; term < terms; term++)
            atomic_init(&mirrored[term], yk_knn_ledger_wants(&ledger, term) && dice_unit(&d) < 0.9);
        for (int64_t pair = 0; pair < ROWS * batch.count; pair++) {
            const int64_t row = pair % ROWS, query = pair / ROWS;
            if (!yk_knn_ledger_covers(&ledger, piece_of[row] * slices + query / slice))
                continue;
            covered++;
            assert_in_range(row, first, first + batch.count - 1);
            assert_true(mirrored[piece_of[first + query] * slices + (row - first) / slice]);
        }
    }
    assert_true(covered > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mirroring_gives_the_reference),
        cmocka_unit_test(a_large_self_search_spares_the_pairs_that_were_foreseen),
        cmocka_unit_test(a_term_is_covered_only_if_all_its_pairs_were_mirrored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
