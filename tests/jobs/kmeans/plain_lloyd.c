/* The reference that k-means is tested against. */
#include "jobs/kmeans/plain_lloyd.h"

#include "math/reference.h"

static void make_unit(double *row, int64_t columns)
{
    const double factor =
        yk_reference_unit_factor(yk_reference_norm(yk_row_of_doubles(row, columns)));
    for (int64_t j = 0; j < columns; j++)
        row[j] *= factor;
}

double *plain_rows(yk_row first, int64_t rows, bool spherical)
{
    double *values = sample_widened(first, rows);
    for (int64_t row = 0; spherical && row < rows; row++)
        make_unit(values + row * first.columns, first.columns);
    return values;
}

static double assign(const double *values, int64_t rows, int64_t columns, const double *centers,
                     int64_t k, results *labels)
{
    double inertia = 0;
    for (int64_t row = 0; row < rows; row++) {
        double best = INFINITY;
        for (int64_t center = 0; center < k; center++) {
            const double distance = yk_reference_squared(
                centers + center * columns, yk_row_of_doubles(values + row * columns, columns));
            if (distance < best) {
                best = distance;
                labels->indices[row] = center;
            }
        }
        labels->distances[row] = best;
        inertia += best;
    }
    return inertia;
}

double plain_label(const double *values, int64_t rows, int64_t columns, const double *centers,
                   int64_t k, results *labels)
{
    const double inertia = assign(values, rows, columns, centers, k, labels);
    for (int64_t row = 0; row < rows; row++)
        labels->distances[row] = sqrt(labels->distances[row]);
    return inertia;
}

/* A sum without rounding, as parts that do not overlap (Shewchuk's expansions). */
typedef struct expansion {
    double parts[64];
    int count;
} expansion;

static void expand(expansion *sum, double value)
{
    int kept = 0;
    for (int i = 0; i < sum->count; i++) {
        const double high = value + sum->parts[i];
        const double taken = high - value;
        const double low = (value - (high - taken)) + (sum->parts[i] - taken);
        if (low != 0)
            sum->parts[kept++] = low;
        value = high;
    }
    sum->parts[kept] = value;
    sum->count = kept + 1;
}

static double value_of(const expansion *sum)
{
    double value = 0;
    for (int i = 0; i < sum->count; i++)
        value += sum->parts[i];
    return value;
}

static double mean_of(expansion *sum, int64_t count)
{
    const double guess = value_of(sum) / (double)count;
    for (int64_t i = 0; i < count; i++)
        expand(sum, -guess);
    return guess + value_of(sum) / (double)count;
}

/* Gives each empty cluster, in turn, the farthest row that is left. */
static void refill(results *members, int64_t rows, int64_t k)
{
    int64_t *sizes = calloc((size_t)k, sizeof *sizes);
    assert_non_null(sizes);
    for (int64_t row = 0; row < rows; row++)
        sizes[members->indices[row]]++;
    for (int64_t center = 0; center < k; center++) {
        int64_t farthest = 0;
        for (int64_t row = 0; sizes[center] == 0 && row < rows; row++)
            farthest = members->distances[row] > members->distances[farthest] ? row : farthest;
        if (sizes[center] == 0 && members->distances[farthest] > 0) {
            members->indices[farthest] = center;
            members->distances[farthest] = 0;
        }
    }
    free(sizes);
}

/* Moves a centre to its members' mean, and gives the squared move. */
static double move(const double *values, int64_t rows, int64_t columns, const int64_t *labels,
                   int64_t center, bool spherical, double *place)
{
    expansion *sums = calloc((size_t)columns, sizeof *sums);
    double *old = sample_widened(yk_row_of_doubles(place, columns), 1);
    assert_non_null(sums);
    int64_t count = 0;
    for (int64_t row = 0; row < rows; row++) {
        count += labels[row] == center;
        for (int64_t j = 0; labels[row] == center && j < columns; j++)
            expand(&sums[j], values[row * columns + j]);
    }
    for (int64_t j = 0; count && j < columns; j++)
        place[j] = mean_of(&sums[j], count);
    if (count && spherical)
        make_unit(place, columns);
    const double shift = yk_reference_squared(old, yk_row_of_doubles(place, columns));
    free(old);
    free(sums);
    return shift;
}

static double mean_variance(const double *values, int64_t rows, int64_t columns)
{
    double total = 0;
    for (int64_t j = 0; j < columns; j++) {
        expansion sum = {0};
        for (int64_t row = 0; row < rows; row++)
            expand(&sum, values[row * columns + j]);
        const double mean = mean_of(&sum, rows);
        for (int64_t row = 0; row < rows; row++)
            total += (values[row * columns + j] - mean) * (values[row * columns + j] - mean);
    }
    return total / (double)(rows * columns);
}

int64_t plain_lloyd(const double *values, int64_t rows, int64_t columns,
                    const yk_kmeans_options *options, double *centers)
{
    const double tolerance = options->tol * mean_variance(values, rows, columns);
    results members = new_results(rows);
    results before = new_results(rows);
    int64_t rounds = 0;
    for (bool settled = false; !settled && rounds < options->max_iter; rounds++) {
        assign(values, rows, columns, centers, options->k, &members);
        const bool still = rounds && memcmp(before.indices, members.indices, (size_t)rows * 8) == 0;
        memcpy(before.indices, members.indices, (size_t)rows * 8);
        refill(&members, rows, options->k);
        double shift = 0;
        for (int64_t center = 0; center < options->k; center++)
            shift += move(values, rows, columns, members.indices, center, options->spherical,
                          centers + center * columns);
        settled = shift <= tolerance && (options->tol > 0 || still);
    }
    free_results(&before);
    free_results(&members);
    return rounds;
}
