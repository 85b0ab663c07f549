/* Opens a searcher: chooses its route and shortcuts, and the sizes of pieces, batches and slices.
 */
#include "jobs/knn/sizes.h"

#include "jobs/knn/join.h"
#include "jobs/knn/scan.h"
#include "jobs/knn/sketches.h"
#include "jobs/knn/tree_scan.h"
#include "jobs/knn/unscreened.h"

enum {
    TASKS_PER_LANE = 32,          /* so that the last task is a small share of the work */
    SHARING_TASKS_PER_LANE = 128, /* where a task packs nothing */
    SLICE_LIST_BYTES = 1 << 20,   /* of a task's lists, if a panel's are no larger */
    LANE_LIST_BYTES = 1 << 22,    /* of a batch, per lane, where batches are cheap */
    TREE_SLICES = 4,              /* of a batch, per lane */
    PACKING_QUERIES = 170,        /* whose screens cost as much as packing the rows */
    TAPERED_PIECES = 4,           /* per lane; with fewer, the slices are the finer cut */
    TAPER = 16,                   /* of a piece, which the last ones have */
    SHARED_SCANS = 6              /* of a piece, from which it is packed only once */
};

typedef yk_knn_searcher search;

static size_t bytes_of(const yk_pieces *pieces)
{
    size_t bytes = 0;
    for (int64_t i = 0; i < pieces->count; i++)
        bytes += yk_piece_extent(&pieces->at[i]).bytes;
    return bytes;
}

/* Two fifths of the budget go to the batch, or one if three tenths go to a tree. A very large k
 * also limits it to less than a panel, since a task needs room for each of its queries' candidates.
 */
static void size_batches(search *s)
{
    const size_t room = yk_memory_available(s->job.memory);
    yk_knn_scan scan = {
        .job = &s->job, .piece = s->all.at, .rows = s->all.most_rows, .count = YK_PANEL};
    while (scan.count > 1 && yk_knn_scan_scratch(&scan) > room / 4)
        scan.count /= 2;
    s->tree_room = room / 10 * 3;
    const size_t fifths = s->route == YK_KNN_SCREEN ? 2 : 1;
    const int64_t fit = (int64_t)(room / 5 * fifths / yk_knn_batch_query_bytes(&s->job));
    s->cheapest = s->most = yk_clamp(fit, 1, scan.count < YK_PANEL ? scan.count : INT64_MAX);
    /* A base that stays in memory costs nothing to scan again, so lists that stay in the cache win.
     */
    const int64_t per_lane =
        yk_max(LANE_LIST_BYTES / (16 * s->job.k), (int64_t)YK_KNN_SLICE_PANELS * YK_PANEL);
    const int64_t lanes = yk_runtime_lanes(s->job.runtime);
    if (s->route == YK_KNN_SCREEN && s->resident && !s->job.mirrors)
        s->cheapest = yk_min(s->most, lanes * per_lane);
    else if (s->route != YK_KNN_SCREEN && yk_knn_tree_fits(s))
        s->cheapest = yk_min(s->most, lanes * TREE_SLICES * yk_knn_tree_slice(&s->job));
}

int64_t yk_knn_batch_size(const search *s, int64_t count)
{
    return yk_ceil_div(count, yk_ceil_div(count, s->cheapest));
}

/* As many slices as keep the lanes busy, and more where the wait for the last task costs more than
 * packing each piece again. Tapered pieces leave no such wait. */
static int64_t sparing_slices(const search *s, int64_t queries, int64_t pieces)
{
    const int64_t lanes =
        yk_runtime_lanes(s->job.runtime) + yk_runtime_named_devices(s->job.runtime);
    const double best =
        sqrt((double)((lanes - 1) * queries) / (double)(pieces * 2 * PACKING_QUERIES));
    return s->tapered ? 1 : yk_max(yk_ceil_div(lanes, pieces), (int64_t)ceil(best));
}

int64_t yk_knn_slice_size(const search *s, int64_t queries, int64_t pieces, bool sparing)
{
    const int64_t lanes = yk_runtime_lanes(s->job.runtime);
    const int64_t panels = yk_ceil_div(queries, YK_PANEL);
    const int64_t list_bytes =
        YK_PANEL * (yk_min(s->job.k, s->job.pieces.most_rows) * 16 + (int64_t)sizeof(yk_ranking));
    const int64_t room =
        yk_min(SLICE_LIST_BYTES, (int64_t)yk_memory_limit(s->job.memory) / (16 * lanes));
    const int64_t tasks = lanes * (s->shares_packing ? SHARING_TASKS_PER_LANE : TASKS_PER_LANE);
    const int64_t fewest = s->job.mirrors && s->shares_packing ? YK_KNN_MIRROR_SLICES : 1;
    const int64_t balanced = yk_ceil_div(panels, yk_max(fewest, yk_ceil_div(tasks, pieces)));
    const int64_t busy = yk_ceil_div(panels, yk_ceil_div(lanes, pieces));
    const int64_t wanted =
        sparing ? yk_ceil_div(panels, sparing_slices(s, queries, pieces))
                : yk_max(balanced, s->shares_packing ? 1 : yk_min(busy, YK_KNN_SLICE_PANELS));
    const int64_t most = yk_clamp(room / list_bytes, 1, wanted);
    return yk_ceil_div(panels, yk_ceil_div(panels, most)) * YK_PANEL;
}

