/* Packing a batch's queries into strips, a share of them in each task. */
#include "jobs/knn/sketches.h"
#include "yoke/sum.h"

#include <string.h>

enum {
    PACK_BYTES = 1 << 18 /* of packed queries per task */
};

typedef struct packing {
    const yk_knn_job *job;
    yk_knn_batch *batch;
    char *strips;
    int64_t share; /* queries per term: whole strips */
} packing;

/* A term's scratch. */
typedef struct share {
    int64_t first, count;
    yk_knn_packer packer;
    void *rows, *sketches;
    size_t bytes;
} share;

static share share_of(const packing *pack, int64_t term, void *memory)
{
    yk_arena arena = {.memory = memory};
    share s = {.first = term * pack->share, .packer = yk_knn_packer_take(pack->job, &arena)};
    s.count = yk_min(pack->share, pack->batch->count - s.first);
    s.rows = yk_arena_take(&arena, s.count, pack->job->layout.row_bytes);
    s.sketches = yk_arena_take(&arena, s.count, yk_knn_sketch_bytes(pack->job, false));
    s.bytes = arena.used;
    return s;
}

static void describe(void *context, int64_t term, yk_term *needs)
{
    needs->scratch_bytes = share_of(context, term, NULL).bytes;
}

/* How many of `count` queries lie end to end, as those of one block do. */
static int64_t run_length(const yk_knn_query *queries, int64_t count)
{
    int64_t run = 1;
    while (run < count && queries[run].row.single == queries->row.single &&
           queries[run].row.values == yk_row_at(queries->row, run).values)
        run++;
    return run;
}

static yk_status pack_share(void *context, yk_task *task, int64_t term)
{
    const packing *pack = context;
    const yk_knn_job *job = pack->job;
    const yk_key_rule *rule = &job->metric.rule;
    const share s = share_of(pack, term, yk_task_scratch(task));
    const yk_knn_query *queries = pack->batch->queries + s.first;
    for (int64_t i = 0, run; i < s.count; i += run) {
        run = run_length(queries + i, s.count - i);
        if (rule->kernels->pack(&rule->query_frame, &job->layout, YK_SIDE_LANES, queries[i].row,
                                run, s.packer.work, (void *)yk_packed_at(&job->layout, s.rows, i)))
            YK_TRY(
                yk_rows_check(job->queries, queries[i].row, pack->batch->first + s.first + i, run));
    }
    for (int64_t i = 0; job->sketcher.projects && i < s.count; i++) {
        const int64_t lane = i % (int64_t)YK_PANEL;
        yk_sketch_frame(&job->sketcher, queries[i].row, &s.packer.framed, lane);
        if (lane + 1 == (int64_t)YK_PANEL || i + 1 == s.count)
            yk_knn_pack_sketches(job, &s.packer, YK_SIDE_LANES, lane + 1,
                                 (void *)yk_packed_at(&job->sketcher.layout, s.sketches, i - lane));
    }
    return YK_OK;
}

static void set_strips(const packing *pack, const share *s, const yk_layout *layout,
                       const void *rows, void *strips)
{
    for (int64_t i = 0; i < yk_round_up(s->count, YK_STRIP); i++)
        yk_strip_set(layout, strips, s->first + i,
                     i < s->count ? yk_packed_at(layout, rows, i) : NULL,
                     pack->job->metric.rule.kernels->row_bias);
}

static yk_status place_share(void *context, yk_task *task, int64_t term)
{
    const packing *pack = context;
    const yk_knn_job *job = pack->job;
    const share s = share_of(pack, term, yk_task_scratch(task));
    for (int64_t i = 0; i < s.count; i++)
        pack->batch->queries[s.first + i].head = *yk_packed_at(&job->layout, s.rows, i);
    set_strips(pack, &s, &job->layout, s.rows, pack->strips);
    if (job->sketcher.projects) {
        const yk_knn_strips parts = yk_knn_batch_strips(job, pack->batch);
        set_strips(pack, &s, &job->sketcher.layout, s.sketches, pack->strips + parts.sketches);
        // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the task has its scratch
        memcpy(pack->strips + parts.rows + (size_t)s.first * job->layout.row_bytes, s.rows,
               (size_t)s.count * job->layout.row_bytes);
    }
    return YK_OK;
}

yk_knn_strips yk_knn_batch_strips(const yk_knn_job *job, const yk_knn_batch *batch)
{
    const size_t strips = (size_t)yk_ceil_div(batch->count, YK_STRIP);
    yk_knn_strips parts = {.sketches = strips * job->layout.strip_bytes};
    parts.rows = parts.sketches + strips * yk_knn_sketch_bytes(job, true);
    parts.bytes =
        parts.rows + (job->sketcher.projects ? (size_t)batch->count * job->layout.row_bytes : 0);
    return parts;
}

yk_status yk_knn_batch_pack(const yk_knn_job *job, yk_knn_batch *batch)
{
    yk_block_release(batch->strips);
    batch->strips = NULL;
    const yk_block_info info = {.bytes = yk_knn_batch_strips(job, batch).bytes,
                                .rows = batch->count};
    const int64_t bytes = yk_min(PACK_BYTES, (int64_t)(yk_memory_limit(job->memory) / 32));
    packing pack = {.job = job,
                    .batch = batch,
                    .share = yk_ceil_div(bytes, (int64_t)job->layout.strip_bytes) * YK_STRIP};
    YK_TRY(yk_block_create(job->memory, &info, &batch->strips, (void **)&pack.strips));
    const yk_sum sum = {.size = sizeof sum,
                        .name = "pack queries",
                        .context = &pack,
                        .first = {.terms = yk_ceil_div(batch->count, pack.share)},
                        .merge_mode = YK_MERGE_CONCURRENT,
                        .describe = describe,
                        .map = pack_share,
                        .merge = place_share};
    const yk_status status = yk_sum_run_local(job->runtime, &sum);
    yk_block_unpin(batch->strips);
    return status;
}
