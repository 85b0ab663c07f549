/* The first pass over the rows, and the search for k distinct ones. */
#include "jobs/kmeans/survey.h"

#include "base/random.h"
#include "jobs/kmeans/mean.h"
#include "jobs/kmeans/sweep.h"
#include "math/total.h"

enum {
    GLANCED_COLUMNS = 16
};

typedef struct findings {
    yk_total spread;
    yk_range range;
    double last_place; /* every value is a multiple of a power of two of at least this */
} findings;

#define PART_BYTES (offsetof(findings, last_place) + sizeof(double))

typedef struct surveyor {
    const double *origin; /* NULL if the spread is not wanted */
    const yk_station *station;
    findings total;
} surveyor;

static size_t scratch(void *context, const yk_piece *piece)
{
    (void)context;
    (void)piece;
    return sizeof(findings);
}

/* The centres' arrays are still unused. Each piece meets the page faults of its share of them,
 * which one thread would otherwise meet alone. */
static void clear_centers(const yk_station *station, const yk_piece *piece)
{
    const double each = (double)station->k / (double)station->points.rows;
    const int64_t first = (int64_t)((double)piece->first * each);
    const int64_t end = (int64_t)((double)(piece->first + piece->rows) * each);
    const int64_t at = first * station->points.columns;
    memset(station->centers.values + at, 0, yk_station_bytes(station, end - first));
    memset(station->model->centers + at, 0, yk_station_bytes(station, end - first));
}

static yk_status map(void *context, yk_visit *visit)
{
    const surveyor *s = context;
    const yk_points *points = visit->points;
    const int64_t rows = visit->piece->rows;
    findings *found = visit->scratch;
    *found = (findings){.range = points->kernels->range(visit->rows, rows)};
    if (!(found->range.largest <= YK_VALUE_LIMIT))
        return yk_rows_check(points->dataset, visit->rows, visit->piece->first, rows);
    found->last_place = found->range.smallest * (visit->rows.single ? 0x1p-24 : 0x1p-53);
    if (s->station->alone)
        clear_centers(s->station, visit->piece);
    for (int64_t row = 0; s->origin && row < rows; row++)
        yk_total_add(&found->spread, points->kernels->squared(s->origin, yk_visit_row(visit, row)));
    return YK_OK;
}

static findings no_findings(void)
{
    return (findings){.range.smallest = INFINITY, .last_place = INFINITY};
}

static void add_findings(findings *total, const findings *found)
{
    total->range.largest = fmax(total->range.largest, found->range.largest);
    total->range.smallest = fmin(total->range.smallest, found->range.smallest);
    total->last_place = fmin(total->last_place, found->last_place);
    yk_total_merge(&total->spread, &found->spread);
}

static yk_status merge(void *context, yk_visit *visit)
{
    add_findings(&((surveyor *)context)->total, visit->scratch);
    return YK_OK;
}

/* The body is the origin, if the spread is wanted. */
static yk_status work(yk_station *station, const yk_order *order)
{
    surveyor s = {.origin = order->body_bytes ? order->body : NULL,
                  .station = station,
                  .total = no_findings()};
    const yk_sweep sweep = {.name = "survey",
                            .context = &s,
                            .reads_rows = true,
                            .packs = yk_runtime_uses_cpu(station->points.runtime),
                            .scratch = scratch,
                            .map = map,
                            .merge = merge};
    YK_TRY(yk_sweep_run(&station->points, &sweep));
    return yk_lease_add(station->points.lease, &s.total, PART_BYTES);
}

const yk_duty yk_duty_survey = {.name = "survey", .work = work};

static yk_status absorb(void *context, const void *part, size_t bytes)
{
    findings found;
    YK_TRY(yk_station_check_part(bytes == PART_BYTES));
    add_findings(context, memcpy(&found, part, bytes));
    return YK_OK;
}

static void choose_limbs(const yk_points *points, const findings *found, yk_limbs *limbs)
{
    const yk_weights *weights = points->weights;
    limbs->count = 1;
    if (found->range.largest == 0 && !weights)
        return;
    double largest = found->range.largest;
    double last_place = found->last_place;
    if (points->spherical && largest > 0) {
        last_place = found->range.smallest / largest / (double)points->columns * 0x1p-55;
        largest = 2;
    }
    if (weights) { /* the sums are of rounded products, and of the weights themselves */
        const double smallest = points->spherical ? last_place : found->range.smallest;
        last_place = fmax(last_place * weights->last_place, smallest * weights->smallest * 0x1p-54);
        last_place = fmin(last_place, weights->last_place);
        largest = fmax(largest, 1);
    }
    yk_limbs_choose(points->rows, largest, last_place, limbs);
}

/* The variance is the spread about the origin, less that row's distance from the mean. */
static void take_variance(const yk_points *points, yk_survey *survey)
{
    const yk_row mean = yk_row_of_doubles(survey->origin + points->columns, points->columns);
    const double offset = points->kernels->squared(survey->origin, mean);
    survey->variance = fmax(0, survey->spread - offset) / (double)points->columns;
    yk_survey_close(points, survey);
}

