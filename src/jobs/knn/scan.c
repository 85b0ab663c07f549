/* Screens a piece against a panel of queries at a time, and hands the hits to their lanes. */
#include "jobs/knn/scan.h"

#include "base/arena.h"
#include "jobs/knn/lane.h"
#include "jobs/knn/packed.h"
#include "jobs/knn/unscreened.h"
#include "jobs/rounds.h"
#include "jobs/rows.h"

#include <string.h>

enum {
    FIRST_STRETCH = 40, /* rows screened between updates of the limits; it doubles */
    LONGEST_STRETCH = 320,
    OPENING_ROWS = 1024, /* whose bounds are stored, to give lanes without a limit their first */
    OPENING_SHARE = 64,  /* of the budget, which those bounds take at most */
    CACHED_BYTES = 192 << 10, /* of rows, which stay in a core's cache while all lanes use them */
    SHARED_CACHED_BYTES = 2 << 20, /* the same, where each lane uses few of them */
    LARGE_BYTES = 8 << 20,         /* of a piece, which no cache keeps */
    UNSCREENED_ROWS = 512          /* that lanes take in turn, if k is small */
};

typedef struct scanner {
    const yk_knn_scan *scan;
    const yk_task *task;
    yk_knn_block block;
    yk_ranking *found; /* per query of the slice */
    int64_t kept;      /* the capacity of a query's list */
    int64_t stretch;
    int64_t cached_rows;
    int64_t packed_rows;
    yk_knn_packer packer;
    yk_knn_sifting sifting;
    yk_knn_mirror mirror;
    const void *packed;
    void *unfilled; /* `packed`, unless another task filled it */
    void *own_sketches;
    int64_t opening_rows;
    int32_t *opening_list;
    float *opening;
    bool has_opened;
    yk_packed widest; /* of those rows */
    float *hit_lowers;
    int32_t *hit_tags;
    yk_ranking lists; /* the storage of `found` */
    float limits[YK_PANEL];
    yk_knn_lane lanes[YK_PANEL];
} scanner;

static void take_ranking(yk_arena *arena, yk_ranking *ranking, int64_t count)
{
    YK_TAKE(arena, ranking->keys, count);
    YK_TAKE(arena, ranking->indices, count);
}

/* How many rows all lanes settle before they go on; 0 if too few would be used twice. */
static int64_t rows_to_cache(const yk_knn_scan *scan, int64_t lanes)
{
    const int64_t row_bytes = (int64_t)yk_row_bytes(yk_rows_of(scan->piece->block, NULL));
    if (scan->unscreened)
        return yk_ceil_div(CACHED_BYTES, row_bytes);
    const bool crowded =
        scan->rows * row_bytes > LARGE_BYTES && scan->job->k * lanes >= scan->rows / 4;
    return crowded ? yk_ceil_div(SHARED_CACHED_BYTES, row_bytes) : 0;
}

static size_t lay_out(const yk_knn_scan *scan, scanner *s, void *memory)
{
    const yk_knn_job *job = scan->job;
    const int64_t columns = job->metric.rule.base_frame.columns;
    const int64_t lanes = yk_min(YK_PANEL, scan->count);
    const int64_t spare = scan->unscreened && lanes < YK_STRIP ? UNSCREENED_ROWS : 48;
    s->cached_rows = rows_to_cache(scan, lanes);
    /* Lanes that share cached rows must keep their candidates to the end. */
    const int64_t lists = s->cached_rows && !scan->unscreened ? 4 : 2;
    const int64_t capacity = yk_min(scan->rows + 1, lists * job->k + spare);
    s->block.capacity = (int32_t)capacity;
    s->kept = yk_min(scan->rows, job->k);
    s->stretch = yk_min(scan->rows, LONGEST_STRETCH);
    const size_t room = yk_memory_limit(job->memory) / OPENING_SHARE / sizeof s->limits;
    s->opening_rows = yk_min(scan->rows, yk_min(OPENING_ROWS, (int64_t)room));
    /* A bold lane has its own way, and a row may be its query's own. */
    if (job->k >= YK_KNN_BOLD_K || job->k + 1 > s->opening_rows / 2 || scan->count < YK_STRIP ||
        !yk_knn_metric_is_direct(&job->metric))
        s->opening_rows = 0;

    yk_arena arena = {.memory = memory};
    YK_TAKE(&arena, s->found, scan->count);
    if (!scan->shares_packing)
        s->packer = yk_knn_packer_take(job, &arena);
    if (job->mirrors)
        yk_knn_mirror_take(job, scan->rows, &arena, &s->mirror);
    YK_TAKE(&arena, s->block.query, YK_TOGETHER * columns);
    YK_TAKE(&arena, s->block.list, capacity + YK_LIST_SLACK);
    take_ranking(&arena, &s->block.settled, capacity);
    take_ranking(&arena, &s->block.sorted, capacity);
    for (int64_t i = 0; i < lanes; i++) {
        YK_TAKE(&arena, s->lanes[i].lowers, capacity);
        YK_TAKE(&arena, s->lanes[i].uppers, capacity);
        YK_TAKE(&arena, s->lanes[i].rows, capacity);
        s->lanes[i].keys = s->block.settled.keys;
        if (s->cached_rows)
            YK_TAKE(&arena, s->lanes[i].keys, capacity);
    }
    YK_TAKE(&arena, s->opening_list, s->opening_rows);
    YK_TAKE(&arena, s->opening, s->opening_rows * (int64_t)YK_PANEL);
    YK_TAKE(&arena, s->hit_lowers, s->stretch * lanes + YK_LIST_SLACK);
    YK_TAKE(&arena, s->hit_tags, s->stretch * lanes + YK_LIST_SLACK);
    const int64_t own_rows = scan->shares_packing || scan->unscreened ? 0 : scan->rows;
    s->unfilled = yk_arena_take(&arena, own_rows, job->layout.row_bytes);
    s->own_sketches = yk_arena_take(&arena, own_rows, yk_knn_sketch_bytes(job, false));
    take_ranking(&arena, &s->lists, scan->count * s->kept);
    return arena.used;
}

