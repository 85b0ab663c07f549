/* k-means|| (Bahmani and others, 2012): each pass draws about k rows at once, in proportion to
 * their squared distance from the candidates so far. Greedy k-means++ then chooses among the
 * candidates, each weighted by the rows nearest to it. */
#include "jobs/kmeans/seed.h"

#include "base/random.h"
#include "jobs/kmeans/subset.h"
#include "jobs/kmeans/sweep.h"
#include "math/total.h"

#include <stdlib.h>
#include <string.h>

enum {
    PASSES = 5,
    MOST_PASSES = 64, /* while repeats and outliers leave too few distinct candidates */
    FEWEST_DRAWS = 64,
    STATE_BYTES = sizeof(double) + sizeof(int32_t) /* each row's distance, then its candidate */
};

typedef struct scalable {
    yk_points *points;
    yk_subset candidates;
    int64_t *weights; /* per candidate */
    yk_centers fresh; /* the last pass's draws, which are the last of the candidates */
    int64_t *drawn;
    int64_t drawn_count;
    int64_t capacity; /* of `fresh` and `drawn` */
    yk_total cost;    /* the sum of the distances */
    double odds;      /* a row is drawn with this times its share of the cost */
    double cost_value;
    uint64_t seed;
} scalable;

typedef struct partial {
    yk_total cost;
    const int32_t *owners;
} partial;

static size_t measuring_scratch(void *context, const yk_piece *piece)
{
    (void)context;
    (void)piece;
    return sizeof(partial);
}

static yk_status keep_nearer(void *context, yk_visit *visit, const int32_t *labels,
                             const double *distances)
{
    const scalable *s = context;
    const int64_t rows = visit->piece->rows;
    void *state;
    YK_TRY(yk_visit_new_state(visit, STATE_BYTES, &state));
    double *nearest = state;
    int32_t *owners = (int32_t *)(nearest + rows);
    partial *part = visit->scratch;
    *part = (partial){.owners = owners};
    const double *before = visit->state;
    for (int64_t row = 0; row < rows; row++) {
        nearest[row] = distances[row];
        owners[row] = (int32_t)(s->candidates.rows - s->fresh.k) + labels[row];
        if (before && before[row] <= nearest[row]) {
            nearest[row] = before[row];
            owners[row] = ((const int32_t *)(before + rows))[row];
        }
        yk_total_add(&part->cost, nearest[row]);
    }
    return YK_OK;
}

static yk_status weigh(void *context, yk_visit *visit)
{
    scalable *s = context;
    const partial *part = visit->scratch;
    yk_total_merge(&s->cost, &part->cost);
    for (int64_t row = 0; row < visit->piece->rows; row++)
        s->weights[part->owners[row]]++;
    return YK_OK;
}

/* Makes candidates of the rows drawn, and brings the distances, weights and cost up to date. */
static yk_status adopt_drawn(scalable *s, int64_t pass)
{
    yk_points *points = s->points;
    YK_TRY(yk_subset_add(&s->candidates, points, s->drawn, s->drawn_count, true));
    YK_TRY(yk_points_gather(points, s->drawn, s->drawn_count, s->fresh.values));
    YK_TRY(yk_centers_start(&s->fresh, s->drawn_count));
    free(s->weights);
    s->weights = yk_calloc((size_t)s->candidates.rows, sizeof *s->weights);
    if (!s->weights)
        return YK_ENOMEM;
    s->cost = (yk_total){0};
    const yk_sweep sweep = {
        .name = "k-means|| distances",
        .context = s,
        .reads_rows = true,
        .centers = &s->fresh,
        .state_bytes = STATE_BYTES,
        .progress = {.stage = "seeding", .round = pass + 1, .rounds = yk_max(pass, PASSES) + 1},
        .scratch = measuring_scratch,
        .measured = keep_nearer,
        .merge = weigh};
    YK_TRY(yk_sweep_run(points, &sweep));
    s->cost_value = yk_total_value(&s->cost);
    return YK_OK;
}

