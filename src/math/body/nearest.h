/* Each row's two least lower bounds among a few others. Here the rows are turned into the lanes, so
 * choosing takes no step across a vector; for narrow rows that would cost more than the product. */
#ifndef YK_MATH_BODY_NEAREST_H
#define YK_MATH_BODY_NEAREST_H

#include "math/body/product.h"

#define GRID_VECTORS 3
#define TILE_LANES ((int64_t)GRID_VECTORS * LANES)
#define TILE_OTHERS (REGISTERS / 4) /* divides a strip */
#define HEAD_WORDS ((int64_t)sizeof(yk_packed) / 4)

/* A key is a score whose last bits are replaced by a number. That moves it by less than KEY_ERROR
 * of its size. */
#define KEY_ERROR 0x1p-14f
#define KEY_BITS (YK_NEAREST_MOST - 1)

/* Above every score, and still a number as a key. */
#define NO_SCORE 0x1p120f

/* A tile's packed rows, one in each lane. In float32 their values are times -2. */
typedef union turned_rows {
    vf words[HEAD_WORDS + YK_NARROW_COLUMNS][GRID_VECTORS];
    struct {
        vf step[GRID_VECTORS];
        vf low[GRID_VECTORS];
        vf reach[GRID_VECTORS];
    };
} turned_rows;

