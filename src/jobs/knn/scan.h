/* One task of a search: a piece of the base against a slice of the batch. */
#ifndef YK_JOBS_KNN_SCAN_H
#define YK_JOBS_KNN_SCAN_H

#include "jobs/knn/batch.h"
#include "yoke/task.h"

enum {
    YK_KNN_SLICE_PANELS = 6 /* of queries: worth packing a piece for */
};

typedef struct yk_knn_scan {
    const yk_knn_job *job;
    yk_knn_batch *batch;
    const yk_piece *piece;
    int64_t rows;  /* in the piece */
    int64_t first; /* the slice: it starts at a whole panel */
    int64_t count;
    /* Give up once needless exact distances cost this many times the screen; 0 for never. */
    double patience;
    bool unscreened;
    bool shares_packing; /* the packed piece is an input */
    /* If set, the scan mirrors where it can, and then sets this. */
    atomic_bool *mirrored;
} yk_knn_scan;

/* The scratch starts with a yk_ranking per query of the slice: the piece's rows that may be among
 * its best. */
size_t yk_knn_scan_scratch(const yk_knn_scan *scan);

/* The task's inputs are the piece's block and maybe its packed rows and sketches, and its side
 * input the batch's strips.
 */
yk_status yk_knn_scan_run(const yk_knn_scan *scan, yk_task *task);

#endif
