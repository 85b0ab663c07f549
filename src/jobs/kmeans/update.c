/* Moves the centres to their means. As in scikit-learn, an empty cluster first borrows the row that
 * is farthest from its centre; the row keeps its label until the next assignment. */
#include "jobs/kmeans/lloyd.h"

#include "jobs/kmeans/assign.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct outlier {
    double distance;
    int64_t row;
    int32_t from; /* clusters */
    int32_t to;
} outlier;

typedef struct hunt {
    const yk_centers *centers;
    outlier *found; /* room for twice those wanted */
    outlier last;   /* a row must be farther than this; at first, than any at distance 0 */
    int64_t count;
    int64_t wanted;
    _Atomic float cutoff; /* in the frame: merges raise it, and nearer rows are not wanted */
} hunt;

/* The scratch is each row's distance, and then each row's label. */
static size_t scratch(void *context, const yk_piece *piece)
{
    (void)context;
    return (size_t)piece->rows * (sizeof(double) + sizeof(int32_t));
}

static int32_t *labels_of(const yk_visit *visit)
{
    return (int32_t *)((double *)visit->scratch + visit->piece->rows);
}

static yk_status measure(void *context, yk_visit *visit)
{
    const hunt *h = context;
    const int64_t rows = visit->piece->rows;
    const int32_t *labels = memcpy(labels_of(visit), visit->state, (size_t)rows * sizeof *labels);
    const float *uppers = visit->piece->bounded && visit->points->packing != YK_PACK_CELLS
                              ? yk_assignment_at(h->centers, visit->state, rows, 0).uppers
                              : NULL;
    const float cutoff = atomic_load_explicit(&h->cutoff, memory_order_relaxed);
    double *distances = visit->scratch;
    for (int64_t row = 0; row < rows; row++) {
        const double *center = yk_center_values(h->centers, labels[row]);
        distances[row] = uppers && uppers[row] < cutoff
                             ? 0
                             : visit->points->kernels->squared(center, yk_visit_row(visit, row));
    }
    return YK_OK;
}

/* The centres have not moved since the assignment, so a device finds the same labels again. */
static yk_status measured(void *context, yk_visit *visit, const int32_t *labels,
                          const double *distances)
{
    (void)context;
    memcpy(visit->scratch, distances, (size_t)visit->piece->rows * sizeof *distances);
    memcpy(labels_of(visit), labels, (size_t)visit->piece->rows * sizeof *labels);
    return YK_OK;
}

/* Ties go to the lowest row. */
static bool is_farther(const outlier *a, const outlier *b)
{
    return a->distance > b->distance || (a->distance == b->distance && a->row < b->row);
}

static int farthest_first(const void *a, const void *b)
{
    return is_farther(b, a) - is_farther(a, b);
}

/* Keeps only the rows wanted, in order. */
static void sort_found(hunt *h)
{
    qsort(h->found, (size_t)h->count, sizeof *h->found, farthest_first);
    if (h->count < h->wanted)
        return;
    h->count = h->wanted;
    h->last = h->found[h->count - 1];
    const double scale = h->centers->points->frame.scale;
    const float square = yk_float_below(h->last.distance * scale * scale);
    atomic_store_explicit(&h->cutoff, yk_root_below(square), memory_order_relaxed);
}

static void offer(hunt *h, outlier next)
{
    if (!is_farther(&next, &h->last))
        return;
    h->found[h->count++] = next;
    if (h->count == 2 * h->wanted)
        sort_found(h);
}

static yk_status keep_farthest(void *context, yk_visit *visit)
{
    hunt *h = context;
    const double *distances = visit->scratch;
    const int32_t *labels = labels_of(visit);
    for (int64_t row = 0; row < visit->piece->rows; row++) {
        const int64_t number = visit->piece->first + row;
        if (yk_weight(visit->points->weights, number) > 0)
            offer(h, (outlier){.distance = distances[row], .row = number, .from = labels[row]});
    }
    return YK_OK;
}

typedef struct terms {
    int64_t iteration;
    int64_t wanted;
} terms;

