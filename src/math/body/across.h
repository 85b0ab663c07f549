/* The reference's Euclidean distances from some rows to eight others, which lie across the lanes.
 * Each lane makes all the partial sums of its own pair, so nothing is folded across a vector. */
#ifndef YK_MATH_BODY_ACROSS_H
#define YK_MATH_BODY_ACROSS_H

#include "math/body/settle.h"

#define ACROSS_VECTORS (YK_ACROSS / DOUBLES)
#define ACROSS_ROWS (8 / ACROSS_VECTORS)

/* One of the partial sums of each pair of a tile. Every other difference is written as a product,
 * for the CPUs that have separate units for those. */
INLINE void across_part(const double *others, const double *const rows[ACROSS_ROWS], int64_t part,
                        int64_t columns, vd sums[ACROSS_ROWS][ACROSS_VECTORS])
{
    vd own[ACROSS_ROWS][ACROSS_VECTORS] = {{{0}}};
    for (int64_t j = part; j < columns; j += YK_PARTS) {
        UNROLL
        for (int r = 0; r < ACROSS_ROWS; r++) {
            const vd value = rows[r][j] - (vd){0};
            UNROLL
            for (int64_t v = 0; v < ACROSS_VECTORS; v++) {
                const vd other = (vd)load(others + j * YK_ACROSS + v * DOUBLES);
                const vd gap = v % 2 ? madd_doubles(-1 - (vd){0}, other, value) : value - other;
                own[r][v] += gap * gap;
            }
        }
    }
    UNROLL
    for (int i = 0; i < 8; i++)
        sums[i / ACROSS_VECTORS][i % ACROSS_VECTORS] = own[i / ACROSS_VECTORS][i % ACROSS_VECTORS];
}

/* For narrow rows, whose partial sums are too short to be worth a tile each. */
INLINE void across_rows(const double *others, const double *rows, int64_t columns, int64_t count,
                        double *squares)
{
    for (int64_t lane = 0; lane < YK_ACROSS; lane += DOUBLES) {
        for (int64_t row = 0; row < count; row++) {
            vd s[YK_PARTS] = {{0}};
            for (int64_t j = 0; j < columns; j += YK_PARTS) {
                UNROLL
                for (int64_t i = 0; i < YK_PARTS; i++) {
                    const vd gap =
                        rows[row * columns + j + i] - (vd)load(others + (j + i) * YK_ACROSS + lane);
                    s[i] += gap * gap;
                }
            }
            store(squares + row * YK_ACROSS + lane,
                  (vf)(((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]))));
        }
    }
}

INLINE void across_tiles(const double *others, const double *rows, int64_t columns, int64_t count,
                         double *distances)
{
    for (int64_t first = 0; first < count; first += ACROSS_ROWS) {
        const double *tile[ACROSS_ROWS];
        for (int64_t r = 0; r < ACROSS_ROWS; r++)
            tile[r] = rows + (first + r < count ? first + r : first) * columns;
        vd s[YK_PARTS][ACROSS_ROWS][ACROSS_VECTORS];
        for (int64_t part = 0; part < YK_PARTS; part++)
            across_part(others, tile, part, columns, s[part]);
        for (int64_t r = 0; r < ACROSS_ROWS && first + r < count; r++) {
            for (int64_t v = 0; v < ACROSS_VECTORS; v++)
                store(distances + (first + r) * YK_ACROSS + v * DOUBLES,
                      (vf)(((s[0][r][v] + s[4][r][v]) + (s[2][r][v] + s[6][r][v])) +
                           ((s[1][r][v] + s[5][r][v]) + (s[3][r][v] + s[7][r][v]))));
        }
    }
}

static void across_distances(const double *others, const double *rows, int64_t columns,
                             int64_t count, double *distances)
{
    if (columns <= 32)
        across_rows(others, rows, columns, count, distances);
    else
        across_tiles(others, rows, columns, count, distances);
    for (int64_t i = 0; i < count * YK_ACROSS; i++)
        distances[i] = sqrt(distances[i]);
}

#define PRODUCT_ROWS (12 / ACROSS_VECTORS)

/* Here madd_doubles() may round once or twice. */
static void across_products(const double *others, const double *rows, int64_t columns,
                            int64_t count, double *products)
{
    for (int64_t first = 0; first < count; first += PRODUCT_ROWS) {
        const double *tile[PRODUCT_ROWS];
        for (int64_t r = 0; r < PRODUCT_ROWS; r++)
            tile[r] = rows + (first + r < count ? first + r : first) * columns;
        vd sums[PRODUCT_ROWS][ACROSS_VECTORS] = {{{0}}};
        for (int64_t j = 0; j < columns; j++) {
            UNROLL
            for (int r = 0; r < PRODUCT_ROWS; r++) {
                UNROLL
                for (int64_t v = 0; v < ACROSS_VECTORS; v++)
                    sums[r][v] =
                        madd_doubles(tile[r][j] - (vd){0},
                                     (vd)load(others + j * YK_ACROSS + v * DOUBLES), sums[r][v]);
            }
        }
        UNROLL
        for (int64_t r = 0; r < PRODUCT_ROWS; r++) {
            if (first + r >= count)
                break;
            UNROLL
            for (int64_t v = 0; v < ACROSS_VECTORS; v++)
                store(products + (first + r) * YK_ACROSS + v * DOUBLES, (vf)sums[r][v]);
        }
    }
}

#endif
