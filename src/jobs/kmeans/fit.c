/* The leader's course through the restarts, which it can take up again at any stage. */
#include "jobs/kmeans/fit.h"

#include "base/random.h"
#include "jobs/kmeans/auto_init.h"
#include "jobs/kmeans/cells.h"
#include "jobs/kmeans/draw.h"
#include "jobs/kmeans/lloyd.h"
#include "jobs/kmeans/model.h"
#include "jobs/kmeans/seed.h"
#include "yoke/cluster.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_ROUNDS = 30
};

enum {
    SEEDING,
    ITERATING,
    JUDGING,
    STAGES
};

typedef struct fitter {
    const yk_fit *fit;
    yk_station station;
    yk_survey survey;
    int64_t restart;
    int64_t stage;
    yk_outcome outcome;
} fitter;

/* Each stage of each restart has 2^32 numbers for its logged rounds, after those of the survey. */
static void enter(fitter *f, int64_t stage)
{
    f->stage = stage;
    f->station.log_base = (int64_t)((uint64_t)(f->restart * STAGES + stage + 1) << 32);
}

/* With the given centres, or with rows drawn by their weights. */
static yk_status seed_with_list(fitter *f, bool given, uint64_t seed)
{
    const int64_t k = f->fit->options->k;
    int64_t *rows = yk_calloc((size_t)k, sizeof *rows);
    if (!rows)
        return YK_ENOMEM;
    for (int64_t row = 0; row < k; row++)
        rows[row] = row;
    yk_points source = f->station.points;
    source.dataset = given ? f->fit->options->centers : source.dataset;
    yk_status status =
        given ? YK_OK : yk_weights_draw_distinct(source.weights, source.memory, k, seed, rows);
    if (status == YK_OK)
        status = yk_points_gather(&source, rows, k, f->station.seeds);
    free(rows);
    return status;
}

static yk_kmeans_init init_of(const yk_fit *fit)
{
    return fit->options->init != YK_INIT_AUTO
               ? fit->options->init
               : yk_kmeans_auto_init(yk_dataset_rows(fit->rows), yk_dataset_columns(fit->rows),
                                     fit->options->k);
}

static yk_status seed_centers(fitter *f)
{
    const yk_kmeans_options *options = f->fit->options;
    yk_station *station = &f->station;
    const uint64_t seed = yk_random(options->seed, (uint64_t)(YK_STREAM_RESTARTS + f->restart));
    const yk_kmeans_init init = init_of(f->fit);
    if (init == YK_INIT_GREEDY)
        return yk_seed_greedy(station, options->k, seed);
    if (init == YK_INIT_SCALABLE)
        return yk_seed_scalable(station, options->k, seed);
    if (init == YK_INIT_GIVEN || station->points.weights)
        return seed_with_list(f, init == YK_INIT_GIVEN, seed);
    return yk_draw_rows(station, options->k, seed, station->seeds);
}

/* The head of the news of the model, whose body is its centres. */
typedef struct summary {
    int64_t k;
    int64_t iterations;
    int64_t converged;
    double inertia;
} summary;

static yk_status adopt_model(yk_station *station, const yk_order *order)
{
    const summary *head = order->head;
    yk_kmeans_model *model = station->model;
    model->k = head->k;
    model->iterations = head->iterations;
    model->converged = head->converged;
    model->inertia = head->inertia;
    yk_station_copy(model->centers, order);
    return YK_OK;
}

const yk_duty yk_duty_model = {.begin = adopt_model};

/* Labels the rows with the present centres, which become the model's if they are the best yet. */
static yk_status judge(fitter *f)
{
    yk_station *station = &f->station;
    YK_TRY(yk_label(station, f->fit->labels, f->fit->labelled));
    if (f->restart > 0 && !(station->inertia < station->model->inertia))
        return YK_OK;
    const summary best = {.k = station->centers.k,
                          .iterations = f->outcome.iterations,
                          .converged = f->outcome.converged,
                          .inertia = station->inertia};
    return adopt_model(station, &(yk_order){YK_HEAD(best), .body = station->centers.values,
                                            .body_bytes = yk_station_bytes(station, best.k)});
}

static yk_status run_once(fitter *f)
{
    enter(f, f->stage);
    if (f->stage == SEEDING) {
        YK_TRY(seed_centers(f));
        enter(f, ITERATING);
    }
    YK_TRY(yk_station_place(&f->station, f->fit->options->k));
    if (f->stage == ITERATING) {
        YK_TRY(yk_lloyd_run(&f->station, &f->survey, f->fit->options, &f->outcome));
        enter(f, JUDGING);
    }
    return judge(f);
}