/* Of each piece. The first batch and the whole base stand for all that is to come. */
static int64_t count_scans(const search *s, int64_t batch, bool sparing)
{
    const int64_t slices = yk_ceil_div(batch, yk_knn_slice_size(s, batch, s->all.count, sparing));
    return slices * yk_ceil_div(yk_dataset_rows(s->job.queries), batch);
}

bool yk_knn_is_worth_sharing(const search *s, int64_t batch)
{
    return s->resident && !s->tapered && yk_runtime_uses_cpu(s->job.runtime) &&
           !yk_knn_is_unscreened(&s->job, batch) &&
           (s->job.sketcher.projects || s->job.mirrors || s->joins ||
            count_scans(s, batch, false) >= SHARED_SCANS);
}

yk_knn_outlook yk_knn_searcher_outlook(const search *s)
{
    const int64_t queries = yk_dataset_rows(s->job.queries), batch = yk_knn_batch_size(s, queries);
    const bool once = s->route != YK_KNN_SCREEN || yk_knn_is_worth_sharing(s, batch);
    /* A batch mirrors its own rows, but for a piece's own, and about one more piece's. */
    const double spared = ((double)batch / (double)queries - 2 / (double)s->all.count) / 2;
    return (yk_knn_outlook){.packings = once ? 1 : count_scans(s, batch, true),
                            .screened = s->job.mirrors && spared > 0 ? 1 - spared : 1};
}

/* Where each task packs its piece, tasks are few and long, and the last would run alone. */
static yk_status taper(search *s)
{
    const int64_t lanes = yk_runtime_lanes(s->job.runtime);
    const int64_t batch = yk_knn_batch_size(s, yk_dataset_rows(s->job.queries));
    if (lanes == 1 || s->leased || s->route != YK_KNN_SCREEN || yk_knn_is_worth_sharing(s, batch) ||
        s->all.count < lanes * TAPERED_PIECES)
        return YK_OK;
    YK_TRY(yk_pieces_taper(&s->all, lanes, yk_ceil_div(s->all.most_rows, TAPER)));
    s->job.pieces = s->all;
    s->tapered = true;
    return YK_OK;
}

yk_status yk_knn_searcher_open(search *s)
{
    const double rows = (double)yk_dataset_rows(s->job.base) * s->scale;
    const bool forced = s->route == YK_KNN_SHORTCUTS;
    if (forced ||
        !yk_knn_tree_suits(&s->job, rows, s->route == YK_KNN_TREE ? INFINITY : s->queries))
        s->route = YK_KNN_SCREEN;
    s->job.mirrors = s->job.self && s->route == YK_KNN_SCREEN && !s->leased &&
                     yk_runtime_uses_cpu(s->job.runtime) &&
                     (forced || yk_knn_mirror_suits(&s->job));
    const int64_t pieces = s->job.mirrors ? YK_KNN_MIRROR_PIECES : 1;
    YK_TRY(yk_pieces_cut(s->job.runtime, s->job.base,
                         yk_ceil_div(yk_dataset_rows(s->job.base), pieces), &s->all));
    s->resident =
        (double)bytes_of(&s->all) * s->share < (double)yk_memory_available(s->job.memory) / 4;
    s->joins = s->route == YK_KNN_SCREEN && !s->job.mirrors && !s->leased && s->scale == 1 &&
               !yk_runtime_named_devices(s->job.runtime) &&
               yk_knn_join_pays(&s->job, &s->all, s->queries);
    if (s->joins && !s->foreseen)
        YK_TRY(yk_knn_join(&s->job, &s->all, &s->joined));
    s->job.pieces = s->all;
    s->effort.products = (double)yk_dataset_rows(s->job.queries) *
                         (double)yk_dataset_rows(s->job.base) *
                         (double)yk_dataset_columns(s->job.base);
    size_batches(s);
    const bool sketches =
        forced ? yk_knn_sketches_are_possible(&s->job)
               : s->share == 1 &&
                     yk_knn_sketches_suit(&s->job, rows, s->queries,
                                          s->resident ? 1 : yk_knn_searcher_outlook(s).packings);
    if (sketches)
        YK_TRY(yk_knn_sketches_open(&s->job));
    return taper(s);
}
