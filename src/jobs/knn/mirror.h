/* In a self-search, a pair's distance serves both its rows. A scan that mirrors also gives the
 * piece's rows their neighbours among its queries, and spares the scan with the roles swapped. */
#ifndef YK_JOBS_KNN_MIRROR_H
#define YK_JOBS_KNN_MIRROR_H

#include "jobs/knn/batch.h"

enum {
    YK_KNN_MIRROR_PIECES = 12, /* at least, since each still meets its own rows both ways */
    YK_KNN_MIRROR_SLICES = 64  /* likewise for the slices that lie across a piece's ends */
};

/* Whether half the screen's work is worth more than the exact distances that mirroring adds. */
bool yk_knn_mirror_suits(const yk_knn_job *job);

/* Which of a pass's terms have mirrored. Any may not have, as on a device. */
typedef struct yk_knn_ledger {
    const yk_knn_job *job;
    const yk_knn_batch *batch;
    int64_t slice, slices;
    atomic_bool *mirrored; /* per term, set after its map; NULL if the pass does not mirror */
} yk_knn_ledger;

/* Whether the term's mirror image is still to come. */
bool yk_knn_ledger_wants(const yk_knn_ledger *ledger, int64_t term);

/* Whether other terms have mirrored all the pairs of this one. */
bool yk_knn_ledger_covers(const yk_knn_ledger *ledger, int64_t term);

/* A piece's rows, as queries of the batch. */
typedef struct yk_knn_mirror {
    const yk_knn_job *job;
    yk_knn_batch *batch;
    int64_t first;    /* within the batch */
    float *limits;    /* per row */
    float *spans;     /* the limits of their sketches, if the job has any */
    float reaches[2]; /* the greatest of the rows and of the queries; infinite if one is wild */
} yk_knn_mirror;

void yk_knn_mirror_take(const yk_knn_job *job, int64_t rows, yk_arena *arena,
                        yk_knn_mirror *mirror);

/* Reads the rows' limits. False if one has none yet, since it would want every pair. */
bool yk_knn_mirror_open(yk_knn_mirror *mirror, int64_t rows);

/* Lowers to -INFINITY, which no lane rules out, the hits that are within their row's limit. */
void yk_knn_mirror_mark(const yk_knn_mirror *mirror, int64_t first_row, const int32_t *tags,
                        int64_t hits, float *lowers);

/* Offers a row a neighbour, which it may have already. Tells whether that was near enough. */
bool yk_knn_mirror_offer(yk_knn_mirror *mirror, int64_t row, double key, int64_t index);

#endif
