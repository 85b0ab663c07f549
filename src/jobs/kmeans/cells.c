/* Packs a piece's rows into cells, and walks down those with ever fewer centres. */
#include "jobs/kmeans/cells.h"

#include <string.h>

enum {
    MOST_LISTS = 42, /* of centres, one below another: each has at most 3/4 of the one before */
    SORTING_CENTERS = 100, /* that a row could be screened against while it is sorted */
    CHANGED_ROWS = 2048
};

bool yk_cells_pay(const yk_points *points, int64_t k, int64_t passes)
{
    /* About how many centres a leaf is left with, if the rows fill their space. */
    const double columns = (double)points->columns;
    const double leaves = (double)points->pieces.most_rows / YK_CELL_MOST_ROWS;
    const double left = pow(1 + pow(2 * (double)k / leaves, 1 / columns), columns);
    return columns <= YK_CELL_COLUMNS && k <= YK_CELL_MOST_OTHERS && left <= (double)k / 4 &&
           k * passes >= SORTING_CENTERS;
}

/* Packed rows start with how many of them are in the cells. The others come last, and have only
 * their numbers. */
typedef struct tree {
    int64_t *tame;
    yk_turned rows;
    yk_cell *cells;
} tree;

static size_t lay_out_tree(int64_t rows, int64_t columns, const void *memory, tree *t)
{
    yk_arena arena = {.memory = (char *)memory};
    t->rows = (yk_turned){.stride = rows, .count = rows, .columns = columns};
    YK_TAKE(&arena, t->tame, 1);
    YK_TAKE(&arena, t->rows.values, (columns + 1) * rows);
    YK_TAKE(&arena, t->cells, yk_cells_for(rows));
    return arena.used;
}

size_t yk_cells_bytes(int64_t rows, int64_t columns)
{
    tree sizing;
    return lay_out_tree(rows, columns, NULL, &sizing);
}

size_t yk_cells_spare_bytes(int64_t rows, int64_t columns)
{
    return (size_t)((columns + 1) * (rows + YK_STRIP)) * sizeof(float);
}

/* Writes a row in the frame, and tells whether its values are within `limit`. */
static inline bool turn_row(const yk_frame *frame, yk_row row, float limit, float *to,
                            int64_t stride)
{
    bool tame = true;
    for (int64_t j = 0; j < row.columns; j++) {
        const double value = yk_row_value(row, j) * frame->scale - frame->center[j];
        const bool within = fabs(value) <= limit;
        to[j * stride] = within ? (float)value : value < 0 ? -limit : limit;
        tame &= within;
    }
    return tame;
}

yk_status yk_cells_pack(const yk_visit *visit, void *packed)
{
    const yk_points *points = visit->points;
    const yk_frame frame = points->frame;
    const int64_t rows = visit->piece->rows;
    tree t;
    lay_out_tree(rows, points->columns, packed, &t);
    int32_t *numbers = yk_turned_numbers(&t.rows);
    int64_t tame = 0;
    for (int32_t row = 0; row < rows; row++) {
        if (turn_row(&frame, yk_visit_row(visit, row), YK_CELL_TAME, t.rows.values + tame, rows))
            numbers[tame++] = row;
        else
            numbers[rows - 1 - (row - tame)] = row;
    }
    if (tame < rows || points->spherical)
        YK_TRY(yk_rows_check(points->dataset, visit->rows, visit->piece->first, rows));
    *t.tame = t.rows.count = tame < YK_STRIP ? 0 : tame;
    if (t.rows.count)
        points->kernels->sort_cells(&frame, &t.rows, visit->spare, t.cells);
    return YK_OK;
}

typedef struct walk {
    const yk_centers *centers;
    const yk_visit *visit;
    tree tree;
    int32_t *winners; /* in the order of the cells */
    int32_t *list;
    float *lists; /* of centres */
} walk;

static size_t lay_out_walk(const yk_centers *centers, int64_t rows, void *memory, walk *w)
{
    yk_arena arena = {.memory = memory};
    YK_TAKE(&arena, w->winners, rows);
    YK_TAKE(&arena, w->list, CHANGED_ROWS + YK_LIST_SLACK);
    YK_TAKE(&arena, w->lists,
            (centers->points->columns + 1) * (5 * centers->k + (int64_t)MOST_LISTS * YK_STRIP));
    return arena.used;
}

size_t yk_cells_scratch(const yk_centers *centers, int64_t rows)
{
    walk sizing;
    return lay_out_walk(centers, rows, NULL, &sizing);
}

