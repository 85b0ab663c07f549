/* k-means|| (Bahmani and others, 2012): each pass draws about k rows at once, in proportion to
 * their squared distance from the candidates so far. Greedy k-means++ then chooses among the
 * candidates, each weighted by the rows nearest to it. Its rounds are logged, so a resumed run goes
 * through them again without the work. */
#include "jobs/kmeans/seed.h"

#include "base/random.h"
#include "jobs/kmeans/draw.h"
#include "jobs/kmeans/sweep.h"
#include "math/total.h"

#include <stdlib.h>
#include <string.h>

enum {
    PASSES = 5,
    MOST_PASSES = 64, /* while repeats and outliers leave too few distinct candidates */
    FEWEST_DRAWS = 64
};

/* What some rows come to. */
typedef struct weighing {
    yk_total cost;     /* the sum of their distances */
    int64_t weights[]; /* per candidate, the shares of the rows nearest to it */
} weighing;

static size_t weighing_bytes(const yk_station *station)
{
    return sizeof(weighing) + (size_t)station->rows.rows * sizeof(int64_t);
}

/* The last pass's draws are set aside, and are the last of the candidates. */
static yk_status add_candidates(yk_station *station, const yk_order *order)
{
    const int64_t count = (int64_t)(order->body_bytes / yk_station_bytes(station, 1));
    YK_TRY(yk_subset_add(&station->rows, &station->points, order->body, count,
                         station->rows.rows + count));
    yk_station_copy(station->aside.values, order);
    return yk_centers_start(&station->aside, count);
}

const yk_duty yk_duty_candidates = {.begin = add_candidates};

typedef struct weigher {
    yk_intake intake;
    weighing *found;
} weigher;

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
    void *state;
    YK_TRY(yk_seed_take_in(&((const weigher *)context)->intake, visit, labels, distances, &state));
    const double *nearest = state;
    partial *part = visit->scratch;
    *part = (partial){.owners = (const int32_t *)(nearest + visit->piece->rows)};
    for (int64_t row = 0; row < visit->piece->rows; row++)
        yk_total_add(&part->cost,
                     yk_weigh(visit->points->weights, visit->piece->first + row, nearest[row]));
    return YK_OK;
}

static yk_status count_owners(void *context, yk_visit *visit)
{
    weighing *found = ((const weigher *)context)->found;
    const partial *part = visit->scratch;
    yk_total_merge(&found->cost, &part->cost);
    for (int64_t row = 0; row < visit->piece->rows; row++)
        found->weights[part->owners[row]] +=
            yk_weight_shares(visit->points->weights, visit->piece->first + row);
    return YK_OK;
}

static yk_status weigh(yk_station *station, const yk_order *order)
{
    (void)order;
    weigher w = {.intake = {.first = station->rows.rows - station->aside.k, .owners = true}};
    YK_TRY(yk_seed_catch_up(station, w.intake.first, true));
    if (!(w.found = yk_calloc(1, weighing_bytes(station))))
        return YK_ENOMEM;
    const yk_sweep sweep = {.name = "k-means|| distances",
                            .context = &w,
                            .reads_rows = true,
                            .centers = &station->aside,
                            .improves = true,
                            .state_bytes = YK_SEED_STATE_BYTES,
                            .stamp = station->rows.rows,
                            .scratch = measuring_scratch,
                            .measured = keep_nearer,
                            .merge = count_owners};
    yk_status status = yk_sweep_run(&station->points, &sweep);
    if (status == YK_OK)
        status = yk_lease_add(station->points.lease, w.found, weighing_bytes(station));
    free(w.found);
    return status;
}

const yk_duty yk_duty_weigh = {.name = "k-means|| distances", .work = weigh};

/* A row is drawn with `odds` times its share of the cost. Only the first `most` count. */
typedef struct election {
    uint64_t seed;
    double cost, odds;
    int64_t most;
} election;

