/* The last assignment: labels and exact distances for the caller, sizes and the inertia. */
#include "jobs/kmeans/lloyd.h"

#include "math/total.h"

typedef struct labeller {
    const yk_match_sink *sink;
    int64_t *sizes;
    yk_total inertia;
} labeller;

typedef struct partial {
    yk_total inertia;
    int64_t *labels;
    double *distances;
} partial;

static size_t lay_out(int64_t rows, partial *part, void *memory)
{
    yk_arena arena = {.memory = memory};
    yk_arena_take(&arena, 1, sizeof *part);
    YK_TAKE(&arena, part->labels, rows);
    YK_TAKE(&arena, part->distances, rows);
    return arena.used;
}

static size_t scratch(void *context, const yk_piece *piece)
{
    (void)context;
    partial sizing;
    return lay_out(piece->rows, &sizing, NULL);
}

static yk_status measured(void *context, yk_visit *visit, const int32_t *labels,
                          const double *distances)
{
    (void)context;
    const int64_t rows = visit->piece->rows;
    partial *part = visit->scratch;
    *part = (partial){0};
    lay_out(rows, part, part);
    for (int64_t row = 0; row < rows; row++) {
        yk_total_add(&part->inertia, distances[row]);
        part->distances[row] = sqrt(distances[row]);
        part->labels[row] = labels[row];
    }
    return YK_OK;
}

static yk_status merge(void *context, yk_visit *visit)
{
    labeller *l = context;
    const partial *part = visit->scratch;
    yk_total_merge(&l->inertia, &part->inertia);
    for (int64_t row = 0; l->sizes && row < visit->piece->rows; row++)
        l->sizes[part->labels[row]]++;
    const yk_matches matches = {.first_row = visit->piece->first,
                                .rows = visit->piece->rows,
                                .k = 1,
                                .indices = part->labels,
                                .distances = part->distances};
    return l->sink ? l->sink->write(l->sink->context, &matches) : YK_OK;
}

yk_status yk_label(yk_centers *centers, const yk_match_sink *sink, bool last, int64_t *sizes,
                   double *inertia)
{
    labeller l = {.sink = sink};
    l.sizes = sizes;
    const yk_sweep sweep = {.name = "label",
                            .context = &l,
                            .merge_mode = sink ? YK_MERGE_ORDERED : YK_MERGE_SERIAL,
                            .reads_rows = true,
                            .centers = centers,
                            .last = last,
                            .progress = {.stage = "labelling"},
                            .scratch = scratch,
                            .measured = measured,
                            .merge = merge};
    YK_TRY(yk_sweep_run(centers->points, &sweep));
    *inertia = yk_total_value(&l.inertia);
    return YK_OK;
}