/* The scratch is a count, and then that many rows. */
static size_t drawing_scratch(void *context, const yk_piece *piece)
{
    (void)context;
    return (size_t)(piece->rows + 1) * sizeof(int64_t);
}

static yk_status draw(void *context, yk_visit *visit)
{
    const scalable *s = context;
    const double *nearest = visit->state;
    int64_t *list = visit->scratch;
    list[0] = 0;
    for (int64_t row = 0; row < visit->piece->rows; row++) {
        const int64_t number = visit->piece->first + row;
        if (yk_random_unit(s->seed, (uint64_t)number) < nearest[row] / s->cost_value * s->odds)
            list[++list[0]] = number;
    }
    return YK_OK;
}

static yk_status keep_drawn(void *context, yk_visit *visit)
{
    scalable *s = context;
    const int64_t *list = visit->scratch;
    for (int64_t i = 1; i <= list[0] && s->drawn_count < s->capacity; i++)
        s->drawn[s->drawn_count++] = list[i];
    return YK_OK;
}

/* A repeated candidate is nearest to no row. */
static int64_t distinct_candidates(const scalable *s)
{
    int64_t count = 0;
    for (int64_t i = 0; i < s->candidates.rows; i++)
        count += s->weights[i] > 0;
    return count;
}

static yk_status gather_candidates(scalable *s, int64_t k, uint64_t seed)
{
    s->drawn[0] = yk_random_below(seed, 0, s->points->rows);
    s->drawn_count = 1;
    YK_TRY(adopt_drawn(s, 0));
    for (int64_t pass = 1; pass <= MOST_PASSES && s->cost_value > 0; pass++) {
        if (pass > PASSES && distinct_candidates(s) >= 3 * k)
            break;
        s->seed = yk_random(seed, (uint64_t)pass);
        s->drawn_count = 0;
        const yk_sweep sweep = {.name = "k-means|| draws",
                                .context = s,
                                .merge_mode = YK_MERGE_ORDERED,
                                .scratch = drawing_scratch,
                                .map = draw,
                                .merge = keep_drawn};
        YK_TRY(yk_sweep_run(s->points, &sweep));
        if (s->drawn_count)
            YK_TRY(adopt_drawn(s, pass));
    }
    return YK_OK;
}

static yk_status choose_among(const scalable *s, int64_t k, uint64_t seed, double *values)
{
    yk_runtime *runtime = s->points->runtime;
    yk_dataset *dataset;
    YK_TRY(
        yk_dataset_from_blocks(runtime, s->candidates.blocks, s->candidates.block_count, &dataset));
    yk_points points = {0};
    yk_status status = yk_points_open(runtime, dataset, false, YK_SEED_STATE_BYTES, &points);
    if (status == YK_OK) {
        yk_points_keep_packed(&points, 0);
        status = yk_seed_greedy(&points, s->weights, k, seed, values);
    }
    yk_points_close(&points);
    yk_dataset_close(dataset);
    return status;
}

yk_status yk_seed_scalable(yk_points *points, int64_t k, uint64_t seed, double *values)
{
    const int64_t draws = yk_max(k, FEWEST_DRAWS);
    /* Six standard deviations above the number that a pass expects. */
    scalable s = {.points = points,
                  .odds = (double)draws,
                  .capacity = draws + 6 * (int64_t)sqrt((double)draws)};
    s.drawn = yk_calloc((size_t)s.capacity, sizeof *s.drawn);
    yk_status status = s.drawn ? yk_centers_open(points, s.capacity, &s.fresh) : YK_ENOMEM;
    if (status == YK_OK)
        status = gather_candidates(&s, k, yk_random(seed, 0));
    yk_points_forget(points);
    yk_centers_close(&s.fresh);
    if (status == YK_OK)
        status = distinct_candidates(&s) >= k
                     ? choose_among(&s, k, yk_random(seed, 1), values)
                     : yk_seed_greedy(points, NULL, k, yk_random(seed, 1), values);
    yk_subset_close(&s.candidates);
    free(s.weights);
    free(s.drawn);
    return status;
}
