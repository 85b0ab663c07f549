/* Prediction as a pipeline: batches are scored anywhere, and handed on in the order of the rows. */
#include "base/arena.h"
#include "jobs/bayes/batch.h"
#include "jobs/bayes/scorer.h"
#include "jobs/forecast.h"
#include "jobs/truths.h"
#include "patterns/corpus/corpus.h"

enum {
    MOST_SCORE_BYTES = 2 << 20,
    SCORES_IN_BUDGET = 64,
    QUEUED_BYTES_PER_LANE = 2 << 20,
    FIELDS = YK_FIELD_TARGET + 1
};

typedef struct predicting {
    yk_batcher batcher;
    yk_bayes_rows rows;
    yk_bayes_scorer scorer;
    yk_bayes_output output;
    const yk_prediction_sink *sink;
    void *charge; /* stands for the model in the budget */
} predicting;

/* A task's scratch. */
typedef struct scores {
    double *sums;
    const char **labels, **fields[FIELDS];
} scores;

static scores lay_out(const predicting *self, const yk_task *task, yk_arena *arena)
{
    const yk_block_info *batch = yk_block_describe(yk_task_input(task, 0));
    scores own = {0};
    YK_TAKE(arena, own.sums, batch->rows * self->batcher.model->class_count);
    YK_TAKE(arena, own.labels, batch->rows);
    for (int field = 0; field < FIELDS; field++) {
        if (batch->key >> field & 1)
            YK_TAKE(arena, own.fields[field], batch->rows);
    }
    return own;
}

static scores scores_of(const predicting *self, const yk_task *task)
{
    return lay_out(self, task, &(yk_arena){.memory = yk_task_scratch(task)});
}

static yk_csr rows_of(const predicting *self, const yk_task *task)
{
    return yk_batch_view(&self->batcher, yk_task_input(task, 0), yk_task_input_data(task, 0));
}

static void plan(void *context, const yk_task *task, yk_needs *needs)
{
    yk_arena arena = {0};
    lay_out(context, task, &arena);
    needs->scratch_bytes = arena.used;
    needs->last_use = 1;
}

static yk_status finish(const predicting *self, const yk_task *task)
{
    const scores own = scores_of(self, task);
    const yk_csr rows = rows_of(self, task);
    yk_bayes_scorer_finish(&self->scorer, rows, self->output, own.sums, own.labels);
    const char *text = (const char *)(rows.columns + rows.starts[rows.rows]);
    for (int field = 0; field < FIELDS; field++) {
        for (int64_t i = 0; own.fields[field] && i < rows.rows; i++, text += strlen(text) + 1)
            own.fields[field][i] = text;
    }
    return YK_OK;
}

static yk_status score_on_cpu(void *context, yk_task *task)
{
    const predicting *self = context;
    const yk_gains table = {self->batcher.model->class_count, yk_task_side_data(task, 0),
                            yk_task_side_data(task, 1), yk_task_side_data(task, 2)};
    (self->scorer.full ? yk_sum_full_gains : yk_sum_gains)(rows_of(self, task), &table,
                                                           scores_of(self, task).sums);
    return finish(self, task);
}

/* The logarithms and exponentials stay on the host. */
static yk_status score_on_device(void *context, yk_task *task)
{
    const predicting *self = context;
    yk_stream *stream = yk_task_stream(task);
    yk_block *input = yk_task_input(task, 0);
    const int64_t rows = yk_block_describe(input)->rows, classes = self->batcher.model->class_count;
    yk_span table[YK_GAIN_ARRAYS], batch, sums;
    for (int i = 0; i < YK_GAIN_ARRAYS; i++)
        YK_TRY(yk_stream_send(stream, yk_extent_of(yk_task_side(task, i)), &table[i]));
    YK_TRY(yk_task_fetch(task, 0));
    YK_TRY(yk_stream_send(stream, yk_extent_of(input), &batch));
    YK_TRY(yk_stream_alloc(stream, (size_t)(rows * classes) * sizeof(double), &sums));
    YK_TRY(yk_sum_gains_on(stream, batch, rows, self->batcher.matrix, table, classes, sums));
    YK_TRY(yk_stream_read(stream, sums, scores_of(self, task).sums));
    YK_TRY(yk_stream_wait(stream));
    return finish(self, task);
}

static yk_status deliver(void *context, yk_task *task)
{
    const predicting *self = context;
    const yk_block_info *batch = yk_block_describe(yk_task_input(task, 0));
    const scores own = scores_of(self, task);
    const yk_predictions predictions = {
        .first_row = batch->position,
        .rows = batch->rows,
        .width = self->batcher.model->class_count,
        .labels = own.labels,
        .probabilities = self->output == YK_BAYES_LABELS ? NULL : own.sums,
        .true_labels = own.fields[YK_FIELD_TARGET],
        .ids = own.fields[YK_FIELD_ID],
        .classes = (const char *const *)self->batcher.model->classes};
    if (!self->rows.fields)
        return self->sink->write(self->sink->context, &predictions);
    if (self->batcher.end == INT64_MAX)
        yk_runtime_report(self->batcher.runtime,
                          &(yk_progress){"predicting", "rows",
                                         .done = batch->position + batch->rows,
                                         .total = yk_dataset_rows(self->rows.fields)});
    return yk_predictions_deliver(self->scorer.memory, self->rows.fields, &predictions, self->sink);
}

