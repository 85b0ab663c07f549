/* Exact k-NN: the queries go in batches, and the base streams past each batch as a sum whose
 * terms are a block of the base against a slice of the batch. */
#include "yoke/knn.h"

#include "base/util.h"
#include "jobs/knn/scan.h"
#include "jobs/rounds.h"
#include "jobs/rows.h"
#include "yoke/kernels.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    TASKS_PER_LANE = 32,        /* so that the last task is a small share of the work */
    SLICE_LIST_BYTES = 1 << 20, /* of a task's lists, if a panel's are no larger */
    LANE_LIST_BYTES = 1 << 22,  /* of a batch, per lane, where batches are cheap */
    SHARED_SCANS = 6,           /* of a block, from which it is packed only once */
    SLICE_PANELS = 6            /* worth packing a block for */
};

typedef struct search {
    yk_knn_job job;
    yk_knn_batch batch;
    int64_t blocks;
    int64_t most_rows; /* of a block */
    bool resident;     /* the base is small beside the budget */
    /* Per block of the base, where many tasks scan it; otherwise NULL. The first merge sets each.
     */
    yk_block *_Atomic *packed;
    int64_t slice; /* queries per term */
    int64_t slices;
    _Atomic int64_t pairs; /* searched so far */
} search;

static yk_knn_scan scan_of(const search *s, int64_t term)
{
    const yk_knn_job *job = &s->job;
    const int64_t block = term / s->slices;
    yk_knn_scan scan = {.job = job,
                        .batch = &s->batch,
                        .rows = yk_block_describe(yk_dataset_block(job->base, block))->rows,
                        .first = term % s->slices * s->slice,
                        .shares_packing = s->packed != NULL};
    scan.count = yk_min(s->slice, s->batch.count - scan.first);
    /* Where the screen suits the data, block b wastes about 1 / b of what the first does, and the
     * whole search ln(blocks) times that. */
    if (job->layout.precision != YK_FLOAT32 && yk_knn_metric_is_direct(&job->metric)) {
        const double blocks = (double)s->blocks;
        scan.patience = fmax(1.5, blocks / (1 + log(blocks)) / (double)(block + 1));
    }
    return scan;
}

static void describe(void *context, int64_t term, yk_term *needs)
{
    const search *s = context;
    const yk_knn_scan scan = scan_of(s, term);
    const bool last_batch = s->batch.first + s->batch.count == yk_dataset_rows(s->job.queries);
    needs->inputs[0] = yk_dataset_block(s->job.base, term / s->slices);
    needs->last_use = last_batch && term % s->slices == s->slices - 1;
    needs->scratch_bytes = yk_knn_scan_scratch(&scan);
    if (s->packed) {
        needs->inputs[1] = atomic_load(&s->packed[term / s->slices]);
        needs->output_bytes = needs->inputs[1] ? 0 : (size_t)scan.rows * s->job.layout.row_bytes;
    }
}

static yk_status map(void *context, yk_task *task, int64_t term)
{
    const yk_knn_scan scan = scan_of(context, term);
    return yk_knn_scan_run(&scan, task);
}

static yk_status merge(void *context, yk_task *task, int64_t term)
{
    search *s = context;
    const yk_knn_scan scan = scan_of(s, term);
    yk_knn_batch_merge(&s->job, &s->batch, scan.first, scan.count, yk_rounds_scratch(task));
    yk_block *packed = yk_task_output(task, 0);
    yk_block *none = NULL;
    if (packed && atomic_compare_exchange_strong(&s->packed[term / s->slices], &none, packed))
        yk_block_retain(packed);
    yk_progress progress = {.stage = "searching", .unit = "pairs"};
    progress.done = atomic_fetch_add(&s->pairs, scan.rows * scan.count) + scan.rows * scan.count;
    if (__builtin_mul_overflow(yk_dataset_rows(s->job.base), yk_dataset_rows(s->job.queries),
                               &progress.total))
        progress.total = 0;
    yk_runtime_report(s->job.runtime, &progress);
    return YK_OK;
}

static void forget_packed(search *s)
{
    for (int64_t block = 0; s->packed && block < s->blocks; block++)
        yk_block_release(atomic_exchange(&s->packed[block], NULL));
}

static yk_status refine(void *context, yk_block **side)
{
    search *s = context;
    yk_knn_job *job = &s->job;
    job->layout = yk_layout_of(&job->metric.base_frame,
                               yk_precision_after(job->metric.kernels, job->layout.precision));
    forget_packed(s);
    YK_TRY(yk_knn_batch_pack(job, &s->batch));
    *side = s->batch.strips;
    return YK_OK;
}

static void measure_base(search *s)
{
    size_t bytes = 0;
    for (int64_t i = 0; i < s->blocks; i++) {
        const yk_block_info *info = yk_block_describe(yk_dataset_block(s->job.base, i));
        s->most_rows = yk_max(s->most_rows, info->rows);
        bytes += info->bytes;
    }
    s->resident = bytes < yk_memory_available(s->job.memory) / 4;
}

/* Two fifths of the budget go to the batch. A very large k also limits it to less than a panel,
 * since a task needs room for each of its queries' candidates. */
