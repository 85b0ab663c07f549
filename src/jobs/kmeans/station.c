/* Carries the leader's orders to the workers, over leases. */
#include "jobs/kmeans/station.h"

#include "jobs/kmeans/cells.h"
#include "jobs/kmeans/direct.h"
#include "yoke/cluster.h"

#include <string.h>

enum {
    UNITS = 64,      /* or more, of the most rows */
    UNIT_STEP = 480, /* rows that are assigned together */
    MOST_STEPS = 32,
    MOST_UNITS = 1 << 19,
    FEW_ROWS = 2048, /* so few that their speed does not matter */
    UNITS_OF_FEW_ROWS = 8,
    SHORT_SUM_CENTERS = 32 /* that make up for the dearer packing */
};

#define UNIT_PRODUCTS 0x1p35  /* about half a second of a core */
#define BRIEF_PRODUCTS 0x1p28 /* so little that a lease on one rank has dozens for each lane */

static yk_status place(yk_station *station, const yk_order *order)
{
    yk_station_tidy(station);
    yk_points_forget(&station->points);
    yk_points_pack_as(&station->points, station->packing);
    yk_station_copy(station->centers.values, order);
    return yk_centers_start(&station->centers, *(const int64_t *)order->head);
}

static const yk_duty duty_place = {.begin = place};

static const yk_duty *const duties[] = {
    &yk_duty_survey, &yk_duty_draw,    &yk_duty_sample, &yk_duty_seeding, &yk_duty_seeds,
    &yk_duty_settle, &yk_duty_recount, &yk_duty_find,   &yk_duty_try,     &yk_duty_candidates,
    &yk_duty_weigh,  &yk_duty_elect,   &duty_place,     &yk_duty_recall,  &yk_duty_assign,
    &yk_duty_hunt,   &yk_duty_move,    &yk_duty_label,  &yk_duty_model,   &yk_duty_verdict,
    &yk_duty_mean};

/* A checkpoint counts in these units, so they can never change. */
static int64_t unit_rows_of(int64_t rows, int64_t columns, int64_t k)
{
    if (rows < FEW_ROWS)
        return yk_ceil_div(rows, UNITS_OF_FEW_ROWS);
    const int64_t affordable = (int64_t)(UNIT_PRODUCTS / (double)columns / (double)k);
    const int64_t steps =
        yk_clamp(yk_min(yk_max(rows / UNITS, 2 * (int64_t)UNIT_STEP), affordable) / UNIT_STEP, 1,
                 MOST_STEPS);
    return yk_max(steps, yk_ceil_div(rows, (int64_t)MOST_UNITS * UNIT_STEP)) * UNIT_STEP;
}

yk_status yk_station_open(yk_runtime *runtime, const yk_station_options *options,
                          yk_station *station)
{
    const yk_dataset *dataset = options->dataset;
    const int ranks = options->local ? 1 : yk_cluster_size(yk_runtime_cluster(runtime));
    *station = (yk_station){.k = options->k,
                            .ranks = ranks,
                            .alone = ranks == 1 && !options->journal,
                            .journal = options->journal};
    const int64_t columns = yk_dataset_columns(dataset);
    const int64_t unit_rows = unit_rows_of(yk_dataset_rows(dataset), columns, options->k);
    const int64_t brief_rows =
        ranks == 1 ? (int64_t)(BRIEF_PRODUCTS / (double)columns / (double)options->k) : 0;
    YK_TRY(yk_points_open(runtime, dataset, options->spherical, options->state_bytes,
                          station->alone ? 0 : unit_rows, brief_rows, &station->points));
    station->points.weights = options->weights;
    if (options->k >= SHORT_SUM_CENTERS)
        station->points.layout =
            yk_layout_shortened(station->points.kernels, station->points.layout);
    return YK_OK;
}

yk_status yk_station_equip(yk_station *station, int64_t passes, bool keeps_cells)
{
    yk_points *points = &station->points;
    station->packing = yk_cells_pay(points, station->k, keeps_cells ? passes : 1) ? YK_PACK_CELLS
                       : yk_direct_pays(points, station->k, passes)               ? YK_PACK_NONE
                                                                                  : YK_PACK_ROWS;
    yk_points_pack_as(points, station->packing);
    return yk_centers_open(points, station->k, &station->centers);
}

void yk_station_tidy(yk_station *station)
{
    yk_centers_close(&station->aside);
    yk_subset_close(&station->rows);
    if (station->lloyd.sums == &station->lloyd.changes)
        yk_cluster_sums_close(&station->lloyd.changes);
    yk_memory_free(station->points.memory, station->lloyd.previous);
    station->lloyd = (yk_lloyd_kit){0};
}

void yk_station_close(yk_station *station)
{
    yk_station_tidy(station);
    yk_centers_close(&station->centers);
    yk_points_close(&station->points);
}

/* What precedes an order's head and body, on their way to other ranks. */
typedef struct envelope {
    size_t duty;
    size_t head_bytes;
} envelope;

static yk_status encode(const yk_station *station, const yk_order *order, void **data,
                        size_t *bytes)
{
    envelope e = {.head_bytes = order->head_bytes};
    while (duties[e.duty] != order->duty)
        e.duty++;
    *bytes = sizeof e + order->head_bytes + order->body_bytes;
    YK_TRY(yk_memory_alloc(station->points.memory, *bytes, "a message to the other ranks", data));
    char *to = mempcpy(*data, &e, sizeof e);
    if (order->head_bytes)
        to = mempcpy(to, order->head, order->head_bytes);
    if (order->body_bytes)
        memcpy(to, order->body, order->body_bytes);
    return YK_OK;
}

