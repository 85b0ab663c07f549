/* k-means from start to end: survey the rows, then seed, iterate and label, keeping the best of the
 * restarts. */
#include "yoke/kmeans.h"

#include "base/random.h"
#include "jobs/kmeans/assign.h"
#include "jobs/kmeans/lloyd.h"
#include "jobs/kmeans/model.h"
#include "jobs/kmeans/seed.h"
#include "jobs/kmeans/subset.h"
#include "jobs/rows.h"
#include "yoke/kernels.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* YK_INIT_AUTO is greedy up to this many rows × (columns + 64) × k, or this many rows per centre.
 * It must depend on the input and options alone, as the result does. */
#define GREEDY_WORK 0x1p32
enum {
    GREEDY_ROWS = 20
};

enum {
    USUAL_ROUNDS = 30
};

enum {
    STREAM_SAMPLE,
    STREAM_RESTARTS
};

typedef struct fit {
    const yk_kmeans_options *options;
    const yk_dataset *data;
    const yk_match_sink *labels;
    bool labelled; /* whether the run that made the model also labels `data` */
    yk_points points;
    yk_survey survey;
    yk_centers centers;
    yk_kmeans_model *model;
} fit;

static yk_status check_centers(const yk_dataset *data, const yk_kmeans_options *options)
{
    if (!options->centers)
        return YK_FAIL(YK_EINVAL, "YK_INIT_GIVEN needs `centers`");
    YK_TRY(yk_rows_match(options->centers, yk_dataset_name(data), yk_dataset_columns(data)));
    if (yk_dataset_rows(options->centers) != options->k)
        return YK_FAIL(
            YK_EINPUT, "%s has %" PRId64 " rows, but k is %" PRId64 "; give one row per centre",
            yk_dataset_name(options->centers), yk_dataset_rows(options->centers), options->k);
    return YK_OK;
}

static yk_status check_options(const yk_dataset *data, const yk_kmeans_options *options)
{
    const int64_t rows = yk_dataset_rows(data);
    if (options->k < 1 || options->k > rows)
        return YK_FAIL(YK_EINVAL,
                       "k is %" PRId64 ", but %s has %" PRId64 " rows; choose a k from 1 to that",
                       options->k, yk_dataset_name(data), rows);
    if (options->k > YK_MOST_CENTERS)
        return YK_FAIL(YK_EINVAL, "k is %" PRId64 "; the most is %d", options->k, YK_MOST_CENTERS);
    if (options->sample < 0 || (options->sample > 0 && options->sample < options->k))
        return YK_FAIL(YK_EINVAL,
                       "--sample is %" PRId64 "; it must be at least k, which is %" PRId64,
                       options->sample, options->k);
    if (options->restarts < 1 || options->max_iter < 1)
        return YK_FAIL(YK_EINVAL, "--restarts and --max-iter must be at least 1");
    if (!(options->tol >= 0 && isfinite(options->tol)))
        return YK_FAIL(YK_EINVAL, "--tol is %g; it must be 0 or more", options->tol);
    if ((unsigned)options->init > YK_INIT_GIVEN)
        return YK_FAIL(YK_EINVAL, "unknown seeding method %d", (int)options->init);
    return options->init == YK_INIT_GIVEN ? check_centers(data, options) : YK_OK;
}

/* Copies k distinct rows of a data set, which are all its rows if it has just k. */
static yk_status seed_with_rows(fit *f, const yk_dataset *from, uint64_t seed)
{
    const int64_t k = f->options->k;
    int64_t *rows = yk_calloc((size_t)k, sizeof *rows);
    if (!rows)
        return YK_ENOMEM;
    yk_draw_rows(&(yk_draw){.seed = seed, .rows = yk_dataset_rows(from), .wanted = k}, k, rows);
    yk_points source = f->points;
    source.dataset = from;
    const yk_status status = yk_points_gather(&source, rows, k, f->centers.values);
    free(rows);
    return status;
}

yk_kmeans_init yk_kmeans_auto_init(int64_t rows, int64_t columns, int64_t k)
{
    const double work = (double)rows * (double)(columns + 64) * (double)k;
    return work <= GREEDY_WORK || rows <= GREEDY_ROWS * k || k <= 8 ? YK_INIT_GREEDY
                                                                    : YK_INIT_SCALABLE;
}

static yk_status seed_centers(fit *f, uint64_t seed)
{
    yk_points *points = &f->points;
    const int64_t k = f->options->k;
    yk_kmeans_init init = f->options->init;
    if (init == YK_INIT_AUTO)
        init = yk_kmeans_auto_init(points->rows, points->columns, k);
    yk_points_forget(points);
    if (init == YK_INIT_GREEDY)
        return yk_seed_greedy(points, NULL, k, seed, f->centers.values);
    if (init == YK_INIT_SCALABLE)
        return yk_seed_scalable(points, k, seed, f->centers.values);
    return seed_with_rows(f, init == YK_INIT_GIVEN ? f->options->centers : points->dataset, seed);
}

