/* The distances from every row to every centre of a model. Floats for wide rows come from products,
 * which take a third of the operations, wherever those leave no doubt of how the reference's
 * distance rounds. */
#include "base/util.h"
#include "jobs/kmeans/model.h"
#include "jobs/kmeans/sweep.h"
#include "jobs/rows.h"
#include "math/reference.h"

#include <string.h>

enum {
    TILE_VALUES = 24576, /* of the rows that stay in the cache while the centres go by */
    TILE_ROWS = 72,
    TILE_STEP = 24, /* rows that fill the tiles of every kernel */
    WIDE_COLUMNS = 96
};

typedef struct transformer {
    const yk_kmeans_model *model;
    int64_t padded; /* columns */
    int64_t tile_rows;
    double *turned; /* the centres, YK_ACROSS at a time and column by column */
    /* For products: what is taken from rows and centres alike, and then each centre's sum of
     * squares. Otherwise NULL. */
    double *origin;
    double *norms;
    bool single;
    void *distances;
} transformer;

static size_t scratch(void *context, const yk_piece *piece)
{
    (void)piece;
    const transformer *t = context;
    return (size_t)(t->tile_rows * (t->padded + YK_ACROSS + 1)) * sizeof(double);
}

static void put(const transformer *t, const double *found, int64_t count, int64_t at)
{
    for (int64_t i = 0; t->single && i < count; i++)
        ((float *)t->distances)[at + i] = (float)found[i];
    for (int64_t i = 0; !t->single && i < count; i++)
        ((double *)t->distances)[at + i] = found[i];
}

/* Gives the row's sum of squares. */
static double take_origin(const transformer *t, const yk_kernels *kernels, double *row)
{
    for (int64_t j = 0; j < t->model->columns; j++)
        row[j] -= t->origin[j];
    return kernels->norm(yk_row_of_doubles(row, t->model->columns));
}

/* Turns a row's products with the centres from `first` on into values that round to the floats of
 * their distances. docs/exactness.md derives the doubt. */
static void find_floats(const transformer *t, const yk_visit *visit, int64_t row, double norm,
                        int64_t first, double *found)
{
    const yk_kmeans_model *model = t->model;
    const double share = (double)(model->columns + 16) * 0x1p-51;
    bool sure[YK_ACROSS];
    for (int64_t i = 0; i < YK_ACROSS; i++) {
        const double norms = norm + t->norms[first + i], root = sqrt(norms - 2 * found[i]);
        const double doubt = (norms * share + 0x1p-1000) / root;
        found[i] = root + doubt;
        sure[i] = (float)(root - doubt) == (float)found[i];
    }
    for (int64_t i = 0; i < YK_ACROSS && first + i < model->k; i++) {
        if (!sure[i])
            found[i] = sqrt(visit->points->kernels->squared(
                model->centers + (first + i) * model->columns, yk_visit_row(visit, row)));
    }
}

/* The tile is `count` rows of the piece, from `first` on. */
static void measure_tile(const transformer *t, const yk_visit *visit, int64_t first, int64_t count)
{
    const yk_kernels *kernels = visit->points->kernels;
    const int64_t k = t->model->k;
    double *tile = visit->scratch, *found = tile + count * t->padded;
    double *norms = found + count * YK_ACROSS;
    for (int64_t i = 0; i < count; i++) {
        memset(tile + (i + 1) * t->padded - YK_PARTS, 0, YK_PARTS * sizeof *tile);
        kernels->widen(yk_row_at(visit->rows, first + i), t->model->spherical,
                       tile + i * t->padded);
        if (t->origin)
            norms[i] = take_origin(t, kernels, tile + i * t->padded);
    }
    for (int64_t center = 0; center < k; center += YK_ACROSS) {
        (t->origin ? kernels->across_products : kernels->across)(t->turned + center * t->padded,
                                                                 tile, t->padded, count, found);
        int64_t at = (visit->piece->first + first) * k + center;
        for (int64_t i = 0; i < count; i++, at += k) {
            if (t->origin)
                find_floats(t, visit, first + i, norms[i], center, found + i * YK_ACROSS);
            if (center + YK_ACROSS <= k) /* a constant count makes it a vector or two */
                put(t, found + i * YK_ACROSS, YK_ACROSS, at);
            else
                put(t, found + i * YK_ACROSS, k - center, at);
        }
    }
}

