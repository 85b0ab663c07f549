/* Assigns rows that keep a bound for each centre, as in Elkan's k-means. A row screens the centres
 * that its bounds do not rule out: one by one, or a strip at once where it needs most of one. */
#include "jobs/kmeans/chunk.h"

#include <string.h>

enum {
    BATCH = 256,          /* pairs that are listed before they are screened */
    CROWDED_UNITS = 24576 /* an upper bound that leaves the lower ones too little room above it */
};

void yk_pairs_lay_out(const yk_centers *centers, int64_t count, yk_chunk *chunk, yk_arena *arena)
{
    const int64_t pairs = yk_max(BATCH + centers->slots, count) + YK_LIST_SLACK;
    YK_TAKE(arena, chunk->pairs, pairs);
    YK_TAKE(arena, chunk->roots, pairs);
    YK_TAKE(arena, chunk->lowers, yk_max(pairs, count * (int64_t)YK_PANEL));
    YK_TAKE(arena, chunk->strips, centers->slots / YK_STRIP);
    YK_TAKE(arena, chunk->strip_rows, centers->slots / YK_STRIP * count);
    YK_TAKE(arena, chunk->candidates[1], centers->k + 1);
}

static int16_t *bounds_of(const yk_chunk *chunk, int64_t row)
{
    return chunk->bounds.values + row * chunk->bounds.stride;
}

/* Gives the row a unit in which its bounds reach two to four times `distance`, and clears them. */
static void choose_unit(const yk_chunk *chunk, int32_t row, float distance)
{
    const yk_pair_bounds *bounds = &chunk->bounds;
    const int64_t unit =
        yk_clamp(ilogbf(distance), YK_FINEST_UNIT + 13, YK_FINEST_UNIT + 13 + YK_UNITS - 1) - 13;
    bounds->scales[row] = ldexpf(1, (int)-unit);
    int16_t *values = memset(bounds_of(chunk, row), 0, (size_t)bounds->width * sizeof *values);
    for (int64_t slot = bounds->width; slot < bounds->stride; slot++)
        values[slot] = YK_BOUND_TOP;
}

static void screen_strips(yk_chunk *chunk, int64_t first_slot, int64_t strips, yk_row_list list)
{
    const yk_product product = yk_chunk_product(chunk, first_slot, strips);
    const int64_t width = strips * YK_STRIP;
    chunk->kernels->bounds(&product, list.rows, list.count, chunk->lowers, width);
    chunk->kernels->keep_pairs(&chunk->bounds, chunk->lowers, first_slot, width, list.rows,
                               list.count);
}

static yk_status screen_afresh(yk_chunk *chunk)
{
    const yk_centers *centers = chunk->centers;
    YK_TRY(yk_visit_pack(chunk->visit, chunk->first, chunk->count));
    for (int32_t row = 0; row < chunk->count; row++) {
        chunk->now.labels[row] = -1;
        chunk->now.uppers[row] = INFINITY;
        chunk->list[row] = row;
        const yk_packed *packed = yk_packed_at(&chunk->points->layout, chunk->packed, row);
        choose_unit(chunk, row, packed->reach + centers->least_reach);
    }
    for (int64_t slot = 0; slot < centers->slots; slot += (int64_t)YK_PANEL) {
        screen_strips(chunk, slot, yk_min(YK_PANEL_STRIPS, (centers->slots - slot) / YK_STRIP),
                      (yk_row_list){chunk->list, chunk->count});
        YK_TRY(yk_task_check(chunk->visit->task));
    }
    return YK_OK;
}

/* Carries the rows' assignment over the centres' move, and lists the doubtful rows. */
static int64_t age(yk_chunk *chunk)
{
    const yk_centers *centers = chunk->centers;
    const yk_assignment now = chunk->now, old = chunk->old;
    const int64_t count = chunk->count, stride = chunk->bounds.stride;
    memcpy(now.labels, old.labels, (size_t)count * sizeof *now.labels);
    memcpy(now.scales, old.scales, (size_t)count * sizeof *now.scales);
    for (int64_t row = 0; row < count; row++)
        now.uppers[row] = (old.uppers[row] + centers->drifts[old.labels[row]]) * YK_ROUND_UP;
    for (int64_t at = 0; centers->regrouped && at < count * stride; at += stride) {
        for (int64_t slot = 0; slot < stride; slot++)
            now.pairs[at + slot] = old.pairs[at + centers->former_slots[slot]];
    }
    return chunk->kernels->age_pairs(&chunk->bounds, centers->regrouped ? now.pairs : old.pairs,
                                     centers->unit_drifts, count, chunk->list);
}

