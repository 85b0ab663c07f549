/* Greedy k-means++, as in scikit-learn: each step draws a few trial rows in proportion to their
 * squared distance from the centres so far, and keeps the one that lowers the total most.
 *
 * A row's chance is that distance rounded down to an integer, so totals are exact in any order.
 * A step is one sweep, which leaves each row its distance and marks for the trials that are nearer;
 * the next sweep takes the winner's distance where it is marked. */
#include "jobs/kmeans/seed.h"

#include "base/random.h"
#include "jobs/kmeans/sweep.h"
#include "math/minkowski.h"

#include <string.h>

enum {
    CHUNK_ROWS = 256,
    STATE_BYTES = sizeof(double) + sizeof(uint16_t),
    PRECISE_BITS = 48 /* a total below this has lost too much to rounding, and is rescaled */
};

typedef __uint128_t wide;

typedef struct tally {
    wide total;           /* of a piece's chances */
    wide gains[YK_STRIP]; /* what each trial would take from it */
} tally;

typedef struct greedy {
    yk_points *points;
    const int64_t *weights;
    yk_centers trials;
    int trial_count;      /* 0 in a sweep that only takes in the newest centre */
    const double *newest; /* centre */
    unsigned newest_mark;
    double scale; /* of chances */
    tally *tallies;
} greedy;

typedef struct partial {
    wide gains[YK_STRIP];
    float lowers[CHUNK_ROWS * YK_STRIP];
    float limits[CHUNK_ROWS];
    int32_t list[CHUNK_ROWS + YK_LIST_SLACK];
    yk_doubts doubts;
} partial;

static uint64_t chance_of(const greedy *g, int64_t row, double distance)
{
    return (uint64_t)(int64_t)(distance * g->scale * (g->weights ? (double)g->weights[row] : 1));
}

/* A row's squared distance from the centres so far, the newest included. */
static double nearest_of(const greedy *g, const yk_visit *visit, int64_t row)
{
    const double *nearest = visit->state;
    if (nearest && !(((const uint16_t *)(nearest + visit->piece->rows))[row] & g->newest_mark))
        return nearest[row];
    return g->points->kernels->squared(g->newest, yk_visit_row(visit, row));
}

static size_t scratch(void *context, const yk_piece *piece)
{
    (void)context;
    (void)piece;
    return sizeof(partial);
}

/* Gives the row's marks, from a lower bound per trial. */
static uint16_t try_row(const greedy *g, const yk_visit *visit, int64_t row, double nearest,
                        const float *lowers, float limit)
{
    partial *part = visit->scratch;
    const int64_t number = visit->piece->first + row;
    const yk_row values = yk_visit_row(visit, row);
    unsigned marks = 0;
    for (int trial = 0; trial < g->trial_count; trial++) {
        if (lowers[g->trials.slot_of[trial]] > limit)
            continue;
        const double distance =
            g->points->kernels->squared(yk_center_values(&g->trials, trial), values);
        part->doubts.pairs += distance >= nearest;
        if (distance < nearest) {
            marks |= 1U << trial;
            part->gains[trial] += chance_of(g, number, nearest) - chance_of(g, number, distance);
        }
    }
    part->doubts.rows += marks == 0;
    return (uint16_t)marks;
}

static yk_status try_chunk(const greedy *g, const yk_visit *visit, int64_t first, int64_t count,
                           const double *nearest, uint16_t *marks)
{
    const yk_points *points = g->points;
    const double units = points->frame.scale * points->frame.scale;
    partial *part = visit->scratch;
    const yk_product product = {.layout = &points->layout,
                                .rows = yk_packed_at(&points->layout, visit->packed, first),
                                .strips = yk_task_side_data(visit->task, 0),
                                .strip_count = 1};
    YK_TRY(yk_visit_pack(visit, first, count));
    for (int32_t i = 0; i < count; i++) {
        part->list[i] = i;
        part->limits[i] = yk_float_above(nearest[first + i] * units);
    }
    points->kernels->bounds(&product, part->list, count, part->lowers, YK_STRIP);
    const int64_t near = points->kernels->any_within(part->lowers, part->limits, count, part->list);
    for (int64_t i = 0; i < near; i++) {
        const int64_t at = part->list[i];
        if (i + 1 < near)
            yk_visit_prefetch(visit, first + part->list[i + 1]);
        marks[first + at] = try_row(g, visit, first + at, nearest[first + at],
                                    part->lowers + at * YK_STRIP, part->limits[at]);
    }
    return YK_OK;
}

