/* Screens a piece's own floats against every centre, where a row's bounds leave it in doubt. */
#include "jobs/kmeans/direct.h"

enum {
    FEWEST_COLUMNS = 16,
    CHEAP_CENTERS = 8,     /* whose products take no longer than it does to read a row */
    PACKING_CENTERS = 160, /* summed over the passes: more make up for packing the rows */
    CHUNK_ROWS = 1024,
    CHUNK_VALUES = 1 << 17, /* so that a row which must be settled is still in the cache */
    LINE = 64
};

bool yk_direct_pays(const yk_points *points, int64_t k, int64_t passes)
{
    /* In float, only a product with a power of two is exact. */
    bool fits = k > 1 && k <= YK_DIRECT_MOST &&
                (k <= CHEAP_CENTERS || k * passes <= PACKING_CENTERS) &&
                points->columns >= FEWEST_COLUMNS && !points->spherical &&
                points->frame.scale > 0x1p-100 && points->frame.scale < 0x1p100;
    for (int64_t i = 0; fits && i < points->pieces.count; i++)
        fits = yk_rows_of(points->pieces.at[i].block, NULL).single;
    return fits;
}

typedef struct screener {
    const yk_centers *centers;
    const yk_visit *visit;
    yk_layout layout;
    size_t packed_bytes; /* from one centre to the next */
    char *packed;
    const yk_packed *others[YK_DIRECT_MOST];
    yk_nearest found;
    yk_row_list changed, doubtful;
} screener;

static size_t lay_out(const yk_centers *centers, int64_t rows, void *memory, screener *s)
{
    const int64_t room = yk_min(rows, CHUNK_ROWS) + (int64_t)YK_PANEL;
    yk_arena arena = {.memory = memory};
    s->layout = yk_layout_of(&centers->points->frame, YK_FLOAT32);
    s->packed_bytes = (size_t)yk_round_up((int64_t)s->layout.row_bytes, LINE);
    s->packed = yk_arena_take(&arena, 1, (size_t)centers->k * s->packed_bytes + LINE);
    YK_TAKE(&arena, s->found.winners, room);
    YK_TAKE(&arena, s->found.uppers, room);
    YK_TAKE(&arena, s->found.rivals, room);
    YK_TAKE(&arena, s->changed.rows, room);
    YK_TAKE(&arena, s->doubtful.rows, room);
    return arena.used;
}

size_t yk_direct_scratch(const yk_centers *centers, int64_t rows)
{
    screener sizing;
    return lay_out(centers, rows, NULL, &sizing);
}

/* Their words are aligned. */
static void pack_centers(screener *s)
{
    const yk_points *points = s->visit->points;
    char *packed = s->packed + LINE - sizeof(yk_packed);
    for (int64_t center = 0; center < s->centers->k; center++, packed += s->packed_bytes) {
        points->kernels->pack(
            &points->frame, &s->layout, YK_SIDE_LANES,
            yk_row_of_doubles(yk_center_values(s->centers, center), points->columns), 1,
            s->visit->work, packed);
        for (int64_t i = center; i < YK_DIRECT_MOST; i++)
            s->others[i] = (const yk_packed *)packed;
    }
}

/* A row with a bad value is always in doubt, and so is checked here. */
static yk_status settle(screener *s, int64_t first, int32_t at, const yk_nearest *known)
{
    const yk_points *points = s->visit->points;
    const yk_row row = yk_row_at(s->visit->rows, first + at);
    double least = INFINITY, second = INFINITY;
    int32_t winner = -1;
    for (int32_t center = 0; center < s->centers->k; center++) {
        const double square = points->kernels->squared(yk_center_values(s->centers, center), row);
        second = fmin(second, fmax(least, square));
        winner = square < least ? center : winner;
        least = fmin(least, square);
    }
    if (winner < 0)
        return yk_rows_check(points->dataset, row, s->visit->piece->first + first + at, 1);
    const double units = points->frame.scale * points->frame.scale;
    s->changed.rows[s->changed.count] = at;
    s->changed.count += known->winners[at] != winner;
    known->winners[at] = winner;
    known->uppers[at] = sqrtf(yk_float_above(least * units)) * YK_ROUND_UP;
    known->rivals[at] = yk_root_below(yk_float_below(second * units));
    return YK_OK;
}

static yk_nearest known_at(const void *state, int64_t rows, int64_t first)
{
    float *words = (float *)state + first;
    return (yk_nearest){(int32_t *)words, words + rows, words + 2 * rows};
}

static int64_t doubt_all(const yk_nearest *known, int64_t count, int32_t *list)
{
    for (int32_t row = 0; row < count; row++) {
        known->winners[row] = -1;
        known->uppers[row] = INFINITY;
        known->rivals[row] = 0;
        list[row] = row;
    }
    return count;
}

yk_status yk_direct_assign(const yk_centers *centers, const yk_visit *visit, const void *before,
                           void *scratch, yk_assigned after)
{
    const yk_points *points = centers->points;
    const yk_kernels *kernels = points->kernels;
    const int64_t rows = visit->piece->rows;
    const int64_t most =
        yk_clamp(CHUNK_VALUES / points->columns / YK_STRIP * YK_STRIP, YK_STRIP, CHUNK_ROWS);
    float passing[2][CHUNK_ROWS]; /* bounds that are not kept */
    screener s = {.centers = centers, .visit = visit};
    lay_out(centers, rows, scratch, &s);
    pack_centers(&s);
    yk_drifts drifts = {.each = centers->drifts, .strips = 1};
    for (int64_t center = 0; center < centers->k; center++)
        drifts.farthest = fmaxf(drifts.farthest, centers->drifts[center]);
    for (int64_t first = 0; first < rows; first += most) {
        const int64_t count = yk_min(most, rows - first);
        const yk_nearest known = after.state
                                     ? known_at(after.state, rows, first)
                                     : (yk_nearest){after.labels + first, passing[0], passing[1]};
        const yk_nearest old = before ? known_at(before, rows, first) : known;
        const int64_t doubts =
            before ? kernels->age_nearest(&old, &drifts, count, &known, s.doubtful.rows)
                   : doubt_all(&known, count, s.doubtful.rows);
        kernels->nearest_direct(&points->frame, yk_row_at(visit->rows, first), s.others, centers->k,
                                s.doubtful.rows, doubts, &s.found);
        kernels->adopt_nearest(&s.found, &known, count, &s.changed, &s.doubtful);
        for (int64_t i = 0; i < s.doubtful.count; i++)
            YK_TRY(settle(&s, first, s.doubtful.rows[i], &known));
        yk_movers_add(after.movers, first, &s.changed);
        YK_TRY(yk_task_check(visit->task));
    }
    return YK_OK;
}
