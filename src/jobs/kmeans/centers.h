/* A set of centres, packed for screening.
 *
 * Wide rows keep a lower bound for each centre where there is room: the centres are then *paired*.
 * Otherwise they are in groups of similar ones, and each row keeps a bound per group. Within a
 * group the centres are laid out by how far they last moved, the farthest first, so a row screens
 * only the leading strips whose moves could have broken its bound. */
#ifndef YK_JOBS_KMEANS_CENTERS_H
#define YK_JOBS_KMEANS_CENTERS_H

#include "jobs/kmeans/points.h"

#define YK_MOST_CENTERS (1 << 26)
#define YK_RUNGS 4

/* No bound is above YK_NO_CENTER, so none survives a move of YK_FAR_MOVE. */
#define YK_NO_CENTER 0x1p70f
#define YK_FAR_MOVE 0x1p80f

/* A row that reaches rung i screens the group's first strips[i] strips. drifts[i] is the farthest
 * move among the centres beyond rung i - 1; after the last rung it is NaN. */
typedef struct yk_group {
    int64_t first_slot;
    int64_t members;
    int rungs;
    int64_t strips[YK_RUNGS];
    float drifts[YK_RUNGS + 1];
} yk_group;

typedef struct yk_centers {
    yk_points *points;
    int64_t k;
    int64_t slots; /* k, up to a whole strip */
    int64_t group_count;
    int64_t group_slots;
    int64_t chunk_rows; /* how many rows are assigned together */
    bool paired;        /* at first, if they pair well; groups then only share out the moving */
    bool regrouped;     /* since the last move, so that the rows' bounds are for other slots */
    bool bare;          /* they meet no packed rows, so they are neither arranged nor packed */
    double *values;     /* k × columns; also the allocation of the arrays below */
    double *shifts;     /* per centre, the square of its last move */
    float *drifts;      /* per centre, at least its last move in the frame */
    int32_t *slot_of;   /* per centre */
    int32_t *center_at; /* per slot */
    yk_group *groups;
    /* If paired, per slot of a row's bounds: where its centre was before they were regrouped, and
     * for each of the YK_UNITS, its drift in that. */
    int32_t *former_slots;
    int16_t *unit_drifts;
    float least_reach;
    void *packing;       /* the allocation of the next, and of `fine` */
    char *packed;        /* per slot if paired, and otherwise per centre; the words are aligned */
    size_t packed_bytes; /* from one to the next */
    uint32_t *starts;    /* per slot, as in the strips */
    yk_precision precision; /* of those; a sweep against other centres may leave it behind */
    /* For wide rows, the centres in the next precision too, if there is one: a second screen for
     * the first one's candidates, at a fraction of the cost of exact distances. Otherwise NULL. */
    char *fine;
    size_t fine_bytes;
    yk_layout fine_layout;
    yk_block *strips;
} yk_centers;

/* Whether screening all k centres costs a row less than choosing among them would. They are then
 * one group, each in the slot of its own number, and never in int8. */
static inline bool yk_centers_are_few(int64_t k, int64_t columns)
{
    return columns <= YK_NARROW_COLUMNS && k <= YK_NEAREST_MOST && k * (columns + 16) <= 10000;
}

/* Whether screening a pair, and all k of a row, costs enough to make up for a bound on each. */
static inline bool yk_centers_pair_well(int64_t k, int64_t columns)
{
    return columns >= 256 && k * columns >= 16384;
}

/* The groups that k centres of this width are put in. */
int64_t yk_centers_group_count(int64_t k, int64_t columns);

/* About what k centres take from the budget. */
size_t yk_centers_bytes(int64_t k, int64_t columns);

/* Makes room for up to `k` centres. Fill in `values`, and then call yk_centers_start(). */
yk_status yk_centers_open(yk_points *points, int64_t k, yk_centers *centers);

/* Also safe on zeroed centres. */
void yk_centers_close(yk_centers *centers);

/* Groups and packs the first `k` of `values`. Bounds on earlier centres no longer hold. */
yk_status yk_centers_start(yk_centers *centers, int64_t k);

/* Groups the centres anew, those that last moved apart from the others. */
yk_status yk_centers_regroup(yk_centers *centers);

/* Packs the centres again, in the points' present layout. */
yk_status yk_centers_repack(yk_centers *centers);

/* Writes a centre's next place and gives true, or gives false if it stays. It is called once for
 * each centre, for several at a time. */
typedef bool yk_center_mover(void *context, int64_t center, double *values);

yk_status yk_centers_move(yk_centers *centers, yk_center_mover *mover, void *context);

static inline double *yk_center_values(const yk_centers *centers, int64_t center)
{
    return centers->values + center * centers->points->columns;
}

static inline yk_packed *yk_center_packed(const yk_centers *centers, int64_t center)
{
    const int64_t place = centers->paired ? centers->slot_of[center] : center;
    return (yk_packed *)(centers->packed + (size_t)place * centers->packed_bytes);
}

static inline yk_packed *yk_center_fine(const yk_centers *centers, int64_t center)
{
    return (yk_packed *)(centers->fine + (size_t)center * centers->fine_bytes);
}

/* Orders `members` by their drifts, and unless they are paired, so that each run of `group_slots`
 * holds centres that are near each other. */
yk_status yk_centers_arrange(const yk_centers *centers, int32_t *members);

#endif