static yk_status map(void *context, yk_visit *visit)
{
    const greedy *g = context;
    const int64_t rows = visit->piece->rows;
    partial *part = visit->scratch;
    memset(part->gains, 0, sizeof part->gains);
    part->doubts = (yk_doubts){0};
    void *state;
    YK_TRY(yk_visit_new_state(visit, STATE_BYTES, &state));
    double *nearest = state;
    uint16_t *marks = memset(nearest + rows, 0, (size_t)rows * sizeof *marks);
    for (int64_t row = 0; row < rows; row++)
        nearest[row] = nearest_of(g, visit, row);
    for (int64_t first = 0; g->trial_count && first < rows; first += CHUNK_ROWS)
        YK_TRY(try_chunk(g, visit, first, yk_min(CHUNK_ROWS, rows - first), nearest, marks));
    /* Early steps have the most doubts, and the rounds after seeding keep the precision. */
    visit->gave_up = yk_points_too_coarse(g->points, &part->doubts, rows, (int64_t)8 * YK_STRIP);
    return YK_OK;
}

static yk_status merge(void *context, yk_visit *visit)
{
    const greedy *g = context;
    const partial *part = visit->scratch;
    memcpy(g->tallies[visit->piece - g->points->pieces.at].gains, part->gains, sizeof part->gains);
    return YK_OK;
}

static yk_status run_sweep(greedy *g, int trial_count)
{
    g->trial_count = trial_count;
    const yk_sweep sweep = {.name = "k-means++",
                            .context = g,
                            .merge_mode = YK_MERGE_CONCURRENT,
                            .reads_rows = true,
                            .centers = trial_count ? &g->trials : NULL,
                            .state_bytes = STATE_BYTES,
                            .scratch = scratch,
                            .map = map,
                            .merge = merge};
    return yk_sweep_run(g->points, &sweep);
}

static wide total_chance(const greedy *g)
{
    wide total = 0;
    for (int64_t i = 0; i < g->points->pieces.count; i++)
        total += g->tallies[i].total;
    return total;
}

/* Counts each piece's chances at the present scale, and finds the largest distance. */
static yk_status recount(greedy *g, double *largest)
{
    for (int64_t i = 0; i < g->points->pieces.count; i++) {
        const yk_piece *piece = &g->points->pieces.at[i];
        const void *state;
        YK_TRY(yk_runtime_check(g->points->runtime));
        YK_TRY(yk_block_pin(piece->state, &state));
        const double *nearest = state;
        wide total = 0;
        for (int64_t row = 0; row < piece->rows; row++) {
            *largest = nearest[row] > *largest ? nearest[row] : *largest;
            total += chance_of(g, piece->first + row, nearest[row]);
        }
        g->tallies[i].total = total;
        yk_block_unpin(piece->state);
    }
    return YK_OK;
}

/* Chooses the scale that keeps every chance just below 2^62. */
static yk_status rescale(greedy *g)
{
    YK_TRY(run_sweep(g, 0));
    double largest = 0x1p-900;
    int64_t heaviest = 1;
    for (int64_t row = 0; g->weights && row < g->points->rows; row++)
        heaviest = yk_max(heaviest, g->weights[row]);
    g->scale = 0;
    YK_TRY(recount(g, &largest));
    g->scale = ldexp(1, 60 - ilogb(largest) - ilogb((double)heaviest));
    return recount(g, &largest);
}

