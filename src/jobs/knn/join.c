/* Each task copies a piece. */
#include "jobs/knn/join.h"

#include "jobs/knn/unscreened.h"
#include "yoke/sum.h"

#include <string.h>

enum {
    MOST_PACKED_BYTES = 16 << 20, /* each panel of queries reads all, best from the cache */
    BUDGET_SHARE = 8,
    MATCHES_PER_ROW = 2,
    PANELS_PER_LANE = 2 /* which are then the only tasks */
};

bool yk_knn_join_pays(const yk_knn_job *job, const yk_pieces *pieces, double queries)
{
    const yk_row shape = yk_rows_of(pieces->at->block, NULL);
    const double rows = (double)yk_dataset_rows(job->base);
    bool alike = true;
    for (int64_t i = 1; i < pieces->count; i++)
        alike &= yk_rows_of(pieces->at[i].block, NULL).single == shape.single;
    return alike && pieces->count > 1 && job->k >= YK_KNN_BOLD_K &&
           yk_knn_metric_is_direct(&job->metric) && !yk_knn_is_unscreened(job, (int64_t)queries) &&
           queries * (double)job->k >= rows * MATCHES_PER_ROW &&
           queries >= (double)yk_runtime_lanes(job->runtime) * PANELS_PER_LANE * YK_PANEL &&
           rows * (double)yk_row_bytes(shape) <=
               (double)yk_memory_available(job->memory) / BUDGET_SHARE &&
           rows * (double)job->layout.row_bytes <= MOST_PACKED_BYTES;
}

typedef struct joining {
    const yk_pieces *pieces;
    char *values;
} joining;

static void describe(void *context, int64_t term, yk_term *needs)
{
    const joining *j = context;
    needs->inputs[0] = j->pieces->at[term].block;
}

static yk_status nothing(void *context, yk_task *task, int64_t term)
{
    (void)context, (void)task, (void)term;
    return YK_OK;
}

static yk_status copy(void *context, yk_task *task, int64_t term)
{
    const joining *j = context;
    const yk_piece *piece = &j->pieces->at[term];
    const yk_row rows = yk_piece_rows(piece, yk_task_input_data(task, 0));
    memcpy(j->values + (size_t)piece->first * yk_row_bytes(rows), rows.values,
           (size_t)piece->rows * yk_row_bytes(rows));
    return YK_OK;
}

yk_status yk_knn_join(const yk_knn_job *job, yk_pieces *pieces, yk_block **joined)
{
    const yk_row shape = yk_rows_of(pieces->at->block, NULL);
    const int64_t rows = yk_dataset_rows(job->base);
    const yk_block_info info = {.type = shape.single ? YK_BLOCK_F32 : YK_BLOCK_F64,
                                .rows = rows,
                                .columns = shape.columns,
                                .bytes = (size_t)rows * yk_row_bytes(shape)};
    joining j = {.pieces = pieces};
    YK_TRY(yk_block_create(job->memory, &info, joined, (void **)&j.values));
    const yk_sum sum = {.size = sizeof sum,
                        .name = "join base",
                        .context = &j,
                        .first.terms = pieces->count,
                        .merge_mode = YK_MERGE_CONCURRENT,
                        .describe = describe,
                        .map = nothing,
                        .merge = copy};
    const yk_status status = yk_sum_run_local(job->runtime, &sum);
    yk_block_unpin(*joined);
    pieces->at[0] = (yk_piece){.block = *joined, .rows = rows};
    pieces->count = 1;
    pieces->most_rows = rows;
    return status;
}