typedef struct elector {
    const election *terms;
    int64_t *drawn;
    int64_t count;
} elector;

/* The scratch is a count, and then that many rows. */
static size_t drawing_scratch(void *context, const yk_piece *piece)
{
    (void)context;
    return (size_t)(piece->rows + 1) * sizeof(int64_t);
}

static yk_status draw(void *context, yk_visit *visit)
{
    const election *terms = ((const elector *)context)->terms;
    const double *nearest = visit->state;
    int64_t *list = visit->scratch;
    list[0] = 0;
    for (int64_t row = 0; row < visit->piece->rows; row++) {
        const int64_t number = visit->piece->first + row;
        if (yk_random_unit(terms->seed, (uint64_t)number) <
            yk_weigh(visit->points->weights, number, nearest[row]) / terms->cost * terms->odds)
            list[++list[0]] = number;
    }
    return YK_OK;
}

static yk_status keep_drawn(void *context, yk_visit *visit)
{
    elector *e = context;
    const int64_t *list = visit->scratch;
    for (int64_t i = 1; i <= list[0] && e->count < e->terms->most; i++)
        e->drawn[e->count++] = list[i];
    return YK_OK;
}

static yk_status elect(yk_station *station, const yk_order *order)
{
    YK_TRY(yk_seed_catch_up(station, station->rows.rows, true));
    elector e = {.terms = order->head};
    if (!(e.drawn = yk_calloc((size_t)e.terms->most, sizeof *e.drawn)))
        return YK_ENOMEM;
    const yk_sweep sweep = {.name = "k-means|| draws",
                            .context = &e,
                            .merge_mode = YK_MERGE_ORDERED,
                            .scratch = drawing_scratch,
                            .map = draw,
                            .merge = keep_drawn};
    yk_status status = yk_sweep_run(&station->points, &sweep);
    if (status == YK_OK)
        status = yk_draw_hand_in(station, e.drawn, e.count);
    free(e.drawn);
    return status;
}

const yk_duty yk_duty_elect = {.name = "k-means|| draws", .work = elect};

/* The leader. It collects a pass's draws in the values of the centres aside. */
typedef struct scalable {
    yk_station *station;
    election terms;
    int64_t drawn;
    weighing *all;
} scalable;

static yk_status absorb_draws(void *context, const void *part, size_t bytes)
{
    scalable *s = context;
    const int64_t count =
        yk_min((int64_t)(bytes / yk_station_bytes(s->station, 1)), s->terms.most - s->drawn);
    memcpy(yk_center_values(&s->station->aside, s->drawn), part,
           yk_station_bytes(s->station, count));
    s->drawn += count;
    return YK_OK;
}

static yk_status absorb_weights(void *context, const void *part, size_t bytes)
{
    const scalable *s = context;
    YK_TRY(yk_station_check_part(bytes == weighing_bytes(s->station)));
    yk_total cost;
    yk_total_merge(&s->all->cost, memcpy(&cost, part, sizeof cost));
    const int64_t *weights = (const int64_t *)((const char *)part + sizeof cost);
    for (int64_t i = 0; i < s->station->rows.rows; i++)
        s->all->weights[i] += weights[i];
    return YK_OK;
}

/* Makes candidates of the rows drawn, and brings the distances, weights and cost up to date. */
static yk_status adopt_drawn(scalable *s, int64_t pass)
{
    yk_station *station = s->station;
    YK_TRY(yk_station_tell(station, (yk_order){.duty = &yk_duty_candidates,
                                               .body = station->aside.values,
                                               .body_bytes = yk_station_bytes(station, s->drawn)}));
    free(s->all);
    if (!(s->all = yk_calloc(1, weighing_bytes(station))))
        return YK_ENOMEM;
    const yk_leased_round round = {
        .absorb = absorb_weights,
        .context = s,
        .logged = 2 * pass + 1,
        .progress = {.stage = "seeding", .round = pass + 1, .rounds = yk_max(pass, PASSES) + 1}};
    YK_TRY(yk_station_round(station, (yk_order){.duty = &yk_duty_weigh}, round));
    s->terms.cost = yk_total_value(&s->all->cost);
    return YK_OK;
}