size_t yk_knn_scan_scratch(const yk_knn_scan *scan)
{
    scanner s;
    return lay_out(scan, &s, NULL);
}

static void take_hits(scanner *s, int64_t first_row, int64_t hits)
{
    const yk_frame frame =
        s->block.job->metric.rule.base_frame; /* the queries' has the same guard */
    const yk_layout layout = s->block.job->layout;
    if (s->block.mirror)
        yk_knn_mirror_mark(s->block.mirror, first_row, s->hit_tags, hits, s->hit_lowers);
    for (int64_t i = 0; i < hits; i++) {
        const uint32_t tag = (uint32_t)s->hit_tags[i];
        const int32_t row = (int32_t)(first_row + tag / YK_TAG_LANES);
        const float lower = s->hit_lowers[i];
        yk_knn_lane *lane = &s->lanes[tag % YK_TAG_LANES];
        const int32_t at = lane->count;
        lane->lowers[at] = lower;
        const float upper =
            yk_upper_bound(&frame, lower, yk_packed_at(&layout, s->packed, row), &lane->head);
        lane->uppers[at] = lane->bold ? yk_knn_likely(lower, upper) : upper;
        lane->rows[at] = row;
        lane->count = at + ((lower <= s->limits[tag % YK_TAG_LANES]) & (row != lane->own_row));
        if (lane->count == lane->due)
            yk_knn_lane_thin(&s->block, lane, row + 1);
    }
}

/* `first` counts from the start of the slice. */
static void open_lanes(scanner *s, int64_t first, int64_t lanes, bool bold)
{
    const yk_knn_batch *batch = s->scan->batch;
    for (int64_t i = 0; i < lanes; i++) {
        yk_knn_lane *lane = &s->lanes[i];
        const int64_t at = first + i;
        lane->limit = &s->limits[i];
        lane->query = &batch->queries[s->scan->first + at];
        lane->best = &s->found[at];
        lane->best->keys = s->lists.keys + at * s->kept;
        lane->best->indices = s->lists.indices + at * s->kept;
        yk_knn_lane_open(&s->block, lane, batch->first + s->scan->first + at, bold);
    }
    for (int64_t i = lanes; i < YK_PANEL; i++)
        s->limits[i] = -INFINITY;
}

static yk_status close_lanes(scanner *s, int64_t lanes)
{
    int64_t waiting = 0;
    yk_knn_lane *order[YK_PANEL];
    for (int64_t i = 0; i < lanes; i++) {
        yk_knn_lane_defer(&s->block, &s->lanes[i]);
        order[waiting] = &s->lanes[i];
        waiting += s->lanes[i].count + s->lanes[i].deferred > 0;
    }
    for (int64_t at = 0; s->cached_rows && at < s->block.rows; at += s->cached_rows) {
        for (int64_t i = 0; i < waiting; i++)
            yk_knn_lane_measure(&s->block, order[i], at + s->cached_rows);
        YK_TRY(yk_task_check(s->task));
    }
    for (int64_t i = 0; i < waiting; i++) {
        if (i + 1 < waiting && !s->cached_rows) {
            const yk_knn_lane *next = order[i + 1];
            yk_prefetch(next->query->row.values, yk_row_bytes(next->query->row));
            yk_knn_prefetch(&s->block, next->rows[0]);
        }
        yk_knn_lane_settle(&s->block, order[i]);
        YK_TRY(yk_task_check(s->task));
    }
    return YK_OK;
}

