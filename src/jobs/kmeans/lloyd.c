/* Lloyd's algorithm: assign the rows, add those that moved to their new clusters' sums, move the
 * centres to the means, and repeat. */
#include "jobs/kmeans/lloyd.h"

#include "jobs/kmeans/assign.h"

#include <stdatomic.h>

typedef struct lloyd {
    yk_centers *centers;
    yk_cluster_sums sums;
    _Atomic int64_t moved; /* rows, in this round */
    bool regrouped;
} lloyd;

/* A task's partial result. */
typedef struct partial {
    yk_movers movers;
    yk_moves moves;
    void *assigning;
} partial;

static size_t lay_out(const yk_centers *centers, int64_t rows, partial *part, void *memory)
{
    yk_arena arena = {.memory = memory};
    yk_arena_take(&arena, 1, sizeof *part);
    part->assigning = yk_arena_take(&arena, 1, yk_assign_scratch(centers, rows));
    YK_TAKE(&arena, part->movers.rows, rows);
    YK_TAKE(&arena, part->moves.ends, centers->k);
    YK_TAKE(&arena, part->moves.entries, 2 * rows);
    return arena.used;
}

static size_t scratch(void *context, const yk_piece *piece)
{
    partial sizing;
    return lay_out(((const lloyd *)context)->centers, piece->rows, &sizing, NULL);
}

static yk_status map(void *context, yk_visit *visit)
{
    const yk_centers *centers = ((const lloyd *)context)->centers;
    partial *part = visit->scratch;
    lay_out(centers, visit->piece->rows, part, part);
    void *state;
    YK_TRY(yk_visit_new_state(visit, yk_assignment_row_bytes(centers->group_count), &state));
    YK_TRY(yk_assign(centers, visit, visit->state, part->assigning, state, &part->movers));
    /* An assignment starts with its labels. */
    if (!visit->gave_up && part->movers.count)
        yk_moves_sort(part->movers.rows, part->movers.count, visit->state, state, centers->k,
                      &part->moves);
    return YK_OK;
}

static yk_status merge(void *context, yk_visit *visit)
{
    lloyd *run = context;
    const partial *part = visit->scratch;
    if (part->movers.count)
        yk_cluster_sums_apply(&run->sums, visit, &part->moves);
    run->moved += part->movers.count;
    return YK_OK;
}

static yk_status assign_rows(lloyd *run, int64_t round, int64_t rounds)
{
    const yk_sweep sweep = {.name = "k-means",
                            .context = run,
                            .merge_mode = YK_MERGE_CONCURRENT,
                            .reads_rows = true,
                            .centers = run->centers,
                            .state_bytes = yk_assignment_row_bytes(run->centers->group_count),
                            .progress = {.stage = "clustering", .round = round, .rounds = rounds},
                            .scratch = scratch,
                            .map = map,
                            .merge = merge};
    run->moved = 0;
    return yk_sweep_run(run->centers->points, &sweep);
}

/* Once most centres have come to rest, putting the others together lets rows skip whole groups. It
 * costs a full screen, so it is done once, and only while many rows move. */
static yk_status regroup_if_due(lloyd *run)
{
    yk_centers *centers = run->centers;
    int64_t moving = 0;
    for (int64_t center = 0; center < centers->k; center++)
        moving += centers->drifts[center] > 0;
    if (run->regrouped || centers->group_count < 3 || moving > centers->k / 3 ||
        run->moved <= centers->points->rows / 20)
        return YK_OK;
    run->regrouped = true;
    return yk_centers_regroup(centers);
}

static yk_status iterate(lloyd *run, yk_survey *survey, const yk_kmeans_options *options,
                         yk_outcome *outcome)
{
    yk_centers *centers = run->centers;
    *outcome = (yk_outcome){0};
    while (!outcome->converged && outcome->iterations < options->max_iter) {
        if (outcome->iterations > 0)
            YK_TRY(regroup_if_due(run));
        YK_TRY(assign_rows(run, ++outcome->iterations, options->max_iter));
        YK_TRY(yk_survey_complete(survey, &run->sums));
        YK_TRY(yk_lloyd_update(centers, &run->sums));
        double shift = 0;
        for (int64_t center = 0; center < centers->k; center++)
            shift += centers->shifts[center];
        outcome->converged =
            shift <= options->tol * survey->variance && (options->tol > 0 || run->moved == 0);
    }
    return YK_OK;
}

yk_status yk_lloyd_run(yk_centers *centers, yk_survey *survey, const yk_kmeans_options *options,
                       yk_outcome *outcome)
{
    lloyd run = {.centers = centers};
    YK_TRY(yk_cluster_sums_open(centers->points, &survey->limbs, centers->k, &run.sums));
    const yk_status status = iterate(&run, survey, options, outcome);
    yk_cluster_sums_close(&run.sums);
    return status;
}
