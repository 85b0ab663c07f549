/* Sorts rows into cells, rules out others for a whole cell, and finds its rows' nearest. */
#ifndef YK_MATH_BODY_CELLS_H
#define YK_MATH_BODY_CELLS_H

#include "math/body/select.h"

#define ALL_LANES ((1U << LANES) - 1)
#define CELL_VECTORS (YK_STRIP / LANES)
#define SAMPLED_ROWS 32
#define SAMPLED_VECTORS (SAMPLED_ROWS / LANES)
#define DEEPEST_SPLIT 40   /* below which cells are only cut in two as they lie */
#define CELL_REACH 0x1p90f /* no other that was cut off is so near to a row */

/* Calls a function whose first argument is the width, as a constant. */
#define BY_WIDTH(width, function, ...)         \
    ((width) == 2   ? function(2, __VA_ARGS__) \
     : (width) == 3 ? function(3, __VA_ARGS__) \
     : (width) == 4 ? function(4, __VA_ARGS__) \
                    : function(1, __VA_ARGS__))

/* The column in which some of the rows vary most, and their mean there. */
INLINE const float *widest_column(const yk_turned *rows, float *mean)
{
    const float *widest = rows->values;
    const int64_t step = (rows->count - LANES) / (SAMPLED_VECTORS - 1);
    float most = -INFINITY;
    for (int64_t j = 0; j < rows->columns; j++) {
        const float *column = rows->values + j * rows->stride;
        vf sums = {0}, squares = {0};
        for (int64_t i = 0; i < SAMPLED_VECTORS; i++) {
            const vf gaps = load(column + i * step) - column[0];
            sums += gaps;
            squares = madd(gaps, gaps, squares);
        }
        const float shift = sum_lanes(sums) / SAMPLED_ROWS;
        const float spread = sum_lanes(squares) - shift * shift * SAMPLED_ROWS;
        *mean = spread > most ? column[0] + shift : *mean;
        widest = spread > most ? column : widest;
        most = spread > most ? spread : most;
    }
    return widest;
}

/* Puts first the rows whose key is at most `pivot`, and counts them. */
static int64_t part_rows(yk_turned rows, const float *keys, float pivot, float *spare)
{
    const int64_t spare_stride = rows.count + YK_STRIP;
    int64_t low = 0, at = 0;
    for (; at + LANES <= rows.count; at += LANES) {
        const unsigned bits = at_most(load(keys + at), splat(pivot));
        for (int64_t j = 0; j <= rows.columns; j++) {
            const vf values = load(rows.values + j * rows.stride + at);
            store_chosen(rows.values + j * rows.stride + low, values, bits);
            store_chosen(spare + j * spare_stride + at - low, values, bits ^ ALL_LANES);
        }
        low += __builtin_popcount(bits);
    }
    for (; at < rows.count; at++) {
        const bool is_low = keys[at] <= pivot;
        for (int64_t j = 0; j <= rows.columns; j++) {
            uint32_t word;
            memcpy(&word, rows.values + j * rows.stride + at, sizeof word);
            memcpy(rows.values + j * rows.stride + low, &word, sizeof word);
            memcpy(spare + j * spare_stride + at - low, &word, sizeof word);
        }
        low += is_low;
    }
    for (int64_t j = 0; j <= rows.columns; j++)
        memcpy(rows.values + j * rows.stride + low, spare + j * spare_stride,
               (size_t)(rows.count - low) * sizeof *spare);
    return low;
}

typedef struct cell_box {
    float lows[YK_CELL_COLUMNS];
    float highs[YK_CELL_COLUMNS];
} cell_box;

INLINE void box_rows(const yk_turned *rows, cell_box *box)
{
    for (int64_t j = 0; j < rows->columns; j++) {
        const float *column = rows->values + j * rows->stride;
        vf lows = load(column + rows->count - LANES), highs = lows;
        for (int64_t at = 0; at + LANES < rows->count; at += LANES) {
            lows = lesser(lows, load(column + at));
            highs = greater(highs, load(column + at));
        }
        box->lows[j] = least_lane(lows);
        box->highs[j] = -least_lane(-highs);
    }
}

