/* A mirrored pair goes straight into its row's list, and stays there if the scan is given up. So a
 * pair may come twice, and every merge of such a pass drops what a list has already. */
#include "jobs/knn/mirror.h"

enum {
    ROWS_PER_MATCH = 1000,
    FEWEST_ROWS = 4096
};

bool yk_knn_mirror_suits(const yk_knn_job *job)
{
    const int64_t rows = yk_dataset_rows(job->base);
    return rows >= FEWEST_ROWS && rows / ROWS_PER_MATCH >= job->k;
}

/* A term's rows and queries, counted from the batch's first. */
typedef struct meeting {
    int64_t first_row, end_row, first_query, end_query;
} meeting;

/* False unless the rows are among the batch's queries. */
static bool find_meeting(const yk_knn_ledger *ledger, int64_t term, meeting *m)
{
    const yk_piece *piece = &ledger->job->pieces.at[term / ledger->slices];
    m->first_row = piece->first - ledger->batch->first;
    m->end_row = m->first_row + piece->rows;
    m->first_query = term % ledger->slices * ledger->slice;
    m->end_query = yk_min(m->first_query + ledger->slice, ledger->batch->count);
    return ledger->mirrored && m->first_row >= 0 && m->end_row <= ledger->batch->count;
}

bool yk_knn_ledger_wants(const yk_knn_ledger *ledger, int64_t term)
{
    meeting m;
    return find_meeting(ledger, term, &m) && m.end_query > m.end_row;
}

bool yk_knn_ledger_covers(const yk_knn_ledger *ledger, int64_t term)
{
    meeting m;
    if (!find_meeting(ledger, term, &m))
        return false;
    const yk_pieces *pieces = &ledger->job->pieces;
    const int64_t last = yk_pieces_find(pieces, ledger->batch->first + m.end_query - 1);
    for (int64_t piece = yk_pieces_find(pieces, ledger->batch->first + m.first_query);
         piece <= last; piece++) {
        for (int64_t slice = m.first_row / ledger->slice; slice * ledger->slice < m.end_row;
             slice++) {
            if (!ledger->mirrored[piece * ledger->slices + slice])
                return false;
        }
    }
    return true;
}

void yk_knn_mirror_take(const yk_knn_job *job, int64_t rows, yk_arena *arena, yk_knn_mirror *mirror)
{
    YK_TAKE(arena, mirror->limits, rows + YK_LIST_SLACK);
    YK_TAKE(arena, mirror->spans, job->sketcher.projects ? rows + YK_LIST_SLACK : 0);
}

static double worst_of(const yk_knn_mirror *mirror, int64_t row)
{
    return atomic_load_explicit(&mirror->batch->queries[mirror->first + row].worst,
                                memory_order_relaxed);
}

static void read_limit(const yk_knn_mirror *mirror, int64_t row)
{
    const yk_knn_job *job = mirror->job;
    mirror->limits[row] = yk_knn_metric_limit(&job->metric, worst_of(mirror, row));
    if (!job->sketcher.projects)
        return;
    yk_sketcher sketcher = job->sketcher;
    sketcher.limit = mirror->limits[row];
    mirror->spans[row] = yk_sketch_span(&sketcher, mirror->reaches[0], mirror->reaches[1]);
}

bool yk_knn_mirror_open(yk_knn_mirror *mirror, int64_t rows)
{
    for (int64_t row = 0; row < rows; row++) {
        read_limit(mirror, row);
        if (isinf(mirror->limits[row]))
            return false;
    }
    for (int64_t row = rows; row < rows + YK_LIST_SLACK; row++) {
        mirror->limits[row] = -INFINITY;
        if (mirror->job->sketcher.projects)
            mirror->spans[row] = -INFINITY;
    }
    return true;
}

void yk_knn_mirror_mark(const yk_knn_mirror *mirror, int64_t first_row, const int32_t *tags,
                        int64_t hits, float *lowers)
{
    const float *limits = mirror->limits + first_row;
    for (int64_t i = 0; i < hits; i++)
        lowers[i] = lowers[i] <= limits[(uint32_t)tags[i] / YK_TAG_LANES] ? -INFINITY : lowers[i];
}

bool yk_knn_mirror_offer(yk_knn_mirror *mirror, int64_t row, double key, int64_t index)
{
    const bool near = key <= worst_of(mirror, row);
    if (near)
        yk_knn_batch_merge_again(mirror->job, mirror->batch, mirror->first + row,
                                 &(yk_ranking){.keys = &key, .indices = &index, .count = 1});
    read_limit(mirror, row);
    return near;
}
