/* Each cluster's exact sum of rows, from which its centre is made. Being exact, a sum can follow
 * just the rows that move, in any order. */
#ifndef YK_JOBS_KMEANS_SUMS_H
#define YK_JOBS_KMEANS_SUMS_H

#include "jobs/kmeans/points.h"

#include <pthread.h>

#define YK_SUM_LOCKS 128

typedef struct yk_cluster_sums {
    const yk_points *points;
    const yk_limbs *limbs;
    int64_t k;
    int64_t stride; /* doubles per cluster */
    double *sums;   /* also the allocation of the arrays below; unset while `used` is false */
    int64_t *counts;
    bool *used;
    bool *changed;                       /* since the cluster's mean was last taken */
    pthread_mutex_t locks[YK_SUM_LOCKS]; /* each for every 128th cluster */
} yk_cluster_sums;

yk_status yk_cluster_sums_open(const yk_points *points, const yk_limbs *limbs, int64_t k,
                               yk_cluster_sums *sums);
void yk_cluster_sums_close(yk_cluster_sums *sums);

/* Adds a row to a cluster, or with `sign` -1 takes it out. Not thread-safe. */
void yk_cluster_sums_add(yk_cluster_sums *sums, int64_t cluster, yk_row row, int sign);

/* A piece's moves, by cluster: entries ends[c - 1] to ends[c] are those of cluster c, each a row
 * that joins it or the complement of one that leaves. */
typedef struct yk_moves {
    int32_t *ends;
    int32_t *entries;
} yk_moves;

/* Sorts the moves of `count` rows. `before` is NULL if they had no cluster. */
void yk_moves_sort(const int32_t *rows, int64_t count, const int32_t *before, const int32_t *after,
                   int64_t k, const yk_moves *moves);

/* Applies a piece's moves. Thread-safe. */
void yk_cluster_sums_apply(yk_cluster_sums *sums, const yk_visit *visit, const yk_moves *moves);

/* A yk_center_mover: the mean of a cluster that has changed, and is not empty. */
bool yk_cluster_sums_mean(void *context, int64_t cluster, double *values);

/* The mean of all rows. */
yk_status yk_cluster_sums_grand_mean(const yk_cluster_sums *sums, double *values);

#endif