INLINE void measure_cell(const yk_frame *frame, const cell_box *box, yk_cell *cell)
{
    float reach = 0, square = 0;
    for (int64_t j = 0; j < frame->columns; j++) {
        const float middle = cell->middle[j] = (box->lows[j] + box->highs[j]) / 2;
        const float below = middle - box->lows[j], above = box->highs[j] - middle;
        const float half = cell->half[j] = (below > above ? below : above) * YK_ROUND_UP;
        reach += fabsf(middle) + half;
        square += half * half;
    }
    cell->slack = reach * 0x1p-20f + sqrtf(frame->guard[0]);
    cell->margin = square * 0x1p-10f + cell->slack * cell->slack * 0x1p12f;
}

/* Any cut is valid, since the boxes are those of the rows. Gives the number of cells. */
static int64_t sort_cell(const yk_frame *frame, yk_turned rows, int depth, float *spare,
                         yk_cell *cell, cell_box *box)
{
    int64_t cells = 1;
    *cell = (yk_cell){.rows = (int32_t)rows.count};
    if (rows.count <= YK_CELL_MOST_ROWS) {
        box_rows(&rows, box);
    } else {
        float pivot = 0;
        const float *keys = widest_column(&rows, &pivot);
        int64_t cut = depth < DEEPEST_SPLIT ? part_rows(rows, keys, pivot, spare) : 0;
        if (cut == 0 || cut == rows.count)
            cut = rows.count / 2;
        cut = cut < YK_CELL_FEWEST_ROWS ? YK_CELL_FEWEST_ROWS : cut;
        cut = cut > rows.count - YK_CELL_FEWEST_ROWS ? rows.count - YK_CELL_FEWEST_ROWS : cut;
        cell_box other;
        cells += sort_cell(frame, yk_turned_part(rows, 0, cut), depth + 1, spare, cell + 1, box);
        cell->second = (int32_t)cells;
        cells += sort_cell(frame, yk_turned_part(rows, cut, rows.count - cut), depth + 1, spare,
                           cell + cells, &other);
        for (int64_t j = 0; j < rows.columns; j++) {
            box->lows[j] = other.lows[j] < box->lows[j] ? other.lows[j] : box->lows[j];
            box->highs[j] = other.highs[j] > box->highs[j] ? other.highs[j] : box->highs[j];
        }
    }
    measure_cell(frame, box, cell);
    return cells;
}

static void cells_sort(const yk_frame *frame, const yk_turned *rows, float *spare, yk_cell *cells)
{
    cell_box box;
    sort_cell(frame, *rows, 0, spare, cells, &box);
}

INLINE vf squares_from(int64_t columns, const float *point, const yk_turned *others, int64_t at)
{
    vf squares = {0};
    UNROLL
    for (int64_t j = 0; j < columns; j++) {
        const vf gaps = load(others->values + j * others->stride + at) - point[j];
        squares = madd(gaps, gaps, squares);
    }
    return squares;
}

/* The favourite is about the nearest to the middle. An other is out if the whole box lies on the
 * favourite's side of the plane between them. */
