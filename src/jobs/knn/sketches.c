/* Whether to sketch and along which directions, and screening by sketches. */
#include "jobs/knn/sketches.h"

enum {
    LEAST_COLUMNS = 192,
    COLUMNS_PER_DIRECTION = 8, /* in int16, that is a quarter of the screen's work */
    MOST_DIRECTIONS = 256,
    QUERIES_PER_DIRECTION = 24, /* a direction costs a row as much as three queries do */
    ROWS_PER_MATCH = 2000,      /* with fewer, too many pairs are near enough to pass */
    ROWS_PER_BLOCK = 48,        /* of a sample */
    SAMPLE_ROWS = 768,
    GLANCE_ROWS = 96,
    HITS_AHEAD = 3
};

static const double least_pairs = 2e8; /* beside which the fit is short */

static int64_t directions_of(const yk_knn_job *job)
{
    const int64_t wanted = yk_dataset_columns(job->base) / COLUMNS_PER_DIRECTION;
    return yk_min(wanted / YK_STRIP * YK_STRIP, MOST_DIRECTIONS);
}

bool yk_knn_sketches_are_possible(const yk_knn_job *job)
{
    const int64_t columns = yk_dataset_columns(job->base);
    const size_t fit_bytes = (size_t)(SAMPLE_ROWS * columns) * 3 * sizeof(float);
    return yk_runtime_uses_cpu(job->runtime) && job->layout.precision == YK_INT8 &&
           yk_precision_after(job->metric.rule.kernels, YK_INT8) == YK_INT16 &&
           job->layout.form == YK_FORM_SQUARES && columns >= LEAST_COLUMNS &&
           fit_bytes < yk_memory_available(job->memory) / 4;
}

bool yk_knn_sketches_suit(const yk_knn_job *job, double rows, double queries, int64_t packings)
{
    return yk_knn_sketches_are_possible(job) &&
           queries >= (double)(packings * directions_of(job) * QUERIES_PER_DIRECTION) &&
           rows >= (double)job->k * ROWS_PER_MATCH && rows * queries >= least_pairs;
}

/* Frames `count` rows from all over the base. One with a bad value becomes zeros. Free the sample's
 * rows even if this fails. */
static yk_status draw(const yk_knn_job *job, int64_t count, yk_framed *sample)
{
    yk_arena arena = {0};
    *sample = yk_framed_take(&arena, count, yk_dataset_columns(job->base));
    void *memory;
    YK_TRY(yk_memory_alloc(job->memory, arena.used, "a sample of rows", &memory));
    *sample = yk_framed_take(&(yk_arena){.memory = memory}, count, sample->layout.words);
    const int64_t blocks = yk_dataset_block_count(job->base), parts = count / ROWS_PER_BLOCK;
    for (int64_t part = 0; part < parts; part++) {
        yk_block *block = yk_dataset_block(job->base, part * blocks / parts);
        const void *data;
        YK_TRY(yk_block_pin(block, &data));
        for (int64_t i = part; i < count; i += parts) {
            const int64_t row = i * yk_block_describe(block)->rows / count;
            yk_sketch_frame(&job->sketcher, yk_row_at(yk_rows_of(block, data), row), sample, i);
        }
        yk_block_unpin(block);
    }
    return YK_OK;
}

/* Rows that spread evenly over n directions meet at a mean squared cosine of 1 / n. */
static bool has_main_directions(const yk_framed *sample)
{
    const int64_t columns = sample->layout.words;
    double squares = 0;
    for (int64_t i = 1; i < GLANCE_ROWS; i++) {
        const float *a = yk_framed_at(sample, i - 1), *b = yk_framed_at(sample, i);
        double aa = 0, ab = 0, bb = 0;
        for (int64_t j = 0; j < columns; j++) {
            aa += (double)a[j] * a[j];
            ab += (double)a[j] * b[j];
            bb += (double)b[j] * b[j];
        }
        squares += ab == 0 ? 0 : ab * ab / (aa * bb);
    }
    return squares / GLANCE_ROWS > 4 / (double)columns;
}

yk_status yk_knn_sketches_open(yk_knn_job *job)
{
    YK_TRY(yk_sketcher_open(job->memory, &job->metric.rule, 0, &job->sketcher));
    yk_framed sample;
    const yk_status status = draw(job, GLANCE_ROWS, &sample);
    /* The first coordinates dwarf the last, which int8 would lose. */
    if (status == YK_OK && has_main_directions(&sample))
        yk_sketcher_shape(&job->sketcher, directions_of(job), YK_INT16);
    yk_memory_free(job->memory, sample.rows);
    return status;
}

