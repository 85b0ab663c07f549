/* The float64 reference that defines every answer. docs/exactness.md states it in formulas.
 *
 * Column j is added to partial sum j mod 8, in ascending order, and yk_fold() adds the partial
 * sums. No multiply is fused with an add. Every kernel level gives these bits. */
#ifndef YK_MATH_REFERENCE_H
#define YK_MATH_REFERENCE_H

#include "math/row.h"

#define YK_PARTS 8

static inline double yk_fold(const double s[YK_PARTS])
{
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

double yk_reference_squared(const double *a, yk_row b);
double yk_reference_absolute(const double *a, yk_row b);
double yk_reference_dot(const double *a, yk_row b);

/* The sum of a row's squares. */
double yk_reference_norm(yk_row row);

/* `p` is from 1 to 1,000, or infinite. */
double yk_reference_minkowski(const double *a, yk_row b, double p);

/* The cosine distance of two rows, from their product and their sums of squares. */
double yk_reference_cosine(double dot, double norm_a, double norm_b);

/* What a row with this sum of squares is multiplied by to have unit length; 0 for a zero row. */
double yk_reference_unit_factor(double norm);

#endif
