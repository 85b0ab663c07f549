/* Makes batches, leaving out the words and columns that the model does not have. */
#include "jobs/bayes/batch.h"

#include "jobs/bayes/tokens.h"

#include <inttypes.h>

enum {
    QUEUED_SPLITS_PER_LANE = 2
};

static yk_status emit(yk_task *task, yk_block *batch)
{
    yk_block_unpin(batch);
    const yk_status status = yk_task_forward(task, 0, batch);
    yk_block_release(batch);
    return status;
}

/* ---- Documents ---- */

static yk_status add_words(yk_lookup *lookup, const yk_bayes_model *model)
{
    yk_text_range words[YK_WORD_BATCH];
    int32_t numbers[YK_WORD_BATCH];
    const char *end = model->words + model->word_bytes;
    for (const char *at = model->words, *base = at; at < end; base = at) {
        int count = 0;
        for (; count < YK_WORD_BATCH && at < end && at - base < INT32_MAX; count++) {
            const char *stop = memchr(at, '\n', (size_t)(end - at));
            words[count] = (yk_text_range){(uint32_t)(at - base), (uint32_t)(stop - base)};
            at = stop + 1;
        }
        YK_TRY(yk_lookup_words(lookup, base, words, count, numbers));
    }
    return YK_OK;
}

static yk_status learn_words(yk_batcher *self)
{
    YK_TRY(yk_vocabulary_create(self->corpus->memory, self->model->features, &self->vocabulary));
    yk_lookup lookup = yk_lookup_begin(self->vocabulary);
    const yk_status status = add_words(&lookup, self->model);
    yk_lookup_end(lookup);
    self->vocabulary->closed = true;
    return status;
}

static void drop_unknown(const yk_tokens *tokens)
{
    for (int64_t row = 0, from = 0, kept = 0; row < tokens->documents.count; row++) {
        for (const int64_t end = tokens->starts[row + 1]; from < end; from++) {
            const int32_t number = tokens->numbers[kept] = tokens->numbers[from];
            kept += number >= 0;
        }
        tokens->starts[row + 1] = kept;
    }
}

static yk_status emit_documents(yk_task *task, const yk_tokens *tokens, int64_t first, int64_t rows)
{
    const yk_documents *documents = &tokens->documents;
    const int64_t *from = tokens->starts + first, entries = from[rows] - from[0];
    yk_block_info info = {.bytes = (size_t)(rows + 1) * sizeof(int64_t) +
                                   (size_t)entries * sizeof(int32_t),
                          .rows = rows,
                          .position = documents->split->position + first};
    for (int field = 0; field < YK_FIELDS; field++) {
        info.key |= (uint64_t)(documents->fields[field] != NULL) << field;
        for (int64_t i = 0; documents->fields[field] && i < rows; i++)
            info.bytes += strlen(documents->fields[field][first + i]) + 1;
    }
    yk_block *batch;
    int64_t *starts;
    YK_TRY(yk_block_create(documents->corpus->memory, &info, &batch, (void **)&starts));
    for (int64_t i = 0; i <= rows; i++)
        starts[i] = from[i] - from[0];
    char *text =
        mempcpy(starts + rows + 1, tokens->numbers + from[0], (size_t)entries * sizeof(int32_t));
    for (int field = 0; field < YK_FIELDS; field++) {
        for (int64_t i = 0; documents->fields[field] && i < rows; i++)
            text = stpcpy(text, documents->fields[field][first + i]) + 1;
    }
    return emit(task, batch);
}

static yk_status find_words(void *context, yk_task *task)
{
    const yk_batcher *self = context;
    yk_tokens tokens;
    yk_status status = yk_tokens_read(self->corpus, self->vocabulary, task, &tokens);
    if (status == YK_OK)
        drop_unknown(&tokens);
    const int64_t rows = tokens.documents.count;
    for (int64_t first = 0; first < rows && status == YK_OK; first += self->most_rows)
        status = emit_documents(task, &tokens, first, yk_min(self->most_rows, rows - first));
    yk_documents_release(&tokens.documents);
    return status;
}

static void plan_words(void *context, const yk_task *task, yk_needs *needs)
{
    needs->scratch_bytes =
        yk_tokens_scratch_bytes(((yk_batcher *)context)->corpus, yk_task_input(task, 0));
}

static yk_status add_documents(yk_batcher *self, yk_graph *graph)
{
    if (!self->model->words)
        return YK_FAIL(YK_EINPUT,
                       "%s: the model was trained on counts, so it knows no words; give "
                       "counts, or train it on text",
                       self->corpus->name);
    if (!self->vocabulary)
        YK_TRY(learn_words(self));
    const int64_t queued = (int64_t)yk_runtime_lanes(self->runtime) * QUEUED_SPLITS_PER_LANE;
    const yk_operator finder = {.size = sizeof finder,
                                .name = "find words",
                                .context = self,
                                .variants = {YK_CPU_VARIANT(.run = find_words)},
                                .inputs = 1,
                                .outputs = 1,
                                .queue_bytes =
                                    (size_t)(queued * yk_corpus_split_bytes(self->corpus)),
                                .plan = plan_words,
                                .locates_faults = true};
    YK_TRY(yk_corpus_add_source(self->corpus, graph, "predicting", self->first, self->end));
    return yk_graph_add(graph, &finder, NULL);
}

