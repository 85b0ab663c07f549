/* The bounds that rows keep between rounds hold. A wrong one changes a label only now and then, so
 * comparing answers would seldom show it. */
#include "jobs/fixture.h"

#include "jobs/kmeans/assign.h"
#include "jobs/kmeans/direct.h"
#include "jobs/kmeans/lloyd.h"
#include "math/reference.h"

enum {
    CEILING_ROWS = 130
};

static _Atomic int64_t skipped_rows;

static size_t scratch(void *context, const yk_piece *piece)
{
    return yk_assign_scratch(context, piece->rows);
}

static bool bounds_hold(const yk_centers *centers, const yk_visit *visit, const void *state,
                        int64_t row)
{
    const int64_t rows = visit->piece->rows;
    const bool in_cells = centers->points->packing == YK_PACK_CELLS;
    const int64_t first = row / centers->chunk_rows * centers->chunk_rows;
    const yk_assignment chunk = yk_assignment_at(centers, state, rows, first);
    const int64_t at = row - first, count = yk_min(centers->chunk_rows, rows - first);
    bool hold = true;
    double least = INFINITY;
    int64_t nearest = -1;
    for (int64_t center = 0; center < centers->k; center++) {
        const double square =
            yk_reference_squared(yk_center_values(centers, center), yk_visit_row(visit, row));
        const double distance = sqrt(square) * centers->points->frame.scale;
        const int64_t slot = centers->slot_of[center];
        nearest = square < least ? center : nearest;
        least = fmin(least, square);
        if (in_cells)
            continue;
        const double bound =
            centers->paired
                ? chunk.pairs[at * yk_round_up(centers->k, YK_BOUND_RUN) + slot] / chunk.scales[at]
                : chunk.bounds[slot / centers->group_slots * count + at];
        hold &= center == chunk.labels[at] ? fmin(distance, YK_FAR_MOVE) <= chunk.uppers[at]
                                           : bound <= distance;
    }
    return hold && chunk.labels[at] == nearest;
}

static yk_status assign_and_check(void *context, yk_visit *visit)
{
    const yk_centers *centers = context;
    void *state;
    YK_TRY(yk_visit_new_state(visit, yk_assignment_bytes_of(centers), &state));
    YK_TRY(yk_assign(centers, visit, visit->state, visit->scratch, (yk_assigned){.state = state}));
    for (int64_t row = 0; !visit->gave_up && row < visit->piece->rows; row++) {
        if (!bounds_hold(centers, visit, state, row))
            return YK_FAIL(YK_EFAILED, "row %ld has a wrong label or bound",
                           visit->piece->first + row);
    }
    return YK_OK;
}

/* Each row's ceiling is its distance from its nearest centre, or half of that. */
static yk_status assign_under_ceilings(void *context, yk_visit *visit)
{
    const yk_centers *centers = context;
    double ceilings[CEILING_ROWS];
    int32_t labels[CEILING_ROWS], nearest[CEILING_ROWS] = {0};
    for (int64_t row = 0; row < visit->piece->rows; row++) {
        double least = INFINITY;
        for (int32_t center = 0; center < centers->k; center++) {
            const double square =
                yk_reference_squared(yk_center_values(centers, center), yk_visit_row(visit, row));
            nearest[row] = square < least ? center : nearest[row];
            least = fmin(least, square);
        }
        ceilings[row] = row % 2 ? least : least / 2;
    }
    YK_TRY(yk_assign(centers, visit, NULL, visit->scratch,
                     (yk_assigned){.labels = labels, .ceilings = ceilings}));
    for (int64_t row = 0; !visit->gave_up && row < visit->piece->rows; row++) {
        skipped_rows += labels[row] < 0;
        if (labels[row] != nearest[row] && (labels[row] >= 0 || row % 2))
            return YK_FAIL(YK_EFAILED, "row %ld has a wrong label", visit->piece->first + row);
    }
    return YK_OK;
}

typedef struct shaker {
    const yk_centers *centers;
    uint64_t seed;
} shaker;

/* Moves a third of the centres towards one that stays, by very different shares of the way. */
static bool shake(void *context, int64_t center, double *values)
{
    const shaker *s = context;
    const int64_t turn = (int64_t)(s->seed % 3);
    const int64_t other =
        yk_random_below(s->seed, (uint64_t)center, s->centers->k / 3) * 3 + (turn + 1) % 3;
    if (center % 3 != turn)
        return false;
    const double share = pow(yk_random_unit(s->seed + 1, (uint64_t)center), 8) / 4;
    const double *from = yk_center_values(s->centers, center);
    const double *to = yk_center_values(s->centers, other);
    for (int64_t j = 0; j < s->centers->points->columns; j++)
        values[j] = from[j] + (to[j] - from[j]) * share;
    return true;
}

