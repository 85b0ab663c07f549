/* Finds each row's nearest centre and its exact distance, for a sweep's `measured`. */
#ifndef YK_JOBS_KMEANS_MEASURE_H
#define YK_JOBS_KMEANS_MEASURE_H

#include "jobs/kmeans/sweep.h"

/* On the CPU, starting from the piece's bounds if it has them. */
size_t yk_measure_scratch(const yk_centers *centers, int64_t rows);
yk_status yk_measure_piece(const yk_sweep *sweep, yk_visit *visit, void *scratch);

/* On a device. */
size_t yk_measure_bite_scratch(const yk_points *points);
yk_status yk_measure_bite(const yk_sweep *sweep, const yk_bite *bite);

#endif
