/* The base copied into one piece. A query costs about k exact distances in the first piece, and
 * k ln p more in the other p - 1, since each only knows the best so far. */
#ifndef YK_JOBS_KNN_JOIN_H
#define YK_JOBS_KNN_JOIN_H

#include "jobs/knn/batch.h"

/* Whether the exact distances that it spares so many queries cost more than the copy. */
bool yk_knn_join_pays(const yk_knn_job *job, const yk_pieces *pieces, double queries);

/* Replaces fresh pieces by one. Release `joined` after them, even if this fails. */
yk_status yk_knn_join(const yk_knn_job *job, yk_pieces *pieces, yk_block **joined);

#endif
