/* Rows of a few columns, sorted into a tree of cells so that each cell has few possible winners
 * among some others. docs/exactness.md derives the constants. */
#ifndef YK_MATH_CELLS_H
#define YK_MATH_CELLS_H

#include "math/screen.h"

#define YK_CELL_COLUMNS 4
#define YK_CELL_MOST_OTHERS 65536

/* A leaf has at most so many rows, and unless it is the root, at least so many. */
#define YK_CELL_MOST_ROWS 128
#define YK_CELL_FEWEST_ROWS 32

/* The greatest magnitude of a row's values. An other's are cut off at the second. A list of others
 * ends with YK_STRIP that are all the third, and are not counted. */
#define YK_CELL_TAME 0x1p40f
#define YK_CELL_FAR 0x1p50f
#define YK_CELL_NOWHERE 0x1p55f

/* Rows in the frame, column by column. After their `columns` comes one of numbers, as int32_t. */
typedef struct yk_turned {
    float *values;
    int64_t stride;
    int64_t count;
    int64_t columns;
} yk_turned;

/* A cell's first part follows it, and has its first rows. */
typedef struct yk_cell {
    int32_t rows;
    int32_t second; /* how many cells further on its other part is; 0 in a leaf */
    float slack;    /* at least what the frame's rounding takes from a gap between two distances */
    float margin;   /* the box's share of what a gap between two squares must exceed */
    float middle[YK_CELL_COLUMNS];
    float half[YK_CELL_COLUMNS]; /* no row is further from the middle, in that column */
} yk_cell;

static inline int32_t *yk_turned_numbers(const yk_turned *rows)
{
    return (int32_t *)(rows->values + rows->columns * rows->stride);
}

static inline yk_turned yk_turned_part(yk_turned rows, int64_t first, int64_t count)
{
    rows.values += first;
    rows.count = count;
    return rows;
}

static inline int64_t yk_cells_for(int64_t rows)
{
    return 2 * (rows / YK_CELL_FEWEST_ROWS) + 1;
}

#endif
