/* A screen before the screen, for wide rows that vary mostly along a few directions, as images and
 * embeddings do. Pairs whose sketches are too far apart need no product of whole rows. */
#ifndef YK_JOBS_KNN_SKETCHES_H
#define YK_JOBS_KNN_SKETCHES_H

#include "jobs/knn/mirror.h"

bool yk_knn_sketches_are_possible(const yk_knn_job *job);

/* Whether sketches could repay their making, if each serves so many queries. */
bool yk_knn_sketches_suit(const yk_knn_job *job, double rows, double queries, int64_t packings);

/* Gives the job's sketcher its shape, unless a glance at the base shows no main directions. Close
 * it even if this fails. */
yk_status yk_knn_sketches_open(yk_knn_job *job);

/* Gives it its directions. A task may do that, beside others that make no sketches. */
yk_status yk_knn_sketches_fit(yk_knn_job *job);

/* The bytes of a row's sketch, or of a strip's. 0 if there are none. */
static inline size_t yk_knn_sketch_bytes(const yk_knn_job *job, bool strip)
{
    const yk_layout *layout = &job->sketcher.layout;
    return !job->sketcher.projects ? 0 : strip ? layout->strip_bytes : layout->row_bytes;
}

/* Room to pack rows in, and to sketch a panel's worth. */
typedef struct yk_knn_packer {
    float *work;
    yk_framed framed;
    float *sketches;
} yk_knn_packer;

yk_knn_packer yk_knn_packer_take(const yk_knn_job *job, yk_arena *arena);

/* Packs the sketches of the first `count` framed rows. */
void yk_knn_pack_sketches(const yk_knn_job *job, const yk_knn_packer *packer, yk_side side,
                          int64_t count, void *packed);

/* A row's reach, as yk_sketch_span() takes it. */
static inline float yk_knn_reach(const yk_packed *head)
{
    return head->low == YK_LOW_WILD ? INFINITY : head->reach;
}

/* A piece's packed rows and a panel of the batch. */
typedef struct yk_knn_sifting {
    const yk_knn_job *job;
    const void *rows, *sketches;
    float reach;        /* the rows' greatest; infinite if one is wild */
    const char *strips; /* the batch's */
    const yk_knn_batch *batch;
    int64_t first, lanes;
    const yk_knn_mirror *mirror; /* may be NULL */
} yk_knn_sifting;

/* Like the kernel `hits`, for `count` rows from `at` on, but lists only what may truly be within
 * the limits. Gives -1 if so many pass that the whole rows' tile would be faster. */
int64_t yk_knn_sift(const yk_knn_sifting *s, int64_t at, int64_t count, const float *limits,
                    float *lowers, int32_t *tags);

#endif
