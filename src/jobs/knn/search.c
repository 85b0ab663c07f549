/* A search as a leased job. Its units are runs of queries, each searched in the whole base; or,
 * where the base is the larger part or lies on different disks, runs of the base's rows, which the
 * ranks search for the same batch of queries while the leader merges their lists. */
#include "jobs/knn/search.h"

#include "base/util.h"
#include "jobs/knn/searcher.h"
#include "jobs/names.h"
#include "jobs/ranks.h"
#include "jobs/shortlists.h"
#include "yoke/isa.h"

#include <inttypes.h>

/* A checkpoint names units by their index, so these are part of its format. */
enum {
    FEW_UNITS = 64,
    MANY_UNITS = 1 << 16,
    UNIT_QUERIES = 48,
    BASE_UNIT_VALUES = 1 << 20
};

enum {
    ROWS_PER_MATCH = 64, /* of the base, from which each rank's own k best cost little */
    ROWS_PER_RANK = 4,   /* or this many for each rank: on a few, rank 0 has little to merge */
    PLAN_BY_BASE = 0
};

/* A round's header. It has no queries if those are the units. */
typedef struct query_run {
    int64_t first, count;
} query_run;

typedef struct spread {
    yk_knn_searcher searcher;
    const yk_knn_options *options;
    yk_shortlists lists;
    int64_t unit_queries, unit_rows;
    query_run batch; /* of the round that the worker is in */
} spread;

/* `usual` if that gives neither few nor many units. */
static int64_t unit_size(int64_t total, int64_t usual)
{
    return yk_min(yk_ceil_div(total, FEW_UNITS), yk_max(usual, yk_ceil_div(total, MANY_UNITS)));
}

static yk_status begin(void *context, const void *header, size_t bytes)
{
    (void)bytes;
    spread *self = context;
    yk_knn_searcher *s = &self->searcher;
    self->batch = *(const query_run *)header;
    if (self->batch.count > 0 && !s->has_scanned)
        YK_TRY(yk_pieces_split(&s->all, self->unit_rows));
    /* The leader takes the root of a key only after the merge, since two may have the same. */
    s->job.metric.squared = self->options->squared || self->batch.count > 0;
    return yk_knn_searcher_load(s, self->batch.first,
                                self->batch.count <= s->most ? self->batch.count : 0);
}

/* A rank whose budget cannot hold the leader's batch hands its lists in with each lease. */
static yk_status work(void *context, yk_lease *lease, int64_t first, int64_t count)
{
    spread *self = context;
    yk_knn_searcher *s = &self->searcher;
    query_run queries = self->batch;
    int64_t rows = yk_dataset_rows(s->job.base);
    if (queries.count > 0) {
        const int64_t end = yk_min((first + count) * self->unit_rows, rows);
        rows = end - first * self->unit_rows;
        yk_knn_searcher_narrow(s, end - rows, end);
    } else {
        queries.first = first * self->unit_queries;
        queries.count =
            yk_min(count * self->unit_queries, yk_dataset_rows(s->job.queries) - queries.first);
    }
    s->lease = lease;
    s->pairs = 0;
    s->pairs_wanted = (double)rows * (double)queries.count;
    yk_match_parts parts = {s->job.memory, lease};
    return s->batch.count ? yk_knn_searcher_scan(s)
                          : yk_knn_searcher_run(s, queries.first, queries.count,
                                                &(yk_match_sink){yk_match_parts_write, &parts});
}

/* Each query keeps its k-th key, which bounds the job's whatever becomes of this result. */
static yk_status collect(void *context, yk_lease *lease)
{
    yk_knn_searcher *s = &((spread *)context)->searcher;
    yk_match_parts parts = {s->job.memory, lease};
    YK_TRY(
        yk_knn_batch_deliver(&s->job, &s->batch, &(yk_match_sink){yk_match_parts_write, &parts}));
    for (int64_t query = 0; query < s->batch.count; query++)
        s->batch.queries[query].found = 0;
    return YK_OK;
}

static yk_leased_round round_of(const yk_dataset *dataset, int64_t unit_rows,
                                const query_run *header)
{
    return (yk_leased_round){.size = sizeof(yk_leased_round),
                             .header = header,
                             .header_bytes = sizeof *header,
                             .units = yk_ceil_div(yk_dataset_rows(dataset), unit_rows),
                             .dataset = dataset,
                             .unit_rows = unit_rows,
                             .progress = {.stage = "searching", .unit = "pairs"}};
}

