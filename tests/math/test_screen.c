/* The screen's bounds hold for every pair, on every level, form and precision, and are tight. */
#include "screened.h"

static float upper_of(const screened *s, float lower, int64_t row, int64_t lane)
{
    return yk_upper_bound(&s->frame, lower, yk_packed_at(&s->layout, s->packed, row),
                          yk_packed_at(&s->layout, s->packed_others, lane));
}

static void assert_encloses(const screened *s, float lower, int64_t row, int64_t lane)
{
    const double value = truth(s, row, lane);
    const float upper = upper_of(s, lower, row, lane);
    if (!(lower <= yk_float_above(value) && (lower <= value || lower < YK_LOW_WILD / 2) &&
          value <= upper))
        fail_msg("%s, form %d, precision %d, %d columns: %a is outside %a to %a", s->kernels->name,
                 s->frame.form, s->layout.precision, s->rows.columns, value, lower, upper);
}

static void assert_listed_pairs_hold(const screened *s)
{
    yk_couple pairs[ROWS];
    uint32_t starts[OTHERS];
    float lowers[ROWS + YK_LIST_SLACK], roots[ROWS + YK_LIST_SLACK];
    for (int32_t row = 0; row < ROWS; row++)
        pairs[row] = (yk_couple){row, row * 7 % OTHERS};
    for (size_t lane = 0; lane < OTHERS; lane++)
        starts[lane] = ((const yk_strip *)(s->strips + lane / YK_STRIP * s->layout.strip_bytes))
                           ->start[lane % YK_STRIP];
    yk_pairing pairing = {.layout = &s->layout,
                          .rows = s->packed,
                          .others = s->packed_others,
                          .other_bytes = s->layout.row_bytes,
                          .starts = starts};
    s->kernels->screen_pairs(&pairing, pairs, ROWS, lowers, roots);
    for (int64_t row = 0; row < ROWS; row++) {
        assert_encloses(s, lowers[row], row, pairs[row].other);
        assert_true(roots[row] == yk_root_below(lowers[row]));
    }
}

static void assert_bounds_hold(const screened *s)
{
    for (int64_t row = 0; row < ROWS; row++) {
        for (int64_t lane = 0; lane < OTHERS; lane++)
            assert_encloses(s, s->lowers[row * YK_PANEL + lane], row, lane);
        for (int64_t lane = OTHERS; lane < YK_PANEL; lane++)
            assert_true(s->lowers[row * YK_PANEL + lane] == INFINITY);
    }
    if (s->frame.form == YK_FORM_ABSOLUTE)
        return;
    for (int64_t row = 0; row < OTHERS; row++) {
        const float lower = s->kernels->pair(&s->layout, yk_packed_at(&s->layout, s->packed, row),
                                             yk_packed_at(&s->layout, s->packed_others, row));
        assert_encloses(s, lower, row, row);
    }
    assert_listed_pairs_hold(s);
}

static void assert_hits_within(const screened *s, bool of_rows)
{
    float limits[YK_PANEL], row_limits[ROWS + YK_LIST_SLACK] = {0};
    for (int64_t row = 0; row < ROWS; row++)
        row_limits[row] =
            of_rows && row % 11 == 3 ? s->lowers[row * YK_PANEL + row % OTHERS] : -INFINITY;
    for (int64_t lane = 0; lane < YK_PANEL; lane++)
        limits[lane] =
            lane < (of_rows ? 1 : OTHERS) ? s->lowers[lane * YK_PANEL + lane] : -INFINITY;
    float lowers[PAIRS + YK_LIST_SLACK];
    int32_t tags[PAIRS + YK_LIST_SLACK];
    yk_product product = product_of(s);
    product.row_limits = of_rows ? row_limits : NULL;
    const int64_t hits = s->kernels->hits(&product, ROWS, limits, lowers, tags);
    int64_t expected = 0;
    for (int64_t pair = 0; pair < PAIRS; pair++)
        expected += s->lowers[pair] <= fmaxf(limits[pair % YK_PANEL], row_limits[pair / YK_PANEL]);
    assert_int_equal(hits, expected);
    int64_t next_row[YK_PANEL] = {0};
    for (int64_t i = 0; i < hits; i++) {
        const int64_t row = tags[i] / YK_TAG_LANES;
        const int64_t lane = tags[i] % YK_TAG_LANES;
        assert_true(lowers[i] == s->lowers[row * YK_PANEL + lane]);
        assert_true(lowers[i] <= fmaxf(limits[lane], row_limits[row]));
        assert_true(row >= next_row[lane]);
        next_row[lane] = row + 1;
    }
}

static void assert_hits_are_the_bounds_within_limits(const screened *s)
{
    assert_hits_within(s, false);
    assert_hits_within(s, true);
}

static void check_everywhere(yk_row rows)
{
    for (int level = 0; yk_kernels_available(level); level++) {
        for (int variant = 0; variant < 10; variant++) {
            screened s = {.kernels = yk_kernels_available(level), .rows = rows};
            const yk_form form = variant == 9   ? YK_FORM_ABSOLUTE
                                 : variant >= 6 ? YK_FORM_PRODUCT
                                                : YK_FORM_SQUARES;
            screen(&s, form, variant / 3 == 1,
                   variant == 9 ? YK_FLOAT32 : (yk_precision)(variant % 3));
            assert_bounds_hold(&s);
            assert_hits_are_the_bounds_within_limits(&s);
            free_screened(&s);
            if (!yk_layout_shortened(s.kernels, s.layout).short_sums)
                continue;
            s.short_sums = true;
            screen(&s, form, variant / 3 == 1, YK_INT8);
            assert_bounds_hold(&s);
            assert_hits_are_the_bounds_within_limits(&s);
            free_screened(&s);
        }
    }
}