static int64_t batch_size(const search *s)
{
    const size_t room = yk_memory_available(s->job.memory);
    const int64_t total = yk_dataset_rows(s->job.queries);
    yk_knn_scan scan = {.job = &s->job, .rows = s->most_rows, .count = YK_PANEL};
    while (scan.count > 1 && yk_knn_scan_scratch(&scan) > room / 4)
        scan.count /= 2;
    int64_t fit = (int64_t)(room / 5 * 2 / yk_knn_batch_query_bytes(&s->job));
    /* A base that stays in memory costs nothing to scan again, so lists that stay in the cache win.
     */
    if (s->resident) {
        const int64_t lanes = yk_runtime_lanes(s->job.runtime);
        fit = yk_min(fit, lanes * yk_max(LANE_LIST_BYTES / (16 * s->job.k),
                                         (int64_t)SLICE_PANELS * YK_PANEL));
    }
    const int64_t most = yk_clamp(fit, 1, scan.count < YK_PANEL ? scan.count : total);
    return yk_ceil_div(total, yk_ceil_div(total, most));
}

static int64_t slice_size(const search *s)
{
    const int64_t lanes = yk_runtime_lanes(s->job.runtime);
    const int64_t panels = yk_ceil_div(s->batch.count, YK_PANEL);
    const int64_t list_bytes =
        YK_PANEL * (yk_min(s->job.k, s->most_rows) * 16 + (int64_t)sizeof(yk_ranking));
    const int64_t room =
        yk_min(SLICE_LIST_BYTES, (int64_t)yk_memory_limit(s->job.memory) / (16 * lanes));
    const int64_t balanced = yk_ceil_div(panels, yk_ceil_div(TASKS_PER_LANE * lanes, s->blocks));
    const int64_t busy = yk_ceil_div(panels, yk_ceil_div(lanes, s->blocks));
    const int64_t most = yk_clamp(room / list_bytes, 1,
                                  yk_max(balanced, s->packed ? 1 : yk_min(busy, SLICE_PANELS)));
    return yk_ceil_div(panels, yk_ceil_div(panels, most)) * YK_PANEL;
}

static yk_status search_batch(search *s, const yk_match_sink *sink)
{
    s->slice = slice_size(s);
    s->slices = yk_ceil_div(s->batch.count, s->slice);
    const int64_t scans = s->slices * yk_ceil_div(yk_dataset_rows(s->job.queries), s->batch.count);
    if (s->resident && s->batch.first == 0 && scans >= SHARED_SCANS) {
        s->packed = yk_calloc((size_t)s->blocks, sizeof *s->packed);
        if (!s->packed)
            return YK_ENOMEM;
    }
    const yk_sum sum = {.size = sizeof sum,
                        .name = "nearest neighbours",
                        .context = s,
                        .first = {.terms = s->blocks * s->slices, .sides = {s->batch.strips}},
                        .merge_mode = YK_MERGE_CONCURRENT,
                        .describe = describe,
                        .map = map,
                        .merge = merge};
    YK_TRY(yk_rounds_run(s->job.runtime, &sum, refine));
    return yk_knn_batch_deliver(&s->job, &s->batch, 0, s->batch.count, sink);
}

static yk_status search_batches(search *s, const yk_match_sink *sink)
{
    const int64_t total = yk_dataset_rows(s->job.queries);
    measure_base(s);
    const int64_t size = batch_size(s);
    yk_status status = YK_OK;
    for (int64_t first = 0; status == YK_OK && first < total; first += size) {
        status = yk_knn_batch_open(&s->job, first, yk_min(size, total - first), &s->batch);
        if (status == YK_OK)
            status = search_batch(s, sink);
        yk_knn_batch_close(&s->job, &s->batch);
    }
    forget_packed(s);
    free(s->packed);
    return status;
}

yk_status yk_knn_search(yk_runtime *runtime, const yk_dataset *base, const yk_dataset *queries,
                        const yk_knn_options *options, const yk_match_sink *neighbors)
{
    yk_knn_options own = YK_KNN_OPTIONS;
    YK_TRY(yk_options_copy(&own, sizeof own, options));
    YK_TRY(yk_kernel_check());
    if (!neighbors || !neighbors->write)
        return YK_FAIL(YK_EINVAL, "a search needs a sink for its neighbours");
    if (own.k < 1 || own.k > yk_dataset_rows(base))
        return YK_FAIL(YK_EINVAL,
                       "k is %" PRId64 ", but %s has %" PRId64 " rows; choose a k from 1 to that",
                       own.k, yk_dataset_name(base), yk_dataset_rows(base));
    search s = {.job = {.runtime = runtime,
                        .memory = yk_runtime_memory(runtime),
                        .base = base,
                        .queries = queries ? queries : base,
                        .self = !queries,
                        .k = own.k},
                .blocks = yk_dataset_block_count(base)};
    yk_knn_job *job = &s.job;
    YK_TRY(yk_rows_match(job->queries, yk_dataset_name(base), yk_dataset_columns(base)));
    YK_TRY(yk_knn_metric_open(job->memory, &own, base, job->queries, &job->metric));
    job->layout = yk_layout_of(&job->metric.base_frame, yk_knn_metric_precision(&job->metric));
    const yk_status status = search_batches(&s, neighbors);
    yk_knn_metric_close(job->memory, &job->metric);
    return status;
}
