/* Each row's two least lower bounds among very few others, straight from its floats. It is the
 * float32 screen, with each value moved into the frame as it is loaded. */
#ifndef YK_MATH_BODY_DIRECT_H
#define YK_MATH_BODY_DIRECT_H

#include "math/body/pack.h"

#define DIRECT_ROWS 2
#define DIRECT_OTHERS 4

/* Rows' sums with each other, and last with themselves, before their lanes are folded. */
typedef vf direct_parts[YK_DIRECT_MOST + 1][LANES];

typedef struct direct_tile {
    const float *rows[DIRECT_ROWS];
    const char *coming[DIRECT_ROWS]; /* later rows, of which each step fetches `pace` bytes */
    size_t pace;
} direct_tile;

INLINE void direct_step(int count, bool norms, const yk_frame *frame, direct_tile *tile,
                        const yk_packed *const *others, int64_t j, int64_t some,
                        vf sums[DIRECT_OTHERS + 1][DIRECT_ROWS])
{
    vf framed[DIRECT_ROWS];
    UNROLL
    for (int r = 0; r < DIRECT_ROWS; r++) {
        __builtin_prefetch(tile->coming[r]);
        tile->coming[r] += tile->pace;
        const vf x = some < LANES ? load_part(tile->rows[r] + j, some) : load(tile->rows[r] + j);
        framed[r] = madd(x, splat((float)frame->scale), -load(frame->center + j));
        if (norms)
            sums[DIRECT_OTHERS][r] = madd(framed[r], framed[r], sums[DIRECT_OTHERS][r]);
    }
    UNROLL
    for (int i = 0; i < count; i++) {
        const float *words = (const float *)(others[i] + 1) + j;
        const vf other = some < LANES ? load_part(words, some) : load(words);
        UNROLL
        for (int r = 0; r < DIRECT_ROWS; r++)
            sums[i][r] = madd(framed[r], other, sums[i][r]);
    }
}

/* The tile's rows are those of the lanes from `lane` on, against `count` others from `first`. */
INLINE void direct_products(int count, bool norms, const yk_frame *frame, direct_tile *tile,
                            const yk_packed *const *others, int64_t first, int64_t lane,
                            direct_parts parts)
{
    vf sums[DIRECT_OTHERS + 1][DIRECT_ROWS] = {{{0}}};
    int64_t j = 0;
    for (; j + LANES <= frame->columns; j += LANES)
        direct_step(count, norms, frame, tile, others + first, j, LANES, sums);
    if (j < frame->columns)
        direct_step(count, norms, frame, tile, others + first, j, frame->columns % LANES, sums);
    UNROLL
    for (int r = 0; r < DIRECT_ROWS; r++) {
        UNROLL
        for (int i = 0; i < count; i++)
            parts[first + i][lane + r] = sums[i][r];
        if (norms)
            parts[YK_DIRECT_MOST][lane + r] = sums[DIRECT_OTHERS][r];
    }
}

INLINE void direct_choose(const yk_frame *frame, const yk_packed *const *others,
                          int64_t other_count, direct_parts parts, int64_t at,
                          const yk_nearest *found)
{
    const vf norms = fold_each(FOLD_SUM, parts[YK_DIRECT_MOST]);
    const vf guard = guards(frame, root_above(frame, norms) * YK_ROUND_UP);
    vf first = splat(INFINITY), second = first;
    vi winners = {0}, reaches = {0};
    for (int32_t i = 0; i < other_count; i++) {
        const vf lower =
            madd(fold_each(FOLD_SUM, parts[i]), splat(-2), (norms - guard) + others[i]->low);
        const vi better = lower < first;
        winners = (better & i) | (~better & winners);
        reaches = (better & (vi)splat(others[i]->reach)) | (~better & reaches);
        second = lesser(second, greater(first, lower));
        first = lesser(first, lower);
    }
    const vi tame = (norms <= LARGEST_NORM) & (first >= YK_LOW_WILD / 2);
    const vf uppers = root(first + 2 * (guard + guards(frame, (vf)reaches))) * YK_ROUND_UP;
    const vf rivals = root(greater(second, splat(0))) * YK_ROUND_DOWN;
    store(found->winners + at, (vf)winners);
    store(found->uppers + at, (vf)((tame & (vi)uppers) | (~tame & (vi)splat(INFINITY))));
    store(found->rivals + at, (vf)(tame & (vi)rivals));
}

static void direct_nearest(const yk_frame *frame, yk_row first, const yk_packed *const *others,
                           int64_t other_count, const int32_t *list, int64_t count,
                           const yk_nearest *found)
{
    const yk_frame own = *frame; /* a copy, which the stores below cannot alias */
    const int64_t passes = (other_count + DIRECT_OTHERS - 1) / DIRECT_OTHERS;
    const int64_t ahead = yk_rows_ahead(first), last = count - 1;
    direct_tile tile = {.pace = (sizeof(vf) + (size_t)passes - 1) / (size_t)passes};
    for (int64_t at = 0; at < count; at += LANES) {
        direct_parts parts;
        for (int64_t lane = 0; lane < LANES; lane += DIRECT_ROWS) {
            UNROLL
            for (int64_t r = 0; r < DIRECT_ROWS; r++) {
                const int64_t i = at + lane + r;
                tile.rows[r] = yk_row_at(first, list[i < last ? i : last]).values;
                tile.coming[r] = yk_row_at(first, list[i + ahead < last ? i + ahead : last]).values;
            }
            if (other_count > 2)
                direct_products(DIRECT_OTHERS, true, &own, &tile, others, 0, lane, parts);
            else
                direct_products(2, true, &own, &tile, others, 0, lane, parts);
            for (int64_t other = DIRECT_OTHERS; other < other_count; other += DIRECT_OTHERS)
                direct_products(DIRECT_OTHERS, false, &own, &tile, others, other, lane, parts);
        }
        direct_choose(&own, others, other_count, parts, at, found);
    }
}

#endif
