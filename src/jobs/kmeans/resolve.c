/* Decides rows that may belong to another centre: by the screen's upper bounds where those leave
 * one candidate, and by exact distances where they leave more. */
#include "jobs/kmeans/chunk.h"

static float root_below(float square)
{
    return sqrtf(square > 0 ? square : 0) * YK_ROUND_DOWN;
}

static float *bound_of(const yk_chunk *chunk, int64_t g, int64_t row)
{
    return &chunk->now.bounds[g * chunk->count + row];
}

/* What a row screened of a group. A bound within the row's upper bound always comes from there. */
typedef struct screened {
    float *lowers;
    int64_t width;
    float rest; /* the bound on the group's other centres */
} screened;

static screened screened_part(const yk_chunk *chunk, int64_t g, int64_t row)
{
    const yk_group *group = &chunk->centers->groups[g];
    const int rung = chunk->rungs[g * chunk->count + row];
    return (screened){.lowers = chunk->lowers + row * chunk->centers->slots + group->first_slot,
                      .width = group->strips[rung] * YK_STRIP,
                      .rest = yk_chunk_unscreened(chunk, g, row, rung)};
}

/* Gives a row to `center`. The centre it leaves joins the others under its group's bound. */
static void relabel(yk_chunk *chunk, int32_t row, int32_t center)
{
    const yk_centers *centers = chunk->centers;
    const int32_t own = chunk->now.labels[row];
    if (own == center)
        return;
    if (own >= 0) {
        float *bound = bound_of(chunk, centers->slot_of[own] / (int32_t)centers->group_slots, row);
        const float lower = root_below(chunk->own_lowers[row]);
        *bound = lower < *bound ? lower : *bound;
    }
    chunk->now.labels[row] = center;
    if (chunk->movers)
        chunk->movers->rows[chunk->movers->count++] = (int32_t)chunk->first + row;
}

/* Finds the row's leader, the other centre with the least lower bound, and lowers the row's upper
 * bound to the leader's. Gives true if that leaves no rival, and the row is now the leader's. */
static bool win_by_screen(yk_chunk *chunk, int32_t row, int32_t *leader)
{
    const yk_centers *centers = chunk->centers;
    const yk_layout *layout = &chunk->points->layout;
    int64_t best = 0;
    float least = *bound_of(chunk, 0, row);
    float rival = INFINITY;
    for (int64_t g = 1; g < centers->group_count; g++) {
        const float bound = *bound_of(chunk, g, row);
        const float loser = bound < least ? least : bound;
        best = bound < least ? g : best;
        least = bound < least ? bound : least;
        rival = loser < rival ? loser : rival;
    }
    if (least == INFINITY) { /* there is no other centre */
        *leader = -1;
        return true;
    }
    const screened part = screened_part(chunk, best, row);
    float second;
    const int64_t place = chunk->kernels->two_least(part.lowers, part.width, &second);
    *leader = (int32_t)(centers->groups[best].first_slot + place);
    const int32_t center = centers->center_at[*leader];
    const float square = yk_upper_bound(&chunk->points->frame, part.lowers[place],
                                        yk_packed_at(layout, chunk->packed, row),
                                        yk_packed_at(layout, centers->packed, center));
    float upper = sqrtf(square) * YK_ROUND_UP;
    upper = upper < chunk->now.uppers[row] ? upper : chunk->now.uppers[row];
    chunk->now.uppers[row] = upper;
    second = root_below(second);
    if (second <= upper || rival <= upper ||
        (chunk->old_bounds && root_below(chunk->own_lowers[row]) <= upper))
        return false;
    *bound_of(chunk, best, row) = second < part.rest ? second : part.rest;
    relabel(chunk, row, center);
    return true;
}

typedef struct contest {
    yk_row row;
    double units; /* turns a squared distance into the frame's */
    double best;
    float limit; /* `best`, in the frame */
    int32_t winner;
} contest;

/* Computes a candidate's exact distance unless it is already beaten, and tightens its bound. */
static void enter(yk_chunk *chunk, contest *c, int32_t center, float *lower)
{
    if (*lower > c->limit)
        return;
    const double distance =
        chunk->kernels->squared(yk_center_values(chunk->centers, center), c->row);
    *lower = yk_float_below(distance * c->units);
    chunk->wasted += c->winner >= 0;
    if (distance < c->best || (distance == c->best && center < c->winner)) {
        c->best = distance;
        c->limit = yk_float_above(distance * c->units);
        c->winner = center;
    }
}

static void settle(yk_chunk *chunk, int32_t row, int32_t leader)
{
    const yk_centers *centers = chunk->centers;
    const double scale = chunk->points->frame.scale;
    float *lowers = chunk->lowers + row * centers->slots;
    const int32_t own = chunk->now.labels[row];
    const float upper = chunk->now.uppers[row];
    contest c = {.row = yk_visit_row(chunk->visit, chunk->first + row),
                 .units = scale * scale,
                 .best = INFINITY,
                 .limit = INFINITY,
                 .winner = -1};
    if (own >= 0 && chunk->own_lowers[row] <= lowers[leader])
        enter(chunk, &c, own, &chunk->own_lowers[row]);
    const bool own_entered = c.winner >= 0;
    enter(chunk, &c, centers->center_at[leader], &lowers[leader]);
    if (own >= 0 && !own_entered)
        enter(chunk, &c, own, &chunk->own_lowers[row]);

    int64_t touched = 0;
    for (int64_t g = 0; g < centers->group_count; g++) {
        chunk->touched[touched] = (int32_t)g;
        touched += *bound_of(chunk, g, row) <= upper;
    }
    for (int64_t i = 0; i < touched; i++) {
        const screened part = screened_part(chunk, chunk->touched[i], row);
        const int64_t found =
            chunk->kernels->within(part.lowers, part.width, c.limit, chunk->slots);
        for (int64_t j = 0; j < found; j++) {
            const int64_t slot = part.lowers - lowers + chunk->slots[j];
            /* An infinite limit also lets empty lanes and the row's own centre through. */
            if (slot != leader && lowers[slot] < INFINITY)
                enter(chunk, &c, centers->center_at[slot], &lowers[slot]);
        }
    }

    lowers[centers->slot_of[c.winner]] = INFINITY;
    for (int64_t i = 0; i < touched; i++) {
        const screened part = screened_part(chunk, chunk->touched[i], row);
        const float bound = root_below(chunk->kernels->least(part.lowers, part.width));
        *bound_of(chunk, chunk->touched[i], row) = bound < part.rest ? bound : part.rest;
    }
    chunk->now.uppers[row] = sqrtf(c.limit) * YK_ROUND_UP;
    relabel(chunk, row, c.winner);
}

void yk_chunk_resolve(yk_chunk *chunk, int64_t count)
{
    int64_t left = 0;
    for (int64_t i = 0; i < count; i++) {
        const int32_t row = chunk->list[i];
        chunk->list[left] = row;
        left += !win_by_screen(chunk, row, &chunk->leaders[left]);
    }
    for (int64_t i = 0; i < left; i++) {
        if (i + 1 < left)
            yk_visit_prefetch(chunk->visit, chunk->first + chunk->list[i + 1]);
        settle(chunk, chunk->list[i], chunk->leaders[i]);
    }
}
