/* Keeps what is known of each row's nearest among a few others: ages it, and renews it. */
#ifndef YK_MATH_BODY_KNOWN_H
#define YK_MATH_BODY_KNOWN_H

#include "math/body/select.h"

INLINE void store_until(void *values, int64_t at, int64_t count, vf value)
{
    if (at + LANES <= count)
        store((float *)values + at, value);
    else
        store_part((float *)values + at, value, (count - at) * 4);
}

#define ROWS_AHEAD 256

/* The runs are too many and too short for the hardware to fetch ahead. */
INLINE void fetch_ahead(const yk_nearest *rows, int64_t at)
{
    __builtin_prefetch(rows->winners + at + ROWS_AHEAD);
    __builtin_prefetch(rows->uppers + at + ROWS_AHEAD);
    __builtin_prefetch(rows->rivals + at + ROWS_AHEAD);
}

static int64_t known_age(const yk_nearest *before, const yk_drifts *drifts, int64_t count,
                         const yk_nearest *after, int32_t *list)
{
    /* Copies, which the stores below cannot alias. */
    const yk_nearest from = *before;
    const yk_nearest to = *after;
    const yk_drifts moves = *drifts;
    int64_t found = 0;
    for (int64_t i = 0; i < count; i += LANES) {
        fetch_ahead(&from, i);
        fetch_ahead(&to, i);
        unsigned lanes;
        const vf winners = load_until((const float *)from.winners, i, count, &lanes);
        const vf own = look_up(moves.each, YK_STRIP * sizeof(float), moves.strips, (vi)winners);
        const vf uppers = (load_until(from.uppers, i, count, &lanes) + own) * YK_ROUND_UP;
        const vf rivals =
            (load_until(from.rivals, i, count, &lanes) - moves.farthest) * YK_ROUND_DOWN;
        store_until(to.winners, i, count, winners);
        store_until(to.uppers, i, count, uppers);
        store_until(to.rivals, i, count, rivals);
        found = append_lanes(list, found, i, at_most(rivals, uppers) & lanes);
    }
    return found;
}

static void known_adopt(const yk_nearest *found, const yk_nearest *known, int64_t count,
                        yk_row_list *changed, yk_row_list *doubtful)
{
    const yk_nearest from = *found;
    const yk_nearest to = *known;
    int64_t taken = 0;
    int64_t changes = 0;
    int64_t doubts = 0;
    for (int64_t i = 0; i < count; i += LANES) {
        unsigned lanes;
        const vf winners = load_until((const float *)to.winners, i, count, &lanes);
        const vf uppers = load_until(to.uppers, i, count, &lanes);
        const vf rivals = load_until(to.rivals, i, count, &lanes);
        lanes &= at_most(rivals, uppers);
        const vf new_winners = load_chosen(winners, from.winners + taken, lanes);
        const vf new_uppers = load_chosen(uppers, from.uppers + taken, lanes);
        const vf new_rivals = load_chosen(rivals, from.rivals + taken, lanes);
        taken += __builtin_popcount(lanes);
        const unsigned unclear = lanes & at_most(new_rivals, new_uppers);
        store_until(to.winners, i, count, choose(unclear, winners, new_winners));
        store_until(to.uppers, i, count, choose(unclear, uppers, new_uppers));
        store_until(to.rivals, i, count, choose(unclear, rivals, new_rivals));
        const vf change = __builtin_convertvector((vi)winners ^ (vi)new_winners, vf);
        changes = append_lanes(changed->rows, changes, i,
                               at_most(splat(1), magnitude(change)) & ~unclear);
        if (unclear)
            doubts = append_lanes(doubtful->rows, doubts, i, unclear);
    }
    changed->count = changes;
    doubtful->count = doubts;
}

#endif