static yk_turned list_all(const yk_centers *centers, float *room)
{
    const yk_frame *frame = &centers->points->frame;
    yk_turned all = {
        .stride = centers->k + YK_STRIP, .count = centers->k, .columns = frame->columns};
    all.values = room;
    for (int32_t center = 0; center < all.count; center++) {
        turn_row(frame, yk_row_of_doubles(yk_center_values(centers, center), all.columns),
                 YK_CELL_FAR, room + center, all.stride);
        yk_turned_numbers(&all)[center] = center;
    }
    for (int64_t j = 0; j < all.columns; j++) {
        for (int64_t at = all.count; at < all.stride; at++)
            room[j * all.stride + at] = YK_CELL_NOWHERE;
    }
    return all;
}

/* The candidates ascend, so a tie goes to the lowest. */
static void settle(const walk *w, int64_t at, const yk_turned *candidates)
{
    const yk_row row = yk_visit_row(w->visit, yk_turned_numbers(&w->tree.rows)[at]);
    double least = INFINITY;
    for (int64_t i = 0; i < candidates->count; i++) {
        const int32_t center = yk_turned_numbers(candidates)[i];
        const double square =
            w->visit->points->kernels->squared(yk_center_values(w->centers, center), row);
        w->winners[at] = square < least ? center : w->winners[at];
        least = square < least ? square : least;
    }
}

static float *end_of(const yk_turned *list)
{
    return list->values + (list->columns + 1) * list->stride;
}

/* Halving a cell rules out too little to be worth a look each time. */
static yk_status descend(const walk *w, const yk_cell *cell, int64_t first, bool sifts,
                         yk_turned candidates)
{
    const yk_kernels *kernels = w->visit->points->kernels;
    if (sifts || !cell->second) {
        yk_turned kept = {.values = end_of(&candidates),
                          .stride = candidates.count + YK_STRIP,
                          .columns = candidates.columns};
        kernels->sift_others(cell, &candidates, &kept);
        if (!cell->second || 4 * kept.count <= 3 * candidates.count)
            candidates = kept;
    }
    if (candidates.count == 1) {
        const int32_t center = *yk_turned_numbers(&candidates);
        for (int64_t at = first, end = first + cell->rows; at < end; at++)
            w->winners[at] = center;
        return YK_OK;
    }
    if (cell->second) {
        YK_TRY(descend(w, cell + 1, first, !sifts, candidates));
        return descend(w, cell + cell->second, first + cell[1].rows, !sifts, candidates);
    }
    const yk_turned rows = yk_turned_part(w->tree.rows, first, cell->rows);
    const int64_t doubts =
        kernels->nearest_in_cell(cell, &rows, &candidates, w->winners + first, w->list);
    for (int64_t i = 0; i < doubts; i++)
        settle(w, first + w->list[i], &candidates);
    return candidates.count > 256 ? yk_task_check(w->visit->task) : YK_OK;
}

/* Most rows keep their labels, so only the others' are put back in the order of the rows. */
static void note_changes(const walk *w, const int32_t *before, int32_t *labels, yk_movers *movers)
{
    const int64_t rows = w->tree.rows.count;
    const int32_t *numbers = yk_turned_numbers(&w->tree.rows);
    memcpy(labels, before, (size_t)rows * sizeof *labels);
    for (int64_t first = 0; first < rows; first += CHANGED_ROWS) {
        const int64_t count = w->visit->points->kernels->changes(
            before + rows + first, w->winners + first, yk_min(CHANGED_ROWS, rows - first), w->list);
        for (int64_t i = 0; i < count; i++) {
            const int64_t at = first + w->list[i];
            labels[numbers[at]] = w->winners[at];
            if (movers)
                movers->rows[movers->count++] = numbers[at];
        }
    }
}

yk_status yk_cells_assign(const yk_centers *centers, const yk_visit *visit, const void *before,
                          void *scratch, yk_assigned after)
{
    const int64_t rows = visit->piece->rows;
    int32_t *labels = after.state ? after.state : after.labels;
    walk w = {.centers = centers, .visit = visit};
    YK_TRY(yk_visit_pack(visit, 0, rows));
    lay_out_tree(rows, centers->points->columns, visit->packed, &w.tree);
    lay_out_walk(centers, rows, scratch, &w);
    if (after.state)
        w.winners = labels + rows;
    const yk_turned all = list_all(centers, w.lists);
    if (*w.tree.tame)
        YK_TRY(descend(&w, w.tree.cells, 0, true, all));
    for (int64_t at = *w.tree.tame; at < rows; at++) {
        YK_TRY(yk_task_check(visit->task));
        settle(&w, at, &all);
    }
    if (before) {
        note_changes(&w, before, labels, after.movers);
        return YK_OK;
    }
    const int32_t *numbers = yk_turned_numbers(&w.tree.rows);
    for (int64_t at = 0; at < rows; at++)
        labels[numbers[at]] = w.winners[at];
    for (int32_t row = 0; after.movers && row < rows; row++)
        after.movers->rows[after.movers->count++] = row;
    return YK_OK;
}
