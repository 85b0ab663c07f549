/* Exact k-NN: the queries go in batches, and unless a tree serves, the base streams past each
 * batch as a sum whose terms are a piece of the base against a slice of the batch. */
#include "jobs/knn/searcher.h"

#include "base/util.h"
#include "jobs/cost.h"
#include "jobs/knn/guess.h"
#include "jobs/knn/packed.h"
#include "jobs/knn/scan.h"
#include "jobs/knn/sizes.h"
#include "jobs/knn/tree_scan.h"
#include "jobs/knn/unscreened.h"
#include "jobs/rounds.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef yk_knn_searcher search;

static yk_knn_scan scan_of(search *s, int64_t term)
{
    const yk_knn_job *job = &s->job;
    const int64_t piece = term / s->slices;
    yk_knn_scan scan = {.job = job,
                        .batch = &s->batch,
                        .piece = &job->pieces.at[piece],
                        .rows = job->pieces.at[piece].rows,
                        .first = term % s->slices * s->slice,
                        .unscreened = yk_knn_is_unscreened(job, s->batch.count),
                        .shares_packing = s->shares_packing};
    scan.count = yk_min(s->slice, s->batch.count - scan.first);
    /* Where the screen suits the data, piece p wastes about 1 / p of what the first does, and the
     * whole search ln(pieces) times that. */
    if (job->layout.precision != YK_FLOAT32 && yk_knn_metric_is_direct(&job->metric)) {
        const double pieces = (double)s->all.count * s->scale * s->share;
        const double least = job->layout.short_sums ? 4.5 : 1.5; /* those screens are slower */
        scan.patience = fmax(least, pieces / (1 + log(pieces)) / (double)(s->met + piece + 1));
    }
    return scan;
}

static void describe_base(const search *s, int64_t term, yk_term *needs)
{
    const bool last_batch = !s->lease && !s->sampling &&
                            s->batch.first + s->batch.count == yk_dataset_rows(s->job.queries);
    needs->inputs[0] = s->job.pieces.at[term / s->slices].block;
    needs->last_use = last_batch && term % s->slices == s->slices - 1 &&
                      yk_pieces_end_block(&s->job.pieces, term / s->slices);
}

static void describe(void *context, int64_t term, yk_term *needs)
{
    search *s = context;
    const yk_knn_scan scan = scan_of(s, term);
    describe_base(s, term, needs);
    needs->scratch_bytes = yk_knn_scan_scratch(&scan);
    needs->inputs[1] = s->shares_packing ? scan.piece->packed : NULL;
    needs->inputs[2] = s->shares_packing && s->job.sketcher.projects ? scan.piece->state : NULL;
}

static yk_status map(void *context, yk_task *task, int64_t term)
{
    search *s = context;
    yk_knn_scan scan = scan_of(s, term);
    YK_TRY(yk_lease_check(s->lease));
    if (yk_knn_ledger_covers(&s->ledger, term)) {
        memset(yk_rounds_scratch(task), 0, (size_t)scan.count * sizeof(yk_ranking));
        s->spared += scan.rows * scan.count;
        return YK_OK;
    }
    if (yk_knn_ledger_wants(&s->ledger, term))
        scan.mirrored = &s->ledger.mirrored[term];
    return yk_knn_scan_run(&scan, task);
}

/* The scratch of a device's task. The first of a bite has the lists for all, after this. */
typedef struct bitten {
    _Alignas(64) yk_knn_bite bite;
    bool first;
} bitten;

static void describe_for_device(void *context, int64_t term, yk_term *needs)
{
    describe_base(context, term, needs);
    needs->scratch_bytes = sizeof(bitten);
}