/* The row in which the running total of chances passes `target`. */
static yk_status find_row(const greedy *g, wide target, double *spare_row, int64_t *found)
{
    int64_t index = 0;
    for (; target >= g->tallies[index].total; index++)
        target -= g->tallies[index].total;
    yk_piece *piece = &g->points->pieces.at[index];
    yk_visit visit = {.points = g->points, .piece = piece};
    visit.row = spare_row;
    const void *rows;
    YK_TRY(yk_block_pin(piece->block, &rows));
    const yk_status status = yk_block_pin(piece->state, &visit.state);
    if (status == YK_OK) {
        visit.rows = yk_piece_rows(piece, rows);
        int64_t row = 0;
        for (wide total = 0; total <= target; row++)
            total += chance_of(g, piece->first + row, nearest_of(g, &visit, row));
        *found = piece->first + row - 1;
        yk_block_unpin(piece->state);
    }
    yk_block_unpin(piece->block);
    return status;
}

/* Chooses one more centre, and writes it to `center`. */
static yk_status step(greedy *g, int trial_count, uint64_t seed, double *center)
{
    yk_points *points = g->points;
    if (total_chance(g) >> PRECISE_BITS == 0)
        YK_TRY(rescale(g));
    const wide total = total_chance(g);
    int64_t rows[YK_STRIP];
    for (int trial = 0; trial < trial_count; trial++) {
        const wide draw = (wide)yk_random(seed, trial) << 64 | yk_random(seed, YK_STRIP + trial);
        if (total)
            YK_TRY(find_row(g, draw % total, center, &rows[trial]));
        else /* the distances have all underflowed */
            rows[trial] = yk_random_below(seed, trial, points->rows);
    }
    YK_TRY(yk_points_gather(points, rows, trial_count, g->trials.values));
    YK_TRY(yk_centers_start(&g->trials, trial_count));
    YK_TRY(run_sweep(g, trial_count));

    wide gains[YK_STRIP] = {0};
    int winner = 0;
    for (int trial = 0; trial < trial_count; trial++) {
        for (int64_t i = 0; i < points->pieces.count; i++)
            gains[trial] += g->tallies[i].gains[trial];
        winner = gains[trial] > gains[winner] ? trial : winner;
    }
    for (int64_t i = 0; i < points->pieces.count; i++)
        g->tallies[i].total -= g->tallies[i].gains[winner];
    g->newest = memcpy(center, yk_center_values(&g->trials, winner),
                       (size_t)points->columns * sizeof *center);
    g->newest_mark = 1U << winner;
    return YK_OK;
}

static int64_t first_row(const greedy *g, uint64_t seed)
{
    if (!g->weights)
        return yk_random_below(seed, 0, g->points->rows);
    int64_t total = 0;
    for (int64_t row = 0; row < g->points->rows; row++)
        total += g->weights[row];
    int64_t row = 0;
    for (int64_t target = yk_random_below(seed, 0, total); target >= g->weights[row]; row++)
        target -= g->weights[row];
    return row;
}

static yk_status choose(greedy *g, int64_t k, uint64_t seed, double *values)
{
    yk_points *points = g->points;
    /* Weighted rows are few, so a full strip of trials costs little and chooses better. */
    const int trial_count =
        g->weights ? YK_STRIP : (int)yk_min(YK_STRIP, 2 + (int64_t)(yk_log2((double)k) * YK_LN2));
    memset(g->tallies, 0, (size_t)points->pieces.count * sizeof *g->tallies);
    YK_TRY(yk_centers_open(points, trial_count, &g->trials));
    g->trials.bare = false; /* no device takes part */
    YK_TRY(yk_points_gather(points, &(int64_t){first_row(g, seed)}, 1, values));
    g->newest = values;
    for (int64_t center = 1; center < k; center++) {
        YK_TRY(step(g, trial_count, yk_random(seed, (uint64_t)center),
                    values + center * points->columns));
        yk_runtime_report(
            points->runtime,
            &(yk_progress){.stage = "seeding", .unit = "centres", .done = center + 1, .total = k});
    }
    return YK_OK;
}

yk_status yk_seed_greedy(yk_points *points, const int64_t *weights, int64_t k, uint64_t seed,
                         double *values)
{
    void *tallies;
    YK_TRY(yk_memory_alloc(points->memory, (size_t)points->pieces.count * sizeof(tally), "seeding",
                           &tallies));
    greedy g = {.points = points, .weights = weights, .tallies = tallies};
    const yk_status status = choose(&g, k, seed, values);
    yk_points_forget(points);
    yk_centers_close(&g.trials);
    yk_memory_free(points->memory, tallies);
    return status;
}
