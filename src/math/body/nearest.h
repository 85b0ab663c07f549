/* Each row's two least lower bounds among a few others. Here the rows are turned into the lanes, so
 * choosing takes no step across a vector; for narrow rows that would cost more than the product. */
#ifndef YK_MATH_BODY_NEAREST_H
#define YK_MATH_BODY_NEAREST_H

#include "math/body/product.h"

#define TILE_LANES ((int64_t)TILE_VECTORS * LANES)

/* A key is a score whose last bits are replaced by the other row's number. That moves it by less
 * than KEY_ERROR of its size. */
#define KEY_ERROR 0x1p-14f
#define KEY_BITS (YK_NEAREST_MOST - 1)

INLINE void transpose(vf square[LANES])
{
    UNROLL
    for (int size = LANES; size > 1; size /= 2) {
        vf zipped[LANES];
        UNROLL
        for (int64_t i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = zip_low(square[i], square[i + LANES / 2]);
            zipped[2 * i + 1] = zip_high(square[i], square[i + LANES / 2]);
        }
        UNROLL
        for (int i = 0; i < LANES; i++)
            square[i] = zipped[i];
    }
}

/* Lays out a vector of lanes for scores: the listed rows, the last repeated to fill it. Unlike
 * yk_strip_set(), it leaves `reach` as it is. */
INLINE void fill_lanes(const yk_layout *layout, const void *rows, const int32_t *list,
                       int64_t count, yk_strip *strip, int64_t lane)
{
    const int64_t words = (int64_t)layout->row_bytes / 4;
    const bool scaled = layout->precision == YK_FLOAT32;
    float *to = (float *)((char *)strip + offsetof(yk_strip, step)) + lane;
    for (int64_t w = 0; w < words; w += LANES) {
        const int64_t some = words - w < LANES ? words - w : LANES;
        vf square[LANES];
        UNROLL
        for (int i = 0; i < LANES; i++) {
            const float *from =
                (const float *)yk_packed_at(layout, rows, list[i < count ? i : count - 1]) + w;
            square[i] = some == LANES ? load(from) : load_part(from, some);
        }
        transpose(square);
        UNROLL
        for (int i = 0; i < LANES; i++) {
            const bool is_head = w == 0 && i < (int)(sizeof(yk_packed) / 4);
            if (i < some)
                store(to + (w + i) * YK_STRIP, scaled && !is_head ? square[i] * -2 : square[i]);
        }
    }
    store(strip->step + lane, load(strip->step + lane) * -2);
}

INLINE void least_keys(tile_kind kind, const tile_run *run, vf first[TILE_VECTORS],
                       vf second[TILE_VECTORS])
{
    for (int32_t at = 0; at < run->count; at += TILE_ROWS) {
        vf bounds[TILE_ROWS][TILE_VECTORS];
        tile_from(kind, TILE_VECTORS, run, at, bounds);
        UNROLL
        for (int r = 0; r < TILE_ROWS; r++) {
            if (at + r >= run->count)
                break;
            UNROLL
            for (int v = 0; v < TILE_VECTORS; v++) {
                const vf key = (vf)(((vi)bounds[r][v] & ~KEY_BITS) | (at + r));
                second[v] = lesser(second[v], greater(first[v], key));
                first[v] = lesser(first[v], key);
            }
        }
    }
}

/* yk_upper_bound() of each lane and its winner, whose errors are 0 outside int8. */
INLINE vf upper_of_key(const yk_frame *frame, const tile_run *run, vf key, vf own_low, vf own_reach)
{
    const vi winners = (vi)key & KEY_BITS;
    vf reach;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        reach[lane] = yk_packed_at(&run->layout, run->rows, winners[lane])->reach;
    const vf lower = madd(magnitude(key), splat(KEY_ERROR), key) + own_low;
    const vf wild = (vf)((lower < YK_LOW_WILD / 2) & (vi)splat(INFINITY));
    return greater(lower, wild) + 2 * (guards(frame, own_reach) + guards(frame, reach));
}

static void nearest_two(const yk_frame *frame, const yk_layout *layout, const void *rows,
                        const int32_t *list, int64_t count, const void *others, int64_t other_count,
                        void *strips, const yk_nearest *found)
{
    const tile_run run = {
        .layout = *layout, .rows = others, .strips = strips, .count = other_count};
    for (int64_t at = 0; at < count; at += TILE_LANES) {
        vf first[TILE_VECTORS];
        vf second[TILE_VECTORS];
        for (int64_t v = 0; v < TILE_VECTORS; v++) {
            const int64_t start = at + v * LANES < count ? at + v * LANES : at;
            fill_lanes(&run.layout, rows, list + start, count - start,
                       (yk_strip *)tile_strip(&run, v), v % STRIP_VECTORS * LANES);
        }
        for (int64_t i = at + TILE_LANES; i < at + 2 * TILE_LANES && i < count; i++)
            yk_prefetch(yk_packed_at(&run.layout, rows, list[i]), run.layout.row_bytes);
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++)
            first[v] = second[v] = splat(INFINITY);
        if (run.layout.precision == YK_INT16)
            least_keys(TILE_INT16_SCORE, &run, first, second);
        else
            least_keys(TILE_FLOAT32_SCORE, &run, first, second);
        UNROLL
        for (int64_t v = 0; v < TILE_VECTORS; v++) {
            const int64_t i = at + v * LANES;
            const yk_strip *strip = tile_strip(&run, v);
            const vf low = load(strip->low + v % STRIP_VECTORS * LANES);
            const vf reach = load(strip->reach + v % STRIP_VECTORS * LANES);
            const vf score = lesser(second[v] * (1 - KEY_ERROR), second[v] * (1 + KEY_ERROR));
            const vf rival = greater(score + low, splat(0));
            store(found->winners + i, (vf)((vi)first[v] & KEY_BITS));
            store(found->uppers + i,
                  root(upper_of_key(frame, &run, first[v], low, reach)) * YK_ROUND_UP);
            store(found->rivals + i, root(rival) * YK_ROUND_DOWN);
        }
    }
}

#endif
