/* A model's memory, and prediction. */
#include "jobs/kmeans/model.h"

#include "base/util.h"
#include "jobs/classes.h"
#include "jobs/kmeans/assign.h"
#include "jobs/kmeans/lloyd.h"
#include "jobs/rows.h"
#include "yoke/isa.h"

#include <stdlib.h>
#include <string.h>

yk_status yk_kmeans_model_create(const yk_dataset *data, int64_t k, bool spherical,
                                 yk_kmeans_model **model)
{
    yk_kmeans_model *made = yk_calloc(1, sizeof *made);
    if (!made)
        return YK_ENOMEM;
    *made = (yk_kmeans_model){
        .size = sizeof *made, .k = k, .columns = yk_dataset_columns(data), .spherical = spherical};
    made->centers = yk_calloc((size_t)k, (size_t)made->columns * sizeof *made->centers);
    made->sizes = yk_calloc((size_t)k, sizeof *made->sizes);
    if (!made->centers || !made->sizes ||
        yk_names_copy(yk_dataset_feature_names(data), made->columns, &made->feature_names) !=
            YK_OK) {
        yk_kmeans_model_free(made);
        return YK_ENOMEM;
    }
    *model = made;
    return YK_OK;
}

void yk_kmeans_model_free(yk_kmeans_model *model)
{
    if (!model)
        return;
    yk_names_free(model->feature_names, model->columns);
    free(model->sizes);
    free(model->centers);
    free(model);
}

typedef struct applier {
    yk_station station;
    const yk_match_sink *labels;
} applier;

static yk_status lead(void *context)
{
    applier *a = context;
    return yk_label(&a->station, a->labels, true);
}

static yk_status equip(yk_runtime *runtime, const yk_kmeans_model *model,
                       const yk_station_options *options, yk_station *station)
{
    YK_TRY(yk_station_open(runtime, options, station));
    yk_points *points = &station->points;
    points->effort.products =
        (double)points->rows / station->ranks * (double)points->columns * (double)model->k;
    YK_TRY(yk_station_equip(station, 1, false));
    memcpy(station->centers.values, model->centers, yk_station_bytes(station, model->k));
    return yk_centers_start(&station->centers, model->k);
}

yk_status yk_kmeans_model_apply(yk_runtime *runtime, const yk_kmeans_model *model,
                                const yk_dataset *data, const yk_weights *weights,
                                const yk_match_sink *labels, bool labels_only, yk_journal *parent,
                                int64_t *sizes, double *inertia)
{
    yk_station_options options = {
        .dataset = data, .weights = weights, .spherical = model->spherical, .k = model->k};
    YK_TRY(yk_kmeans_journal(parent, "label", NULL, NULL, &options.journal));
    applier a = {.labels = labels};
    yk_status status = equip(runtime, model, &options, &a.station);
    a.station.sizes = sizes;
    a.station.labels_only = labels_only;
    if (status == YK_OK)
        status = yk_station_run(&a.station, lead, &a);
    if (status == YK_OK && inertia)
        *inertia = a.station.inertia;
    yk_station_close(&a.station);
    yk_journal_close(options.journal);
    return status;
}

static yk_status state_facts(yk_journal *journal, const yk_kmeans_model *model,
                             const yk_dataset *data)
{
    YK_TRY(yk_journal_expect_bytes(journal, "the model", model->centers,
                                   (size_t)(model->k * model->columns) * sizeof(double)));
    YK_TRY(yk_journal_expect(journal, "the model's --spherical", "%s",
                             model->spherical ? "on" : "off"));
    return yk_journal_expect_rows(journal, "the data", data);
}

yk_status yk_kmeans_model_check(const yk_kmeans_model *model, const yk_dataset *data)
{
    YK_TRY(yk_isa_check());
    YK_TRY(yk_rows_match(data, "the model", model->columns));
    if (model->k < 1 || model->k > YK_MOST_CENTERS)
        return YK_FAIL(YK_EINPUT, "the model has no centres, or too many");
    for (int64_t i = 0; i < model->k * model->columns; i++) {
        if (!(fabs(model->centers[i]) <= YK_VALUE_LIMIT))
            return YK_FAIL(YK_EINPUT, "the model is damaged: a centre holds %g", model->centers[i]);
    }
    return YK_OK;
}

yk_status yk_kmeans_predict(yk_runtime *runtime, const yk_kmeans_model *model,
                            const yk_dataset *data, const yk_match_sink *labels, double *inertia)
{
    yk_kmeans_model own = {0};
    YK_TRY(yk_options_copy(&own, sizeof own, model));
    model = &own;
    YK_TRY(yk_kmeans_model_check(model, data));
    const yk_journal_options options = {
        .size = sizeof options, .name = "kmeans-predict", .version = 1};
    yk_journal *journal;
    YK_TRY(yk_journal_open(&options, &journal));
    yk_status status = state_facts(journal, model, data);
    if (status == YK_OK)
        status = yk_kmeans_model_apply(runtime, model, data, NULL, labels, false, journal, NULL,
                                       inertia);
    yk_journal_close(journal);
    return status;
}
