/* The rows being clustered, cut into pieces, and a task's view of its piece. */
#ifndef YK_JOBS_KMEANS_POINTS_H
#define YK_JOBS_KMEANS_POINTS_H

#include "base/arena.h"
#include "jobs/kmeans/weights.h"
#include "jobs/pieces.h"
#include "math/device/distances.h"
#include "yoke/leases.h"
#include "yoke/sum.h"

/* What a rank has of a piece. */
typedef struct yk_hold {
    int64_t stamp; /* which step of the present stage its state is from; 0 without one */
    bool keeps;    /* there is room for its packed rows */
} yk_hold;

/* What is made of the rows, which also decides how they are assigned. */
typedef enum yk_packing {
    YK_PACK_ROWS,  /* one by one, in the points' layout */
    YK_PACK_CELLS, /* see cells.h */
    YK_PACK_NONE   /* see direct.h */
} yk_packing;

typedef struct yk_points {
    yk_runtime *runtime;
    yk_memory *memory;
    const yk_kernels *kernels;
    const yk_dataset *dataset;
    const yk_weights *weights; /* may be NULL */
    int64_t rows;
    int64_t columns;
    bool spherical;
    yk_frame frame;
    yk_layout layout; /* changes only between rounds, to a finer precision */
    yk_packing packing;
    yk_pieces pieces;
    yk_hold *holds;    /* per piece */
    int64_t unit_rows; /* of the units that are leased; 0 if each piece is one */
    int64_t units;
    struct {
        int64_t first, end;
    } run;               /* the pieces that sweeps visit: at first, all */
    yk_lease *lease;     /* of those, or NULL */
    size_t state_bytes;  /* the most that a stage keeps per row */
    size_t packed_room;  /* for keeping packed rows between sweeps */
    size_t packed_bytes; /* of that, what is promised */
    yk_device_effort effort;
} yk_points;

/* A unit of up to `brief_rows` is cut only if the lanes would otherwise lack pieces. */
yk_status yk_points_open(yk_runtime *runtime, const yk_dataset *dataset, bool spherical,
                         size_t state_bytes, int64_t unit_rows, int64_t brief_rows,
                         yk_points *points);

/* Also safe on zeroed points. */
void yk_points_close(yk_points *points);

/* Keeps packed rows from now on, in what the budget has left after `reserved` more bytes. */
void yk_points_keep_packed(yk_points *points, size_t reserved);

/* Promises room for their packed rows to those pieces, as far as it goes. */
void yk_points_promise(yk_points *points, int64_t first, int64_t end);

/* The bytes of so many packed rows. */
size_t yk_points_packed_bytes(const yk_points *points, int64_t rows);

/* Sets `packing`. If that is a change, it drops the packed rows and those promises. */
void yk_points_pack_as(yk_points *points, yk_packing packing);

/* Goes to the next precision, and drops the packed rows and those promises. */
void yk_points_refine(yk_points *points);

/* A unit's first piece; past the last unit, the number of pieces. */
int64_t yk_points_start_of(const yk_points *points, int64_t unit);

static inline int64_t yk_points_unit_of(const yk_points *points, const yk_piece *piece)
{
    return points->unit_rows ? piece->first / points->unit_rows : piece - points->pieces.at;
}

/* Makes these units the present run. */
void yk_points_take(yk_points *points, yk_lease *lease, int64_t first, int64_t count);

/* Drops every piece's state. */
void yk_points_forget(yk_points *points);

/* Drops the state of the run's pieces that have another stamp, and gives whether there are any. */
bool yk_points_expire(yk_points *points, int64_t stamp);

/* Drops all that is kept for any piece with another stamp: it has gone to another rank. */
void yk_points_let_go(yk_points *points, int64_t stamp);

/* Copies rows as they are clustered: checked, and of unit length if spherical. */
yk_status yk_points_gather(const yk_points *points, const int64_t *rows, int64_t count,
                           double *values);

/* A task's view of its piece. It lasts from the task's `map` to its `merge`. On a device the
 * rows and the state are not in memory, and nothing is packed. */
typedef struct yk_visit {
    const yk_points *points;
    yk_task *task;
    yk_piece *piece;
    yk_row rows;
    const void *state; /* NULL if the piece has none */
    const void *packed;
    void *unfilled; /* `packed`, if it is scratch that yk_visit_pack() must fill */
    float *work;    /* yk_pack_work(columns) floats */
    float *spare;   /* for packing into cells */
    double *row;    /* room for one row */
    void *scratch;  /* the sweep's own */
    yk_block *new_packed;
    yk_block *new_state;
    size_t new_offset;
    bool bounded; /* the new state */
    bool gave_up; /* set by `map` to be run again with a finer screen */
} yk_visit;

/* Makes the piece's next state, to be filled. */
yk_status yk_visit_new_state(yk_visit *visit, size_t row_bytes, void **state);

/* Makes sure that `count` rows of the piece, from `first` on, are packed. In cells, that must be
 * all of them. */
yk_status yk_visit_pack(const yk_visit *visit, int64_t first, int64_t count);

/* Row `index` of the piece as the reference sees it. It may be valid only until the next call. */
static inline yk_row yk_visit_row(const yk_visit *visit, int64_t index)
{
    const yk_row row = yk_row_at(visit->rows, index);
    if (!visit->points->spherical)
        return row;
    visit->points->kernels->widen(row, true, visit->row);
    return yk_row_of_doubles(visit->row, row.columns);
}

static inline void yk_visit_prefetch(const yk_visit *visit, int64_t index)
{
    yk_prefetch(yk_row_at(visit->rows, index).values, yk_row_bytes(visit->rows));
}

/* What a screen left open that a finer one might have decided. */
typedef struct yk_doubts {
    int64_t rows;
    int64_t pairs;
} yk_doubts;

/* Whether a finer screen of `rows` rows against `slots` centres would cost less than the doubts. */
bool yk_points_too_coarse(const yk_points *points, const yk_doubts *doubts, int64_t rows,
                          int64_t slots);

#endif
