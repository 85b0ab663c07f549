/* How an open searcher cuts its work. No result shows it. */
#ifndef YK_JOBS_KNN_SIZES_H
#define YK_JOBS_KNN_SIZES_H

#include "jobs/knn/searcher.h"

/* Of `count` queries that go in as few batches as may be. */
int64_t yk_knn_batch_size(const yk_knn_searcher *s, int64_t count);

/* The queries of a task, in whole panels. `sparing` is for tasks that each pack their piece. */
int64_t yk_knn_slice_size(const yk_knn_searcher *s, int64_t queries, int64_t pieces, bool sparing);

/* Whether to pack the base once, ahead of the scans of such batches. */
bool yk_knn_is_worth_sharing(const yk_knn_searcher *s, int64_t batch);

#endif
