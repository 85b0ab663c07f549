/* Decides rows that may belong to another centre: by the screen's upper bounds where those leave
 * one candidate, then by duels between the candidates. Only then is the row itself fetched, for a
 * float32 screen and at last exact distances. */
#include "jobs/kmeans/chunk.h"

#include <float.h>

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
    return (screened){
        .lowers = chunk->lowers + row * chunk->centers->slots + group->first_slot,
        .width = group->strips[rung] * YK_STRIP,
        .rest = yk_unscreened(chunk->old_bounds, g * chunk->count + row, group->drifts[rung + 1])};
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
        const float lower = yk_root_below(chunk->own_lowers[row]);
        *bound = lower < *bound ? lower : *bound;
    }
    chunk->now.labels[row] = center;
    if (chunk->movers)
        chunk->movers->rows[chunk->movers->count++] = (int32_t)chunk->first + row;
}

/* 1 if centre `a` is certainly the nearer to the row, -1 if `b` is, and otherwise 0. */
static int duel(yk_chunk *chunk, int32_t row, int32_t a, int32_t b)
{
    const yk_centers *centers = chunk->centers;
    chunk->doubts.pairs++;
    return chunk->kernels->duel(&chunk->points->frame,
                                yk_packed_at(&chunk->points->layout, chunk->packed, row),
                                yk_packed_at(&centers->fine_layout, centers->fine, a),
                                yk_packed_at(&centers->fine_layout, centers->fine, b));
}

typedef enum standing {
    DECIDED,
    CROWDED, /* duels among the candidates may decide the row */
    TOO_CLOSE
} standing;

/* Finds the row's leader, the other centre with the least lower bound, and lowers the row's upper
 * bound to the leader's. That may leave no rival, or only the row's own centre to duel with. */
static standing try_leader(yk_chunk *chunk, int32_t row, int32_t *leader)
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
    if (centers->k == 1 && chunk->old_bounds) { /* there is no other centre */
        *leader = -1;
        return DECIDED;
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
    second = yk_root_below(second);
    const bool duels = layout->precision == YK_INT8;
    if (second <= upper || rival <= upper)
        return duels ? CROWDED : TOO_CLOSE;
    if (chunk->old_bounds && yk_root_below(chunk->own_lowers[row]) <= upper) {
        const int verdict = duels ? duel(chunk, row, center, chunk->now.labels[row]) : 0;
        if (verdict <= 0)
            return verdict ? DECIDED : TOO_CLOSE;
    }
    *bound_of(chunk, best, row) = second < part.rest ? second : part.rest;
    relabel(chunk, row, center);
    return DECIDED;
}

/* The centres that a row's screen left in the running. */
typedef struct contest {
    int32_t row;
    int64_t count;   /* of the chunk's `candidates` */
    int64_t touched; /* of the chunk's groups in `touched` */
    float limit;     /* at least the winner's squared distance */
} contest;

/* The leader comes first, since it is the most likely to lower the limit. */
static contest open_contest(yk_chunk *chunk, int32_t row, int32_t leader)
{
    const yk_centers *centers = chunk->centers;
    const float upper = chunk->now.uppers[row];
    float *lowers = chunk->lowers + row * centers->slots;
    contest c = {.row = row, .limit = upper * upper * YK_ROUND_UP};
    chunk->candidates[c.count++] = (yk_candidate){centers->center_at[leader], &lowers[leader]};
    if (chunk->old_bounds)
        chunk->candidates[c.count++] =
            (yk_candidate){chunk->now.labels[row], &chunk->own_lowers[row]};
    for (int64_t g = 0; g < centers->group_count; g++) {
        chunk->touched[c.touched] = (int32_t)g;
        c.touched += *bound_of(chunk, g, row) <= upper;
    }
    /* Infinite bounds are those of empty lanes, and of the row's own centre. */
    const float finite_limit = c.limit < FLT_MAX ? c.limit : FLT_MAX;
    for (int64_t i = 0; i < c.touched; i++) {
        const screened part = screened_part(chunk, chunk->touched[i], row);
        const int64_t found =
            chunk->kernels->within(part.lowers, part.width, finite_limit, chunk->slots);
        for (int64_t j = 0; j < found; j++) {
            const int64_t slot = part.lowers - lowers + chunk->slots[j];
            if (slot != leader)
                chunk->candidates[c.count++] =
                    (yk_candidate){centers->center_at[slot], &lowers[slot]};
        }
    }
    return c;
}

static void drop_beaten(yk_chunk *chunk, contest *c)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < c->count; i++) {
        chunk->candidates[kept] = chunk->candidates[i];
        kept += *chunk->candidates[i].lower <= c->limit;
    }
    c->count = kept;
}