/* Rows are packed when they are first screened, so that they are still in the cache. */
static yk_status pack_until(scanner *s, int64_t end)
{
    const int64_t first = s->packed_rows;
    if (end <= first)
        return YK_OK;
    s->packed_rows = end;
    return yk_knn_pack_rows(s->block.job, &s->packer, yk_row_at(s->block.base, first),
                            s->block.position + first, end - first,
                            (void *)yk_packed_at(&s->block.job->layout, s->unfilled, first));
}

/* The greatest error and reach of the first rows, and wild if any of them is. */
static yk_packed widest_of(const scanner *s, int64_t rows)
{
    yk_packed widest = {0};
    for (int64_t row = 0; row < rows; row++) {
        const yk_packed *head = yk_packed_at(&s->block.job->layout, s->packed, row);
        widest.error = head->error > widest.error ? head->error : widest.error;
        widest.reach = head->reach > widest.reach ? head->reach : widest.reach;
        widest.low = head->low == YK_LOW_WILD ? YK_LOW_WILD : widest.low;
    }
    return widest;
}

/* Lowers each lane's limit to an upper bound on its k-th key among the stored bounds. */
static void limit_by_opening(scanner *s, int64_t lanes)
{
    const yk_knn_job *job = s->block.job;
    if (s->widest.low == YK_LOW_WILD)
        return;
    float lowers[YK_PANEL];
    job->metric.rule.kernels->lane_ranks(s->opening, s->opening_rows, job->k + job->self, lowers);
    for (int64_t i = 0; i < lanes; i++) {
        const float upper =
            yk_upper_bound(&job->metric.rule.base_frame, lowers[i], &s->widest, &s->lanes[i].head);
        s->limits[i] = upper < s->limits[i] ? upper : s->limits[i];
    }
}

static yk_status prepare_opening(scanner *s)
{
    YK_TRY(pack_until(s, s->opening_rows));
    s->widest = widest_of(s, s->opening_rows);
    for (int32_t row = 0; row < s->opening_rows; row++)
        s->opening_list[row] = row;
    memset(s->opening, 0,
           (size_t)s->opening_rows * sizeof s->limits); /* for lanes without a strip */
    s->has_opened = true;
    return YK_OK;
}

/* With no limit, nearly every one of the first rows would be a hit. */
static yk_status scan_opening(scanner *s, yk_product product, int64_t lanes)
{
    const yk_kernels *kernels = s->block.job->metric.rule.kernels;
    if (!s->has_opened)
        YK_TRY(prepare_opening(s));
    product.rows = s->packed;
    kernels->bounds(&product, s->opening_list, s->opening_rows, s->opening, (int64_t)YK_PANEL);
    limit_by_opening(s, lanes);
    for (int64_t at = 0; at < s->opening_rows; at += s->stretch)
        take_hits(s, at,
                  kernels->stored_hits(s->opening + at * (int64_t)YK_PANEL,
                                       yk_min(s->stretch, s->opening_rows - at), s->limits,
                                       s->hit_lowers, s->hit_tags));
    return YK_OK;
}

static yk_status prepare_sifting(scanner *s)
{
    const yk_knn_job *job = s->block.job;
    YK_TRY(pack_until(s, s->block.rows));
    if (!s->scan->shares_packing)
        yk_knn_sketch_rows(job, &s->packer, s->block.base, s->block.rows, s->own_sketches);
    const yk_packed widest = widest_of(s, s->block.rows);
    s->sifting = (yk_knn_sifting){
        .job = job,
        .rows = s->packed,
        .sketches = s->scan->shares_packing ? yk_task_input_data(s->task, 2) : s->own_sketches,
        .reach = yk_knn_reach(&widest),
        .strips = yk_task_side_data(s->task, 0),
        .batch = s->scan->batch};
    return YK_OK;
}

static void prepare_mirror(scanner *s)
{
    const yk_knn_scan *scan = s->scan;
    yk_knn_mirror *mirror = &s->mirror;
    mirror->job = scan->job;
    mirror->batch = scan->batch;
    mirror->first = scan->piece->first - scan->batch->first;
    mirror->reaches[0] = s->sifting.reach;
    for (int64_t q = scan->first; q < scan->first + scan->count; q++)
        mirror->reaches[1] = fmaxf(mirror->reaches[1], yk_knn_reach(&scan->batch->queries[q].head));
    if (yk_knn_mirror_open(mirror, scan->rows))
        s->sifting.mirror = s->block.mirror = mirror;
}

