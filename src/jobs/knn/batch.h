/* A batch of queries: as many as the budget holds, packed, with the best neighbours so far. */
#ifndef YK_JOBS_KNN_BATCH_H
#define YK_JOBS_KNN_BATCH_H

#include "jobs/knn/metric.h"
#include "jobs/pieces.h"
#include "jobs/sketch.h"
#include "math/ranking.h"

#include <pthread.h>
#include <stdatomic.h>

/* What stays the same through a search. */
typedef struct yk_knn_job {
    yk_runtime *runtime;
    yk_memory *memory;
    const yk_dataset *base;
    yk_pieces pieces; /* of the base */
    const yk_dataset *queries;
    bool self;    /* the queries are the base, and none is its own neighbour */
    bool mirrors; /* see mirror.h */
    int64_t k;
    yk_knn_metric metric;
    yk_layout layout;     /* changes only between rounds, to a finer precision */
    yk_sketcher sketcher; /* in use while it projects, which ends with int8 */
} yk_knn_job;

typedef struct yk_knn_query {
    yk_row row;
    yk_packed head;
    int64_t found;       /* under the batch's lock for this query */
    _Atomic int64_t met; /* rows of the base that the CPU has merged; written under that lock */
    /* The k-th key so far, or infinity. Merges lower it; tasks read it without the lock, since a
     * stale value only lets more rows through. */
    _Atomic double worst;
} yk_knn_query;

#define YK_BATCH_LOCKS 64

typedef struct yk_knn_batch {
    int64_t first; /* its first query's number */
    int64_t count;
    int64_t first_block; /* the blocks of the queries that it keeps pinned */
    int64_t pinned_blocks;
    yk_knn_query *queries; /* also the allocation of the arrays below */
    double *keys;          /* count × k */
    int64_t *indices;
    yk_block *strips;                      /* NULL until the CPU screens */
    pthread_mutex_t locks[YK_BATCH_LOCKS]; /* each for every 64th panel of queries */
    const yk_match_sink *sink; /* if set, it may get a query's list as soon as that is final */
    atomic_bool delivering;    /* whoever set it may call the sink, and change `delivered` */
    int64_t delivered;
} yk_knn_batch;

/* With sketches, a batch's strips are followed by theirs, and then by its packed rows. */
typedef struct yk_knn_strips {
    size_t sketches, rows, bytes; /* offsets */
} yk_knn_strips;

yk_knn_strips yk_knn_batch_strips(const yk_knn_job *job, const yk_knn_batch *batch);

/* What a batch takes per query, whatever the precision. */
size_t yk_knn_batch_query_bytes(const yk_knn_job *job);

/* Loads queries. Close the batch even if this fails. */
yk_status yk_knn_batch_open(const yk_knn_job *job, int64_t first, int64_t count,
                            yk_knn_batch *batch);
void yk_knn_batch_close(const yk_knn_job *job, yk_knn_batch *batch);

/* Checks the queries, and packs them in the job's present layout. */
yk_status yk_knn_batch_pack(const yk_knn_job *job, yk_knn_batch *batch);

/* Merges a list for each of `count` queries, from `first` on, into their best. The lists stand for
 * `rows` rows of the base. If the job mirrors, they lose the rows that were merged before.
 * Thread-safe. */
void yk_knn_batch_merge(const yk_knn_job *job, yk_knn_batch *batch, int64_t first, int64_t count,
                        yk_ranking *lists, int64_t rows);

/* The same for one query's list, which may always have such rows, and stands for none. */
void yk_knn_batch_merge_again(const yk_knn_job *job, yk_knn_batch *batch, int64_t query,
                              yk_ranking *list);

/* Hands the batch's sink the lists that are final, unless another thread is at it. Thread-safe. */
yk_status yk_knn_batch_offer(const yk_knn_job *job, yk_knn_batch *batch);

/* Hands a sink all the lists that the batch's own has not had. */
yk_status yk_knn_batch_deliver(const yk_knn_job *job, yk_knn_batch *batch,
                               const yk_match_sink *sink);

#endif