static int64_t pairs_of(const yk_knn_job *job, int64_t queries)
{
    int64_t pairs;
    return __builtin_mul_overflow(yk_dataset_rows(job->base), queries, &pairs) ? INT64_MAX : pairs;
}

static yk_status lead_by_queries(const spread *self, yk_leases *leases)
{
    const yk_knn_job *job = &self->searcher.job;
    yk_leased_round round = round_of(job->queries, self->unit_queries, &(const query_run){0});
    round.most_units = yk_max(1, self->searcher.cheapest / self->unit_queries);
    round.absorb = yk_match_parts_pass_on;
    round.context = (void *)self->lists.sink;
    round.ordered = true;
    round.logged = 1;
    round.progress.total = pairs_of(job, yk_dataset_rows(job->queries));
    return yk_leases_round(leases, &round);
}

/* The merged lists come out of the room for the leader's own batch. */
static yk_status lead_by_base(spread *self, yk_leases *leases)
{
    const yk_knn_searcher *s = &self->searcher;
    yk_shortlists *lists = &self->lists;
    const int64_t total = yk_dataset_rows(s->job.queries);
    const double own = (double)yk_knn_batch_query_bytes(&s->job);
    const double fit = (double)s->most * own / (own + (double)yk_shortlists_row_bytes(lists));
    const int64_t batches = yk_ceil_div(total, yk_clamp((int64_t)fit, 1, s->cheapest));
    const int64_t size = yk_ceil_div(total, batches);
    while (lists->first < total) {
        const query_run batch = {lists->first,
                                 lists->rows ? lists->rows : yk_min(size, total - lists->first)};
        yk_leased_round round = round_of(s->job.base, self->unit_rows, &batch);
        round.pooled = round.cached = true;
        round.progress.total = pairs_of(&s->job, batch.count);
        round.progress.rounds = batches > 1 ? batches : 0;
        round.progress.round = batches > 1 ? batch.first / size + 1 : 0;
        YK_TRY(yk_shortlists_run(lists, batch.count, leases, round));
    }
    return YK_OK;
}

/* With leases of queries each rank packs the whole base, which must be at hand and worth it. */
static bool is_better_by_base(const yk_knn_searcher *s)
{
    const yk_knn_job *job = &s->job;
    const int64_t ranks = yk_ranks_count(job->runtime);
    const int64_t rows = ranks > 1 ? yk_min(ROWS_PER_RANK * ranks, ROWS_PER_MATCH) : ROWS_PER_MATCH;
    return s->share < 1 || !s->resident ||
           yk_dataset_rows(job->base) / job->k / rows > yk_dataset_rows(job->queries);
}

static yk_status lead(void *context, yk_leases *leases)
{
    spread *self = context;
    yk_shortlists *lists = &self->lists;
    YK_TRY(yk_shortlists_resume(lists));
    if (!lists->resumed)
        lists->plan[PLAN_BY_BASE] = is_better_by_base(&self->searcher);
    return lists->plan[PLAN_BY_BASE] ? lead_by_base(self, leases) : lead_by_queries(self, leases);
}

static yk_status state_facts(yk_journal *journal, const yk_knn_job *job)
{
    const yk_key_rule *rule = &job->metric.rule;
    YK_TRY(yk_journal_expect(journal, "-k", "%" PRId64, job->k));
    YK_TRY(yk_journal_expect(journal, "--metric", "%s", yk_metric_spell(rule->kind, rule->p).text));
    YK_TRY(yk_journal_expect(journal, "--squared", "%s", job->metric.squared ? "on" : "off"));
    YK_TRY(yk_journal_expect_rows(journal, "the base", job->base));
    return yk_journal_expect_rows(journal, "the queries", job->self ? NULL : job->queries);
}

static yk_status run(spread *self)
{
    yk_knn_searcher *s = &self->searcher;
    const int64_t queries = yk_dataset_rows(s->job.queries);
    const int ranks = yk_ranks_count(s->job.runtime);
    YK_TRY(yk_shortlists_open(&self->lists, "knn"));
    s->queries = fmax(s->queries, (double)queries / ranks);
    if (ranks == 1 && !self->lists.journal) {
        YK_TRY(yk_knn_searcher_open(s));
        return yk_knn_searcher_run(s, 0, queries, self->lists.sink);
    }
    YK_TRY(state_facts(self->lists.journal, &s->job));
    self->unit_queries = unit_size(queries, UNIT_QUERIES);
    self->unit_rows =
        unit_size(yk_dataset_rows(s->job.base), BASE_UNIT_VALUES / yk_dataset_columns(s->job.base));
    s->leased = true;
    s->share = yk_ranks_share_out(s->job.base) ? 1.0 / ranks : 1;
    YK_TRY(yk_knn_searcher_open(s));
    const yk_leased_job job = {.size = sizeof job,
                               .name = "nearest neighbours",
                               .context = self,
                               .lead = lead,
                               .begin = begin,
                               .work = work,
                               .collect = collect,
                               .journal = self->lists.journal};
    return yk_leases_run(s->job.runtime, &job);
}