static yk_status scan_panel(scanner *s, int64_t first, int64_t lanes, bool bold)
{
    const yk_knn_job *job = s->block.job;
    const int64_t rows = s->block.rows;
    const size_t strip = (size_t)((s->scan->first + first) / YK_STRIP);
    yk_product product = {.layout = &job->layout,
                          .strips = (const char *)yk_task_side_data(s->task, 0) +
                                    strip * job->layout.strip_bytes,
                          .strip_count = yk_ceil_div(lanes, YK_STRIP)};
    open_lanes(s, first, lanes, bold);
    const int64_t opened = isinf(s->lanes[0].worst) && !s->block.mirror ? s->opening_rows : 0;
    if (opened)
        YK_TRY(scan_opening(s, product, lanes));
    int64_t stretch = opened ? s->stretch : yk_min(FIRST_STRETCH, s->stretch);
    bool sifts = job->sketcher.projects;
    s->sifting.first = s->scan->first + first;
    s->sifting.lanes = lanes;
    for (int64_t at = opened; at < rows; at += stretch, stretch = yk_min(2 * stretch, s->stretch)) {
        const int64_t count = yk_min(stretch, rows - at);
        YK_TRY(pack_until(s, at + count));
        product.rows = yk_packed_at(&job->layout, s->packed, at);
        product.row_limits = s->block.mirror ? s->mirror.limits + at : NULL;
        int64_t hits =
            sifts ? yk_knn_sift(&s->sifting, at, count, s->limits, s->hit_lowers, s->hit_tags) : -1;
        if (hits < 0) {
            sifts &= stretch < s->stretch; /* a short one may have been unlucky */
            hits = job->metric.rule.kernels->hits(&product, count, s->limits, s->hit_lowers,
                                                  s->hit_tags);
        }
        take_hits(s, at, hits);
        YK_TRY(yk_task_check(s->task));
    }
    return close_lanes(s, lanes);
}

static bool is_sound(const scanner *s, int64_t lanes)
{
    bool sound = true;
    for (int64_t i = 0; i < lanes; i++)
        sound &= yk_knn_lane_is_sound(&s->block, &s->lanes[i]);
    return sound;
}

/* Whether a finer screen would cost less than the exact distances that this one let through. A
 * few unlucky queries are not enough to say so. */
static bool is_too_coarse(const scanner *s, int64_t queries)
{
    const yk_knn_scan *scan = s->scan;
    const int64_t enough = yk_min(scan->count, (int64_t)4 * YK_PANEL);
    const double pairs = (double)scan->rows * (double)yk_max(queries, enough);
    const double settle_cycles = (double)s->block.base.columns / 3 + 60;
    return scan->patience > 0 && (double)s->block.wasted * settle_cycles >
                                     scan->patience * pairs * yk_screen_cost(&scan->job->layout);
}

static yk_status scan_unscreened(scanner *s)
{
    for (int64_t done = 0; done < s->scan->count; done += YK_PANEL) {
        const yk_knn_panel panel = {.block = &s->block,
                                    .lanes = s->lanes,
                                    .count = yk_min(YK_PANEL, s->scan->count - done),
                                    .cached_rows = s->cached_rows,
                                    .task = s->task};
        open_lanes(s, done, panel.count, false);
        YK_TRY(yk_knn_settle_unscreened(&panel, done > 0));
    }
    return YK_OK;
}

yk_status yk_knn_scan_run(const yk_knn_scan *scan, yk_task *task)
{
    scanner s = {.scan = scan,
                 .task = task,
                 .block = {.job = scan->job,
                           .base = yk_piece_rows(scan->piece, yk_task_input_data(task, 0)),
                           .position = scan->piece->first,
                           .rows = scan->rows}};
    lay_out(scan, &s, yk_rounds_scratch(task));
    if (scan->unscreened)
        return scan_unscreened(&s);
    s.packed = scan->shares_packing ? yk_task_input_data(task, 1) : s.unfilled;
    s.packed_rows = scan->shares_packing ? scan->rows : 0;
    if (scan->job->sketcher.projects)
        YK_TRY(prepare_sifting(&s));
    if (scan->mirrored)
        prepare_mirror(&s);
    bool bold = true;
    for (int64_t done = 0; done < scan->count; done += YK_PANEL) {
        const int64_t lanes = yk_min(YK_PANEL, scan->count - done);
        YK_TRY(scan_panel(&s, done, lanes, bold));
        if (!is_sound(&s, lanes)) { /* most likely the block is sorted */
            bold = false;
            YK_TRY(scan_panel(&s, done, lanes, bold));
        }
        if (is_too_coarse(&s, done + lanes)) {
            yk_rounds_give_up(task);
            return YK_OK;
        }
    }
    if (scan->mirrored && s.block.mirror)
        *scan->mirrored = true;
    return YK_OK;
}
