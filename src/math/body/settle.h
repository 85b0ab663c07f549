/* The float64 reference in vectors: the same operations in the same order, so the same bits. */
#ifndef YK_MATH_BODY_SETTLE_H
#define YK_MATH_BODY_SETTLE_H

#include "math/minkowski.h"
#include "math/reference.h"

#define PART_VECTORS (YK_PARTS / DOUBLES)

typedef enum term_kind {
    TERM_SQUARED,
    TERM_ABSOLUTE,
    TERM_DOT,
    TERM_NORM
} term_kind;

INLINE vd load_doubles(const void *values, bool single, int64_t at)
{
    return single ? load_widened((const float *)values + at)
                  : (vd)load((const double *)values + at);
}

/* The values from `at` to `end`, at most a vector of them, and then zeros. */
INLINE vd load_last_doubles(const void *values, bool single, int64_t at, int64_t end)
{
    if (end - at >= DOUBLES)
        return load_doubles(values, single, at);
    return single ? load_widened_part((const float *)values + at, end - at)
                  : (vd)load_part((const double *)values + at, (end - at) * 2);
}

INLINE vd term(term_kind kind, vd a, vd b)
{
    /* As a product, for the CPUs whose adders also convert b, and would be the bottleneck. */
    const vd gap = LANES > 4 ? madd_doubles(-1 - (vd){0}, b, a) : a - b;
    switch (kind) {
    case TERM_SQUARED:
        return gap * gap;
    case TERM_ABSOLUTE:
        return (vd)((vl)(a - b) & INT64_MAX);
    case TERM_DOT:
        return a * b;
    default:
        return b * b;
    }
}

/* Adds the columns from `j` on, fewer than YK_PARTS, and folds. A partial sum is never -0, so
 * adding the zeros that fill the last vector changes nothing. */
INLINE double finish_sum(term_kind kind, const double *a, yk_row b, int64_t j,
                         vd parts[PART_VECTORS])
{
    UNROLL
    for (int64_t v = 0; v < PART_VECTORS; v++) {
        const int64_t at = j + v * DOUBLES;
        if (at < b.columns) {
            const vd left =
                kind == TERM_NORM ? (vd){0} : load_last_doubles(a, false, at, b.columns);
            parts[v] += term(kind, left, load_last_doubles(b.values, b.single, at, b.columns));
        }
    }
    return fold_parts(parts);
}

INLINE double sum_terms_as(term_kind kind, const double *a, yk_row b, bool single)
{
    vd parts[PART_VECTORS] = {{0}};
    int64_t j = 0;
    for (; j + YK_PARTS <= b.columns; j += YK_PARTS) {
        UNROLL
        for (int64_t v = 0; v < PART_VECTORS; v++) {
            const int64_t at = j + v * DOUBLES;
            const vd left = kind == TERM_NORM ? (vd){0} : load_doubles(a, false, at);
            parts[v] += term(kind, left, load_doubles(b.values, single, at));
        }
    }
    return finish_sum(kind, a, (yk_row){b.values, b.columns, single}, j, parts);
}

INLINE double sum_terms(term_kind kind, const double *a, yk_row b)
{
    return b.single ? sum_terms_as(kind, a, b, true) : sum_terms_as(kind, a, b, false);
}

static double settle_squared(const double *a, yk_row b)
{
    return sum_terms(TERM_SQUARED, a, b);
}

/* Rows in flight: alone, each of a row's sums would wait for its last addition. */
#define SETTLED_ROWS (PART_VECTORS > 2 ? 2 : 4)

INLINE void squared_together(const double *a, yk_row first, bool single, const void *const *rows,
                             double *keys, int64_t stride)
{
    vd parts[SETTLED_ROWS][PART_VECTORS] = {{{0}}};
    const size_t value_bytes = single ? sizeof(float) : sizeof(double);
    int64_t j = 0;
    for (; j + YK_PARTS <= first.columns; j += YK_PARTS) {
        UNROLL
        for (int r = 0; r < SETTLED_ROWS; r++) {
            __builtin_prefetch((const char *)rows[SETTLED_ROWS + r] + (size_t)j * value_bytes);
            UNROLL
            for (int64_t v = 0; v < PART_VECTORS; v++)
                parts[r][v] += term(TERM_SQUARED, load_doubles(a, false, j + v * DOUBLES),
                                    load_doubles(rows[r], single, j + v * DOUBLES));
        }
    }
    UNROLL
    for (int r = 0; r < SETTLED_ROWS; r++)
        keys[r * stride] =
            finish_sum(TERM_SQUARED, a, (yk_row){rows[r], first.columns, single}, j, parts[r]);
}