/* Screens each listed row against its own centre, which may lower its upper bound. */
static void tighten(yk_chunk *chunk, int64_t count)
{
    const int32_t *labels = chunk->now.labels, *slot_of = chunk->centers->slot_of;
    for (int64_t i = 0; i < count; i++)
        chunk->pairs[i] = (yk_couple){chunk->list[i], slot_of[labels[chunk->list[i]]]};
    chunk->kernels->screen_pairs(&chunk->pairing, chunk->pairs, count, chunk->lowers, chunk->roots);
    for (int64_t i = 0; i < count; i++) {
        const int32_t row = chunk->list[i];
        chunk->own_lowers[row] = chunk->roots[i];
        const float upper = yk_chunk_tighten(chunk, row, labels[row], chunk->lowers[i]);
        if (upper * chunk->now.scales[row] > CROWDED_UNITS)
            choose_unit(chunk, row, upper);
        bounds_of(chunk, row)[chunk->pairs[i].other] = YK_BOUND_TOP;
    }
}

static void screen_pairs(yk_chunk *chunk, int64_t count)
{
    const yk_pair_bounds bounds = chunk->bounds;
    const yk_couple *pairs = chunk->pairs;
    const float *roots = chunk->roots;
    chunk->kernels->screen_pairs(&chunk->pairing, pairs, count, chunk->lowers, chunk->roots);
    for (int64_t i = 0; i < count; i++)
        bounds.values[pairs[i].row * bounds.stride + pairs[i].other] =
            yk_in_units(roots[i], bounds.scales[pairs[i].row]);
}

/* Screens each listed row against the centres that its bounds do not rule out. */
static yk_status screen_exposed(yk_chunk *chunk, int64_t count)
{
    const int64_t strips = chunk->centers->slots / YK_STRIP;
    for (int64_t s = 0; s < strips; s++)
        chunk->strips[s] = (yk_row_list){.rows = chunk->strip_rows + s * count};
    for (int64_t i = 0, listed = 0; i < count; i++) {
        listed += chunk->kernels->pairs_within(&chunk->bounds, chunk->list[i], chunk->strips,
                                               chunk->pairs + listed);
        if (listed >= BATCH || i + 1 == count) {
            screen_pairs(chunk, listed);
            listed = 0;
        }
    }
    for (int64_t s = 0; s < strips; s++) {
        if (chunk->strips[s].count)
            screen_strips(chunk, s * YK_STRIP, 1, chunk->strips[s]);
    }
    for (int64_t i = 0; i < count; i++) { /* a strip may have had the row's own centre */
        const int32_t row = chunk->list[i];
        bounds_of(chunk, row)[chunk->centers->slot_of[chunk->now.labels[row]]] = YK_BOUND_TOP;
    }
    return yk_task_check(chunk->visit->task);
}

static yk_candidate candidate_at(const yk_chunk *chunk, int64_t slot, int16_t bound, float unit)
{
    const float root = (float)bound * unit;
    return (yk_candidate){chunk->centers->center_at[slot], root * root * YK_ROUND_DOWN};
}

/* Every bound within a row's upper bound is from this round's screen, so it has an upper bound
 * too. The least one's may leave the row fewer candidates. */