static yk_order decode(const void *data, size_t bytes)
{
    const envelope *e = data;
    return (yk_order){.duty = duties[e->duty],
                      .head = e + 1,
                      .head_bytes = e->head_bytes,
                      .body = (const char *)(e + 1) + e->head_bytes,
                      .body_bytes = bytes - sizeof *e - e->head_bytes};
}

typedef struct session {
    yk_station *station;
    yk_status (*lead)(void *context);
    void *context;
} session;

static yk_status start_leading(void *context, yk_leases *leases)
{
    const session *s = context;
    s->station->leases = leases;
    return s->lead(s->context);
}

static yk_status begin(void *context, const void *header, size_t bytes)
{
    yk_station *station = ((const session *)context)->station;
    if (!station->leases)
        station->order = decode(header, bytes);
    const yk_duty *duty = station->order.duty;
    return duty->begin ? duty->begin(station, &station->order) : YK_OK;
}

static yk_status work(void *context, yk_lease *lease, int64_t first, int64_t count)
{
    yk_station *station = ((const session *)context)->station;
    yk_points_take(&station->points, lease, first, count);
    return station->order.duty->work(station, &station->order);
}

static yk_status collect(void *context, yk_lease *lease)
{
    yk_station *station = ((const session *)context)->station;
    station->points.lease = lease;
    return station->order.duty->collect(station);
}

static yk_status merge(void *context, const void *part, size_t bytes)
{
    yk_station *station = ((const session *)context)->station;
    return station->order.duty->merge(station, part, bytes);
}

static yk_status hear(void *context, const void *news, size_t bytes)
{
    const yk_order order = decode(news, bytes);
    return order.duty->begin(((const session *)context)->station, &order);
}

yk_status yk_station_run(yk_station *station, yk_status (*lead)(void *context), void *context)
{
    const yk_leased_job job = {.size = sizeof job,
                               .name = "k-means",
                               .context = &(session){station, lead, context},
                               .lead = start_leading,
                               .begin = begin,
                               .work = work,
                               .collect = collect,
                               .merge = merge,
                               .hear = hear,
                               .journal = station->journal,
                               .local = station->ranks == 1};
    return yk_leases_run(station->points.runtime, &job);
}

yk_status yk_station_withdraw(yk_station *station, yk_status (*lead)(void *context), void *context)
{
    const int ranks = station->ranks;
    yk_leases *leases = station->leases;
    yk_journal *journal = station->journal;
    station->ranks = 1;
    station->journal = NULL;
    const yk_status status = yk_station_run(station, lead, context);
    station->ranks = ranks;
    station->leases = leases;
    station->journal = journal;
    return status;
}

yk_status yk_station_announce(yk_station *station, yk_order news)
{
    if (station->ranks == 1)
        return YK_OK;
    void *data;
    size_t bytes;
    YK_TRY(encode(station, &news, &data, &bytes));
    const yk_status status = yk_leases_announce(station->leases, data, bytes);
    yk_memory_free(station->points.memory, data);
    return status;
}

yk_status yk_station_tell(yk_station *station, yk_order news)
{
    YK_TRY(yk_station_announce(station, news));
    return news.duty->begin(station, &news);
}

yk_status yk_station_round(yk_station *station, yk_order order, yk_leased_round round)
{
    const yk_points *points = &station->points;
    void *header = NULL;
    if (station->ranks > 1)
        YK_TRY(encode(station, &order, &header, &round.header_bytes));
    station->order = order;
    round.size = sizeof round;
    round.name = order.duty->name;
    round.header = header;
    round.units = points->units;
    round.pooled = order.duty->collect != NULL;
    round.relayed = order.duty->merge != NULL;
    round.cached = true;
    round.logged += round.logged ? station->log_base : 0;
    round.dataset = station->ranks > 1 ? points->dataset : NULL;
    round.unit_rows = points->unit_rows;
    round.progress.unit = "rows";
    round.progress.total = points->rows;
    const yk_status status = yk_leases_round(station->leases, &round);
    yk_memory_free(points->memory, header);
    return status;
}

yk_status yk_kmeans_journal(yk_journal *parent, const char *name,
                            yk_status (*save)(void *context, yk_journal *journal), void *context,
                            yk_journal **journal)
{
    *journal = NULL;
    const yk_journal_options options = {.size = sizeof options,
                                        .name = name,
                                        .parent = parent,
                                        .version = 1,
                                        .save = save,
                                        .context = context};
    return parent ? yk_journal_open(&options, journal) : YK_OK;
}

yk_status yk_kmeans_conclude(yk_journal *journal, yk_status status)
{
    if (status == YK_OK)
        yk_journal_clear(journal);
    yk_journal_close(journal);
    return status;
}

void yk_station_copy(double *values, const yk_order *order)
{
    if (values != order->body)
        memcpy(values, order->body, order->body_bytes);
}

yk_status yk_station_place(yk_station *station, int64_t k)
{
    return yk_station_tell(station, (yk_order){.duty = &duty_place,
                                               YK_HEAD(k),
                                               .body = station->centers.values,
                                               .body_bytes = yk_station_bytes(station, k)});
}