static yk_status save(void *context, yk_journal *journal)
{
    const fitter *f = context;
    const yk_kmeans_model *best = f->station.model;
    const int64_t values = best->k * best->columns;
    const int64_t place[] = {f->restart,           f->stage,         f->outcome.iterations,
                             f->outcome.converged, best->iterations, best->converged};
    YK_TRY(yk_journal_put(journal, "place", YK_ARRAY_I64, place, YK_COUNT(place)));
    if (f->stage != SEEDING)
        YK_TRY(yk_journal_put(journal, "centers", YK_ARRAY_F64, f->station.centers.values, values));
    if (f->restart == 0)
        return YK_OK;
    YK_TRY(yk_journal_put(journal, "best_inertia", YK_ARRAY_F64, &best->inertia, 1));
    return yk_journal_put(journal, "best_centers", YK_ARRAY_F64, best->centers, values);
}

static yk_status retell_round(void *context, int64_t key, const void *data, size_t bytes)
{
    (void)key;
    const yk_kmeans_options *options = ((const fitter *)context)->fit->options;
    YK_TRY(yk_station_check_part(bytes == sizeof(yk_kmeans_round)));
    if (options->on_round)
        options->on_round(options->context, data);
    return YK_OK;
}

static yk_status restore(fitter *f, yk_journal *journal)
{
    yk_kmeans_model *best = f->station.model;
    const int64_t values = best->k * best->columns;
    int64_t place[6];
    YK_TRY(yk_journal_get(journal, "place", YK_ARRAY_I64, place, YK_COUNT(place)));
    YK_TRY(yk_station_check_part((uint64_t)place[0] < (uint64_t)f->fit->options->restarts &&
                                 (uint64_t)place[1] < STAGES && place[2] >= 0));
    f->restart = place[0];
    f->stage = place[1];
    f->outcome = (yk_outcome){.iterations = place[2], .converged = place[3]};
    best->iterations = place[4];
    best->converged = place[5];
    if (f->stage != SEEDING)
        YK_TRY(yk_journal_get(journal, "centers", YK_ARRAY_F64, f->station.centers.values, values));
    if (f->restart > 0) {
        YK_TRY(yk_journal_get(journal, "best_inertia", YK_ARRAY_F64, &best->inertia, 1));
        YK_TRY(yk_journal_get(journal, "best_centers", YK_ARRAY_F64, best->centers, values));
    }
    return yk_journal_replay(journal, retell_round, f);
}

/* It ends within the last judging, so that a resumed run gets that one's labels from its log. */
static yk_status run_all(fitter *f, yk_journal *journal)
{
    if (yk_journal_resumed(journal))
        YK_TRY(restore(f, journal));
    YK_TRY(run_once(f));
    while (f->restart + 1 < f->fit->options->restarts) {
        f->restart++;
        f->stage = SEEDING;
        f->outcome = (yk_outcome){0};
        YK_TRY(run_once(f));
    }
    return yk_journal_finish(journal);
}

static yk_status keep_distinct(fitter *f, int64_t distinct)
{
    const yk_fit *fit = f->fit;
    yk_runtime_say(f->station.points.runtime, YK_LEVEL_WARNING,
                   "%s%s has only %" PRId64 " distinct row%s%s, fewer than k = %" PRId64
                   "; each is a cluster of its own",
                   fit->rows == fit->data ? "" : "the sample of ", yk_dataset_name(fit->data),
                   distinct, distinct == 1 ? "" : "s", fit->weights ? " with a weight" : "",
                   fit->options->k);
    f->outcome.converged = true;
    enter(f, JUDGING);
    YK_TRY(yk_station_place(&f->station, distinct));
    return judge(f);
}

static yk_status cluster(fitter *f)
{
    yk_station *station = &f->station;
    int64_t distinct;
    YK_TRY(yk_survey_run(station, f->fit->options->tol > 0, &f->survey));
    YK_TRY(yk_survey_distinct(&station->points, station->k, station->centers.values, &distinct));
    if (distinct < station->k)
        return keep_distinct(f, distinct);
    yk_journal *journal;
    YK_TRY(yk_kmeans_journal(station->journal, "runs", save, f, &journal));
    station->journal = journal;
    const yk_status status = run_all(f, journal);
    yk_journal_close(journal);
    return status;
}

