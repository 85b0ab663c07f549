/* Thinning out and settling a query's candidates. */
#include "jobs/knn/lane.h"

#include "base/util.h"

#include <string.h>

enum {
    SPARE = 40,           /* candidates that may gather between thinnings, beyond doubling */
    WORTH_DEFERRING = 768 /* columns of exact distances */
};

void yk_knn_lane_open(const yk_knn_block *block, yk_knn_lane *lane, int64_t number, bool bold)
{
    const yk_knn_job *job = block->job;
    const int64_t own_row = number - block->position;
    lane->number = number;
    lane->count = lane->measured = lane->deferred = 0;
    lane->best->count = 0;
    lane->own_row = job->self && own_row >= 0 && own_row < block->rows ? (int32_t)own_row : -1;
    lane->head = lane->query->head;
    lane->worst = atomic_load_explicit(&lane->query->worst, memory_order_relaxed);
    *lane->limit = yk_knn_metric_limit(&job->metric, lane->worst);
    lane->bold = bold && yk_knn_metric_is_direct(&job->metric) && isinf(lane->worst) &&
                 job->k >= YK_KNN_BOLD_K && job->k < block->rows / 4;
    lane->guess = INFINITY;
    lane->due = lane->bold ? SPARE : block->capacity;
}

/* Maps floats to integers of the same order, and back. */
static int32_t ordered_bits(int32_t bits)
{
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

static int64_t rank_of(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ordered_bits(bits);
}

static float float_at(int64_t rank)
{
    const int32_t bits = ordered_bits((int32_t)rank);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A value of at most the limit that `rank` of the upper bounds, and not many more, are within. */
static float upper_at_rank(const yk_kernels *kernels, const yk_knn_lane *lane, int64_t rank)
{
    const float limit = *lane->limit;
    int64_t within = kernels->within(lane->uppers, lane->count, limit, NULL);
    if (within < rank)
        return limit;
    float least = limit;
    for (int32_t i = 0; i < lane->count; i += 4)
        least = lane->uppers[i] < least ? lane->uppers[i] : least;
    int64_t high = rank_of(limit);
    int64_t low = rank_of(least);
    if (kernels->within(lane->uppers, lane->count, least, NULL) >= rank) {
        high = low;
        low = rank_of(-INFINITY);
    }
    while (high - low > 1 && within > rank + rank / 16) {
        const int64_t middle = (low + high) / 2;
        const int64_t count = kernels->within(lane->uppers, lane->count, float_at(middle), NULL);
        low = count < rank ? middle : low;
        high = count < rank ? high : middle;
        within = count < rank ? within : count;
    }
    return float_at(high);
}

/* How many of the block's k best are among the rows seen: if bold, at four standard deviations. */
static int64_t rank_wanted(const yk_knn_block *block, const yk_knn_lane *lane, int64_t seen)
{
    const int64_t k = block->job->k;
    if (!lane->bold)
        return k;
    const double share = (double)seen / (double)block->rows;
    const double mean = share * (double)k;
    return (int64_t)(mean + 4 * sqrt(mean * (1 - share))) + 5;
}

/* Drops the candidates that the others' upper bounds rule out. */
static void tighten(yk_knn_block *block, yk_knn_lane *lane, int64_t seen)
{
    const yk_knn_metric *metric = &block->job->metric;
    const int64_t rank = rank_wanted(block, lane, seen);
    if (lane->count <= rank || !yk_knn_metric_is_direct(metric))
        return;
    const float limit = upper_at_rank(metric->rule.kernels, lane, rank);
    if (lane->bold && limit < *lane->limit)
        lane->guess = limit;
    *lane->limit = limit;
    const int32_t *list = block->list;
    const int64_t count =
        metric->rule.kernels->within(lane->lowers, lane->count, *lane->limit, block->list);
    for (int64_t i = 0; i < count; i++) {
        lane->lowers[i] = lane->lowers[list[i]];
        lane->uppers[i] = lane->uppers[list[i]];
        lane->rows[i] = lane->rows[list[i]];
    }
    lane->count = (int32_t)count;
}

void yk_knn_lane_thin(yk_knn_block *block, yk_knn_lane *lane, int64_t seen)
{
    tighten(block, lane, seen);
    if (lane->count >= block->capacity - block->capacity / 4)
        yk_knn_lane_settle(block, lane);
    lane->due = (int32_t)yk_min(block->capacity, 2 * (int64_t)lane->count + SPARE);
}

void yk_knn_lane_defer(yk_knn_block *block, yk_knn_lane *lane)
{
    const yk_knn_job *job = block->job;
    if (lane->bold)
        tighten(block, lane, block->rows);
    if (lane->bold || !yk_knn_metric_is_direct(&job->metric) ||
        (lane->count - job->k) * (block->base.columns + 64) < WORTH_DEFERRING)
        return;
    for (int32_t i = 0; i < lane->count; i++)
        lane->uppers[i] = yk_knn_likely(lane->lowers[i], lane->uppers[i]);
    const float likely = upper_at_rank(job->metric.rule.kernels, lane, job->k);
    int32_t first = 0, later = 0;
    for (int32_t i = 0; i < lane->count; i++) {
        const float lower = lane->lowers[i];
        block->list[later] = lane->rows[first] = lane->rows[i];
        lane->uppers[later] = lane->lowers[first] = lower;
        first += lower <= likely;
        later = i + 1 - first;
    }
    memcpy(lane->rows + first, block->list, (size_t)later * sizeof *lane->rows);
    lane->count = first;
    lane->deferred = later;
}

void yk_knn_lane_measure(const yk_knn_block *block, yk_knn_lane *lane, int64_t end)
{
    const yk_key_rule *rule = &block->job->metric.rule;
    const int32_t *rows = lane->rows + lane->measured;
    double *keys = lane->keys + lane->measured;
    int32_t count = end < block->rows ? 0 : lane->count - lane->measured;
    while (lane->measured + count < lane->count && rows[count] < end)
        count++;
    if (count == 0)
        return;
    lane->measured += count;
    rule->kernels->widen(lane->query->row, false, block->query);
    if (rule->kind == YK_METRIC_EUCLIDEAN) {
        rule->kernels->squared_each(block->query, block->base, rows, count, keys);
        return;
    }
    const double norm = rule->kind == YK_METRIC_COSINE ? rule->kernels->norm(lane->query->row) : 0;
    const int64_t ahead = yk_rows_ahead(block->base);
    for (int64_t i = 0, fetched = 1; i < count; i++) {
        for (; fetched < yk_min(i + ahead, count); fetched++)
            yk_knn_prefetch(block, rows[fetched]);
        keys[i] = yk_key(rule, block->query, norm, yk_row_at(block->base, rows[i]));
    }
}

void yk_knn_lanes_measure(const yk_knn_block *block, yk_knn_lane *lanes, int64_t end)
{
    const yk_kernels *kernels = block->job->metric.rule.kernels;
    const int32_t first = lanes->rows[lanes->measured];
    double *keys[YK_TOGETHER];
    for (int64_t i = 0; i < YK_TOGETHER; i++) {
        kernels->widen(lanes[i].query->row, false, block->query + i * block->base.columns);
        keys[i] = lanes[i].keys + lanes[i].measured;
        lanes[i].measured += (int32_t)end - first;
    }
    kernels->squared_all(block->query, yk_row_at(block->base, first), end - first, keys);
}

static void merge_candidates(yk_knn_block *block, yk_knn_lane *lane)
{
    const yk_knn_job *job = block->job;
    const yk_knn_metric *metric = &job->metric;
    yk_knn_lane_measure(block, lane, block->rows);
    int64_t count = 0, mirrored = 0;
    for (int64_t i = 0; block->mirror && i < lane->count; i++) {
        if (lane->lowers[i] == -INFINITY)
            mirrored +=
                yk_knn_mirror_offer(block->mirror, lane->rows[i], lane->keys[i], lane->number);
    }
    /* A bold lane's limit is often far below its worst key, and spares the sort. */
    const double worst = lane->bold ? fmin(lane->worst, *lane->limit / metric->units) : lane->worst;
    for (int64_t i = 0; i < lane->count; i++) {
        const double key = lane->keys[i];
        block->settled.keys[count] = key;
        block->settled.indices[count] = block->position + lane->rows[i];
        block->suspect |= !isfinite(key);
        count += key <= worst && isfinite(key);
    }
    block->settled.count = count;
    yk_ranking_sort(&block->settled, block->list, &block->sorted);
    const int64_t kept = yk_ranking_merge(lane->best, &block->sorted, job->k);
    if (lane->head.low != YK_LOW_WILD)
        block->wasted += yk_max(0, lane->count - kept - mirrored);
    lane->count = lane->measured = 0;
    if (lane->best->count == job->k) {
        lane->worst = lane->best->keys[job->k - 1];
        const float limit = yk_knn_metric_limit(metric, lane->worst);
        *lane->limit = limit < *lane->limit ? limit : *lane->limit;
    }
}

void yk_knn_lane_settle(yk_knn_block *block, yk_knn_lane *lane)
{
    const int32_t *later = lane->rows + lane->count;
    merge_candidates(block, lane);
    for (int32_t i = 0; i < lane->deferred; i++) {
        lane->rows[lane->count] = later[i];
        lane->lowers[lane->count] = lane->uppers[i];
        lane->count += lane->uppers[i] <= *lane->limit;
    }
    lane->deferred = 0;
    if (lane->count)
        merge_candidates(block, lane);
}

bool yk_knn_lane_is_sound(const yk_knn_block *block, const yk_knn_lane *lane)
{
    return yk_knn_metric_limit(&block->job->metric, lane->worst) <= lane->guess;
}