/* Takes every centre so far off that the rows' bounds need a coarser unit. */
static bool fling(void *context, int64_t center, double *values)
{
    const yk_centers *centers = context;
    const double *from = yk_center_values(centers, center);
    for (int64_t j = 0; j < centers->points->columns; j++)
        values[j] = from[j] + 40 / centers->points->frame.scale;
    return true;
}

typedef struct tosser {
    const yk_centers *centers;
    yk_row data;
    int64_t rows;
    uint64_t seed;
} tosser;

/* Puts some centres, or all, on rows or any distance off them. Several share a row, so they tie.
 * The round's seed decides how many go, to how many rows, and how far. */
static bool toss(void *context, int64_t center, double *values)
{
    /* Of two: near, far, beyond the coarsest unit, and wild. */
    static const int64_t powers[][2] = {{-30, -8}, {-8, 0}, {-8, 0}, {0, 20}, {22, 36}, {38, 100}};
    const tosser *t = context;
    dice round = {.seed = t->seed}, own = {.seed = yk_random(t->seed, 100 + (uint64_t)center)};
    const double share = 2 * pow(dice_unit(&round), 3);
    const int64_t rows = yk_max(1, t->rows >> dice_between(&round, 0, 7));
    const int64_t *range = powers[dice_between(&round, 0, YK_COUNT(powers) - 1)];
    const int64_t farthest = dice_between(&round, range[0], range[1]);
    if (dice_unit(&own) > share)
        return false;
    const yk_row row = yk_row_at(t->data, dice_between(&own, 0, rows - 1));
    const double step = dice_unit(&own) < 0.2 && farthest < 0
                            ? 0
                            : ldexp(1, (int)dice_between(&own, farthest - 2, farthest));
    const yk_points *points = t->centers->points;
    const double reach = fmin(step / points->frame.scale, YK_VALUE_LIMIT / 100);
    points->kernels->widen(row, points->spherical, values);
    for (int64_t j = 0; j < row.columns; j++)
        values[j] += reach * (dice_unit(&own) - 0.5);
    return true;
}

typedef struct course {
    yk_row data;
    int64_t rows;
    int64_t k;
    yk_packing packing;
    bool ceilings;
    bool paired;
    bool spherical;
    uint64_t tosses; /* a seed, or 0 for gentler moves */
} course;

static void move_centers(const course *c, uint64_t round, yk_centers *centers)
{
    shaker s = {.centers = centers, .seed = round};
    tosser t = {centers, c->data, c->rows, yk_random(c->tosses, round)};
    if (c->tosses && (round % 4 < 3 || c->k < 3))
        assert_ok(yk_centers_move(centers, toss, &t));
    else
        assert_ok(round == 5 ? yk_centers_move(centers, fling, centers)
                             : yk_centers_move(centers, shake, &s));
    if (!centers->bare && (c->tosses ? t.seed % 4 == 0 : round == 3))
        assert_ok(yk_centers_regroup(centers));
}

/* Also frees the rows. */
static void check_rounds(course c)
{
    yk_runtime *runtime = open_runtime(2, 0, NULL);
    yk_dataset *dataset = open_rows(runtime, c.data, c.rows, c.rows);
    yk_points points;
    yk_centers centers;
    const size_t state_bytes = yk_assignment_row_bytes(c.k, c.data.columns, c.paired);
    assert_ok(yk_points_open(runtime, dataset, c.spherical, state_bytes, 0, 0, &points));
    if (c.k > 100 || c.tosses % 2)
        points.layout = yk_layout_shortened(points.kernels, points.layout);
    yk_points_pack_as(&points, c.packing == YK_PACK_NONE && !yk_direct_pays(&points, c.k, 1)
                                   ? YK_PACK_ROWS
                                   : c.packing);
    if (c.tosses % 3)
        yk_points_keep_packed(&points, 0);
    assert_ok(yk_centers_open(&points, c.k, &centers));
    centers.paired = c.paired;
    for (int64_t center = 0; center < c.k; center++)
        points.kernels->widen(yk_row_at(c.data, center), c.spherical,
                              yk_center_values(&centers, center));
    assert_ok(yk_centers_start(&centers, c.k));
    const yk_sweep sweep = {.name = "check",
                            .context = &centers,
                            .reads_rows = true,
                            .centers = &centers,
                            .state_bytes = state_bytes,
                            .scratch = scratch,
                            .map = c.ceilings ? assign_under_ceilings : assign_and_check};
    for (uint64_t round = 0; round < (c.ceilings ? 4U
                                      : c.tosses ? 12U
                                      : c.paired ? 8U
                                                 : 6U);
         round++) {
        assert_ok(yk_sweep_run(&points, &sweep));
        move_centers(&c, round, &centers);
    }
    yk_centers_close(&centers);
    yk_points_close(&points);
    yk_dataset_close(dataset);
    yk_runtime_destroy(runtime);
    free((void *)c.data.values);
}

