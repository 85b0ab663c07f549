/* Lloyd's algorithm: assign the rows, add those that moved to their new clusters' sums, move the
 * centres to the means, and repeat. */
#include "jobs/kmeans/lloyd.h"

#include "jobs/kmeans/device/round.h"

typedef struct lloyd {
    yk_centers *centers;
    yk_cluster_sums sums;
    yk_device_round device;
    bool regrouped;
} lloyd;

/* A task's partial result. */
typedef struct partial {
    yk_moves moves;
    void *assigning;
} partial;

static size_t lay_out(const yk_centers *centers, int64_t rows, partial *part, void *memory)
{
    yk_arena arena = {.memory = memory};
    yk_arena_take(&arena, 1, sizeof *part);
    part->assigning = yk_arena_take(&arena, 1, yk_assign_scratch(centers, rows));
    yk_moves_lay_out(&part->moves, centers->k, rows, &arena);
    return arena.used;
}

static size_t scratch(void *context, const yk_piece *piece)
{
    partial sizing;
    return lay_out(((const lloyd *)context)->centers, piece->rows, &sizing, NULL);
}

/* An assignment starts with its labels. A piece that a device last had has only those. */
static yk_status map(void *context, yk_visit *visit)
{
    const yk_centers *centers = ((const lloyd *)context)->centers;
    const yk_piece *piece = visit->piece;
    partial *part = visit->scratch;
    lay_out(centers, piece->rows, part, part);
    void *state;
    YK_TRY(yk_visit_new_state(visit, yk_assignment_row_bytes(centers->group_count), &state));
    visit->bounded = true;
    YK_TRY(yk_assign(centers, visit, piece->bounded ? visit->state : NULL, part->assigning, state,
                     &part->moves.movers));
    if (visit->gave_up)
        return YK_OK;
    if (visit->state && !piece->bounded)
        yk_moves_find(&part->moves, visit->state, state, piece->rows);
    yk_moves_sort(&part->moves, visit->state, state, centers->k);
    return YK_OK;
}

static yk_status map_bite(void *context, const yk_bite *bite)
{
    return yk_device_round_map(&((const lloyd *)context)->device, bite);
}

static yk_status merge(void *context, yk_visit *visit)
{
    lloyd *run = context;
    if (yk_task_device(visit->task) != YK_DEVICE_CPU)
        return yk_device_round_merge(&run->device, visit);
    yk_cluster_sums_apply(&run->sums, visit, &((const partial *)visit->scratch)->moves);
    return YK_OK;
}

static yk_status assign_rows(lloyd *run, int64_t round, int64_t rounds)
{
    yk_sweep sweep = {.name = "k-means",
                      .context = run,
                      .merge_mode = YK_MERGE_CONCURRENT,
                      .reads_rows = true,
                      .centers = run->centers,
                      .state_bytes = yk_assignment_row_bytes(run->centers->group_count),
                      .progress = {.stage = "clustering", .round = round, .rounds = rounds},
                      .scratch = scratch,
                      .map = map,
                      .merge = merge,
                      .device = {.map = map_bite}};
    yk_device_round_plan(&run->sums, &run->device, &sweep.device);
    run->sums.moved = 0;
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
    if (run->regrouped || centers->bare || centers->group_count < 3 || moving > centers->k / 3 ||
        run->sums.moved <= centers->points->rows / 20)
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
        const yk_kmeans_round round = {
            .number = outcome->iterations, .moved = run->sums.moved, .shift = shift};
        if (options->on_round)
            options->on_round(options->context, &round);
        outcome->converged =
            shift <= options->tol * survey->variance && (options->tol > 0 || run->sums.moved == 0);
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
