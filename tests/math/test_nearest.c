/* The kernels for a few others: their bounds hold and are tight, and are kept as promised. */
#include "screened.h"

enum {
    ROOM = ROWS + YK_PANEL
};

typedef struct nearest_rows {
    int32_t winners[ROOM];
    float uppers[ROOM];
    float rivals[ROOM];
} nearest_rows;

static yk_nearest view_of(nearest_rows *rows)
{
    return (yk_nearest){.winners = rows->winners, .uppers = rows->uppers, .rivals = rows->rivals};
}

/* Checks what was found for one row, and tells whether it has a clear winner. */
static bool check_found(const screened *s, int64_t others, int32_t row, const nearest_rows *found,
                        int64_t at)
{
    const double upper = found->uppers[at];
    const double rival = found->rivals[at];
    int64_t nearer_than_rival = 0;
    for (int64_t lane = 0; lane < others; lane++)
        nearer_than_rival += truth(s, row, lane) < rival * rival;
    assert_true(nearer_than_rival <= 1);
    if (rival <= upper)
        return false;
    assert_in_range(found->winners[at], 0, others - 1);
    assert_true(truth(s, row, found->winners[at]) <= upper * upper);
    return true;
}

/* Gives the share of rows with a clear winner among the first `others`. */
static double check_nearest_two(screened *s, int64_t others, dice *d)
{
    for (int64_t lane = others; lane < OTHERS; lane++)
        yk_strip_set(&s->layout, s->strips, lane, NULL, 0);
    int32_t list[ROWS] = {0};
    int64_t count = 1;
    for (int32_t row = 1; row < ROWS; row++) {
        list[count] = row;
        count += dice_unit(d) < 0.8;
    }
    nearest_rows found;
    const yk_nearest view = view_of(&found);
    const yk_product product = product_of(s);
    s->kernels->nearest_two(&s->frame, &product, others, list, count, &view);
    int64_t clear = 0;
    for (int64_t i = 0; i < count; i++)
        clear += check_found(s, others, list[i], &found, i);
    return (double)clear / (double)count;
}

static void the_nearest_two_are_bounded_tightly(void **state)
{
    for (int number = 0; number < sample_cases(260); number++) {
        dice d = {.seed = (uint64_t)number};
        const sample_kind kind = (sample_kind)(number % SAMPLE_KINDS);
        const int64_t columns = 1 + number % YK_NARROW_COLUMNS;
        const yk_row rows =
            sample_rows(kind, d.seed, 0, ROWS + OTHERS, columns, dice_unit(&d) < 0.6);
        for (int level = 0; yk_kernels_available(level); level++) {
            for (yk_precision precision = YK_INT16; precision <= YK_FLOAT32; precision++) {
                screened s = {.kernels = yk_kernels_available(level), .rows = rows};
                screen(&s, YK_FORM_SQUARES, false, precision);
                const double clear = check_nearest_two(&s, 1 + number % OTHERS, &d);
                assert_true(kind != SAMPLE_NOISE || columns < 3 || clear > 0.8);
                free_screened(&s);
            }
        }
        free((void *)rows.values);
    }
}

/* Bounds come from a few values, so that ties are common. */
static nearest_rows random_rows(dice *d, int64_t others)
{
    nearest_rows rows;
    for (int64_t i = 0; i < ROOM; i++) {
        rows.winners[i] = (int32_t)(dice_unit(d) * (double)others);
        rows.uppers[i] = floorf((float)dice_unit(d) * 5);
        rows.rivals[i] = floorf((float)dice_unit(d) * 7);
    }
    return rows;
}

static void copy_row(nearest_rows *to, int64_t row, const nearest_rows *from, int64_t at)
{
    to->winners[row] = from->winners[at];
    to->uppers[row] = from->uppers[at];
    to->rivals[row] = from->rivals[at];
}

static void assert_next(const yk_row_list *list, int64_t *next, int64_t row)
{
    assert_true(*next < list->count);
    assert_int_equal(list->rows[(*next)++], row);
}

static void check_ageing(const yk_kernels *kernels, dice *d, int64_t count)
{
    float each[YK_NEAREST_MOST];
    for (int64_t i = 0; i < YK_NEAREST_MOST; i++)
        each[i] = (float)dice_unit(d);
    const yk_drifts drifts = {.each = each, .strips = 1 + count % 16, .farthest = 1};
    nearest_rows before = random_rows(d, drifts.strips * YK_STRIP);
    nearest_rows after = before;
    nearest_rows expected = before;
    const yk_nearest views[] = {view_of(&before), view_of(&after)};
    yk_row_list doubtful = {.rows = (int32_t[ROOM]){0}};
    doubtful.count = kernels->age_nearest(&views[0], &drifts, count, &views[1], doubtful.rows);
    int64_t doubts = 0;
    for (int64_t row = 0; row < count; row++) {
        expected.uppers[row] = (before.uppers[row] + each[before.winners[row]]) * YK_ROUND_UP;
        expected.rivals[row] = yk_aged(before.rivals[row], drifts.farthest);
        if (expected.rivals[row] <= expected.uppers[row])
            assert_next(&doubtful, &doubts, row);
    }
    assert_int_equal(doubts, doubtful.count);
    assert_memory_equal(&after, &expected, sizeof after);
}

static void check_adoption(const yk_kernels *kernels, dice *d, int64_t count)
{
    nearest_rows found = random_rows(d, 3);
    nearest_rows known = random_rows(d, 3);
    nearest_rows expected = known;
    const yk_nearest views[] = {view_of(&found), view_of(&known)};
    yk_row_list changed = {.rows = (int32_t[ROOM]){0}};
    yk_row_list doubtful = {.rows = (int32_t[ROOM]){0}};
    kernels->adopt_nearest(&views[0], &views[1], count, &changed, &doubtful);
    int64_t changes = 0;
    int64_t doubts = 0;
    for (int64_t row = 0, at = 0; row < count; row++) {
        if (expected.rivals[row] > expected.uppers[row])
            continue;
        if (found.rivals[at] <= found.uppers[at]) {
            assert_next(&doubtful, &doubts, row);
        } else {
            if (found.winners[at] != expected.winners[row])
                assert_next(&changed, &changes, row);
            copy_row(&expected, row, &found, at);
        }
        at++;
    }
    assert_int_equal(changes, changed.count);
    assert_int_equal(doubts, doubtful.count);
    assert_memory_equal(&known, &expected, sizeof known);
}

static void rows_are_aged_and_renewed_as_one_by_one(void **state)
{
    for (int level = 0; yk_kernels_available(level); level++) {
        for (int64_t count = 1; count <= ROWS; count++) {
            dice d = {.seed = (uint64_t)count};
            check_ageing(yk_kernels_available(level), &d, count);
            check_adoption(yk_kernels_available(level), &d, count);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_two_are_bounded_tightly),
        cmocka_unit_test(rows_are_aged_and_renewed_as_one_by_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
