/* Assigns rows of a few columns without bounds. A piece's rows are packed once into a tree of
 * cells, and on the way down it each cell rules out the centres that none of its rows can have. */
#ifndef YK_JOBS_KMEANS_CELLS_H
#define YK_JOBS_KMEANS_CELLS_H

#include "jobs/kmeans/assign.h"

/* A piece's state is its labels, and then the same in the order of its cells. */
#define YK_CELLS_STATE_BYTES (2 * sizeof(int32_t))

/* Whether cells are the quicker way for k centres, given so many passes over the same cells. */
bool yk_cells_pay(const yk_points *points, int64_t k, int64_t passes);

/* The bytes of a piece's packed rows, and of the visit's `spare` while they are made. */
size_t yk_cells_bytes(int64_t rows, int64_t columns);
size_t yk_cells_spare_bytes(int64_t rows, int64_t columns);

yk_status yk_cells_pack(const yk_visit *visit, void *packed);

/* As yk_assign_scratch() and yk_assign(). */
size_t yk_cells_scratch(const yk_centers *centers, int64_t rows);
yk_status yk_cells_assign(const yk_centers *centers, const yk_visit *visit, const void *before,
                          void *scratch, yk_assigned after);

#endif
