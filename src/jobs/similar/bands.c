/* Cuts a matrix into bands of rows that suit the caches and the budget, and makes their tiles. */
#include "jobs/similar/job.h"

#include "io/buffer.h"

#include <stdlib.h>

enum {
    CACHED_SUM_BYTES = 16384,     /* half of a small first-level cache */
    CACHED_INDEX_BYTES = 1 << 19, /* and of a second-level one, for postings and cells */
    POSTINGS_PER_LOOK_UP = 32,    /* with fewer, finding a column costs more than the cache saves */
    MOST_TILE_ENTRIES = 1 << 24,
    ENTRY_BYTES = 96, /* while a tile is made, at the worst */
    ROW_BYTES = 128   /* of a tile and a task's scratch, beside the lists */
};

#define SHARE_SLACK 1.02 /* over an even share of the entries, since a band ends with a row */

/* What one task may take: a share of the budget, and of the smallest quota that is known. */
static int64_t task_bytes(const yk_similar_job *job)
{
    size_t bytes =
        yk_memory_limit(job->memory) / (size_t)yk_clamp(yk_runtime_lanes(job->runtime), 2, 8);
    yk_device_stats device = {.size = sizeof device};
    for (int i = yk_runtime_uses_cpu(job->runtime);
         yk_runtime_read_device(job->runtime, i, &device); i++)
        bytes = device.memory && device.memory / 8 < bytes ? device.memory / 8 : bytes;
    return (int64_t)bytes;
}

yk_band_limits yk_bands_limits(const yk_similar_job *job)
{
    const double entries = (double)yk_sparse_describe(job->matrix)->entries;
    const int64_t bytes = task_bytes(job);
    const int64_t cached = CACHED_SUM_BYTES / (job->rule.whole ? sizeof(int32_t) : sizeof(double));
    const double useful = POSTINGS_PER_LOOK_UP * (double)job->rows * entries / job->products;
    const double row_bytes = (job->rule.whole ? 8 : 16) * (entries + 1) / (double)job->rows;
    const int64_t near = yk_clamp((int64_t)(CACHED_INDEX_BYTES / row_bytes), cached / 4, cached);
    int64_t rows = yk_max(near, (int64_t)fmin(useful, YK_MOST_TILE_ROWS));
    rows = yk_clamp(bytes / 4 / (2 * job->kept * (int64_t)sizeof(yk_match) + ROW_BYTES), 1, rows);
    const int64_t even = yk_ceil_div(job->rows, yk_ceil_div(job->rows, rows));
    const int64_t most = yk_clamp(bytes / ENTRY_BYTES, 1, MOST_TILE_ENTRIES);
    const double share = entries / fmax(1, ceil(entries / (double)most));
    return (yk_band_limits){.rows = yk_min(rows, yk_round_up(even, YK_CHUNK)),
                            .entries = yk_min(most, (int64_t)(share * SHARE_SLACK))};
}

static yk_status cut_block(yk_similar_job *job, yk_band_limits most, int64_t block, yk_csr rows)
{
    yk_band *last = job->band_count ? &job->bands[job->band_count - 1] : NULL;
    for (int64_t row = 0; row < rows.rows; row++) {
        const int64_t entries = rows.starts[row + 1] - rows.starts[row];
        if (!last || last->rows == most.rows || last->entries + entries > most.entries) {
            const int64_t first_row = last ? last->first_row + last->rows : 0;
            YK_TRY(yk_list_grow((void *)&job->bands, job->band_count, sizeof *job->bands));
            last = &job->bands[job->band_count++];
            *last = (yk_band){
                .first_row = first_row, .first_block = block, .lock = PTHREAD_MUTEX_INITIALIZER};
        }
        last->rows++;
        last->entries += entries;
    }
    return yk_runtime_check(job->runtime);
}

static yk_status cut(yk_similar_job *job, yk_band_limits most)
{
    for (int64_t i = 0; i < yk_sparse_block_count(job->matrix); i++) {
        yk_block *block = yk_sparse_block(job->matrix, i);
        const void *data;
        YK_TRY(yk_block_pin(block, &data));
        const yk_status status = cut_block(job, most, i, yk_sparse_view(block, data));
        yk_block_unpin(block);
        YK_TRY(status);
    }
    return YK_OK;
}

static yk_status show_rows(const yk_similar_job *job, const yk_band *band, yk_tiler *tiler,
                           void (*show)(yk_tiler *, yk_csr))
{
    const int64_t end = band->first_row + band->rows;
    for (int64_t i = band->first_block, row = band->first_row; row < end; i++) {
        yk_block *block = yk_sparse_block(job->matrix, i);
        const int64_t skipped = row - yk_block_describe(block)->position;
        const void *data;
        YK_TRY(yk_runtime_check(job->runtime));
        YK_TRY(yk_block_pin(block, &data));
        yk_csr part = yk_sparse_view(block, data);
        part.starts += skipped;
        part.rows = yk_min(part.rows - skipped, end - row);
        show(tiler, part);
        yk_block_unpin(block);
        row += part.rows;
    }
    return YK_OK;
}

static void describe(void *context, int64_t term, yk_term *needs)
{
    const yk_similar_job *job = context;
    const yk_band *band = &job->bands[term];
    yk_tiler tiler;
    needs->scratch_bytes =
        yk_tiler_start(&tiler, &job->rule, band->first_row, band->rows, band->entries, NULL);
    needs->output_bytes = yk_tiler_most_bytes(&tiler);
}

static yk_status map(void *context, yk_task *task, int64_t term)
{
    const yk_similar_job *job = context;
    const yk_band *band = &job->bands[term];
    yk_tiler tiler;
    yk_tiler_start(&tiler, &job->rule, band->first_row, band->rows, band->entries,
                   yk_task_scratch(task));
    YK_TRY(show_rows(job, band, &tiler, yk_tiler_count));
    const yk_block_info info = {
        .bytes = yk_tiler_plan(&tiler), .rows = band->rows, .position = band->first_row};
    void *data;
    YK_TRY(yk_task_emit(task, 0, &info, &data));
    yk_tiler_open(&tiler, data);
    return show_rows(job, band, &tiler, yk_tiler_fill);
}

static yk_status merge(void *context, yk_task *task, int64_t term)
{
    yk_similar_job *job = context;
    job->bands[term].tile = yk_block_retain(yk_task_output(task, 0));
    return YK_OK;
}

yk_status yk_bands_make(yk_similar_job *job, yk_band_limits most)
{
    YK_TRY(cut(job, most));
    const yk_sum sum = {.size = sizeof sum,
                        .name = "indexing",
                        .context = job,
                        .first.terms = job->band_count,
                        .describe = describe,
                        .map = map,
                        .merge = merge};
    return yk_sum_run_local(job->runtime, &sum);
}

void yk_bands_free(yk_similar_job *job)
{
    for (int64_t i = 0; i < job->band_count; i++) {
        yk_block_release(job->bands[i].tile);
        pthread_mutex_destroy(&job->bands[i].lock);
    }
    free(job->bands);
}