/* On success, close the job's metric. */
static yk_status open_job(yk_runtime *runtime, const yk_dataset *base, const yk_dataset *queries,
                          const yk_knn_options *options, yk_knn_job *job)
{
    if (options->k < 1 || options->k > yk_dataset_rows(base))
        return YK_FAIL(YK_EINVAL,
                       "k is %" PRId64 ", but %s has %" PRId64 " rows; choose a k from 1 to that",
                       options->k, yk_dataset_name(base), yk_dataset_rows(base));
    *job = (yk_knn_job){.runtime = runtime,
                        .memory = yk_runtime_memory(runtime),
                        .base = base,
                        .queries = queries ? queries : base,
                        .self = !queries,
                        .k = options->k};
    YK_TRY(yk_rows_match(job->queries, yk_dataset_name(base), yk_dataset_columns(base)));
    YK_TRY(yk_knn_metric_open(job->memory, options, base, job->queries, &job->metric));
    job->layout = yk_knn_metric_layout(&job->metric, YK_INT8, yk_dataset_rows(job->queries));
    return YK_OK;
}

yk_status yk_knn_search_sample(yk_runtime *runtime, const yk_dataset *base,
                               yk_knn_rehearsal *rehearsal, const yk_dataset *queries,
                               const yk_knn_options *options, const yk_match_sink *neighbors)
{
    yk_knn_options own = YK_KNN_OPTIONS;
    YK_TRY(yk_options_copy(&own, sizeof own, options));
    YK_TRY(yk_isa_check());
    if (!neighbors || !neighbors->write)
        return YK_FAIL(YK_EINVAL, "a search needs a sink for its neighbours");
    spread self = {.options = &own,
                   .searcher = {.scale = rehearsal->scale,
                                .share = 1,
                                .queries = (double)rehearsal->queries,
                                .route = rehearsal->route}};
    yk_knn_job *job = &self.searcher.job;
    YK_TRY(open_job(runtime, base, queries, &own, job));
    job->layout = yk_knn_metric_layout(&job->metric, rehearsal->precision,
                                       yk_max(rehearsal->queries, yk_dataset_rows(job->queries)));
    const yk_precision first = job->layout.precision;
    self.lists =
        (yk_shortlists){.memory = job->memory,
                        .sink = neighbors,
                        .k = own.k,
                        .kept = own.k,
                        .descending = job->metric.rule.kind == YK_METRIC_DOT,
                        .roots = job->metric.rule.kind == YK_METRIC_EUCLIDEAN && !own.squared};
    const yk_status status = run(&self);
    rehearsal->spared = self.searcher.spared;
    rehearsal->precision = job->layout.precision;
    rehearsal->refined = job->layout.precision != first;
    yk_knn_searcher_close(&self.searcher);
    yk_knn_metric_close(job->memory, &job->metric);
    return yk_shortlists_close(&self.lists, status);
}

yk_status yk_knn_search(yk_runtime *runtime, const yk_dataset *base, const yk_dataset *queries,
                        const yk_knn_options *options, const yk_match_sink *neighbors)
{
    return yk_knn_search_sample(runtime, base, &(yk_knn_rehearsal){.scale = 1}, queries, options,
                                neighbors);
}

yk_status yk_knn_foresee(yk_runtime *runtime, const yk_dataset *base, const yk_dataset *queries,
                         const yk_knn_options *options, yk_knn_outlook *outlook)
{
    yk_knn_searcher searcher = {.scale = 1, .share = 1, .foreseen = true};
    YK_TRY(open_job(runtime, base, queries, options, &searcher.job));
    searcher.queries = (double)yk_dataset_rows(searcher.job.queries);
    const yk_status status = yk_knn_searcher_open(&searcher);
    if (status == YK_OK)
        *outlook = yk_knn_searcher_outlook(&searcher);
    yk_knn_searcher_close(&searcher);
    yk_knn_metric_close(searcher.job.memory, &searcher.job.metric);
    return status;
}
