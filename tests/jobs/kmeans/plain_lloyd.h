/* Lloyd's algorithm as docs/kmeans.md states it, with no bounds, screens or running sums. */
#ifndef YK_TESTS_PLAIN_LLOYD_H
#define YK_TESTS_PLAIN_LLOYD_H

#include "jobs/fixture.h"

#include "yoke/kmeans.h"

/* The rows as doubles, of unit length if `spherical`. */
double *plain_rows(yk_row first, int64_t rows, bool spherical);

/* Each row's nearest centre and the distance to it. Gives the inertia. */
double plain_label(const double *values, int64_t rows, int64_t columns, const double *centers,
                   int64_t k, results *labels);

/* Moves `centers` until they settle, and gives the number of rounds. */
int64_t plain_lloyd(const double *values, int64_t rows, int64_t columns,
                    const yk_kmeans_options *options, double *centers);

#endif