yk_status yk_knn_sketches_fit(yk_knn_job *job)
{
    yk_framed sample;
    yk_status status = draw(job, SAMPLE_ROWS, &sample);
    if (status == YK_OK)
        status =
            yk_sketch_fit(job->memory, &sample, SAMPLE_ROWS, directions_of(job), &job->sketcher);
    yk_memory_free(job->memory, sample.rows);
    return status;
}

yk_knn_packer yk_knn_packer_take(const yk_knn_job *job, yk_arena *arena)
{
    const int64_t columns = job->metric.rule.base_frame.columns;
    yk_knn_packer packer = {0};
    if (job->sketcher.projects) {
        packer.framed = yk_framed_take(arena, (int64_t)YK_PANEL, columns);
        YK_TAKE(arena, packer.sketches, (int64_t)YK_PANEL * job->sketcher.frame.columns);
    }
    YK_TAKE(arena, packer.work, yk_pack_work(columns));
    return packer;
}

void yk_knn_pack_sketches(const yk_knn_job *job, const yk_knn_packer *packer, yk_side side,
                          int64_t count, void *packed)
{
    const yk_sketcher *s = &job->sketcher;
    const yk_row first = {packer->sketches, (int32_t)s->frame.columns, true};
    yk_sketch_multiply(s->rule->kernels, &packer->framed, count, &s->directions, first.columns,
                       packer->sketches);
    s->rule->kernels->pack(&s->frame, &s->layout, side, first, count, packer->work, packed);
}

/* The share of pairs for which bounds one by one cost two thirds of what the tile does. */
static double most_passing(const yk_layout *layout)
{
    const double tile = yk_screen_cost(layout) * (layout->short_sums ? 2.7 : 1.2);
    return 2 * tile / 3 / (60 + (double)layout->words / 2);
}

int64_t yk_knn_sift(const yk_knn_sifting *s, int64_t at, int64_t count, const float *limits,
                    float *lowers, int32_t *tags)
{
    const yk_layout *layout = &s->job->layout;
    const yk_knn_strips parts = yk_knn_batch_strips(s->job, s->batch);
    yk_sketcher sketcher = s->job->sketcher;
    float spans[YK_PANEL];
    for (int64_t i = 0; i < (int64_t)YK_PANEL; i++) {
        spans[i] = -INFINITY;
        if (i >= s->lanes)
            continue;
        const yk_packed *head = &s->batch->queries[s->first + i].head;
        sketcher.limit = limits[i];
        spans[i] = yk_sketch_span(&sketcher, yk_knn_reach(head), s->reach);
    }
    const yk_product product = {.layout = &sketcher.layout,
                                .rows = yk_packed_at(&sketcher.layout, s->sketches, at),
                                .strips =
                                    s->strips + parts.sketches +
                                    (size_t)(s->first / YK_STRIP) * sketcher.layout.strip_bytes,
                                .strip_count = yk_ceil_div(s->lanes, YK_STRIP),
                                .row_limits = s->mirror ? s->mirror->spans + at : NULL};
    const int64_t passed = sketcher.rule->kernels->hits(&product, count, spans, lowers, tags);
    if ((double)passed > most_passing(layout) * (double)(count * s->lanes))
        return -1;
    int64_t hits = 0;
    for (int64_t i = 0; i < passed; i++) {
        const int32_t tag = tags[i], soon = tags[yk_min(i + HITS_AHEAD, passed - 1)];
        yk_prefetch(yk_packed_at(layout, s->rows, at + soon / YK_TAG_LANES), layout->row_bytes);
        lowers[hits] = sketcher.rule->kernels->pair(
            layout, yk_packed_at(layout, s->rows, at + tag / YK_TAG_LANES),
            yk_packed_at(layout, s->strips + parts.rows, s->first + tag % YK_TAG_LANES));
        tags[hits] = tag;
        hits += lowers[hits] <= limits[tag % YK_TAG_LANES] ||
                (s->mirror && lowers[hits] <= s->mirror->limits[at + tag / YK_TAG_LANES]);
    }
    return hits;
}