static void screen_finely(yk_chunk *chunk, contest *c)
{
    const yk_frame *frame = &chunk->points->frame;
    const yk_layout *layout = &chunk->centers->fine_layout;
    chunk->kernels->pack(frame, layout, YK_SIDE_ROWS,
                         yk_row_at(chunk->visit->rows, chunk->first + c->row), 1,
                         chunk->visit->work, chunk->fine_row);
    for (int64_t i = 0; i < c->count; i++) {
        const yk_candidate candidate = chunk->candidates[i];
        if (*candidate.lower > c->limit)
            continue;
        const yk_packed *center = yk_packed_at(layout, chunk->centers->fine, candidate.center);
        const float lower = chunk->kernels->pair(layout, chunk->fine_row, center);
        const float upper = yk_upper_bound(frame, lower, chunk->fine_row, center);
        *candidate.lower = lower > *candidate.lower ? lower : *candidate.lower;
        c->limit = upper < c->limit ? upper : c->limit;
        chunk->doubts.pairs += i > 0;
    }
    drop_beaten(chunk, c);
}

static int32_t win_exactly(yk_chunk *chunk, contest *c)
{
    const double units = chunk->points->frame.scale * chunk->points->frame.scale;
    const yk_row row = yk_visit_row(chunk->visit, chunk->first + c->row);
    double best = INFINITY;
    int32_t winner = -1;
    for (int64_t i = 0; i < c->count; i++) {
        const yk_candidate candidate = chunk->candidates[i];
        if (*candidate.lower > c->limit)
            continue;
        const double distance =
            chunk->kernels->squared(yk_center_values(chunk->centers, candidate.center), row);
        *candidate.lower = yk_float_below(distance * units);
        chunk->doubts.pairs += winner >= 0;
        if (distance < best || (distance == best && candidate.center < winner)) {
            best = distance;
            winner = candidate.center;
            c->limit = yk_float_above(distance * units);
        }
    }
    return winner;
}

/* Gives the row to a centre that it screened, and makes the bounds of the listed groups anew. */
static void award(yk_chunk *chunk, int32_t row, int32_t winner, const int32_t *groups,
                  int64_t count)
{
    const yk_centers *centers = chunk->centers;
    chunk->lowers[row * centers->slots + centers->slot_of[winner]] = INFINITY;
    for (int64_t i = 0; i < count; i++) {
        const screened part = screened_part(chunk, groups[i], row);
        const float bound = yk_root_below(chunk->kernels->least(part.lowers, part.width));
        *bound_of(chunk, groups[i], row) = bound < part.rest ? bound : part.rest;
    }
    relabel(chunk, row, winner);
}

/* Gives true if each duel, between the best so far and the next, had a winner. Duels tighten no
 * bound, so only a new centre's group needs another. */
static bool win_by_duels(yk_chunk *chunk, int32_t row, int32_t leader)
{
    const yk_centers *centers = chunk->centers;
    contest c = open_contest(chunk, row, leader);
    drop_beaten(chunk, &c);
    int32_t best = chunk->candidates[0].center;
    for (int64_t i = 1; i < c.count; i++) {
        const int32_t next = chunk->candidates[i].center;
        const int verdict = duel(chunk, row, best, next);
        if (verdict == 0)
            return false;
        best = verdict > 0 ? best : next;
    }
    const int32_t group = centers->slot_of[best] / (int32_t)centers->group_slots;
    if (best != chunk->now.labels[row])
        award(chunk, row, best, &group, 1);
    return true;
}

static void settle(yk_chunk *chunk, int32_t row, int32_t leader)
{
    contest c = open_contest(chunk, row, leader);
    if (chunk->centers->fine && chunk->points->layout.precision != YK_FLOAT32)
        screen_finely(chunk, &c);
    const int32_t winner = c.count == 1 ? chunk->candidates[0].center : win_exactly(chunk, &c);
    chunk->now.uppers[row] = sqrtf(c.limit) * YK_ROUND_UP;
    award(chunk, row, winner, chunk->touched, c.touched);
}

void yk_chunk_resolve(yk_chunk *chunk, int64_t count)
{
    int64_t left = 0;
    for (int64_t i = 0; i < count; i++) {
        const int32_t row = chunk->list[i];
        int32_t *leader = &chunk->leaders[left];
        chunk->list[left] = row;
        const standing state = try_leader(chunk, row, leader);
        left += state == TOO_CLOSE || (state == CROWDED && !win_by_duels(chunk, row, *leader));
    }
    chunk->doubts.rows += left;
    for (int64_t i = 0; i < left; i++) {
        if (i + 1 < left)
            yk_visit_prefetch(chunk->visit, chunk->first + chunk->list[i + 1]);
        settle(chunk, chunk->list[i], chunk->leaders[i]);
    }
}
