/* A run of terms starts and ends part-way through a piece's slices. So the queries fall into at
 * most three bands, each of which meets one run of pieces, in one call. */
#include "jobs/knn/bite.h"

#include "base/arena.h"

#include <stdlib.h>

enum {
    BANDS = 3
};

typedef struct band {
    int64_t first; /* within the batch */
    int64_t count;
    const yk_piece *pieces;
    int64_t piece_count;
    int64_t k; /* the room in each list */
} band;

/* Each has an entry, or k, per query of the batch. A band's lists are packed at its start. */
typedef struct lists {
    double *limits;
    int32_t *counts;
    double *keys;
    int64_t *indices;
} lists;

static size_t lay_out(int64_t queries, int64_t k, lists *l, void *memory)
{
    yk_arena arena = {.memory = memory};
    YK_TAKE(&arena, l->limits, queries);
    YK_TAKE(&arena, l->counts, queries);
    YK_TAKE(&arena, l->keys, queries * k);
    YK_TAKE(&arena, l->indices, queries * k);
    return arena.used;
}

size_t yk_knn_bite_scratch(const yk_knn_job *job, const yk_knn_batch *batch)
{
    lists sizing;
    return lay_out(batch->count, job->k, &sizing, NULL);
}

/* Its count is 0 if the bite has nothing for it. */
static band band_of(const yk_knn_bite *bite, int index)
{
    const int64_t start = bite->first_term % bite->slices;
    const int64_t end = bite->last_term % bite->slices + 1;
    const int64_t cuts[BANDS + 1] = {0, yk_min(start, end), yk_max(start, end), bite->slices};
    const int64_t first_piece = bite->first_term / bite->slices + (cuts[index] < start);
    const int64_t end_piece = bite->last_term / bite->slices + (cuts[index] < end);
    if (cuts[index] == cuts[index + 1] || first_piece >= end_piece)
        return (band){0};
    band b = {.first = cuts[index] * bite->slice,
              .pieces = bite->job->pieces.at + first_piece,
              .piece_count = end_piece - first_piece};
    b.count = yk_min(cuts[index + 1] * bite->slice, bite->batch->count) - b.first;
    const yk_piece *last = &b.pieces[b.piece_count - 1];
    b.k = yk_min(bite->job->k, last->first + last->rows - b.pieces->first);
    return b;
}

/* Queries from `first` on, within the batch, in its block `index`. There may be none. */
static yk_piece queries_in(const yk_knn_bite *bite, int64_t index, int64_t first, int64_t count)
{
    yk_block *block = yk_dataset_block(bite->job->queries, bite->batch->first_block + index);
    const yk_block_info *info = yk_block_describe(block);
    const int64_t start = yk_max(info->position, bite->batch->first + first);
    const int64_t end = yk_min(info->position + info->rows, bite->batch->first + first + count);
    return (yk_piece){.block = block, .first = start, .rows = yk_max(end - start, 0)};
}

static yk_status check_task(void *task)
{
    return yk_task_check(task);
}

/* `extents` has room for the band's pieces and the batch's blocks. */
static yk_status search_band(const yk_knn_bite *bite, const band *b, const lists *l, yk_task *task,
                             yk_extent *extents)
{
    const yk_knn_job *job = bite->job;
    int count = 0;
    for (; count < b->piece_count; count++)
        extents[count] = yk_piece_extent(&b->pieces[count]);
    const yk_device_rows base = {extents, count};
    for (int64_t i = 0; i < bite->batch->pinned_blocks; i++) {
        const yk_piece queries = queries_in(bite, i, b->first, b->count);
        if (queries.rows)
            extents[count++] = yk_piece_extent(&queries);
    }
    bool limited = false;
    for (int64_t q = b->first; q < b->first + b->count; q++) {
        l->limits[q] = atomic_load_explicit(&bite->batch->queries[q].worst, memory_order_relaxed);
        limited |= !isinf(l->limits[q]);
    }
    const yk_best_call call = {
        .caller = {.context = task, .check = check_task, .effort = bite->effort},
        .rule = &job->metric.rule,
        .queries = {extents + base.count, count - base.count},
        .base = base,
        .first_query = bite->batch->first + b->first,
        .first_row = b->pieces->first,
        .self = job->self,
        .k = b->k,
        .limits = limited ? l->limits + b->first : NULL,
        .counts = l->counts + b->first,
        .keys = l->keys + b->first * job->k,
        .indices = l->indices + b->first * job->k};
    return yk_device_best(yk_task_stream(task), &call);
}

/* The CPU would meet all of the batch's queries first, and then the base in order. */
static yk_status find_bad_value(const yk_knn_bite *bite)
{
    const yk_knn_job *job = bite->job;
    for (int64_t i = 0; i < bite->batch->pinned_blocks; i++) {
        const yk_piece queries = queries_in(bite, i, 0, bite->batch->count);
        YK_TRY(yk_piece_check(job->queries, &queries));
    }
    for (int64_t i = bite->first_term / bite->slices; i <= bite->last_term / bite->slices; i++)
        YK_TRY(yk_piece_check(job->base, &job->pieces.at[i]));
    return YK_EINPUT;
}

yk_status yk_knn_bite_run(const yk_knn_bite *bite, yk_task *task, void *scratch)
{
    lists l;
    lay_out(bite->batch->count, bite->job->k, &l, scratch);
    const int64_t pieces = (bite->last_term - bite->first_term) / bite->slices + 2;
    yk_extent *extents = yk_calloc((size_t)(pieces + bite->batch->pinned_blocks), sizeof *extents);
    yk_status status = extents ? YK_OK : YK_ENOMEM;
    for (int index = 0; status == YK_OK && index < BANDS; index++) {
        const band b = band_of(bite, index);
        if (b.count)
            status = search_band(bite, &b, &l, task, extents);
    }
    free(extents);
    return status == YK_EINPUT ? find_bad_value(bite) : status;
}

void yk_knn_bite_merge(const yk_knn_bite *bite, void *scratch)
{
    lists l;
    lay_out(bite->batch->count, bite->job->k, &l, scratch);
    for (int index = 0; index < BANDS; index++) {
        const band b = band_of(bite, index);
        for (int64_t i = 0; i < b.count; i++) {
            const int64_t at = b.first * bite->job->k + i * b.k;
            yk_ranking list = {
                .keys = l.keys + at, .indices = l.indices + at, .count = l.counts[b.first + i]};
            if (list.count)
                yk_knn_batch_merge_again(bite->job, bite->batch, b.first + i, &list);
        }
    }
}
