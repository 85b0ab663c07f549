/* The rows of a piece that are being assigned together, and the steps of doing so. */
#ifndef YK_JOBS_KMEANS_CHUNK_H
#define YK_JOBS_KMEANS_CHUNK_H

#include "jobs/kmeans/assign.h"

typedef struct yk_candidate {
    int32_t center;
    float lower;
} yk_candidate;

/* The centres that a row's screen left in the running, the likeliest first. */
typedef struct yk_contest {
    int32_t row;
    float limit; /* at least the winner's squared distance */
    yk_candidate *candidates;
    int64_t count;
} yk_contest;

/* Rows are numbered within the chunk. "Lowers" bound squared distances in the frame. */
typedef struct yk_chunk {
    const yk_centers *centers;
    const yk_points *points;
    const yk_kernels *kernels;
    const yk_visit *visit;
    int64_t first; /* within the piece */
    int64_t count;
    const void *packed;
    yk_assignment now;
    yk_assignment old; /* zeroed if the rows had no centre; their labels are then -1 at first */
    yk_movers *movers;
    const double *ceilings; /* of the piece's rows, or NULL */
    yk_doubts doubts;       /* of the piece so far */

    /* With groups, count × slots, where screened, and infinite for the row's own centre. With
     * pairs, those of the latest screen. */
    float *lowers;
    float *own_lowers; /* for the rows that were screened; with pairs, their roots */
    int32_t *list;     /* count rows */
    float *roots;      /* for the listed rows or pairs */
    yk_candidate *candidates[2];
    yk_packed *fine_row;

    /* With groups: */
    uint8_t *rungs;     /* group_count × count: how far a row screened a group, if it did */
    int32_t *slots;     /* within one group */
    int32_t *touched;   /* the groups of a row's candidates */
    int32_t *leaders;   /* for each doubtful row, the slot with the least lower bound */
    yk_nearest nearest; /* where the centres are few */

    /* With pairs: */
    yk_pair_bounds bounds;
    yk_pairing pairing;
    yk_couple *pairs;    /* of rows and slots */
    yk_row_list *strips; /* for each, the rows that screen all of it */
    int32_t *strip_rows;
} yk_chunk;

/* Each of these ways to assign rows takes its own scratch, and fills the chunk's `now`. */
void yk_groups_lay_out(const yk_centers *centers, int64_t count, yk_chunk *chunk, yk_arena *arena);
yk_status yk_groups_assign(yk_chunk *chunk);
void yk_pairs_lay_out(const yk_centers *centers, int64_t count, yk_chunk *chunk, yk_arena *arena);
yk_status yk_pairs_assign(yk_chunk *chunk);

/* Makes sure that the first `count` rows of `list` are packed. */
yk_status yk_chunk_pack(const yk_chunk *chunk, int64_t count);

static inline yk_product yk_chunk_product(const yk_chunk *chunk, int64_t first_slot,
                                          int64_t strip_count)
{
    const yk_layout *layout = &chunk->points->layout;
    const char *strips = yk_task_side_data(chunk->visit->task, 0);
    return (yk_product){.layout = layout,
                        .rows = chunk->packed,
                        .strips = strips + (size_t)(first_slot / YK_STRIP) * layout->strip_bytes,
                        .strip_count = strip_count};
}

/* Lowers a row's upper bound to the one that goes with a centre's lower bound, and gives it. */
static inline float yk_chunk_tighten(const yk_chunk *chunk, int32_t row, int32_t center,
                                     float lower)
{
    const float square = yk_upper_bound(&chunk->points->frame, lower,
                                        yk_packed_at(&chunk->points->layout, chunk->packed, row),
                                        yk_center_packed(chunk->centers, center));
    const float upper = sqrtf(square) * YK_ROUND_UP;
    float *kept = &chunk->now.uppers[row];
    return *kept = upper < *kept ? upper : *kept;
}

/* The distance beyond which no centre matters to a row. */
static inline float yk_chunk_ceiling(const yk_chunk *chunk, int64_t row)
{
    const double scale = chunk->points->frame.scale;
    return sqrtf(yk_float_above(chunk->ceilings[chunk->first + row] * scale * scale)) * YK_ROUND_UP;
}

/* Keeps a finer lower bound than the screen's. */
static inline void yk_chunk_learn(const yk_chunk *chunk, int32_t row, int32_t center, float lower)
{
    const int64_t slot = chunk->centers->slot_of[center];
    if (chunk->centers->paired)
        chunk->bounds.values[row * chunk->bounds.stride + slot] =
            yk_in_units(yk_root_below(lower), chunk->bounds.scales[row]);
    else if (center == chunk->now.labels[row])
        chunk->own_lowers[row] = lower;
    else
        chunk->lowers[row * chunk->centers->slots + slot] = lower;
}

static inline void yk_chunk_label(const yk_chunk *chunk, int32_t row, int32_t center)
{
    if (chunk->movers) {
        chunk->movers->rows[chunk->movers->count] = (int32_t)chunk->first + row;
        chunk->movers->count += chunk->now.labels[row] != center;
    }
    chunk->now.labels[row] = center;
}

/* The bound on the centres of a group that a row did not screen. `drift` is that of the next rung,
 * and so NaN if there are none. */
static inline float yk_unscreened(const float *old_bounds, int64_t at, float drift)
{
    return old_bounds && !isnan(drift) ? yk_aged(old_bounds[at], drift) : YK_NO_CENTER;
}

/* With groups: decides the first `count` rows of `list`, whose screens left another centre in the
 * running. */
void yk_chunk_resolve(yk_chunk *chunk, int64_t count);

/* 1 if centre `a` is certainly the nearer to the row, -1 if `b` is, and otherwise 0. */
int yk_duel(yk_chunk *chunk, int32_t row, int32_t a, int32_t b);

/* Drops the candidates that lose a duel. */
void yk_contest_duel(yk_chunk *chunk, yk_contest *contest);

/* Gives the winner, and renews the row's upper bound. */
int32_t yk_contest_settle(yk_chunk *chunk, yk_contest *contest);

#endif