yk_status yk_survey_run(yk_station *station, bool wants_variance, yk_survey *survey)
{
    const yk_points *points = &station->points;
    if (wants_variance) {
        void *origin; /* and after it, the mean */
        YK_TRY(yk_memory_alloc(points->memory, yk_station_bytes(station, 2), "two rows", &origin));
        survey->origin = origin;
        const int64_t first = 0;
        YK_TRY(yk_points_gather(points, &first, 1, origin));
    }
    findings total = no_findings();
    const yk_order order = {.duty = &yk_duty_survey,
                            .body = survey->origin,
                            .body_bytes = yk_station_bytes(station, wants_variance)};
    const yk_leased_round round = {
        .absorb = absorb, .context = &total, .logged = 1, .progress.stage = "reading"};
    YK_TRY(yk_station_round(station, order, round));
    choose_limbs(points, &total, &survey->limbs);
    survey->spread = yk_total_value(&total.spread) / (double)points->rows;
    if (wants_variance && points->weights) { /* the clusters' sums would give a weighted mean */
        YK_TRY(yk_mean_run(station, &survey->limbs, 2, survey->origin + points->columns));
        take_variance(points, survey);
    }
    return YK_OK;
}

void yk_survey_close(const yk_points *points, yk_survey *survey)
{
    yk_memory_free(points->memory, survey->origin);
    survey->origin = NULL;
}

yk_status yk_survey_complete(yk_survey *survey, const yk_cluster_sums *sums)
{
    if (!survey->origin)
        return YK_OK;
    YK_TRY(yk_cluster_sums_grand_mean(sums, survey->origin + sums->points->columns));
    take_variance(sums->points, survey);
    return YK_OK;
}

/* A hash set of the first `count` rows of `values`. */
typedef struct row_set {
    double *values;
    int64_t columns;
    int64_t count;
    int32_t *table; /* a row's index plus one, or 0 */
    uint64_t size;
} row_set;

/* Keeps row `count` of `values` if it is new. */
static void add_next_row(row_set *set)
{
    double *row = set->values + set->count * set->columns;
    uint64_t hash = 0;
    for (int64_t j = 0; j < set->columns; j++) {
        row[j] += 0; /* -0 becomes 0 */
        uint64_t bits;
        memcpy(&bits, &row[j], sizeof bits);
        hash += yk_mix(bits + (uint64_t)j);
    }
    uint64_t at = hash % set->size;
    for (; set->table[at]; at = (at + 1) % set->size) {
        const void *other = set->values + (set->table[at] - 1) * set->columns;
        if (memcmp(other, (const void *)row, (size_t)set->columns * sizeof *row) == 0)
            return;
    }
    set->table[at] = (int32_t)++set->count;
}

static yk_status add_block(const yk_points *points, yk_block *block, int64_t most, row_set *set)
{
    const void *data;
    YK_TRY(yk_runtime_check(points->runtime));
    YK_TRY(yk_block_pin(block, &data));
    const yk_row rows = yk_rows_of(block, data);
    for (int64_t i = 0; i < yk_block_describe(block)->rows && set->count < most; i++) {
        if (yk_weight(points->weights, yk_block_describe(block)->position + i) == 0)
            continue;
        points->kernels->widen(yk_row_at(rows, i), points->spherical,
                               set->values + set->count * set->columns);
        add_next_row(set);
    }
    yk_block_unpin(block);
    return YK_OK;
}

/* Rows that differ in a few columns are distinct, and most data sets start with enough of those. */
static yk_status glance(const yk_points *points, int64_t most, row_set *set)
{
    yk_block *block = yk_dataset_block(points->dataset, 0);
    const void *data;
    YK_TRY(yk_block_pin(block, &data));
    const int64_t rows = yk_min(yk_block_describe(block)->rows, 2 * most);
    for (int64_t i = 0; i < rows && set->count < most; i++) {
        const yk_row row = yk_row_at(yk_rows_of(block, data), i);
        if (yk_weight(points->weights, i) == 0)
            continue;
        for (int64_t j = 0; j < set->columns; j++)
            set->values[set->count * set->columns + j] =
                yk_row_value(row, (2 * j + 1) * row.columns / (2 * set->columns));
        add_next_row(set);
    }
    yk_block_unpin(block);
    return YK_OK;
}

yk_status yk_survey_distinct(const yk_points *points, int64_t most, double *values, int64_t *count)
{
    row_set set = {.columns = GLANCED_COLUMNS, .size = 2 * (uint64_t)most};
    set.values = values;
    void *table;
    YK_TRY(yk_memory_alloc(points->memory, set.size * sizeof *set.table, "distinct rows", &table));
    set.table = memset(table, 0, set.size * sizeof *set.table);
    const bool glances = points->columns > GLANCED_COLUMNS && !points->spherical;
    yk_status status = glances ? glance(points, most, &set) : YK_OK;
    if (set.count < most) {
        set.columns = points->columns;
        set.count = 0;
        memset(table, 0, set.size * sizeof *set.table);
    }
    const int64_t blocks = yk_dataset_block_count(points->dataset);
    for (int64_t i = 0; status == YK_OK && i < blocks && set.count < most; i++)
        status = add_block(points, yk_dataset_block(points->dataset, i), most, &set);
    yk_memory_free(points->memory, table);
    *count = set.count;
    return status;
}