static void open_contest(yk_chunk *chunk, int32_t row, int16_t least, yk_contest *c)
{
    const yk_centers *centers = chunk->centers;
    int16_t *bounds = bounds_of(chunk, row);
    const float scale = chunk->now.scales[row], unit = 1 / scale;
    const int64_t leader = chunk->kernels->find_pair(&chunk->bounds, row, least);
    const float above = (float)(least + 1) * unit * (1 + 0x1p-19f);
    const int32_t center = centers->center_at[leader], own = chunk->now.labels[row];
    if (least < YK_BOUND_TOP && yk_center_packed(centers, center)->low != YK_LOW_WILD &&
        yk_packed_at(&chunk->points->layout, chunk->packed, row)->low != YK_LOW_WILD)
        yk_chunk_tighten(chunk, row, center, above * above);
    const float upper = chunk->now.uppers[row];
    const int64_t count = chunk->kernels->pairs_within(&chunk->bounds, row, NULL, chunk->pairs);
    *c =
        (yk_contest){.row = row, .limit = upper * upper * YK_ROUND_UP, .candidates = c->candidates};
    const int64_t own_slot = own < 0 ? -1 : centers->slot_of[own];
    if (own >= 0) {
        bounds[own_slot] = yk_in_units(chunk->own_lowers[row], scale);
        c->candidates[0] = candidate_at(chunk, own_slot, bounds[own_slot], unit);
        c->count = chunk->own_lowers[row] <= upper;
    }
    c->candidates[c->count] = candidate_at(chunk, leader, least, unit);
    c->count += leader != own_slot;
    for (int64_t i = 0; i < count; i++) {
        const int64_t slot = chunk->pairs[i].other;
        c->candidates[c->count] = candidate_at(chunk, slot, bounds[slot], unit);
        c->count += slot != leader && slot != own_slot;
    }
}

static void award(const yk_chunk *chunk, int32_t row, int32_t center)
{
    bounds_of(chunk, row)[chunk->centers->slot_of[center]] = YK_BOUND_TOP;
    yk_chunk_label(chunk, row, center);
}

/* A row that duels leave open waits for the next such row, while its values are fetched. */
static void decide(yk_chunk *chunk, int64_t count)
{
    yk_contest c = {.candidates = chunk->candidates[0]};
    yk_contest waiting = {.candidates = chunk->candidates[1]};
    for (int64_t i = 0; i < count; i++) {
        const int32_t row = chunk->list[i];
        const int16_t least = chunk->kernels->least_pair(&chunk->bounds, row);
        const float reach = chunk->ceilings ? yk_chunk_ceiling(chunk, row) : chunk->now.uppers[row];
        if (least > yk_in_units(reach, chunk->now.scales[row]))
            continue;
        open_contest(chunk, row, least, &c);
        yk_contest_duel(chunk, &c);
        if (c.count == 1) {
            award(chunk, row, c.candidates[0].center);
            continue;
        }
        yk_visit_prefetch(chunk->visit, chunk->first + row);
        if (waiting.count)
            award(chunk, waiting.row, yk_contest_settle(chunk, &waiting));
        yk_candidate *spare = waiting.candidates;
        waiting = c;
        c.candidates = spare;
    }
    if (waiting.count)
        award(chunk, waiting.row, yk_contest_settle(chunk, &waiting));
}

/* The next chunk's part of an array that has `row_bytes` for each row. */
static yk_coming next_part(const yk_chunk *chunk, const void *part, size_t row_bytes)
{
    const int64_t left = chunk->visit->piece->rows - chunk->first - chunk->count;
    const char *next = (const char *)part + (size_t)chunk->count * row_bytes;
    return (yk_coming){next, next + (size_t)yk_min(left, chunk->count) * row_bytes};
}

yk_status yk_pairs_assign(yk_chunk *chunk)
{
    const yk_centers *centers = chunk->centers;
    const yk_layout *layout = &chunk->points->layout;
    chunk->bounds = (yk_pair_bounds){.values = chunk->now.pairs,
                                     .stride = yk_round_up(centers->k, YK_BOUND_RUN),
                                     .width = centers->k,
                                     .scales = chunk->now.scales,
                                     .uppers = chunk->now.uppers};
    chunk->pairing = (yk_pairing){.layout = layout,
                                  .rows = chunk->packed,
                                  .others = centers->packed,
                                  .other_bytes = centers->packed_bytes,
                                  .starts = centers->starts};
    int64_t count = chunk->count;
    if (chunk->old.labels) {
        count = age(chunk);
        YK_TRY(yk_chunk_pack(chunk, count));
        tighten(chunk, count);
        chunk->pairing.coming[0] = next_part(chunk, chunk->packed, layout->row_bytes);
        chunk->pairing.coming[1] =
            next_part(chunk, chunk->old.pairs, (size_t)chunk->bounds.stride * sizeof(int16_t));
        YK_TRY(screen_exposed(chunk, count));
    } else {
        YK_TRY(screen_afresh(chunk));
    }
    decide(chunk, count);
    return YK_OK;
}