/* The rows in flight are from parts of the list that lie far apart, so each part streams in order.
 */
static void settle_squared_each(const double *a, yk_row first, const int32_t *list, int64_t count,
                                double *keys)
{
    const int64_t part = count / SETTLED_ROWS, ahead = (yk_rows_ahead(first) + 3) / 4;
    for (int64_t at = 0; at < part; at++) {
        const void *rows[2 * SETTLED_ROWS]; /* and as many later ones, to be fetched */
        const int64_t later = at + ahead < part ? at + ahead : at;
        UNROLL
        for (int r = 0; r < SETTLED_ROWS; r++) {
            rows[r] = yk_row_at(first, list[r * part + at]).values;
            rows[SETTLED_ROWS + r] = yk_row_at(first, list[r * part + later]).values;
        }
        if (first.single)
            squared_together(a, first, true, rows, keys + at, part);
        else
            squared_together(a, first, false, rows, keys + at, part);
    }
    for (int64_t at = part * SETTLED_ROWS; at < count; at++)
        keys[at] = settle_squared(a, yk_row_at(first, list[at]));
}

/* Two rows, `step` apart, which are each converted once. The last query's differences are plain, so
 * that adders and multipliers have as much to do. */
INLINE void squared_tile(const double *a, yk_row first, int64_t row, int64_t step,
                         double *const keys[YK_TOGETHER])
{
    const yk_row rows[2] = {yk_row_at(first, row), yk_row_at(first, row + step)};
    vd parts[2][YK_TOGETHER][PART_VECTORS] = {{{{0}}}};
    int64_t j = 0;
    for (; j + YK_PARTS <= first.columns; j += YK_PARTS) {
        UNROLL
        for (int64_t i = 0; i < (int64_t)2 * PART_VECTORS; i++) {
            const int64_t at = j + i / 2 * DOUBLES;
            const vd b = load_doubles(rows[i % 2].values, first.single, at);
            UNROLL
            for (int64_t q = 0; q < YK_TOGETHER; q++) {
                const vd own = load_doubles(a + q * first.columns, false, at);
                parts[i % 2][q][i / 2] +=
                    q + 1 < YK_TOGETHER ? term(TERM_SQUARED, own, b) : (b - own) * (b - own);
            }
        }
    }
    UNROLL
    for (int64_t i = 0; i < (int64_t)2 * YK_TOGETHER; i++)
        keys[i / 2][row + i % 2 * step] = finish_sum(TERM_SQUARED, a + i / 2 * first.columns,
                                                     rows[i % 2], j, parts[i % 2][i / 2]);
}

static void settle_squared_all(const double *a, yk_row first, int64_t count,
                               double *const keys[YK_TOGETHER])
{
    const int64_t half = (count + 1) / 2; /* an odd count's middle row is done twice */
    for (int64_t row = 0; row < half; row++) {
        if (first.single)
            squared_tile(a, (yk_row){first.values, first.columns, true}, row, count - half, keys);
        else
            squared_tile(a, (yk_row){first.values, first.columns, false}, row, count - half, keys);
    }
}

static double settle_absolute(const double *a, yk_row b)
{
    return sum_terms(TERM_ABSOLUTE, a, b);
}

static double settle_dot(const double *a, yk_row b)
{
    return sum_terms(TERM_DOT, a, b);
}

static double settle_norm(yk_row row)
{
    return sum_terms(TERM_NORM, NULL, row);
}

static void settle_widen(yk_row row, bool unit, double *values)
{
    const double factor = unit ? yk_reference_unit_factor(settle_norm(row)) : 1;
    int64_t j = 0;
    for (; j + DOUBLES <= row.columns; j += DOUBLES)
        store(values + j, (vf)(load_doubles(row.values, row.single, j) * factor));
    for (; j < row.columns; j++)
        values[j] = yk_row_value(row, j) * factor;
}

#endif
