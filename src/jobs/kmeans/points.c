/* Cutting a data set into pieces, and choosing how to screen it. */
#include "jobs/kmeans/points.h"

#include "jobs/kmeans/cells.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* Centres can lie close to the mean, and bounds widen with their reach. The more rows there
     * are, the closer they lie. */
    MOST_FRAME_ROWS = 3000,
    FEWEST_FRAME_ROWS = 192,
    ROWS_PER_FRAME_ROW = 16,
    PIECES_PER_LANE = 12,
    FEWEST_PER_LANE = 4,
    TREES_PER_LANE = 2, /* of rows that may go in cells, which are the finer the more there are */
    HALVINGS = 4,       /* of the last pieces */
    /* The least that is worth a task: so many bytes packed and kept, within these many rows. */
    PIECE_BYTES = 128 << 10,
    FEWEST_PIECE_ROWS = 120,
    ENOUGH_PIECE_ROWS = 1024,
    SMALLEST_SHARE = 3840, /* of a unit */
    ROW_SCRATCH = 32,      /* the most that a sweep's scratch takes per row, packed rows aside */
};

/* A lease may be one unit, and should still give each lane a piece. */
static yk_status cut_units(yk_points *points, int64_t lanes, int64_t least_rows, int64_t most_rows)
{
    int64_t rows = yk_min(yk_max(points->unit_rows / lanes, least_rows), most_rows);
    while (points->unit_rows % rows)
        rows--;
    YK_TRY(yk_pieces_cut(points->runtime, points->dataset, points->rows, &points->pieces));
    return yk_pieces_split(&points->pieces, rows);
}

/* Cuts a piece so that none of its parts is over a lane's half share of the rows from there on.
 * With `parts` NULL it only counts them. */
static int64_t halve(yk_piece piece, int64_t total, int64_t lanes, int64_t least_rows,
                     yk_piece *parts)
{
    if (piece.rows < 2 * least_rows || piece.rows <= (total - piece.first) / (2 * lanes)) {
        if (parts)
            *parts = piece;
        return 1;
    }
    yk_piece front = piece;
    front.rows /= 2;
    piece.first += front.rows;
    piece.rows -= front.rows;
    const int64_t count = halve(front, total, lanes, least_rows, parts);
    return count + halve(piece, total, lanes, least_rows, parts ? parts + count : NULL);
}

/* Makes the last pieces ever smaller, so that the lanes end a sweep together. */
static yk_status taper(yk_points *points, int64_t lanes, int64_t least_rows)
{
    yk_pieces *pieces = &points->pieces;
    least_rows = yk_max(least_rows, pieces->most_rows >> HALVINGS);
    int64_t count = 0;
    for (int64_t i = 0; i < pieces->count; i++)
        count += halve(pieces->at[i], points->rows, lanes, least_rows, NULL);
    yk_piece *parts = yk_calloc((size_t)count, sizeof *parts);
    if (!parts)
        return YK_ENOMEM;
    count = 0;
    for (int64_t i = 0; i < pieces->count; i++)
        count += halve(pieces->at[i], points->rows, lanes, least_rows, parts + count);
    free(pieces->at);
    pieces->at = parts;
    pieces->count = count;
    return YK_OK;
}

static yk_status cut(yk_points *points, int64_t brief_rows)
{
    const int64_t lanes = yk_runtime_lanes(points->runtime), unit_rows = points->unit_rows;
    const int64_t worthwhile =
        yk_clamp(PIECE_BYTES / (int64_t)(points->layout.row_bytes + points->state_bytes),
                 FEWEST_PIECE_ROWS, ENOUGH_PIECE_ROWS);
    const int64_t enough =
        yk_clamp(points->rows / (lanes * FEWEST_PER_LANE), worthwhile, ENOUGH_PIECE_ROWS);
    const int64_t per_lane = points->columns <= YK_CELL_COLUMNS ? TREES_PER_LANE : PIECES_PER_LANE;
    const int64_t share = yk_max(points->rows / (lanes * per_lane), enough);
    const size_t row_bytes = points->layout.row_bytes + 2 * points->state_bytes + ROW_SCRATCH;
    const int64_t most_rows = yk_dataset_block_rows(points->runtime, row_bytes);
    const int64_t least_rows = yk_max(yk_min(share, brief_rows), SMALLEST_SHARE);
    YK_TRY(unit_rows ? cut_units(points, lanes, least_rows, most_rows)
                     : yk_pieces_cut(points->runtime, points->dataset, yk_min(share, most_rows),
                                     &points->pieces));
    if (!unit_rows && lanes > 1)
        YK_TRY(taper(points, lanes, worthwhile));
    points->units = unit_rows ? yk_ceil_div(points->rows, unit_rows) : points->pieces.count;
    points->run.end = points->pieces.count;
    points->holds = yk_calloc((size_t)points->pieces.count, sizeof *points->holds);
    return points->holds ? YK_OK : YK_ENOMEM;
}

yk_status yk_points_open(yk_runtime *runtime, const yk_dataset *dataset, bool spherical,
                         size_t state_bytes, int64_t unit_rows, int64_t brief_rows,
                         yk_points *points)
{
    yk_points made = {.runtime = runtime,
                      .memory = yk_runtime_memory(runtime),
                      .kernels = yk_kernels_get(),
                      .dataset = dataset,
                      .rows = yk_dataset_rows(dataset),
                      .columns = yk_dataset_columns(dataset),
                      .spherical = spherical,
                      .unit_rows = unit_rows,
                      .state_bytes = state_bytes};
    const int64_t sample =
        yk_clamp(made.rows / ROWS_PER_FRAME_ROW, FEWEST_FRAME_ROWS, MOST_FRAME_ROWS);
    YK_TRY(yk_rows_frame(made.memory, dataset, YK_FORM_SQUARES, spherical, sample, &made.frame));
    const yk_precision wanted = made.columns <= YK_FLOAT32_COLUMNS  ? YK_FLOAT32
                                : made.columns <= YK_NARROW_COLUMNS ? YK_INT16
                                                                    : YK_INT8;
    made.layout = yk_layout_of(&made.frame, yk_precision_from(made.kernels, wanted));
    const yk_status status = cut(&made, brief_rows);
    if (status == YK_OK)
        *points = made;
    else
        yk_points_close(&made);
    return status;
}