/* Labels the rows with the present centres, which become the model's if they are the best yet. */
static yk_status judge(fit *f, yk_outcome outcome)
{
    const yk_centers *centers = &f->centers;
    const bool first = !f->model;
    if (first)
        YK_TRY(yk_kmeans_model_create(f->data, centers->k, f->points.spherical, &f->model));
    yk_kmeans_model *model = f->model;
    YK_TRY(yk_label(&f->centers, f->labelled ? f->labels : NULL, f->labelled,
                    f->labelled ? model->sizes : NULL, &outcome.inertia));
    if (first || outcome.inertia < model->inertia) {
        memcpy(model->centers, centers->values,
               (size_t)(model->k * model->columns) * sizeof(double));
        model->inertia = outcome.inertia;
        model->iterations = outcome.iterations;
        model->converged = outcome.converged;
    }
    return YK_OK;
}

static yk_status cluster(fit *f, const yk_dataset *rows)
{
    const yk_kmeans_options *options = f->options;
    yk_points *points = &f->points;
    const int64_t k = options->k;
    yk_points_keep_packed(points, 3 * yk_centers_bytes(k, points->columns) +
                                      (size_t)points->rows * points->state_bytes);
    points->effort.products = (double)points->rows * (double)points->columns * (double)k *
                              (double)options->restarts *
                              (double)yk_min(options->max_iter, USUAL_ROUNDS);
    YK_TRY(yk_centers_open(points, k, &f->centers));
    YK_TRY(yk_survey_run(points, options->tol > 0, &f->survey));
    int64_t distinct;
    YK_TRY(yk_survey_distinct(points, k, f->centers.values, &distinct));
    if (distinct < k) {
        yk_runtime_say(points->runtime, YK_WARNING,
                       "%s%s has only %" PRId64 " distinct row%s, fewer than k = %" PRId64
                       "; each is a cluster of its own",
                       rows == f->data ? "" : "the sample of ", yk_dataset_name(f->data), distinct,
                       distinct == 1 ? "" : "s", k);
        YK_TRY(yk_centers_start(&f->centers, distinct));
        return judge(f, (yk_outcome){.converged = true});
    }
    for (int64_t restart = 0; restart < options->restarts; restart++) {
        yk_outcome outcome;
        YK_TRY(seed_centers(f, yk_random(options->seed, (uint64_t)(STREAM_RESTARTS + restart))));
        YK_TRY(yk_centers_start(&f->centers, k));
        YK_TRY(yk_lloyd_run(&f->centers, &f->survey, options, &outcome));
        YK_TRY(judge(f, outcome));
    }
    return YK_OK;
}

static yk_status fit_on(yk_runtime *runtime, fit *f, const yk_dataset *rows)
{
    const int64_t groups = yk_centers_group_count(f->options->k, yk_dataset_columns(rows));
    const size_t state_bytes =
        (size_t)yk_max((int64_t)yk_assignment_row_bytes(groups), YK_SEED_STATE_BYTES);
    YK_TRY(yk_points_open(runtime, rows, f->options->spherical, state_bytes, &f->points));
    const yk_status status = cluster(f, rows);
    yk_centers_close(&f->centers);
    yk_survey_close(&f->points, &f->survey);
    yk_points_close(&f->points);
    return status;
}

static yk_status fit_on_sample(yk_runtime *runtime, fit *f)
{
    yk_points all;
    yk_dataset *sample;
    YK_TRY(yk_points_open(runtime, f->data, false, 0, &all));
    yk_status status = yk_subset_sample(&all, f->options->sample,
                                        yk_random(f->options->seed, STREAM_SAMPLE), &sample);
    yk_points_close(&all);
    YK_TRY(status);
    status = fit_on(runtime, f, sample);
    yk_dataset_close(sample);
    return status;
}

static void warn_of_empty_clusters(yk_runtime *runtime, const yk_kmeans_model *model)
{
    int64_t empty = 0;
    for (int64_t center = 0; center < model->k; center++)
        empty += model->sizes[center] == 0;
    if (empty)
        yk_runtime_say(
            runtime, YK_WARNING, "%" PRId64 " of the %" PRId64 " clusters ended without rows; %s",
            empty, model->k,
            model->inertia > 0 ? "more iterations or a lower --tol would refill them"
                               : "the rows differ too little for float64, so scale them up");
}

yk_status yk_kmeans_fit(yk_runtime *runtime, const yk_dataset *data,
                        const yk_kmeans_options *options, const yk_match_sink *labels,
                        yk_kmeans_model **model)
{
    yk_kmeans_options own = YK_KMEANS_OPTIONS;
    YK_TRY(yk_options_copy(&own, sizeof own, options));
    YK_TRY(yk_kernel_check());
    YK_TRY(check_options(data, &own));
    if (own.init == YK_INIT_GIVEN && own.restarts > 1) {
        yk_runtime_say(runtime, YK_NOTE, "the starting centres are given, so one run is enough");
        own.restarts = 1;
    }
    const bool sampled = own.sample > 0 && own.sample < yk_dataset_rows(data);
    fit f = {
        .options = &own, .data = data, .labels = labels, .labelled = !sampled && own.restarts == 1};
    yk_status status = sampled ? fit_on_sample(runtime, &f) : fit_on(runtime, &f, data);
    if (status == YK_OK && !f.labelled)
        status = yk_kmeans_model_apply(runtime, f.model, data, labels, f.model->sizes,
                                       &f.model->inertia);
    if (status != YK_OK) {
        yk_kmeans_model_free(f.model);
        return status;
    }
    warn_of_empty_clusters(runtime, f.model);
    *model = f.model;
    return YK_OK;
}