static void bounds_hold_on_hard_data(void **state)
{
    for (int number = 0; number < sample_cases(104); number++) {
        dice d = {.seed = (uint64_t)number};
        const int64_t columns = dice_width(&d);
        const yk_row rows = sample_rows((sample_kind)(number % SAMPLE_KINDS), d.seed, 0,
                                        ROWS + OTHERS, columns, dice_unit(&d) < 0.6);
        check_everywhere(rows);
        free((void *)rows.values);
    }
}

/* Rows of one magnitude make the largest integer products, and a first column that sets the step
 * makes all the other columns' rounding errors equal, where Cauchy-Schwarz leaves no slack. */
static void bounds_hold_when_errors_line_up(void **state)
{
    enum {
        COLUMNS = 300
    };
    static float values[ROWS + OTHERS][COLUMNS];
    for (int row = 0; row < ROWS + OTHERS; row++) {
        const float size = 1 - (float)(row / 2 % 11) / 254;
        for (int j = 0; j < COLUMNS; j++)
            values[row][j] = (row % 2 ? -1.0f : 1.0f) * (j ? size : 1);
    }
    check_everywhere((yk_row){.values = values, .columns = COLUMNS, .single = true});
}

/* The frame is fitted to ordinary rows, so the squares of the others underflow in float32. */
static void bounds_hold_for_rows_far_below_the_frame(void **state)
{
    enum {
        COLUMNS = 20
    };
    static double values[ROWS + OTHERS][COLUMNS];
    for (int row = 0; row < ROWS + OTHERS; row++) {
        for (int j = 0; j < COLUMNS; j++)
            values[row][j] = row < ROWS / 2 ? (row % 8 == 0) - (row % 8 == 1)
                                            : 1e-22 * bell(3, row * COLUMNS + j);
    }
    check_everywhere(yk_row_of_doubles(values[0], COLUMNS));
}

static void ageing_never_rounds_a_bound_up(void **state)
{
    for (int i = 0; i < 1000; i++) {
        const float bound = 1 + (float)yk_random_unit(1, i);
        const float drift = (float)yk_random_unit(2, i) / 1000;
        assert_true(yk_aged(bound, drift) <= (double)bound - drift);
        assert_true((bound + drift) * YK_ROUND_UP >= (double)bound + drift);
    }
}

/* Counts the duels that were decided, each of which must agree with the reference. */
static int64_t check_duels(const yk_kernels *kernels, yk_row rows, bool unit)
{
    screened coarse = {.kernels = kernels, .rows = rows};
    screened fine = coarse;
    screen(&coarse, YK_FORM_SQUARES, unit, YK_INT8);
    screen(&fine, YK_FORM_SQUARES, unit, YK_INT16);
    int64_t decided = 0;
    for (int64_t row = 0; row < ROWS; row++) {
        for (int64_t b = 1; b < OTHERS; b++) {
            const int verdict =
                kernels->duel(&coarse.frame, yk_packed_at(&coarse.layout, coarse.packed, row),
                              yk_packed_at(&fine.layout, fine.packed_others, b - 1),
                              yk_packed_at(&fine.layout, fine.packed_others, b));
            assert_true(verdict == 0 ||
                        verdict == (truth(&fine, row, b - 1) < truth(&fine, row, b)) -
                                       (truth(&fine, row, b - 1) > truth(&fine, row, b)));
            decided += verdict != 0;
        }
    }
    free_screened(&coarse);
    free_screened(&fine);
    return decided;
}

static void duels_agree_with_the_reference(void **state)
{
    for (int number = 0; number < sample_cases(208); number++) {
        dice d = {.seed = (uint64_t)number};
        const sample_kind kind = (sample_kind)(number % SAMPLE_KINDS);
        const int64_t columns = dice_width(&d);
        const bool unit = kind != SAMPLE_NOISE && dice_unit(&d) < 0.3;
        const yk_row rows =
            sample_rows(kind, d.seed, 0, ROWS + OTHERS, columns, dice_unit(&d) < 0.6);
        for (int level = 0; yk_kernels_available(level); level++) {
            const int64_t decided = check_duels(yk_kernels_available(level), rows, unit);
            assert_true(kind != SAMPLE_NOISE || decided > ROWS * OTHERS * 8 / 10);
        }
        free((void *)rows.values);
    }
}

/* Bounds that ruled nothing out would pass the tests above. */
static void bounds_are_tight_on_ordinary_data(void **state)
{
    static const double widths[] = {[YK_INT8] = 0.08, [YK_INT16] = 1e-3, [YK_FLOAT32] = 1e-4};
    const yk_row rows = sample_rows(SAMPLE_OFFSET, 1, 0, ROWS + OTHERS, 100, true);
    for (int level = 0; yk_kernels_available(level); level++) {
        for (yk_precision precision = YK_INT8; precision <= YK_FLOAT32; precision++) {
            screened s = {.kernels = yk_kernels_available(level), .rows = rows};
            screen(&s, YK_FORM_SQUARES, false, precision);
            for (int64_t lane = 0; lane < OTHERS; lane++)
                assert_true(upper_of(&s, s.lowers[lane], 0, lane) - s.lowers[lane] <
                            widths[precision] * truth(&s, 0, lane));
            free_screened(&s);
        }
    }
    free((void *)rows.values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_hold_on_hard_data),
        cmocka_unit_test(bounds_hold_when_errors_line_up),
        cmocka_unit_test(bounds_hold_for_rows_far_below_the_frame),
        cmocka_unit_test(ageing_never_rounds_a_bound_up),
        cmocka_unit_test(duels_agree_with_the_reference),
        cmocka_unit_test(bounds_are_tight_on_ordinary_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