INLINE int64_t sift_others(int64_t columns, const yk_cell *cell, yk_turned others, yk_turned kept)
{
    vf keys = splat(INFINITY);
    for (int32_t at = 0; at < others.count; at += LANES) {
        const vi squares = (vi)squares_from(columns, cell->middle, &others, at);
        keys = lesser(keys, (vf)((squares & -YK_CELL_MOST_OTHERS) | (lane_numbers() + at)));
    }
    const int64_t place = ((vi)splat(least_lane(keys)))[0] & (YK_CELL_MOST_OTHERS - 1);
    float favourite[YK_CELL_COLUMNS], square = 0;
    for (int64_t j = 0; j < columns; j++) {
        favourite[j] = others.values[j * others.stride + place];
        square += (favourite[j] - cell->middle[j]) * (favourite[j] - cell->middle[j]);
    }
    const float limit = square < CELL_REACH ? square * (1 + 0x1p-10f) + cell->margin : 0x1p106f;
    int64_t count = 0;
    for (int64_t at = 0; at < others.count; at += LANES) {
        vf sway = {0};
        UNROLL
        for (int64_t j = 0; j < columns; j++)
            sway = madd(magnitude(load(others.values + j * others.stride + at) - favourite[j]),
                        splat(cell->half[j]), sway);
        const vf squares = squares_from(columns, cell->middle, &others, at) * (1 - 0x1p-10f);
        const unsigned bits = at_most(madd(sway, splat(-2), squares), splat(limit));
        UNROLL
        for (int64_t j = 0; j <= columns; j++)
            store_chosen(kept.values + j * kept.stride + count,
                         load(others.values + j * others.stride + at), bits);
        count += __builtin_popcount(bits);
    }
    for (int64_t j = 0; j < columns; j++)
        store(kept.values + j * kept.stride + count, splat(YK_CELL_NOWHERE));
    return count;
}

static void cells_sift(const yk_cell *cell, const yk_turned *others, yk_turned *kept)
{
    kept->count = BY_WIDTH(others->columns, sift_others, cell, *others, *kept);
}

/* The last strip of rows overlaps the one before. */
INLINE int64_t choose_nearest(int64_t columns, yk_turned rows, yk_turned others, float slack,
                              int32_t *winners, int32_t *doubtful)
{
    const int32_t *numbers = yk_turned_numbers(&others);
    int64_t doubts = 0;
    for (int64_t next = 0; next < rows.count; next += YK_STRIP) {
        const int64_t at = next + YK_STRIP <= rows.count ? next : rows.count - YK_STRIP;
        vf first[CELL_VECTORS], second[CELL_VECTORS];
        vi best[CELL_VECTORS];
        UNROLL
        for (int v = 0; v < CELL_VECTORS; v++) {
            first[v] = second[v] = splat(CELL_REACH);
            best[v] = (vi){0};
        }
        for (int64_t i = 0; i < others.count; i++) {
            float other[YK_CELL_COLUMNS];
            UNROLL
            for (int64_t j = 0; j < columns; j++)
                other[j] = others.values[j * others.stride + i];
            UNROLL
            for (int64_t v = 0; v < CELL_VECTORS; v++) {
                const vf squares = squares_from(columns, other, &rows, at + v * LANES);
                const vi better = squares < first[v];
                best[v] = (better & numbers[i]) | (~better & best[v]);
                second[v] = lesser(second[v], greater(first[v], squares));
                first[v] = lesser(first[v], squares);
            }
        }
        UNROLL
        for (int64_t v = 0; v < CELL_VECTORS; v++) {
            store(winners + at + v * LANES, (vf)best[v]);
            const vf upper = madd(root(first[v]), splat(1 + 0x1p-18f), splat(slack));
            const unsigned unclear = at_most(second[v], upper * upper);
            if (__builtin_expect(unclear != 0, 0))
                doubts = append_lanes(doubtful, doubts, at + v * LANES, unclear);
        }
    }
    return doubts;
}

static int64_t cells_nearest(const yk_cell *cell, const yk_turned *rows, const yk_turned *others,
                             int32_t *winners, int32_t *doubtful)
{
    return BY_WIDTH(rows->columns, choose_nearest, *rows, *others, cell->slack, winners, doubtful);
}

static int64_t cells_changes(const int32_t *before, const int32_t *after, int64_t count,
                             int32_t *list)
{
    int64_t found = 0;
    for (int64_t i = 0; i < count; i += LANES) {
        unsigned lanes;
        const vi same = (vi)load_until((const float *)before, i, count, &lanes) ==
                        (vi)load_until((const float *)after, i, count, &lanes);
        found = append_lanes(list, found, i, at_most((vf)(~same & (vi)splat(-1)), splat(-1)));
    }
    return found;
}

#endif
