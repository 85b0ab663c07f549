/* The float64 reference, written as plainly as it is defined. */
#include "math/reference.h"

#include "math/minkowski.h"

#include <math.h>

double yk_reference_squared(const double *a, yk_row b)
{
    double parts[YK_PARTS] = {0};
    for (int64_t j = 0; j < b.columns; j++) {
        const double difference = a[j] - yk_row_value(b, j);
        parts[j % YK_PARTS] += difference * difference;
    }
    return yk_fold(parts);
}

double yk_reference_absolute(const double *a, yk_row b)
{
    double parts[YK_PARTS] = {0};
    for (int64_t j = 0; j < b.columns; j++)
        parts[j % YK_PARTS] += fabs(a[j] - yk_row_value(b, j));
    return yk_fold(parts);
}

double yk_reference_dot(const double *a, yk_row b)
{
    double parts[YK_PARTS] = {0};
    for (int64_t j = 0; j < b.columns; j++)
        parts[j % YK_PARTS] += a[j] * yk_row_value(b, j);
    return yk_fold(parts);
}

double yk_reference_norm(yk_row row)
{
    double parts[YK_PARTS] = {0};
    for (int64_t j = 0; j < row.columns; j++)
        parts[j % YK_PARTS] += yk_row_value(row, j) * yk_row_value(row, j);
    return yk_fold(parts);
}

double yk_reference_minkowski(const double *a, yk_row b, double p)
{
    return yk_minkowski(a, b, p);
}

double yk_reference_cosine(double dot, double norm_a, double norm_b)
{
    if (norm_a == 0 || norm_b == 0)
        return 1;
    /* The root of the product makes a row's distance to itself exactly 0. */
    const double product = norm_a * norm_b;
    const double length = isnormal(product) ? sqrt(product) : sqrt(norm_a) * sqrt(norm_b);
    const double distance = 1 - dot / length;
    return distance < 0 ? 0 : distance > 2 ? 2 : distance;
}

double yk_reference_unit_factor(double norm)
{
    return norm > 0 ? 1 / sqrt(norm) : 0;
}
