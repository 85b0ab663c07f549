/* What both ways of seeding keep for each row, and how a rank works that out for rows new to it. */
#include "jobs/kmeans/seed.h"

#include "jobs/kmeans/sweep.h"

#include <string.h>

typedef struct terms {
    int64_t most;
    int64_t greedy;
} terms;

static yk_status begin(yk_station *station, const yk_order *order)
{
    yk_station_tidy(station);
    yk_points_forget(&station->points);
    const terms *t = order->head;
    yk_points_pack_as(&station->points, yk_seed_packing(station, t->greedy));
    return yk_centers_open(&station->points, t->most, &station->aside);
}

const yk_duty yk_duty_seeding = {.begin = begin};

yk_status yk_seed_begin(yk_station *station, int64_t most, bool greedy)
{
    const terms t = {most, greedy};
    return yk_station_tell(station, (yk_order){.duty = &yk_duty_seeding, YK_HEAD(t)});
}

yk_status yk_seed_take_in(const yk_intake *intake, yk_visit *visit, const int32_t *labels,
                          const double *distances, void **state)
{
    const int64_t rows = visit->piece->rows;
    YK_TRY(yk_visit_new_state(visit, YK_SEED_STATE_BYTES, state));
    double *nearest = *state;
    int32_t *owners = (int32_t *)(nearest + rows);
    const double *before = visit->state;
    for (int64_t row = 0; row < rows; row++) {
        nearest[row] = distances[row];
        owners[row] = (int32_t)intake->first + labels[row];
        if (before && before[row] <= nearest[row]) {
            nearest[row] = before[row];
            owners[row] = ((const int32_t *)(before + rows))[row];
        }
    }
    if (!intake->owners)
        memset(owners, 0, (size_t)rows * sizeof *owners);
    return YK_OK;
}

static yk_status take_in(void *context, yk_visit *visit, const int32_t *labels,
                         const double *distances)
{
    return yk_seed_take_in(context, visit, labels, distances, &(void *){NULL});
}

static yk_status take_in_some(yk_station *station, yk_centers *some, yk_intake intake,
                              int64_t count)
{
    if (intake.owners)
        YK_TRY(yk_subset_read(&station->rows, intake.first, count, some->values));
    else
        memcpy(some->values, station->seeds + intake.first * station->points.columns,
               yk_station_bytes(station, count));
    YK_TRY(yk_centers_start(some, count));
    const yk_sweep sweep = {.name = "catch up",
                            .context = &intake,
                            .merge_mode = YK_MERGE_CONCURRENT,
                            .reads_rows = true,
                            .centers = some,
                            .improves = true,
                            .state_bytes = YK_SEED_STATE_BYTES,
                            .stamp = intake.first + count,
                            .measured = take_in};
    return yk_sweep_stamped(&station->points, &sweep, intake.first);
}

/* As many seeds at a time as an eighth of the free budget holds. */
yk_status yk_seed_catch_up(yk_station *station, int64_t count, bool owners)
{
    yk_points *points = &station->points;
    if (!yk_points_expire(points, count) || count == 0)
        return YK_OK;
    const size_t room = yk_memory_available(points->memory) / 8;
    const int64_t fit = (int64_t)(room / yk_centers_bytes(1, points->columns));
    const int64_t most = yk_min(count, yk_max(YK_STRIP, yk_min(fit, station->k)));
    yk_centers some;
    YK_TRY(yk_centers_open(points, most, &some));
    yk_status status = YK_OK;
    for (int64_t first = 0; status == YK_OK && first < count; first += most)
        status = take_in_some(station, &some, (yk_intake){.first = first, .owners = owners},
                              yk_min(most, count - first));
    yk_centers_close(&some);
    return status;
}
