/* Screens a block against a panel of queries at a time, and settles what is left.
 *
 * A row that passes the screen waits as a candidate. The k-th least upper bound among a query's
 * candidates tightens its limit without any exact distance, so most are dropped unsettled. */
#include "jobs/knn/scan.h"

#include "base/arena.h"
#include "jobs/rows.h"

#include <string.h>

enum {
    FIRST_STRETCH = 40, /* rows screened between updates of the limits; it doubles */
    LONGEST_STRETCH = 320
};

/* A query of the panel. Its candidates are in ascending order of row. */
typedef struct lane {
    float *lowers;
    float *uppers;
    int32_t *rows;
    int32_t count;
    int32_t own_row; /* in a self-search; otherwise -1 */
    yk_packed head;
    double worst; /* no row with a larger key is wanted */
    const yk_knn_query *query;
    yk_ranking *best;
} lane;

typedef struct scanner {
    const yk_knn_job *job;
    const yk_kernels *kernels;
    const yk_task *task;
    yk_row base;
    int64_t position; /* of the block */
    int64_t rows;
    int64_t capacity; /* of a lane */
    int64_t kept;     /* the capacity of a query's list */
    int64_t stretch;
    int64_t wasted; /* exact distances of rows that were not kept */
    yk_knn_found *found;
    float *work;
    char *packed;
    float *hit_lowers;
    int32_t *hit_tags;
    int32_t *list;
    double *query;
    yk_ranking settled;
    yk_ranking sorted;
    yk_ranking lists; /* the storage of found->lists */
    float limits[YK_PANEL];
    lane lanes[YK_PANEL];
} scanner;

static void take_ranking(yk_arena *arena, yk_ranking *ranking, int64_t count)
{
    YK_TAKE(arena, ranking->keys, count);
    YK_TAKE(arena, ranking->indices, count);
}

static size_t lay_out(const yk_knn_scan *scan, scanner *s, void *memory)
{
    const yk_knn_job *job = scan->job;
    const int64_t columns = job->metric.base_frame.columns;
    const int64_t lanes = yk_min(YK_PANEL, scan->count);
    s->capacity = yk_min(scan->rows + 1, 2 * job->k + 48);
    s->kept = yk_min(scan->rows, job->k);
    s->stretch = yk_min(scan->rows, LONGEST_STRETCH);

    yk_arena arena = {.memory = memory};
    YK_TAKE(&arena, s->found, 1);
    yk_ranking *lists = yk_arena_take(&arena, scan->count, sizeof *lists);
    if (memory)
        *s->found = (yk_knn_found){.lists = lists};
    YK_TAKE(&arena, s->work, yk_pack_work(columns));
    YK_TAKE(&arena, s->query, columns);
    YK_TAKE(&arena, s->list, s->capacity + YK_LIST_SLACK);
    take_ranking(&arena, &s->settled, s->capacity);
    take_ranking(&arena, &s->sorted, s->capacity);
    for (int64_t i = 0; i < lanes; i++) {
        YK_TAKE(&arena, s->lanes[i].lowers, s->capacity);
        YK_TAKE(&arena, s->lanes[i].uppers, s->capacity);
        YK_TAKE(&arena, s->lanes[i].rows, s->capacity);
    }
    YK_TAKE(&arena, s->hit_lowers, s->stretch * lanes + YK_LIST_SLACK);
    YK_TAKE(&arena, s->hit_tags, s->stretch * lanes + YK_LIST_SLACK);
    s->packed = yk_arena_take(&arena, scan->rows, job->layout.row_bytes);
    take_ranking(&arena, &s->lists, scan->count * s->kept);
    return arena.used;
}

