/* The distances to every centre are the reference's, or those rounded to floats. */
#include "jobs/fixture.h"

#include "math/reference.h"
#include "yoke/kmeans.h"

enum {
    ROWS = 90,
    MOST_CENTERS = 21
};

static void check_distances(yk_runtime *runtime, const yk_kmeans_model *model, yk_row data)
{
    static double wide[ROWS * MOST_CENTERS];
    static float narrow[ROWS * MOST_CENTERS];
    yk_dataset *dataset = open_rows(runtime, data, ROWS, 80);
    assert_ok(yk_kmeans_transform(runtime, model, dataset, YK_BLOCK_F64, wide));
    assert_ok(yk_kmeans_transform(runtime, model, dataset, YK_BLOCK_F32, narrow));
    for (int64_t at = 0; at < ROWS * model->k; at++) {
        const double distance = sqrt(yk_reference_squared(
            model->centers + at % model->k * model->columns, yk_row_at(data, at / model->k)));
        assert_memory_equal(&wide[at], &distance, sizeof distance);
        assert_memory_equal(&narrow[at], &(float){(float)distance}, sizeof(float));
    }
    yk_dataset_close(dataset);
}

/* Centres are rows, moved by ever less, so that products cancel to every degree. */
static void every_distance_has_the_references_bits(void **state)
{
    yk_runtime *runtime = open_runtime(2, 0, NULL);
    for (int number = 0; number < sample_cases(2 * SAMPLE_KINDS); number++) {
        dice d = {.seed = 40 + (uint64_t)number};
        yk_kmeans_model model = {.size = sizeof model, .k = dice_between(&d, 1, MOST_CENTERS)};
        model.columns = number % 3 ? dice_between(&d, 96, 140) : dice_width(&d);
        const yk_row data = sample_rows((sample_kind)(number % SAMPLE_KINDS), d.seed, 0, ROWS,
                                        model.columns, number % 2);
        model.centers = calloc((size_t)(model.k * model.columns), sizeof *model.centers);
        assert_non_null(model.centers);
        for (int64_t i = 0; i < model.k * model.columns; i++)
            model.centers[i] =
                yk_row_value(data, i) * (1 - ldexp(dice_unit(&d), (int)(-3 * (i / model.columns))));
        for (int level = 0; use_level(level); level++)
            check_distances(runtime, &model, data);
        free(model.centers);
        free((void *)data.values);
    }
    yk_runtime_destroy(runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_distance_has_the_references_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