/* Words `w` to `w` + 3 of each lane's row. */
INLINE void turn_quads(const float *const rows[LANES], int64_t w, vf words[4])
{
    vf quads[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        quads[i] = load_quads(rows + i, w);
    const vf zipped[4] = {zip_low(quads[0], quads[2]), zip_low(quads[1], quads[3]),
                          zip_high(quads[0], quads[2]), zip_high(quads[1], quads[3])};
    UNROLL
    for (int i = 0; i < 4; i += 2) {
        words[i] = zip_low(zipped[i], zipped[i + 1]);
        words[i + 1] = zip_high(zipped[i], zipped[i + 1]);
    }
}

/* Turns the listed rows, the last repeated to fill the tile. */
INLINE void turn_rows(const yk_layout *layout, const void *packed, const int32_t *list,
                      int64_t count, turned_rows *turned)
{
    const float *rows[TILE_LANES];
    if (count >= TILE_LANES) {
        for (int64_t i = 0; i < TILE_LANES; i++)
            rows[i] = (const float *)yk_packed_at(layout, packed, list[i]);
    } else {
        for (int64_t i = 0; i < TILE_LANES; i++)
            rows[i] = (const float *)yk_packed_at(layout, packed, list[i < count ? i : count - 1]);
    }
    for (int64_t next = 0; next < HEAD_WORDS + layout->words; next += 4) {
        const int64_t w = next < layout->words ? next : layout->words; /* the last may overlap */
        vf(*to)[GRID_VECTORS] = turned->words + w;
        FORGET_LOADS();
        UNROLL
        for (int64_t v = 0; v < GRID_VECTORS; v++) {
            vf words[4];
            turn_quads(rows + v * LANES, w, words);
            UNROLL
            for (int i = 0; i < 4; i++)
                to[i][v] = words[i];
        }
    }
    for (int64_t w = 0; layout->precision == YK_FLOAT32 && w < layout->words; w++) {
        UNROLL
        for (int v = 0; v < GRID_VECTORS; v++)
            turned->words[HEAD_WORDS + w][v] *= -2;
    }
}

/* In float32 the sums start from the others' `low`. */
INLINE void sum_tile(tile_kind kind, int others, const turned_rows *turned, int64_t words,
                     const yk_strip *strip, int64_t lane, tile_sum sums[TILE_OTHERS][GRID_VECTORS])
{
    UNROLL
    for (int r = 0; r < others; r++) {
        UNROLL
        for (int v = 0; v < GRID_VECTORS; v++)
            sums[r][v] = (tile_sum){.real = splat(strip->low[lane + r])};
    }
    const int32_t *values = (const int32_t *)(strip + 1) + lane;
    int64_t w = 0;
    do {
        UNROLL
        for (int r = 0; r < others; r++) {
            const vf other = (vf)(values[w * YK_STRIP + r] + (vi){0});
            UNROLL
            for (int v = 0; v < GRID_VECTORS; v++)
                tile_step(kind, &sums[r][v], other, turned->words[HEAD_WORDS + w][v]);
        }
    } while (++w < words);
}

/* A score is a lower bound without the row's own `low`, which cannot change the row's choice. */
INLINE vf score_of(tile_kind kind, const tile_sum *sum, vf step, const yk_strip *strip,
                   int64_t lane)
{
    if (kind == TILE_FLOAT32)
        return sum->real;
    return madd(__builtin_convertvector(sum->whole, vf) * strip->step[lane], step,
                splat(strip->low[lane]));
}

typedef struct least_keys {
    vf first;
    vf second;
} least_keys;

INLINE void offer(least_keys *least, vf score, int32_t number)
{
    const vf key = (vf)((vi)score ^ (((vi)score ^ number) & KEY_BITS));
    least->second = lesser(least->second, greater(least->first, key));
    least->first = lesser(least->first, key);
}

/* The others stand in a grid, a tile to a line. The winner is where the least line and the least
 * column cross, and every rival is in another line or another column. So a score takes two minima,
 * and only the least of each line and column is ranked. */
typedef struct score_grid {
    least_keys lines[GRID_VECTORS];
    vf columns[TILE_OTHERS][GRID_VECTORS];
} score_grid;

INLINE void add_line(tile_kind kind, int others, const yk_product *product,
                     const turned_rows *turned, uint32_t first, score_grid *grid)
{
    const yk_strip *strip = (const yk_strip *)((const char *)product->strips +
                                               first / YK_STRIP * product->layout->strip_bytes);
    const int64_t lane = first % YK_STRIP;
    tile_sum sums[TILE_OTHERS][GRID_VECTORS];
    sum_tile(kind, others, turned, product->layout->words, strip, lane, sums);
    UNROLL
    for (int v = 0; v < GRID_VECTORS; v++) {
        FORGET_LOADS();
        vf least[2];
        UNROLL
        for (int r = 0; r < others; r++) {
            const vf score = score_of(kind, &sums[r][v], turned->step[v], strip, lane + r);
            grid->columns[r][v] = lesser(score, grid->columns[r][v]);
            least[r % 2] = r < 2 ? score : lesser(least[r % 2], score);
        }
        offer(&grid->lines[v], lesser(least[0], least[1]), (int32_t)first);
    }
}

/* Also fetches `bytes` bytes at `coming`, a few with each tile so that no fetch waits. */
INLINE void fill_grid(tile_kind kind, const yk_product *product, int64_t other_count,
                      const turned_rows *turned, const char *coming, size_t bytes, score_grid *grid)
{
    UNROLL
    for (int v = 0; v < GRID_VECTORS; v++) {
        grid->lines[v] = (least_keys){splat(NO_SCORE), splat(NO_SCORE)};
        UNROLL
        for (int r = 0; r < TILE_OTHERS; r++)
            grid->columns[r][v] = splat(NO_SCORE);
    }
    const uint32_t tiles = (uint32_t)(other_count + TILE_OTHERS - 1) / TILE_OTHERS;
    const size_t share = (size_t)((uint32_t)(bytes / 64 + tiles - 1) / tiles) * 64;
    for (uint32_t at = 0; at < other_count; at += TILE_OTHERS, coming += share) {
        for (size_t byte = 0; byte < share; byte += 64)
            __builtin_prefetch(coming + byte);
        if (other_count - at > TILE_OTHERS / 2)
            add_line(kind, TILE_OTHERS, product, turned, at, grid);
        else
            add_line(kind, TILE_OTHERS / 2, product, turned, at, grid);
    }
}

/* The errors of yk_upper_bound() are 0 outside int8. */
INLINE void read_grid(const yk_frame *frame, const yk_product *product, const turned_rows *turned,
                      const score_grid *grid, int64_t v, int64_t at, const yk_nearest *found)
{
    least_keys columns = {splat(NO_SCORE), splat(NO_SCORE)};
    UNROLL
    for (int r = 0; r < TILE_OTHERS; r++)
        offer(&columns, grid->columns[r][v], r);
    const vf first = grid->lines[v].first;
    const vf second = lesser(grid->lines[v].second, columns.second);
    const vi winners = ((vi)first | (vi)columns.first) & KEY_BITS;
    const vf reach = -0.5f * look_up(((const yk_strip *)product->strips)->reach,
                                     product->layout->strip_bytes, product->strip_count, winners);
    const vf lower = madd(magnitude(first), splat(KEY_ERROR), first) + turned->low[v];
    const vf wild = (vf)((lower < YK_LOW_WILD / 2) & (vi)splat(INFINITY));
    const vf upper =
        greater(lower, wild) + 2 * (guards(frame, turned->reach[v]) + guards(frame, reach));
    const vf rival = madd(magnitude(second), splat(-KEY_ERROR), second) + turned->low[v];
    store(found->winners + at, (vf)winners);
    store(found->uppers + at, root(upper) * YK_ROUND_UP);
    store(found->rivals + at, root(greater(rival, splat(0))) * YK_ROUND_DOWN);
}

static void nearest_two(const yk_frame *frame, const yk_product *product, int64_t other_count,
                        const int32_t *list, int64_t count, const yk_nearest *found)
{
    const yk_layout layout = *product->layout;
    for (int64_t at = 0; at < count; at += TILE_LANES) {
        turned_rows turned;
        turn_rows(&layout, product->rows, list + at, count - at, &turned);
        /* Where the list is dense, the next tile's rows span about as many as this one's. */
        const int32_t last = list[at + TILE_LANES < count ? at + TILE_LANES - 1 : count - 1];
        const size_t span = (size_t)(last - list[at]) + 1;
        const size_t bytes = span <= 4 * TILE_LANES ? span * layout.row_bytes : 0;
        const char *coming = (const char *)yk_packed_at(&layout, product->rows, last + 1);
        score_grid grid;
        if (layout.precision == YK_INT16)
            fill_grid(TILE_INT16, product, other_count, &turned, coming, bytes, &grid);
        else
            fill_grid(TILE_FLOAT32, product, other_count, &turned, coming, bytes, &grid);
        for (int64_t v = 0; v < GRID_VECTORS; v++)
            read_grid(frame, product, &turned, &grid, v, at + v * LANES, found);
    }
}

#endif