/* A part is the farthest rows of a run. */
static yk_status work(yk_station *station, const yk_order *order)
{
    const terms *t = order->head;
    yk_points *points = &station->points;
    YK_TRY(yk_lloyd_relabel(points, &station->centers, t->iteration));
    hunt h = {.centers = &station->centers, .wanted = t->wanted};
    void *found;
    YK_TRY(yk_memory_alloc(points->memory, 2 * (size_t)h.wanted * sizeof(outlier),
                           "rows for empty clusters", &found));
    h.found = found;
    const yk_sweep sweep = {.name = "farthest rows",
                            .context = &h,
                            .centers = &station->centers,
                            .reads_rows = true,
                            .scratch = scratch,
                            .map = measure,
                            .measured = measured,
                            .merge = keep_farthest};
    yk_status status = yk_sweep_run(points, &sweep);
    sort_found(&h);
    if (status == YK_OK && h.count > 0)
        status = yk_lease_add(points->lease, h.found, (size_t)h.count * sizeof(outlier));
    yk_memory_free(points->memory, found);
    return status;
}

const yk_duty yk_duty_hunt = {.name = "farthest rows", .work = work};

static yk_status absorb(void *context, const void *part, size_t bytes)
{
    hunt *h = context;
    for (const outlier *next = part; bytes >= sizeof *next; next++, bytes -= sizeof *next) {
        YK_TRY(yk_station_check_part((uint32_t)next->from < h->centers->k));
        offer(h, *next);
    }
    return YK_OK;
}

/* Lends the rows to their empty clusters, or with `sign` -1 takes them back. */
static void lend(const hunt *h, const double *values, int sign, yk_cluster_sums *sums)
{
    const int64_t columns = sums->points->columns;
    for (int64_t i = 0; i < h->count; i++) {
        const yk_row row = yk_row_of_doubles(values + i * columns, columns);
        yk_cluster_sums_add(sums, h->found[i].from, row, h->found[i].row, -sign);
        yk_cluster_sums_add(sums, h->found[i].to, row, h->found[i].row, sign);
    }
}

static yk_status refill_and_move(yk_station *station, int64_t iteration, yk_cluster_sums *sums,
                                 hunt *h)
{
    int64_t *rows = (int64_t *)(h->found + 2 * h->wanted);
    double *values = (double *)(rows + h->wanted);
    const terms t = {.iteration = iteration, .wanted = h->wanted};
    YK_TRY(
        yk_station_round(station, (yk_order){.duty = &yk_duty_hunt, YK_HEAD(t)},
                         (yk_leased_round){.absorb = absorb, .context = h, .logged = iteration}));
    sort_found(h);
    int32_t empty = 0;
    for (int64_t i = 0; i < h->count; i++) {
        while (sums->counts[empty])
            empty++;
        h->found[i].to = empty++;
        rows[i] = h->found[i].row;
    }
    YK_TRY(yk_points_gather(&station->points, rows, h->count, values));
    lend(h, values, 1, sums);
    YK_TRY(yk_lloyd_move(station, iteration, sums));
    lend(h, values, -1, sums);
    return YK_OK;
}

yk_status yk_lloyd_update(yk_station *station, int64_t iteration, yk_cluster_sums *sums)
{
    const yk_centers *centers = &station->centers;
    const yk_points *points = centers->points;
    hunt h = {.centers = centers};
    for (int64_t cluster = 0; cluster < centers->k; cluster++)
        h.wanted += sums->counts[cluster] == 0;
    if (h.wanted == 0)
        return yk_lloyd_move(station, iteration, sums);
    const size_t each =
        2 * sizeof(outlier) + sizeof(int64_t) + (size_t)points->columns * sizeof(double);
    void *memory;
    YK_TRY(yk_memory_alloc(points->memory, (size_t)h.wanted * each, "rows for empty clusters",
                           &memory));
    h.found = memory;
    const yk_status status = refill_and_move(station, iteration, sums, &h);
    yk_memory_free(points->memory, memory);
    return status;
}