/* A repeated candidate is nearest to no row. */
static int64_t distinct_candidates(const scalable *s)
{
    int64_t count = 0;
    for (int64_t i = 0; i < s->station->rows.rows; i++)
        count += s->all->weights[i] > 0;
    return count;
}

static yk_status gather_candidates(scalable *s, int64_t k, uint64_t seed)
{
    yk_station *station = s->station;
    YK_TRY(yk_seed_begin(station, s->terms.most, false));
    const int64_t first = yk_weights_draw(station->points.weights, station->points.rows, seed, 0);
    YK_TRY(yk_points_gather(&station->points, &first, 1, station->aside.values));
    s->drawn = 1;
    YK_TRY(adopt_drawn(s, 0));
    for (int64_t pass = 1; pass <= MOST_PASSES && s->terms.cost > 0; pass++) {
        if (pass > PASSES && distinct_candidates(s) >= 3 * k)
            break;
        s->terms.seed = yk_random(seed, (uint64_t)pass);
        s->drawn = 0;
        const yk_leased_round round = {
            .absorb = absorb_draws, .context = s, .ordered = true, .logged = 2 * pass};
        YK_TRY(yk_station_round(station, (yk_order){.duty = &yk_duty_elect, YK_HEAD(s->terms)},
                                round));
        if (s->drawn)
            YK_TRY(adopt_drawn(s, pass));
    }
    return YK_OK;
}

typedef struct chooser {
    yk_station station;
    uint64_t seed;
} chooser;

static yk_status lead_choice(void *context)
{
    chooser *c = context;
    return yk_seed_greedy(&c->station, c->station.k, c->seed);
}

/* A step on so few rows is over before a message would arrive, so rank 0 does it alone. */
static yk_status choose_among(const scalable *s, const yk_station_options *options, uint64_t seed)
{
    chooser c = {.seed = seed};
    yk_status status = yk_station_open(s->station->points.runtime, options, &c.station);
    c.station.seeds = s->station->seeds;
    c.station.weights = s->all->weights;
    if (status == YK_OK) {
        yk_points_keep_packed(&c.station.points, 0);
        status = yk_station_run(&c.station, lead_choice, &c);
    }
    yk_station_close(&c.station);
    return status;
}

static yk_status choose(const scalable *s, int64_t k, uint64_t seed)
{
    yk_station *station = s->station;
    if (distinct_candidates(s) < k)
        return yk_seed_greedy(station, k, seed);
    yk_points_forget(&station->points);
    yk_centers_close(&station->aside);
    yk_dataset *candidates;
    YK_TRY(yk_dataset_from_blocks(station->points.runtime, station->rows.blocks,
                                  station->rows.block_count, &candidates));
    yk_station_options options = {
        .dataset = candidates, .k = k, .state_bytes = YK_SEED_STATE_BYTES, .local = true};
    yk_status status =
        yk_kmeans_journal(station->journal, "candidates", NULL, NULL, &options.journal);
    if (status == YK_OK)
        status = yk_kmeans_conclude(options.journal, choose_among(s, &options, seed));
    yk_dataset_close(candidates);
    return status;
}

yk_status yk_seed_scalable(yk_station *station, int64_t k, uint64_t seed)
{
    const int64_t draws = yk_max(k, FEWEST_DRAWS);
    /* Six standard deviations above the number that a pass expects. */
    scalable s = {
        .station = station,
        .terms = {.odds = (double)draws, .most = draws + 6 * (int64_t)sqrt((double)draws)}};
    yk_status status = gather_candidates(&s, k, yk_random(seed, 0));
    if (status == YK_OK)
        status = choose(&s, k, yk_random(seed, 1));
    free(s.all);
    return status;
}