/* A device spends its time on being sent the batch. */
static double estimate(void *context, const yk_task *task, yk_device_kind kind)
{
    const double classes = (double)((const predicting *)context)->batcher.model->class_count;
    const double bytes = (double)yk_block_describe(yk_task_input(task, 0))->bytes;
    return 1e-9 * bytes * (kind == YK_DEVICE_CPU ? 2 + classes / 16 : 1 + classes / 1000);
}

static yk_status run_graph(predicting *self, yk_graph *graph)
{
    const size_t queued = (size_t)yk_runtime_lanes(self->batcher.runtime) * QUEUED_BYTES_PER_LANE;
    const yk_operator scorer = {
        .size = sizeof scorer,
        .name = "score classes",
        .context = self,
        .variants = {YK_CPU_VARIANT(.run = score_on_cpu),
                     YK_DEVICE_VARIANT(.run = score_on_device, .programs = {&yk_bayes_program})},
        .inputs = 1,
        .ordered = 1,
        .queue_bytes =
            (size_t)yk_min((int64_t)queued, (int64_t)yk_memory_limit(self->scorer.memory) / 16),
        .plan = plan,
        .commit = deliver,
        .commit_mode = YK_COMMIT_ORDERED,
        .estimate = estimate,
        .locates_faults = true};
    yk_node *node;
    YK_TRY(yk_batcher_add(&self->batcher, graph));
    YK_TRY(yk_graph_add(graph, &scorer, &node));
    YK_TRY(yk_graph_chain(graph));
    for (int i = 0; i < YK_GAIN_ARRAYS; i++)
        YK_TRY(yk_node_set_side(node, i, self->scorer.table[i]));
    return yk_graph_run(graph);
}

static yk_status predict_rows(void *context, int64_t first, int64_t end,
                              const yk_prediction_sink *sink)
{
    predicting *self = context;
    yk_batcher *batcher = &self->batcher;
    batcher->first = first;
    batcher->end = end;
    self->sink = sink;
    yk_graph *graph;
    YK_TRY(yk_graph_create_local(batcher->runtime, &graph));
    const yk_status status = run_graph(self, graph);
    yk_graph_destroy(graph);
    return status;
}

static yk_status identify(void *context, yk_journal *journal)
{
    static const char *const outputs[] = {"not given", "plain", "logarithms", "joint"};
    const predicting *self = context;
    YK_TRY(yk_journal_expect(journal, "--probabilities", "%s", outputs[self->output]));
    YK_TRY(yk_bayes_model_identify(self->batcher.model, journal));
    return self->batcher.corpus
               ? yk_corpus_identify(self->batcher.corpus, journal)
               : yk_bayes_rows_identify(journal, self->rows.matrix, self->rows.fields);
}

static yk_status measure(void *context, int64_t *rows, const yk_dataset **places)
{
    const predicting *self = context;
    if (self->batcher.corpus)
        return yk_corpus_measure(self->batcher.corpus, rows, places);
    *rows = yk_dataset_rows(self->rows.fields);
    *places = NULL;
    return YK_OK;
}

static yk_status predict(predicting *self, const yk_bayes_input *input)
{
    yk_batcher *batcher = &self->batcher;
    const yk_bayes_model *model = batcher->model;
    yk_memory *memory = self->scorer.memory;
    YK_TRY(yk_bayes_rows_open(batcher->runtime, input, &self->rows));
    YK_TRY(yk_memory_alloc(memory, yk_bayes_count_bytes(model) + (size_t)model->word_bytes,
                           "the model", &self->charge));
    const int64_t entries = self->rows.matrix ? yk_sparse_describe(self->rows.matrix)->entries : 0;
    YK_TRY(yk_bayes_scorer_open(memory, model, entries, &self->scorer));
    const int64_t room =
        yk_min(MOST_SCORE_BYTES, (int64_t)yk_memory_limit(memory) / SCORES_IN_BUDGET);
    batcher->corpus = input->documents;
    batcher->matrix = self->rows.matrix;
    batcher->most_rows =
        yk_max(1, room / ((model->class_count + 1 + FIELDS) * (int64_t)sizeof(double)));
    const yk_forecast forecast = {self,
                                  identify,
                                  measure,
                                  predict_rows,
                                  (const char *const *)model->classes,
                                  model->class_count};
    return yk_forecast_run(batcher->runtime, &forecast, self->sink);
}

yk_status yk_bayes_predict(yk_runtime *runtime, const yk_bayes_model *model,
                           const yk_bayes_input *input, yk_bayes_output output,
                           const yk_prediction_sink *sink)
{
    if (!model || !sink || (unsigned)output > YK_BAYES_JOINT)
        return YK_FAIL(YK_EINVAL, "prediction needs a model, a sink and a yk_bayes_output");
    yk_bayes_model own = {0};
    yk_bayes_input rows = {0};
    YK_TRY(yk_options_copy(&own, sizeof own, model));
    YK_TRY(yk_options_copy(&rows, sizeof rows, input));
    predicting self = {.batcher = {.runtime = runtime, .model = &own},
                       .scorer.memory = yk_runtime_memory(runtime),
                       .output = output,
                       .sink = sink};
    const yk_status status = predict(&self, &rows);
    yk_vocabulary_destroy(self.batcher.vocabulary);
    yk_memory_free(self.scorer.memory, self.charge);
    yk_bayes_scorer_close(&self.scorer);
    yk_sparse_close(self.rows.copy);
    return status;
}