void yk_points_close(yk_points *points)
{
    if (!points->runtime)
        return;
    free(points->holds);
    yk_pieces_free(&points->pieces);
    yk_rows_frame_free(points->memory, &points->frame);
    *points = (yk_points){0};
}

/* Packed rows that spilled would cost more than packing again, so only a part that stays in
 * memory is kept, beside room for the tasks. */
void yk_points_keep_packed(yk_points *points, size_t reserved)
{
    const size_t available = yk_memory_available(points->memory);
    points->packed_room = available > reserved ? (available - reserved) / 2 : 0;
}

size_t yk_points_packed_bytes(const yk_points *points, int64_t rows)
{
    return points->packing == YK_PACK_CELLS ? yk_cells_bytes(rows, points->columns)
                                            : (size_t)rows * points->layout.row_bytes;
}

static size_t packed_bytes(const yk_points *points, int64_t piece)
{
    return yk_points_packed_bytes(points, points->pieces.at[piece].rows);
}

void yk_points_promise(yk_points *points, int64_t first, int64_t end)
{
    for (int64_t i = first; points->packing != YK_PACK_NONE && i < end; i++) {
        if (points->holds[i].keeps)
            continue;
        if (points->packed_bytes + packed_bytes(points, i) > points->packed_room)
            return;
        points->packed_bytes += packed_bytes(points, i);
        points->holds[i].keeps = true;
    }
}

static void drop_packed(yk_points *points, int64_t piece)
{
    yk_block_release(atomic_exchange(&points->pieces.at[piece].packed, NULL));
    points->packed_bytes -= points->holds[piece].keeps ? packed_bytes(points, piece) : 0;
    points->holds[piece].keeps = false;
}

void yk_points_pack_as(yk_points *points, yk_packing packing)
{
    for (int64_t i = 0; packing != points->packing && i < points->pieces.count; i++)
        drop_packed(points, i);
    points->packing = packing;
}

void yk_points_refine(yk_points *points)
{
    for (int64_t i = 0; i < points->pieces.count; i++)
        drop_packed(points, i);
    points->layout =
        yk_layout_of(&points->frame, yk_precision_after(points->kernels, points->layout.precision));
}

int64_t yk_points_start_of(const yk_points *points, int64_t unit)
{
    if (unit == points->units)
        return points->pieces.count;
    return points->unit_rows ? yk_pieces_find(&points->pieces, unit * points->unit_rows) : unit;
}

void yk_points_take(yk_points *points, yk_lease *lease, int64_t first, int64_t count)
{
    points->lease = lease;
    points->run.first = yk_points_start_of(points, first);
    points->run.end = yk_points_start_of(points, first + count);
}

static void drop_state(yk_points *points, int64_t index)
{
    yk_piece *piece = &points->pieces.at[index];
    yk_block_release(piece->state);
    piece->state = NULL;
    piece->bounded = false;
    points->holds[index].stamp = 0;
}

void yk_points_forget(yk_points *points)
{
    for (int64_t i = 0; i < points->pieces.count; i++)
        drop_state(points, i);
}

bool yk_points_expire(yk_points *points, int64_t stamp)
{
    bool any = false;
    for (int64_t i = points->run.first; i < points->run.end; i++) {
        if (points->holds[i].stamp != stamp) {
            drop_state(points, i);
            any = true;
        }
    }
    return any;
}

void yk_points_let_go(yk_points *points, int64_t stamp)
{
    for (int64_t i = 0; i < points->pieces.count; i++) {
        if (points->holds[i].stamp != stamp) {
            drop_state(points, i);
            drop_packed(points, i);
        }
    }
}

yk_status yk_points_gather(const yk_points *points, const int64_t *rows, int64_t count,
                           double *values)
{
    YK_TRY(yk_dataset_gather(points->dataset, rows, count, values));
    for (int64_t i = 0; i < count; i++) {
        double *row = values + i * points->columns;
        const yk_row view = yk_row_of_doubles(row, points->columns);
        if (!(points->kernels->range(view, 1).largest <= YK_VALUE_LIMIT))
            return yk_rows_check(points->dataset, view, rows[i], 1);
        if (points->spherical)
            points->kernels->widen(view, true, row);
    }
    return YK_OK;
}

bool yk_points_too_coarse(const yk_points *points, const yk_doubts *doubts, int64_t rows,
                          int64_t slots)
{
    /* In cycles. Most of a doubtful row's cost is fetching it; a finer screen fetches and
     * multiplies twice as much, and narrower vectors, which have short sums, take twice as long. A
     * few unlucky rows are not enough to decide on. */
    const double columns = (double)points->columns;
    const double rechecking =
        (double)doubts->rows * (columns + 250) + (double)doubts->pairs * (columns / 8 + 30);
    const double screening = yk_screen_cost(&points->layout) * (1 + points->layout.short_sums);
    const double refining = (double)yk_max(rows, 256) *
                            ((double)points->layout.words * 0.7 + (double)slots * screening);
    return points->layout.precision != YK_FLOAT32 && rechecking > refining;
}
