/* Packing the base: in a scan, or ahead of all scans where they share it. Tasks that start on a
 * piece together would otherwise each pack it. */
#include "jobs/knn/packed.h"

#include "yoke/sum.h"

yk_status yk_knn_pack_rows(const yk_knn_job *job, const yk_knn_packer *packer, yk_row rows,
                           int64_t number, int64_t count, void *packed)
{
    const yk_key_rule *rule = &job->metric.rule;
    const bool wild = rule->kernels->pack(&rule->base_frame, &job->layout, YK_SIDE_ROWS, rows,
                                          count, packer->work, packed);
    return wild ? yk_rows_check(job->base, rows, number, count) : YK_OK;
}

/* A wild row's sketch is wild too. Its packed row may not be, since that sums in another order. */
void yk_knn_sketch_rows(const yk_knn_job *job, const yk_knn_packer *packer, yk_row rows,
                        int64_t count, void *sketches)
{
    const yk_layout *layout = &job->sketcher.layout;
    for (int64_t first = 0; first < count; first += (int64_t)YK_PANEL) {
        const int64_t run = yk_min((int64_t)YK_PANEL, count - first);
        float reaches[YK_PANEL];
        for (int64_t i = 0; i < run; i++)
            reaches[i] =
                yk_sketch_frame(&job->sketcher, yk_row_at(rows, first + i), &packer->framed, i);
        yk_knn_pack_sketches(job, packer, YK_SIDE_ROWS, run,
                             (void *)yk_packed_at(layout, sketches, first));
        for (int64_t i = 0; i < run; i++) {
            if (isinf(reaches[i]))
                ((yk_packed *)yk_packed_at(layout, sketches, first + i))->low = YK_LOW_WILD;
        }
    }
}

enum {
    PART_BYTES = 1 << 19 /* of the rows of a lone piece that one task packs */
};

/* The terms are the fit, if it `fits`, and then the pieces, or the parts of a lone one. */
typedef struct packing {
    yk_knn_job *job;
    bool fits, sketches;
    int64_t parts;
    yk_block *whole; /* what those parts fill; map may do that twice without harm */
    void *whole_data;
} packing;

/* NULL for the fit, and for a piece that is done. */
static yk_piece *piece_of(const packing *p, int64_t term)
{
    yk_piece *piece = term < p->fits ? NULL : &p->job->pieces.at[(term - p->fits) / p->parts];
    return !piece || (p->sketches ? piece->state : piece->packed) ? NULL : piece;
}

static const yk_layout *layout_of(const packing *p)
{
    return p->sketches ? &p->job->sketcher.layout : &p->job->layout;
}

static yk_block_info info_of(const packing *p, const yk_piece *piece)
{
    return (yk_block_info){.bytes = (size_t)piece->rows * layout_of(p)->row_bytes,
                           .rows = piece->rows,
                           .position = piece->first};
}

static void keep(const packing *p, yk_piece *piece, yk_block *block)
{
    if (p->sketches)
        piece->state = yk_block_retain(block);
    else
        piece->packed = yk_block_retain(block);
}

static void describe(void *context, int64_t term, yk_term *needs)
{
    const packing *p = context;
    const yk_piece *piece = piece_of(p, term);
    if (!piece)
        return;
    yk_arena arena = {0};
    yk_knn_packer_take(p->job, &arena);
    needs->inputs[0] = piece->block;
    needs->scratch_bytes = arena.used;
    needs->output_bytes = p->whole ? 0 : info_of(p, piece).bytes;
}

static yk_status map(void *context, yk_task *task, int64_t term)
{
    const packing *p = context;
    const yk_piece *piece = piece_of(p, term);
    if (!piece)
        return term < p->fits ? yk_knn_sketches_fit(p->job) : YK_OK;
    const yk_knn_packer packer =
        yk_knn_packer_take(p->job, &(yk_arena){.memory = yk_task_scratch(task)});
    const int64_t part = (term - p->fits) % p->parts, first = part * piece->rows / p->parts;
    const int64_t count = (part + 1) * piece->rows / p->parts - first;
    const yk_row rows = yk_row_at(yk_piece_rows(piece, yk_task_input_data(task, 0)), first);
    const yk_block_info info = info_of(p, piece);
    void *packed = p->whole_data;
    if (!p->whole)
        YK_TRY(yk_task_emit(task, 0, &info, &packed));
    packed = (void *)yk_packed_at(layout_of(p), packed, first);
    if (!p->sketches)
        return yk_knn_pack_rows(p->job, &packer, rows, piece->first + first, count, packed);
    yk_knn_sketch_rows(p->job, &packer, rows, count, packed);
    return YK_OK;
}

static yk_status merge(void *context, yk_task *task, int64_t term)
{
    const packing *p = context;
    yk_piece *piece = piece_of(p, term);
    if (piece && !p->whole)
        keep(p, piece, yk_task_output(task, 0));
    return YK_OK;
}

static yk_status run(packing p)
{
    p.parts = 1;
    yk_piece *lone = p.job->pieces.count == 1 ? piece_of(&p, p.fits) : NULL;
    if (lone) {
        const yk_block_info info = info_of(&p, lone);
        p.parts = yk_ceil_div((int64_t)yk_piece_extent(lone).bytes, PART_BYTES);
        YK_TRY(yk_block_create(p.job->memory, &info, &p.whole, &p.whole_data));
    }
    const yk_sum sum = {.size = sizeof sum,
                        .name = p.sketches ? "sketch base" : "pack base",
                        .context = &p,
                        .first.terms = p.fits + p.job->pieces.count * p.parts,
                        .merge_mode = YK_MERGE_CONCURRENT,
                        .describe = describe,
                        .map = map,
                        .merge = merge};
    bool wanted = p.fits;
    for (int64_t term = 0; term < sum.first.terms; term++)
        wanted |= piece_of(&p, term) != NULL;
    const yk_status status = wanted ? yk_sum_run_local(p.job->runtime, &sum) : YK_OK;
    if (lone) {
        yk_block_unpin(p.whole);
        if (status == YK_OK)
            keep(&p, lone, p.whole);
        yk_block_release(p.whole);
    }
    return status;
}

yk_status yk_knn_pack_pieces(yk_knn_job *job, bool fits)
{
    YK_TRY(run((packing){.job = job, .fits = fits}));
    return job->sketcher.projects ? run((packing){.job = job, .sketches = true}) : YK_OK;
}
