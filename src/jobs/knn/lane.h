/* One query's part in a scan: the rows that passed its screen, and its limit.
 *
 * A row that passes waits as a candidate. The k-th least upper bound among the candidates tightens
 * the limit without any exact distance, so most of them are dropped unsettled. */
#ifndef YK_JOBS_KNN_LANE_H
#define YK_JOBS_KNN_LANE_H

#include "jobs/knn/mirror.h"

enum {
    YK_KNN_BOLD_K = 24 /* below this, a lane's guess saves too little */
};

/* What the lanes of a scan share. */
typedef struct yk_knn_block {
    const yk_knn_job *job;
    yk_row base;
    int64_t position;
    int64_t rows;
    int32_t capacity;      /* of a lane */
    int64_t wasted;        /* exact distances of rows that were not kept */
    yk_knn_mirror *mirror; /* NULL unless the scan mirrors */
    bool suspect;          /* a key was not finite */
    /* Room to work in: */
    int32_t *list;
    double *query; /* YK_TOGETHER of them */
    yk_ranking settled;
    yk_ranking sorted;
} yk_knn_block;

typedef struct yk_knn_lane {
    float *lowers; /* of the candidates, in ascending order of row */
    float *uppers;
    int32_t *rows;
    double *keys; /* of the first `measured`; lanes that are settled one by one may share it */
    int32_t count;
    int32_t measured;
    int32_t deferred; /* candidates after `count`, whose lower bounds are in `uppers` */
    int32_t due;      /* the count at which to thin them out */
    int32_t own_row;  /* in a self-search; otherwise -1 */
    float *limit;     /* no row with a larger lower bound is wanted */
    yk_packed head;
    /* A bold lane guesses its limit from the rows seen so far, as if they were a fair sample of the
     * block, and from likely keys in place of upper bounds. `guess` is the lowest such limit, and
     * the result stands only if it proves safe. */
    bool bold;
    float guess;
    double worst; /* no row with a larger key is wanted */
    const yk_knn_query *query;
    int64_t number; /* the query's */
    yk_ranking *best;
} yk_knn_lane;

/* Starts a lane, whose arrays, `limit`, `query` and `best` are set. `number` is the query's. */
void yk_knn_lane_open(const yk_knn_block *block, yk_knn_lane *lane, int64_t number, bool bold);

/* Makes room in a lane that is due, once `seen` rows of the block have been screened. */
void yk_knn_lane_thin(yk_knn_block *block, yk_knn_lane *lane, int64_t seen);

/* At the block's end: sets aside the candidates that the others' exact keys will likely rule out.
 */
void yk_knn_lane_defer(yk_knn_block *block, yk_knn_lane *lane);

/* Computes the exact keys of the candidates before row `end`, ahead of settling them. */
void yk_knn_lane_measure(const yk_knn_block *block, yk_knn_lane *lane, int64_t end);

/* The same for YK_TOGETHER lanes, whose candidates are all the rows up to `end`. Euclidean only. */
void yk_knn_lanes_measure(const yk_knn_block *block, yk_knn_lane *lanes, int64_t end);

/* Merges the candidates into the lane's list by their exact keys, and so leaves none. */
void yk_knn_lane_settle(yk_knn_block *block, yk_knn_lane *lane);

/* Whether a settled lane has dropped no row that it should have kept. */
bool yk_knn_lane_is_sound(const yk_knn_block *block, const yk_knn_lane *lane);

/* A pair's errors hardly ever all point one way, so its key is near the middle of its bounds. */
static inline float yk_knn_likely(float lower, float upper)
{
    return isinf(upper) ? upper : 0.4f * lower + 0.6f * upper;
}

static inline void yk_knn_prefetch(const yk_knn_block *block, int32_t row)
{
    yk_prefetch(yk_row_at(block->base, row).values, yk_row_bytes(block->base));
}

#endif