static void every_stored_bound_holds_after_every_round(void **state)
{
    static const int64_t shapes[][3] = {{3, 40},  {3, 400},        {20, 330},     {67, 150},
                                        {90, 20}, {67, 150, true}, {90, 20, true}};
    for (int number = 0; number < sample_cases(56); number++) {
        const int64_t *shape = shapes[number % YK_COUNT(shapes)];
        const yk_row data = sample_rows((sample_kind)(number % SAMPLE_KINDS), (uint64_t)number, 0,
                                        700, shape[0], true);
        if (!use_level(number % 5))
            use_level(0);
        check_rounds((course){.data = data, .rows = 700, .k = shape[1], .paired = shape[2]});
    }
}

/* As refilled clusters do, and beyond what the screen or a row's unit can hold. */
static void bounds_hold_when_centers_jump_and_tie(void **state)
{
    for (int number = 0; number < sample_cases(4 * SAMPLE_KINDS); number++) {
        dice d = {.seed = 300 + (uint64_t)number};
        course c = {.rows = 130, .tosses = d.seed};
        c.paired = dice_unit(&d) < 0.8;
        c.spherical = dice_unit(&d) < 0.2;
        c.k = dice_between(&d, 2, 100);
        const int64_t columns = dice_between(&d, c.paired ? YK_NARROW_COLUMNS + 1 : 1, 100);
        c.data = sample_rows((sample_kind)(number % SAMPLE_KINDS), d.seed, 0, c.rows, columns,
                             dice_unit(&d) < 0.6);
        if (!use_level((int)dice_between(&d, 0, 4)))
            use_level(0);
        check_rounds(c);
    }
}

static void cells_and_unpacked_rows_find_the_nearest(void **state)
{
    for (int number = 0; number < sample_cases(8 * SAMPLE_KINDS); number++) {
        dice d = {.seed = 600 + (uint64_t)number};
        const bool in_cells = number % 2;
        course c = {.packing = in_cells ? YK_PACK_CELLS : YK_PACK_NONE, .tosses = d.seed};
        c.rows = in_cells ? dice_between(&d, 10, 900) : 130;
        c.spherical = in_cells && dice_unit(&d) < 0.2;
        c.k = dice_between(&d, 2, in_cells ? yk_min(c.rows, 60) : YK_DIRECT_MOST);
        const int64_t columns =
            in_cells ? dice_between(&d, 1, YK_CELL_COLUMNS) : dice_between(&d, 16, 100);
        c.data = sample_rows((sample_kind)(number % SAMPLE_KINDS), d.seed, 0, c.rows, columns,
                             !in_cells || dice_unit(&d) < 0.6);
        if (!use_level((int)dice_between(&d, 0, 4)))
            use_level(0);
        check_rounds(c);
    }
}

static void only_rows_beyond_their_ceilings_are_skipped(void **state)
{
    for (int paired = 0; paired < 2; paired++) {
        skipped_rows = 0;
        for (int number = 0; number < sample_cases(SAMPLE_KINDS); number++) {
            course c = {.rows = CEILING_ROWS,
                        .k = 60,
                        .ceilings = true,
                        .paired = paired,
                        .tosses = 900 + (uint64_t)number};
            c.data =
                sample_rows((sample_kind)(number % SAMPLE_KINDS), c.tosses, 0, c.rows, 70, true);
            use_level(0);
            check_rounds(c);
        }
        assert_true(skipped_rows > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_stored_bound_holds_after_every_round),
        cmocka_unit_test(bounds_hold_when_centers_jump_and_tie),
        cmocka_unit_test(only_rows_beyond_their_ceilings_are_skipped),
        cmocka_unit_test(cells_and_unpacked_rows_find_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