size_t yk_knn_scan_scratch(const yk_knn_scan *scan)
{
    scanner s;
    return lay_out(scan, &s, NULL);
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

/* A value of at most `limit` that k of the upper bounds, and not many more, are within. */
static float kth_upper(const scanner *s, const lane *l, float limit)
{
    const int64_t k = s->job->k;
    int64_t within = s->kernels->within(l->uppers, l->count, limit, NULL);
    if (within < k)
        return limit;
    float least = limit;
    for (int32_t i = 0; i < l->count; i += 4)
        least = l->uppers[i] < least ? l->uppers[i] : least;
    int64_t high = rank_of(limit);
    int64_t low = rank_of(least);
    if (s->kernels->within(l->uppers, l->count, least, NULL) >= k) {
        high = low;
        low = rank_of(-INFINITY);
    }
    while (high - low > 1 && within > k + k / 16) {
        const int64_t middle = (low + high) / 2;
        const int64_t count = s->kernels->within(l->uppers, l->count, float_at(middle), NULL);
        low = count < k ? middle : low;
        high = count < k ? high : middle;
        within = count < k ? within : count;
    }
    return float_at(high);
}

/* Lowers a lane's limit by its candidates' upper bounds, and drops those now ruled out. */
static void tighten(scanner *s, lane *l)
{
    float *limit = &s->limits[l - s->lanes];
    if (l->count <= s->job->k || !yk_knn_metric_is_direct(&s->job->metric))
        return;
    *limit = kth_upper(s, l, *limit);
    const int64_t count = s->kernels->within(l->lowers, l->count, *limit, s->list);
    for (int64_t i = 0; i < count; i++) {
        l->lowers[i] = l->lowers[s->list[i]];
        l->uppers[i] = l->uppers[s->list[i]];
        l->rows[i] = l->rows[s->list[i]];
    }
    l->count = (int32_t)count;
}

static void prefetch_row(const scanner *s, int32_t row)
{
    yk_prefetch(yk_row_at(s->base, row).values, yk_row_bytes(s->base));
}

/* Computes the exact keys of a lane's candidates, and merges them into its list. */
static void settle(scanner *s, lane *l)
{
    const yk_knn_metric *metric = &s->job->metric;
    s->kernels->widen(l->query->row, false, s->query);
    const double norm = metric->kind == YK_COSINE ? s->kernels->norm(l->query->row) : 0;
    int64_t count = 0;
    for (int32_t i = 0; i < l->count; i++) {
        if (i + 2 < l->count)
            prefetch_row(s, l->rows[i + 2]);
        const double key =
            yk_knn_metric_key(metric, s->query, norm, yk_row_at(s->base, l->rows[i]));
        s->settled.keys[count] = key;
        s->settled.indices[count] = s->position + l->rows[i];
        count += key <= l->worst;
    }
    s->settled.count = count;
    yk_ranking_sort(&s->settled, s->list, &s->sorted);
    const int64_t kept = yk_ranking_merge(l->best, &s->sorted, s->job->k);
    if (l->head.low != YK_LOW_WILD)
        s->wasted += l->count - kept;
    l->count = 0;
    if (l->best->count == s->job->k) {
        float *limit = &s->limits[l - s->lanes];
        l->worst = l->best->keys[s->job->k - 1];
        *limit = fminf(*limit, yk_knn_metric_limit(metric, l->worst));
    }
}

static void take_hits(scanner *s, int64_t first_row, int64_t hits)
{
    const yk_frame frame = s->job->metric.base_frame; /* the queries' has the same guard */
    const yk_layout layout = s->job->layout;
    for (int64_t i = 0; i < hits; i++) {
        const uint32_t tag = (uint32_t)s->hit_tags[i];
        const int32_t row = (int32_t)(first_row + tag / YK_TAG_LANES);
        const float lower = s->hit_lowers[i];
        lane *l = &s->lanes[tag % YK_TAG_LANES];
        const int32_t at = l->count;
        l->lowers[at] = lower;
        l->uppers[at] =
            yk_upper_bound(&frame, lower, yk_packed_at(&layout, s->packed, row), &l->head);
        l->rows[at] = row;
        l->count = at + ((lower <= s->limits[tag % YK_TAG_LANES]) & (row != l->own_row));
        if (l->count == s->capacity) {
            tighten(s, l);
            if (l->count > s->capacity - s->capacity / 4 - 1)
                settle(s, l);
        }
    }
}

static void open_lanes(scanner *s, const yk_knn_scan *scan, int64_t first, int64_t lanes)
{
    for (int64_t i = 0; i < lanes; i++) {
        lane *l = &s->lanes[i];
        const int64_t in_slice = first - scan->first + i;
        const int64_t own_row = scan->batch->first + first + i - s->position;
        l->count = 0;
        l->own_row = s->job->self && own_row >= 0 && own_row < s->rows ? (int32_t)own_row : -1;
        l->query = &scan->batch->queries[first + i];
        l->head = l->query->head;
        l->worst = atomic_load_explicit(&l->query->worst, memory_order_relaxed);
        l->best = &s->found->lists[in_slice];
        *l->best = (yk_ranking){.keys = s->lists.keys + in_slice * s->kept,
                                .indices = s->lists.indices + in_slice * s->kept};
        s->limits[i] = yk_knn_metric_limit(&s->job->metric, l->worst);
    }
    for (int64_t i = lanes; i < YK_PANEL; i++)
        s->limits[i] = -INFINITY;
}

static yk_status close_lanes(scanner *s, int64_t lanes)
{
    int64_t waiting = 0;
    lane *order[YK_PANEL];
    for (int64_t i = 0; i < lanes; i++) {
        tighten(s, &s->lanes[i]);
        order[waiting] = &s->lanes[i];
        waiting += s->lanes[i].count > 0;
    }
    for (int64_t i = 0; i < waiting; i++) {
        if (i + 1 < waiting) {
            yk_prefetch(order[i + 1]->query->row.values, yk_row_bytes(order[i + 1]->query->row));
            prefetch_row(s, order[i + 1]->rows[0]);
        }
        settle(s, order[i]);
        YK_TRY(yk_task_check(s->task));
    }
    return YK_OK;
}

/* The first panel packs each stretch just before it screens it, while it is in the cache. */
static yk_status scan_panel(scanner *s, const yk_knn_scan *scan, int64_t first, int64_t lanes)
{
    const yk_layout *layout = &s->job->layout;
    yk_product product = {.layout = layout,
                          .strips = (const char *)yk_task_side_data(s->task, 0) +
                                    (size_t)(first / YK_STRIP) * layout->strip_bytes,
                          .strip_count = yk_ceil_div(lanes, YK_STRIP)};
    open_lanes(s, scan, first, lanes);
    int64_t stretch = yk_min(FIRST_STRETCH, s->stretch);
    for (int64_t at = 0; at < s->rows; at += stretch, stretch = yk_min(2 * stretch, s->stretch)) {
        const int64_t count = yk_min(stretch, s->rows - at);
        void *packed = s->packed + (size_t)at * layout->row_bytes;
        const yk_row rows = yk_row_at(s->base, at);
        if (first == scan->first && s->kernels->pack(&s->job->metric.base_frame, layout,
                                                     YK_SIDE_ROWS, rows, count, s->work, packed))
            YK_TRY(yk_rows_check(s->job->base, rows, s->position + at, count));
        product.rows = packed;
        take_hits(s, at, s->kernels->hits(&product, count, s->limits, s->hit_lowers, s->hit_tags));
        YK_TRY(yk_task_check(s->task));
    }
    return close_lanes(s, lanes);
}

/* Whether a finer screen would cost less than the exact distances that this one let through. A
 * few unlucky queries are not enough to say so. */
static bool is_too_coarse(const scanner *s, const yk_knn_scan *scan, int64_t queries)
{
    const double pairs =
        (double)s->rows * (double)yk_max(queries, yk_min(scan->count, 4 * YK_PANEL));
    const double settle_cycles = (double)s->base.columns / 3 + 60;
    return scan->patience > 0 && (double)s->wasted * settle_cycles >
                                     scan->patience * pairs * yk_screen_cost(&s->job->layout);
}

yk_status yk_knn_scan_run(const yk_knn_scan *scan, yk_task *task)
{
    const yk_block *block = yk_task_input(task, 0);
    scanner s = {.job = scan->job,
                 .kernels = scan->job->metric.kernels,
                 .task = task,
                 .base = yk_rows_of(block, yk_task_input_data(task, 0)),
                 .position = yk_block_describe(block)->position,
                 .rows = scan->rows};
    lay_out(scan, &s, yk_task_scratch(task));
    for (int64_t done = 0; done < scan->count; done += YK_PANEL) {
        YK_TRY(scan_panel(&s, scan, scan->first + done, yk_min(YK_PANEL, scan->count - done)));
        s.found->gave_up = is_too_coarse(&s, scan, done + YK_PANEL);
        if (s.found->gave_up)
            break;
    }
    return YK_OK;
}