static yk_status map_bite(void *context, yk_task *task, int64_t term)
{
    search *s = context;
    YK_TRY(yk_lease_check(s->lease));
    bitten *own = yk_rounds_scratch(task);
    own->bite = (yk_knn_bite){.job = &s->job,
                              .batch = &s->batch,
                              .effort = &s->effort,
                              .slice = s->slice,
                              .slices = s->slices,
                              .first_term = term};
    for (const yk_task *next = task; next; next = yk_task_next(next)) {
        ((bitten *)yk_rounds_scratch(next))->first = next == task;
        own->bite.last_term = yk_rounds_term(next);
    }
    return yk_knn_bite_run(&own->bite, task, own + 1);
}

yk_status yk_knn_searcher_advance(search *s, int64_t pairs)
{
    yk_progress progress = {.stage = "searching", .unit = "pairs"};
    progress.done = atomic_fetch_add(&s->pairs, pairs) + pairs;
    if (__builtin_mul_overflow(yk_dataset_rows(s->job.base), yk_dataset_rows(s->job.queries),
                               &progress.total))
        progress.total = 0;
    if (s->lease)
        yk_lease_advance(s->lease, (double)progress.done / s->pairs_wanted);
    else
        yk_runtime_report(s->job.runtime, &progress);
    return yk_knn_batch_offer(&s->job, &s->batch);
}

static yk_status merge(void *context, yk_task *task, int64_t term)
{
    search *s = context;
    bitten *own = yk_rounds_scratch(task);
    const yk_knn_scan scan = scan_of(s, term);
    if (yk_task_device(task) == YK_DEVICE_CPU)
        yk_knn_batch_merge(&s->job, &s->batch, scan.first, scan.count, yk_rounds_scratch(task),
                           scan.rows);
    else if (own->first)
        yk_knn_bite_merge(&own->bite, own + 1);
    return s->sampling ? YK_OK : yk_knn_searcher_advance(s, scan.rows * scan.count);
}

static double estimate(void *context, int64_t term, yk_device_kind kind)
{
    search *s = context;
    const yk_knn_scan scan = scan_of(s, term);
    const bool spared = kind == YK_DEVICE_CPU && yk_knn_ledger_covers(&s->ledger, term);
    return yk_cost_seconds(spared ? 1 : scan.rows, scan.count, yk_dataset_columns(s->job.base),
                           kind);
}

static yk_status refine(void *context, yk_block **side)
{
    search *s = context;
    yk_knn_job *job = &s->job;
    job->layout = yk_layout_of(&job->metric.rule.base_frame,
                               yk_precision_after(job->metric.rule.kernels, job->layout.precision));
    job->sketcher.projects = false;
    yk_pieces_drop_packed(&s->all);
    YK_TRY(yk_knn_batch_pack(job, &s->batch));
    *side = s->batch.strips;
    return s->shares_packing ? yk_knn_pack_pieces(job, false) : YK_OK;
}

/* A bad query is named before a bad row of the base, even where that is packed first. */
static yk_status pack(search *s)
{
    yk_knn_job *job = &s->job;
    if (job->sketcher.projects && !job->sketcher.directions.strips) {
        const yk_status status =
            s->shares_packing ? yk_knn_pack_pieces(job, true) : yk_knn_sketches_fit(job);
        if (status == YK_EINPUT)
            job->sketcher.projects = false;
        else
            YK_TRY(status);
    }
    if (!s->batch.strips && yk_runtime_uses_cpu(job->runtime))
        YK_TRY(yk_knn_batch_pack(job, &s->batch));
    return s->shares_packing ? yk_knn_pack_pieces(job, false) : YK_OK;
}

