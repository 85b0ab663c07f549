/* Lloyd's algorithm: assign the rows, add those that moved to their new clusters' sums, move the
 * centres to the means, and repeat. */
#include "jobs/kmeans/lloyd.h"

#include <stdatomic.h>

_Static_assert(YK_STRIP == 16, "checkpoints hold the sums with their limbs padded to this");

typedef struct lloyd {
    yk_station *station;
    yk_cluster_sums sums;
    bool assigned; /* the present iteration's rows all are */
    int64_t moved; /* rows, in the iteration before */
} lloyd;

static yk_status iterate(lloyd *run, yk_survey *survey, const yk_kmeans_options *options,
                         yk_outcome *outcome)
{
    yk_station *station = run->station;
    yk_kmeans_round round = {.number = outcome->iterations + 1};
    const yk_progress progress = {
        .stage = "clustering", .round = round.number, .rounds = options->max_iter};
    if (!run->assigned)
        YK_TRY(yk_lloyd_assign(station, round.number, run->moved, &run->sums, progress));
    run->assigned = true;
    YK_TRY(yk_survey_complete(survey, &run->sums));
    YK_TRY(yk_lloyd_update(station, round.number, &run->sums));
    for (int64_t center = 0; center < station->centers.k; center++)
        round.shift += station->centers.shifts[center];
    run->moved = round.moved = atomic_exchange(&run->sums.moved, 0);
    run->assigned = false;
    outcome->iterations = round.number;
    outcome->converged =
        round.shift <= options->tol * survey->variance && (options->tol > 0 || round.moved == 0);
    if (options->on_round)
        options->on_round(options->context, &round);
    return yk_journal_append(station->journal, 0, &round, sizeof round);
}

static yk_status save(void *context, yk_journal *journal)
{
    lloyd *run = context;
    const yk_cluster_sums *sums = &run->sums;
    const double *previous = run->station->lloyd.previous;
    const int64_t place[] = {run->assigned, run->moved, sums->moved};
    yk_cluster_sums_touch(&run->sums);
    YK_TRY(yk_journal_put(journal, "place", YK_ARRAY_I64, place, YK_COUNT(place)));
    YK_TRY(yk_journal_put(journal, "counts", YK_ARRAY_I64, sums->counts, sums->k));
    YK_TRY(yk_journal_put(journal, "sums", YK_ARRAY_F64, sums->sums, sums->k * sums->stride));
    return previous ? yk_journal_put(journal, "previous", YK_ARRAY_F64, previous,
                                     sums->k * sums->points->columns)
                    : YK_OK;
}

static yk_status recall_previous(yk_station *station, const yk_journal *journal)
{
    const int64_t k = station->centers.k;
    yk_order news = {.duty = &yk_duty_recall, .body_bytes = yk_station_bytes(station, k)};
    void *values;
    YK_TRY(yk_memory_alloc(station->points.memory, news.body_bytes, "the centres", &values));
    news.body = station->lloyd.previous = values;
    YK_TRY(yk_journal_get(journal, "previous", YK_ARRAY_F64, values, k * station->points.columns));
    return yk_station_announce(station, news);
}

static yk_status restore(lloyd *run, const yk_journal *journal, const yk_outcome *outcome)
{
    yk_cluster_sums *sums = &run->sums;
    int64_t place[3];
    yk_cluster_sums_touch(sums);
    YK_TRY(yk_journal_get(journal, "place", YK_ARRAY_I64, place, YK_COUNT(place)));
    YK_TRY(yk_journal_get(journal, "counts", YK_ARRAY_I64, sums->counts, sums->k));
    YK_TRY(yk_journal_get(journal, "sums", YK_ARRAY_F64, sums->sums, sums->k * sums->stride));
    run->assigned = place[0];
    run->moved = place[1];
    sums->moved = place[2];
    return outcome->iterations ? recall_previous(run->station, journal) : YK_OK;
}

yk_status yk_lloyd_run(yk_station *station, yk_survey *survey, const yk_kmeans_options *options,
                       yk_outcome *outcome)
{
    lloyd run = {.station = station};
    YK_TRY(yk_cluster_sums_open(&station->points, &survey->limbs, station->centers.k, &run.sums));
    yk_journal *journal;
    yk_status status = yk_kmeans_journal(station->journal, "lloyd", save, &run, &journal);
    if (status == YK_OK && yk_journal_resumed(journal))
        status = restore(&run, journal, outcome);
    while (status == YK_OK && !outcome->converged && outcome->iterations < options->max_iter)
        status = iterate(&run, survey, options, outcome);
    status = yk_kmeans_conclude(journal, status);
    yk_cluster_sums_close(&run.sums);
    return status;
}
