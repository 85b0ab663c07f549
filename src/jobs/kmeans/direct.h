/* Assigns rows to very few centres without packing them, which would cost more than it saves. Each
 * row keeps one bound on all its rivals, as with a single group. */
#ifndef YK_JOBS_KMEANS_DIRECT_H
#define YK_JOBS_KMEANS_DIRECT_H

#include "jobs/kmeans/assign.h"

/* Whether that is possible, and the quicker way for so many passes. */
bool yk_direct_pays(const yk_points *points, int64_t k, int64_t passes);

/* As yk_assign_scratch() and yk_assign(). */
size_t yk_direct_scratch(const yk_centers *centers, int64_t rows);
yk_status yk_direct_assign(const yk_centers *centers, const yk_visit *visit, const void *before,
                           void *scratch, yk_assigned after);

#endif