yk_status yk_knn_searcher_screen(search *s)
{
    if (!s->has_scanned && !s->sampling) {
        s->has_scanned = true;
        s->keeps_packed = yk_knn_is_worth_sharing(s, s->batch.count);
    }
    s->shares_packing =
        s->keeps_packed && !s->sampling && !yk_knn_is_unscreened(&s->job, s->batch.count);
    YK_TRY(pack(s));
    s->slice = yk_knn_slice_size(s, s->batch.count, s->job.pieces.count, !s->shares_packing);
    s->slices = yk_ceil_div(s->batch.count, s->slice);
    char profile[64];
    (void)snprintf(profile, sizeof profile, "metric %d, 2^%d columns, 2^%d neighbours",
                   (int)s->job.metric.rule.kind, yk_cost_scale(yk_dataset_columns(s->job.base)),
                   yk_cost_scale(s->job.k));
    yk_sum sum = {.size = sizeof sum,
                  .name = "nearest neighbours",
                  .context = s,
                  .first = {.terms = s->job.pieces.count * s->slices, .sides = {s->batch.strips}},
                  .merge_mode = YK_MERGE_CONCURRENT,
                  .describe = describe,
                  .map = map,
                  .merge = merge,
                  .estimate = estimate,
                  .profile = profile,
                  .device = {.describe = describe_for_device,
                             .map = map_bite,
                             .programs = {&yk_best_program},
                             .bite_bytes = yk_cost_bite_bytes(s->batch.count),
                             .bite_scratch_bytes = yk_knn_bite_scratch(&s->job, &s->batch)}};
    if (s->sampling) /* a device takes only rows that follow each other */
        sum.device = (yk_sum_device){0};
    s->ledger = (yk_knn_ledger){&s->job, &s->batch, s->slice, s->slices, NULL};
    if (s->job.mirrors && !s->sampling) {
        s->ledger.mirrored = yk_calloc((size_t)sum.first.terms, sizeof *s->ledger.mirrored);
        if (!s->ledger.mirrored)
            return YK_ENOMEM;
    }
    const yk_status status = yk_rounds_run(s->job.runtime, &sum, refine);
    free(s->ledger.mirrored);
    return status;
}

yk_status yk_knn_searcher_scan(search *s)
{
    if (s->batch.count < 1)
        return YK_OK;
    const yk_pieces wanted = s->job.pieces;
    int64_t searched;
    YK_TRY(yk_knn_tree_scan(s, &searched));
    s->met += searched;
    s->job.pieces.at += searched;
    s->job.pieces.count -= searched;
    const yk_status status = s->job.pieces.count ? yk_knn_searcher_screen(s) : YK_OK;
    s->met += s->job.pieces.count;
    s->job.pieces = wanted;
    return status;
}

yk_status yk_knn_searcher_load(search *s, int64_t first, int64_t count)
{
    if (s->batch.count)
        yk_knn_batch_close(&s->job, &s->batch);
    s->batch.count = s->met = 0;
    return count ? yk_knn_batch_open(&s->job, first, count, &s->batch) : YK_OK;
}

yk_status yk_knn_searcher_run(search *s, int64_t first, int64_t count, const yk_match_sink *sink)
{
    const int64_t size = yk_knn_batch_size(s, count);
    yk_status status = YK_OK;
    for (int64_t done = 0; status == YK_OK && done < count; done += size) {
        status = yk_knn_searcher_load(s, first + done, yk_min(size, count - done));
        const bool guesses = status == YK_OK && yk_knn_guess_pays(s);
        /* One lane can write while the others search, if there is room for both. */
        if (!guesses && !s->lease && s->resident && yk_runtime_lanes(s->job.runtime) > 1)
            s->batch.sink = sink;
        if (status == YK_OK)
            status = guesses ? yk_knn_guess_and_scan(s) : yk_knn_searcher_scan(s);
        if (status == YK_OK)
            status = yk_knn_batch_deliver(&s->job, &s->batch, sink);
    }
    (void)yk_knn_searcher_load(s, 0, 0);
    return status;
}

void yk_knn_searcher_narrow(search *s, int64_t first, int64_t end)
{
    const int64_t start = yk_pieces_find(&s->all, first);
    s->job.pieces.at = s->all.at + start;
    s->job.pieces.count = yk_pieces_find(&s->all, end - 1) + 1 - start;
}

void yk_knn_searcher_close(search *s)
{
    (void)yk_knn_searcher_load(s, 0, 0);
    yk_sketcher_close(s->job.memory, &s->job.sketcher);
    yk_tree_free(s->job.memory, &s->tree);
    yk_pieces_free(&s->all);
    yk_block_release(s->joined);
}
