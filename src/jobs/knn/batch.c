/* Loading a batch of queries, and keeping their best neighbours. */
#include "jobs/knn/batch.h"

#include "base/arena.h"
#include "jobs/rows.h"

enum {
    LISTS_AHEAD = 8,
    DELIVERY_MATCHES = 1 << 15 /* per call of the sink, so that they are still in the cache */
};

size_t yk_knn_batch_query_bytes(const yk_knn_job *job)
{
    const yk_layout widest = yk_layout_of(&job->metric.rule.query_frame, YK_FLOAT32);
    const yk_block_info *info = yk_block_describe(yk_dataset_block(job->queries, 0));
    return sizeof(yk_knn_query) + (size_t)job->k * (sizeof(double) + sizeof(int64_t)) +
           widest.strip_bytes / YK_STRIP + info->bytes / (size_t)info->rows;
}

static size_t lay_out(yk_knn_batch *batch, int64_t k, void *memory)
{
    yk_arena arena = {.memory = memory};
    YK_TAKE(&arena, batch->queries, batch->count);
    YK_TAKE(&arena, batch->keys, batch->count * k);
    YK_TAKE(&arena, batch->indices, batch->count * k);
    return arena.used;
}

static yk_status pin_queries(const yk_knn_job *job, yk_knn_batch *batch)
{
    for (int64_t index = 0, next = 0; next < batch->count; index++) {
        yk_block *block = yk_dataset_block(job->queries, index);
        const yk_block_info *info = yk_block_describe(block);
        const int64_t start = info->position - batch->first;
        if (start + info->rows <= 0)
            continue;
        const void *data;
        YK_TRY(yk_runtime_check(job->runtime));
        YK_TRY(yk_block_pin(block, &data));
        if (batch->pinned_blocks++ == 0)
            batch->first_block = index;
        const yk_row rows = yk_rows_of(block, data);
        for (; next < yk_min(batch->count, start + info->rows); next++)
            batch->queries[next] =
                (yk_knn_query){.row = yk_row_at(rows, next - start), .worst = INFINITY};
    }
    return YK_OK;
}

yk_status yk_knn_batch_open(const yk_knn_job *job, int64_t first, int64_t count,
                            yk_knn_batch *batch)
{
    *batch = (yk_knn_batch){.first = first, .count = count};
    for (int i = 0; i < YK_BATCH_LOCKS; i++)
        pthread_mutex_init(&batch->locks[i], NULL);
    void *memory;
    YK_TRY(yk_memory_alloc(job->memory, lay_out(batch, job->k, NULL), "the queries' neighbours",
                           &memory));
    lay_out(batch, job->k, memory);
    return pin_queries(job, batch);
}

void yk_knn_batch_close(const yk_knn_job *job, yk_knn_batch *batch)
{
    yk_block_release(batch->strips);
    for (int64_t i = 0; i < batch->pinned_blocks; i++)
        yk_block_unpin(yk_dataset_block(job->queries, batch->first_block + i));
    yk_memory_free(job->memory, batch->queries);
    for (int i = 0; i < YK_BATCH_LOCKS; i++)
        pthread_mutex_destroy(&batch->locks[i]);
}

static pthread_mutex_t *lock_of(yk_knn_batch *batch, int64_t query)
{
    return &batch->locks[query / YK_PANEL % YK_BATCH_LOCKS];
}

static yk_ranking best_of(const yk_knn_batch *batch, int64_t k, int64_t query)
{
    return (yk_ranking){.keys = batch->keys + query * k,
                        .indices = batch->indices + query * k,
                        .count = batch->queries[query].found};
}

static void merge_locked(yk_knn_batch *batch, int64_t k, int64_t query, yk_ranking *list,
                         bool again)
{
    if (list->count == 0)
        return;
    yk_ranking best = best_of(batch, k, query);
    if (again)
        yk_ranking_subtract(list, &best);
    yk_ranking_merge(&best, list, k);
    batch->queries[query].found = best.count;
    if (best.count == k)
        atomic_store_explicit(&batch->queries[query].worst, best.keys[k - 1], memory_order_relaxed);
}

void yk_knn_batch_merge(const yk_knn_job *job, yk_knn_batch *batch, int64_t first, int64_t count,
                        yk_ranking *lists, int64_t rows)
{
    for (int64_t q = first; q < first + count;) {
        const int64_t end = yk_min(first + count, yk_round_up(q + 1, (int64_t)YK_PANEL));
        pthread_mutex_t *lock = lock_of(batch, q);
        pthread_mutex_lock(lock);
        for (; q < end; q++) {
            const yk_ranking *soon = &lists[yk_min(q - first + LISTS_AHEAD, count - 1)];
            if (soon->count) { /* a tree's lists are scattered */
                __builtin_prefetch(soon->keys);
                __builtin_prefetch(soon->indices);
            }
            merge_locked(batch, job->k, q, &lists[q - first], job->mirrors);
            atomic_store_explicit(&batch->queries[q].met, batch->queries[q].met + rows,
                                  memory_order_release);
        }
        pthread_mutex_unlock(lock);
    }
}

static bool is_final(const yk_knn_job *job, const yk_knn_batch *batch, int64_t query)
{
    return batch->sink && batch->queries[query].met == yk_dataset_rows(job->base);
}

void yk_knn_batch_merge_again(const yk_knn_job *job, yk_knn_batch *batch, int64_t query,
                              yk_ranking *list)
{
    pthread_mutex_lock(lock_of(batch, query));
    if (!is_final(job, batch, query)) /* or the sink may have it already */
        merge_locked(batch, job->k, query, list, true);
    pthread_mutex_unlock(lock_of(batch, query));
}

static yk_status deliver(const yk_knn_job *job, yk_knn_batch *batch, int64_t first, int64_t count,
                         const yk_match_sink *sink)
{
    const int64_t k = job->k;
    const int64_t step = yk_ceil_div(DELIVERY_MATCHES, k);
    for (int64_t at = first; at < first + count; at += step) {
        const int64_t rows = yk_min(step, first + count - at);
        for (int64_t q = at; q < at + rows; q++) {
            const int64_t found = batch->queries[q].found;
            yk_knn_metric_finish(&job->metric, batch->keys + q * k, found);
            for (int64_t rank = found; rank < k; rank++) {
                batch->keys[q * k + rank] = NAN;
                batch->indices[q * k + rank] = -1;
            }
        }
        const yk_matches matches = {.first_row = batch->first + at,
                                    .rows = rows,
                                    .k = k,
                                    .indices = batch->indices + at * k,
                                    .distances = batch->keys + at * k};
        YK_TRY(yk_runtime_check(job->runtime));
        YK_TRY(sink->write(sink->context, &matches));
    }
    return YK_OK;
}

/* After a failure the flag stays set, so the sink is not called again. */
yk_status yk_knn_batch_offer(const yk_knn_job *job, yk_knn_batch *batch)
{
    if (!batch->sink || atomic_exchange(&batch->delivering, true))
        return YK_OK;
    for (int64_t end = batch->delivered;; batch->delivered = end) {
        while (end < batch->count && is_final(job, batch, end))
            end++;
        if (end == batch->delivered)
            break;
        YK_TRY(deliver(job, batch, batch->delivered, end - batch->delivered, batch->sink));
    }
    atomic_store(&batch->delivering, false);
    return YK_OK;
}

yk_status yk_knn_batch_deliver(const yk_knn_job *job, yk_knn_batch *batch,
                               const yk_match_sink *sink)
{
    return deliver(job, batch, batch->delivered, batch->count - batch->delivered, sink);
}