static yk_status lead(void *context)
{
    fitter *f = context;
    YK_TRY(cluster(f));
    const yk_kmeans_model *model = f->station.model;
    const summary best = {model->k, model->iterations, model->converged, model->inertia};
    const yk_order news = {.duty = &yk_duty_model,
                           YK_HEAD(best),
                           .body = model->centers,
                           .body_bytes = yk_station_bytes(&f->station, model->k)};
    return yk_station_announce(&f->station, news);
}

/* Whether so many bytes for each row stay in memory. yk_points_keep_packed() keeps half of the
 * packed rows that would fit. */
static bool has_room(yk_runtime *runtime, const yk_fit *fit, size_t state_bytes,
                     size_t packed_bytes)
{
    const size_t centers = yk_centers_bytes(fit->options->k, yk_dataset_columns(fit->rows));
    const double rows =
        (double)yk_dataset_rows(fit->rows) / yk_cluster_size(yk_runtime_cluster(runtime));
    const double state = rows * (double)state_bytes, packed = rows * (double)packed_bytes;
    const double room = (double)yk_memory_available(yk_runtime_memory(runtime));
    return state + 2 * packed + 5 * (double)centers <= room &&
           (!fit->options->cache || state + packed <= (double)fit->options->cache);
}

static yk_status equip(yk_runtime *runtime, const yk_fit *fit, yk_station *station)
{
    const yk_kmeans_options *options = fit->options;
    const int64_t k = options->k, columns = yk_dataset_columns(fit->rows);
    /* A bound for each pair pays while a row's take at most twice its floats. */
    const bool paired = yk_centers_pair_well(k, columns) && k <= 4 * columns &&
                        has_room(runtime, fit, yk_assignment_row_bytes(k, columns, true),
                                 (size_t)columns + sizeof(yk_packed));
    const bool keeps_cells =
        columns <= YK_CELL_COLUMNS &&
        has_room(runtime, fit, YK_SEED_STATE_BYTES, yk_cells_bytes(1024, columns) / 1024 + 1);
    const int64_t passes = yk_min(options->max_iter, USUAL_ROUNDS) + 1;
    const size_t row_bytes = yk_assignment_row_bytes(k, columns, paired);
    const yk_station_options wanted = {.dataset = fit->rows,
                                       .weights = fit->weights,
                                       .spherical = options->spherical,
                                       .k = k,
                                       .state_bytes =
                                           (size_t)yk_max((int64_t)row_bytes, YK_SEED_STATE_BYTES),
                                       .journal = fit->journal};
    YK_TRY(yk_station_open(runtime, &wanted, station));
    yk_points *points = &station->points;
    const size_t state = (size_t)(points->rows / station->ranks) * points->state_bytes;
    if (k > 1)
        yk_points_keep_packed(points,
                              (station->alone ? 3 : 5) * yk_centers_bytes(k, columns) + state);
    if (options->cache && options->cache < points->packed_room + state)
        points->packed_room = options->cache > state ? options->cache - state : 0;
    points->effort.products = (double)points->rows / station->ranks * (double)columns * (double)k *
                              (double)options->restarts *
                              (double)yk_min(options->max_iter, USUAL_ROUNDS);
    YK_TRY(yk_station_equip(station, passes, keeps_cells));
    station->centers.paired = paired && station->packing == YK_PACK_ROWS;
    const yk_kmeans_init init = init_of(fit);
    if (init == YK_INIT_GREEDY || init == YK_INIT_SCALABLE) /* the survey packs for the seeding */
        yk_points_pack_as(points, yk_seed_packing(station, init == YK_INIT_GREEDY));
    YK_TRY(yk_kmeans_model_create(fit->data, k, options->spherical, &station->model));
    station->seeds = station->centers.values;
    station->labels_only = options->labels_only;
    station->sizes = fit->labelled ? station->model->sizes : NULL;
    return YK_OK;
}

yk_status yk_fit_run(yk_runtime *runtime, const yk_fit *fit, yk_kmeans_model **model)
{
    fitter f = {.fit = fit};
    yk_status status = equip(runtime, fit, &f.station);
    if (status == YK_OK)
        status = yk_station_run(&f.station, lead, &f);
    if (status == YK_OK) {
        *model = f.station.model;
        yk_pieces_vacate(runtime, &f.station.points.pieces);
    } else {
        yk_kmeans_model_free(f.station.model);
    }
    yk_survey_close(&f.station.points, &f.survey);
    yk_station_close(&f.station);
    return status;
}