/* ---- Sparse rows ---- */

static int64_t known_entries(yk_csr from, int64_t row, int64_t features)
{
    int64_t end = from.starts[row + 1];
    while (end > from.starts[row] && from.columns[end - 1] >= features)
        end--;
    return end - from.starts[row];
}

static yk_status emit_rows(const yk_batcher *self, yk_task *task, yk_csr from, int64_t position)
{
    int64_t entries = 0;
    for (int64_t row = 0; row < from.rows; row++)
        entries += known_entries(from, row, self->model->features);
    const yk_block_info info = {.bytes = (size_t)(from.rows + 1 + entries) * sizeof(double) +
                                         (size_t)entries * sizeof(int32_t),
                                .rows = from.rows,
                                .position = position};
    yk_block *batch;
    int64_t *starts;
    YK_TRY(yk_block_create(yk_runtime_memory(self->runtime), &info, &batch, (void **)&starts));
    double *values = (double *)(starts + from.rows + 1);
    int32_t *columns = (int32_t *)(values + entries);
    starts[0] = 0;
    for (int64_t row = 0; row < from.rows; row++) {
        const int64_t count = known_entries(from, row, self->model->features);
        memcpy(values + starts[row], from.values + from.starts[row],
               (size_t)count * sizeof *values);
        memcpy(columns + starts[row], from.columns + from.starts[row],
               (size_t)count * sizeof *columns);
        starts[row + 1] = starts[row] + count;
    }
    return emit(task, batch);
}

static yk_block *block_of(const yk_batcher *self, const yk_task *task)
{
    return yk_sparse_block(self->matrix, self->first_block + yk_task_index(task));
}

/* Such a block is passed on without being loaded or copied. */
static bool is_batch(const yk_batcher *self, const yk_block *block)
{
    const yk_block_info *info = yk_block_describe(block);
    return info->position >= self->first && info->rows <= self->end - info->position &&
           info->rows <= self->most_rows && info->columns <= self->model->features;
}

static yk_status cut_rows(void *context, yk_task *task)
{
    const yk_batcher *self = context;
    if (is_batch(self, block_of(self, task)))
        return yk_task_forward(task, 0, block_of(self, task));
    const yk_block_info *info = yk_block_describe(yk_task_input(task, 0));
    const yk_csr all = yk_sparse_view(yk_task_input(task, 0), yk_task_input_data(task, 0));
    const int64_t end = yk_min(info->rows, self->end - info->position);
    for (int64_t first = yk_max(0, self->first - info->position); first < end;
         first += self->most_rows) {
        const yk_csr some = {yk_min(self->most_rows, end - first), all.starts + first, all.columns,
                             all.values};
        YK_TRY(emit_rows(self, task, some, info->position + first));
    }
    return YK_OK;
}

static void plan_rows(void *context, const yk_task *task, yk_needs *needs)
{
    const yk_batcher *self = context;
    needs->companions[0] = is_batch(self, block_of(self, task)) ? NULL : block_of(self, task);
    needs->last_use = self->end == INT64_MAX;
}

/* How many blocks start before a row. */
static int64_t blocks_before(const yk_sparse *matrix, int64_t row)
{
    int64_t low = 0;
    for (int64_t high = yk_sparse_block_count(matrix); low < high;) {
        const int64_t middle = (low + high) / 2;
        if (yk_block_describe(yk_sparse_block(matrix, middle))->position < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static yk_status add_rows(yk_batcher *self, yk_graph *graph)
{
    const yk_sparse_info *info = yk_sparse_describe(self->matrix);
    /* LIBSVM does not say how many columns it has. */
    if (info->indexing == YK_INDEXING_GUESS && info->columns != self->model->features)
        return YK_FAIL(YK_EINPUT,
                       "%s: it has %" PRId64 " columns, but the model has %" PRId64
                       "; count the same features as in training",
                       info->name, info->columns, self->model->features);
    self->first_block = blocks_before(self->matrix, self->first + 1) - 1;
    const yk_operator cutter = {.size = sizeof cutter,
                                .name = "cut rows",
                                .context = self,
                                .variants = {YK_CPU_VARIANT(.run = cut_rows)},
                                .outputs = 1,
                                .splits =
                                    blocks_before(self->matrix, self->end) - self->first_block,
                                .plan = plan_rows};
    return yk_graph_add(graph, &cutter, NULL);
}

yk_status yk_batcher_add(yk_batcher *batcher, yk_graph *graph)
{
    return batcher->corpus ? add_documents(batcher, graph) : add_rows(batcher, graph);
}
