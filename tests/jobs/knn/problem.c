/* Makes k-NN problems, and searches them. */
#include "jobs/knn/problem.h"

#include "math/reference.h"
#include "yoke/isa.h"

typedef struct entry {
    double key;
    int64_t index;
} entry;

static int by_key_then_index(const void *a, const void *b)
{
    const entry *left = a;
    const entry *right = b;
    if (left->key != right->key)
        return left->key < right->key ? -1 : 1;
    return left->index < right->index ? -1 : 1;
}

static double reference_key(const yk_knn_options *options, const double *query, yk_row row)
{
    switch (options->metric) {
    case YK_METRIC_EUCLIDEAN:
        return yk_reference_squared(query, row);
    case YK_METRIC_COSINE:
        return yk_reference_cosine(yk_reference_dot(query, row),
                                   yk_reference_norm(yk_row_of_doubles(query, row.columns)),
                                   yk_reference_norm(row));
    case YK_METRIC_MANHATTAN:
        return yk_reference_absolute(query, row);
    case YK_METRIC_MINKOWSKI:
        return yk_reference_minkowski(query, row, options->p);
    default:
        return -yk_reference_dot(query, row);
    }
}

results brute_force(const problem *p)
{
    const int64_t k = p->options.k;
    const bool root = p->options.metric == YK_METRIC_EUCLIDEAN && !p->options.squared;
    results expected = new_results(p->query_count * k);
    double *queries = sample_widened(p->queries, p->query_count);
    entry *all = calloc((size_t)p->rows, sizeof *all);
    assert_non_null(all);
    for (int64_t q = 0; q < p->query_count; q++) {
        int64_t count = 0;
        for (int64_t row = 0; row < p->rows; row++) {
            if (!p->self || row != q)
                all[count++] = (entry){reference_key(&p->options, queries + q * p->base.columns,
                                                     yk_row_at(p->base, row)),
                                       row};
        }
        qsort(all, (size_t)count, sizeof *all, by_key_then_index);
        for (int64_t rank = 0; rank < k; rank++) {
            const double key = p->options.metric == YK_METRIC_DOT ? -all[rank].key : all[rank].key;
            expected.indices[q * k + rank] = rank < count ? all[rank].index : -1;
            expected.distances[q * k + rank] = rank >= count ? NAN : root ? sqrt(key) : key;
        }
    }
    free(all);
    free(queries);
    return expected;
}

yk_status search_on(yk_runtime *runtime, const problem *p, int64_t block_rows, results *found)
{
    yk_dataset *base = open_rows(runtime, p->base, p->rows, block_rows);
    yk_dataset *queries =
        p->self ? NULL : open_rows(runtime, p->queries, p->query_count, block_rows);
    *found = new_results(p->query_count * p->options.k);
    const yk_match_sink sink = {.write = keep_matches, .context = found};
    const yk_status status =
        p->route == YK_KNN_CHOOSE
            ? yk_knn_search(runtime, base, queries, &p->options, &sink)
            : yk_knn_search_sample(runtime, base,
                                   &(yk_knn_rehearsal){.scale = 1, .route = p->route}, queries,
                                   &p->options, &sink);
    yk_dataset_close(queries);
    yk_dataset_close(base);
    return status;
}

static void choose_options(problem *p, dice *d)
{
    static const double powers[] = {1.5, 3, 7.25, 40, INFINITY};
    p->options.metric =
        dice_unit(d) < 0.3 ? YK_METRIC_EUCLIDEAN : (yk_metric)dice_between(d, 0, YK_METRIC_DOT);
    p->options.p = powers[dice_between(d, 0, YK_COUNT(powers) - 1)];
    p->options.squared = p->options.metric == YK_METRIC_EUCLIDEAN && dice_unit(d) < 0.5;
    const double size = dice_unit(d);
    p->options.k =
        size < 0.1 ? p->rows : dice_between(d, 1, yk_min(p->rows, size < 0.7 ? 12 : 300));
}

problem random_problem(int number, dice *d)
{
    const sample_kind kind = (sample_kind)(number % SAMPLE_KINDS);
    const bool single = dice_unit(d) < 0.7;
    const int64_t columns = dice_width(d);
    problem p = {.options = YK_KNN_OPTIONS, .self = dice_unit(d) < 0.25};
    p.rows = dice_between(d, 1, p.self ? 250 : 1200);
    p.query_count = p.self ? p.rows
                           : dice_between(d, 1,
                                          number % 9 == 0      ? 3
                                          : dice_unit(d) < 0.9 ? 110
                                                               : 900);
    p.base = sample_rows(kind, d->seed, 0, p.rows, columns, single);
    p.queries = sample_rows(kind, d->seed, p.self ? 0 : p.rows - 3, p.query_count, columns, single);
    choose_options(&p, d);
    return p;
}

problem tree_problem(int number, dice *d)
{
    const sample_kind kind = (sample_kind)(number % SAMPLE_KINDS);
    const bool single = dice_unit(d) < 0.5, buckets = dice_unit(d) < 0.2;
    const int64_t columns = dice_between(d, 1, dice_unit(d) < 0.5 ? 4 : YK_BOX_COLUMNS);
    problem p = {.options = YK_KNN_OPTIONS, .route = YK_KNN_TREE};
    p.self = !buckets && dice_unit(d) < 0.3;
    p.rows = buckets ? dice_between(d, 4096, 9000) : dice_between(d, 64, p.self ? 150 : 1200);
    p.query_count = p.self ? p.rows : dice_between(d, 1, buckets ? 6 : 30);
    p.base = sample_rows(kind, d->seed, 0, p.rows, columns, single);
    p.queries = sample_rows(kind, d->seed, p.self ? 0 : p.rows - 3, p.query_count, columns, single);
    choose_options(&p, d);
    if (p.options.metric == YK_METRIC_MINKOWSKI && dice_unit(d) < 0.4)
        p.options.p = INFINITY;
    return p;
}

problem mirror_problem(int number, dice *d)
{
    const sample_kind kind = (sample_kind)(number % SAMPLE_KINDS);
    const bool single = dice_unit(d) < 0.7;
    const int64_t columns = dice_between(d, 1, 40);
    problem p = {.options = YK_KNN_OPTIONS, .self = true, .route = YK_KNN_SHORTCUTS};
    p.rows = p.query_count = dice_between(d, 100, 400);
    p.base = sample_rows(kind, d->seed, 0, p.rows, columns, single);
    p.queries = sample_rows(kind, d->seed, 0, p.rows, columns, single);
    choose_options(&p, d);
    p.options.k = yk_min(p.options.k, 30);
    if (p.options.metric == YK_METRIC_MINKOWSKI && number % 3) /* other powers are slow to check */
        p.options.p = INFINITY;
    return p;
}

void free_problem(problem *p)
{
    free((void *)p->base.values);
    free((void *)p->queries.values);
}

void assert_finds_all(const problem *p, const results *found, const results *expected, int number)
{
    assert_int_equal(found->rows, p->query_count);
    const int64_t at = first_difference(found, expected, p->query_count * p->options.k);
    if (at >= 0)
        fail_msg("case %d on %s, metric %d: match %ld is row %ld at %a, not %ld at %a", number,
                 yk_isa_name(), p->options.metric, at, found->indices[at], found->distances[at],
                 expected->indices[at], expected->distances[at]);
}