static yk_status turn_centers(const yk_points *points, transformer *t)
{
    const yk_kmeans_model *model = t->model;
    const int64_t columns = model->columns, slots = yk_round_up(model->k, YK_ACROSS);
    const size_t bytes = (size_t)((slots + 2) * t->padded + slots) * sizeof(double);
    void *turned;
    YK_TRY(yk_memory_alloc(points->memory, bytes, "the centres", &turned));
    t->turned = memset(turned, 0, bytes);
    double *row = t->turned + slots * t->padded;
    if (t->single && columns >= WIDE_COLUMNS) {
        t->origin = row + t->padded;
        t->norms = t->origin + t->padded;
        for (int64_t j = 0; j < columns; j++)
            t->origin[j] = points->frame.center[j] / points->frame.scale;
    }
    for (int64_t center = 0; center < model->k; center++) {
        memcpy(row, model->centers + center * columns, (size_t)columns * sizeof *row);
        if (t->origin)
            t->norms[center] = take_origin(t, points->kernels, row);
        double *lane = t->turned + (center - center % YK_ACROSS) * t->padded + center % YK_ACROSS;
        for (int64_t j = 0; j < columns; j++)
            lane[j * YK_ACROSS] = row[j];
    }
    return YK_OK;
}

static yk_status map(void *context, yk_visit *visit)
{
    const transformer *t = context;
    const yk_points *points = visit->points;
    const int64_t rows = visit->piece->rows;
    if (!(points->kernels->range(visit->rows, rows).largest <= YK_VALUE_LIMIT))
        return yk_rows_check(points->dataset, visit->rows, visit->piece->first, rows);
    for (int64_t first = 0; first < rows; first += t->tile_rows) {
        YK_TRY(yk_runtime_check(points->runtime));
        measure_tile(t, visit, first, yk_min(t->tile_rows, rows - first));
    }
    return YK_OK;
}

yk_status yk_kmeans_transform(yk_runtime *runtime, const yk_kmeans_model *model,
                              const yk_dataset *data, yk_block_type type, void *distances)
{
    yk_kmeans_model own = {0};
    YK_TRY(yk_options_copy(&own, sizeof own, model));
    model = &own;
    if (type != YK_BLOCK_F32 && type != YK_BLOCK_F64)
        return YK_FAIL(YK_EINVAL, "distances are YK_BLOCK_F32 or YK_BLOCK_F64");
    YK_TRY(yk_kmeans_model_check(model, data));
    yk_points points;
    YK_TRY(yk_points_open(runtime, data, model->spherical, 0, 0, 0, &points));
    transformer t = {.model = model,
                     .padded = yk_round_up(model->columns, YK_PARTS),
                     .single = type == YK_BLOCK_F32,
                     .distances = distances};
    t.tile_rows = yk_clamp(TILE_VALUES / t.padded, 1, TILE_ROWS);
    t.tile_rows -= t.tile_rows > TILE_STEP ? t.tile_rows % TILE_STEP : 0;
    const yk_sweep sweep = {.name = "transform",
                            .context = &t,
                            .reads_rows = true,
                            .last = true,
                            .scratch = scratch,
                            .map = map};
    yk_status status = turn_centers(&points, &t);
    if (status == YK_OK)
        status = yk_sweep_run(&points, &sweep);
    yk_memory_free(points.memory, t.turned);
    yk_points_close(&points);
    return status;
}
