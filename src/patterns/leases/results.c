/* A logged round has a journal of its own, whose records are its cut, and for each result its parts
 * and then its runs. Of another round, a save keeps a byte for each unit: whether it is absorbed.
 *
 * Both name units by number, and a release that is tuned otherwise may give a unit other rows. It
 * then does a logged round again, and refuses the other kind. */
#include "patterns/leases/results.h"

#include "base/util.h"
#include "io/buffer.h"
#include "patterns/leases/bundle.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RECORD_PART,
    RECORD_RUNS,
    RECORD_CUT
};

typedef struct cut {
    int64_t units, unit_rows;
} cut;

enum {
    QUEUES_IN_A_BUDGET = 8
};

yk_status yk_result_add_run(yk_result *result, yk_units run)
{
    YK_TRY(yk_list_grow((void *)&result->runs, result->run_count, sizeof run));
    result->runs[result->run_count++] = run;
    return YK_OK;
}

yk_status yk_result_add_bundle(yk_result *result, yk_block *bundle)
{
    YK_TRY(yk_list_grow((void *)&result->bundles, result->bundle_count, sizeof(yk_block *)));
    result->bundles[result->bundle_count++] = yk_block_retain(bundle);
    return YK_OK;
}

void yk_result_clear(yk_result *result)
{
    for (int64_t i = 0; i < result->bundle_count; i++)
        yk_block_release(result->bundles[i]);
    free((void *)result->bundles);
    free(result->runs);
    *result = (yk_result){0};
}

static bool keeps_units(const yk_leased_round *round)
{
    return !round->logged && !round->indivisible;
}

static yk_status put_units(yk_journal *journal, const uint8_t *absorbed, cut of)
{
    YK_TRY(yk_journal_put(journal, "unit_rows", YK_ARRAY_I64, &of.unit_rows, 1));
    return yk_journal_put(journal, "absorbed", YK_ARRAY_BYTES, absorbed, of.units);
}

static cut cut_of(const yk_leased_round *round)
{
    return (cut){round->units, round->unit_rows};
}

static yk_status save(void *context, yk_journal *journal)
{
    const yk_results *results = context;
    if (results->absorbed && keeps_units(results->round))
        return put_units(journal, results->absorbed, cut_of(results->round));
    if (results->restored)
        return put_units(journal, results->restored,
                         (cut){results->restored_count, results->restored_rows});
    return YK_OK;
}

yk_status yk_results_open(yk_results *results, yk_memory *memory, yk_cluster *cluster,
                          yk_journal *parent)
{
    *results = (yk_results){.memory = memory, .cluster = cluster, .parent = parent};
    if (!parent)
        return YK_OK;
    yk_journal_options options = YK_JOURNAL_OPTIONS;
    options.name = "leases";
    options.parent = parent;
    options.save = save;
    options.context = results;
    YK_TRY(yk_journal_open(&options, &results->own));
    results->restored_count = yk_journal_count(results->own, "absorbed");
    if (results->restored_count <= 0)
        return YK_OK;
    results->restored = yk_calloc((size_t)results->restored_count, 1);
    if (!results->restored)
        return YK_ENOMEM;
    if (yk_journal_count(results->own, "unit_rows") > 0)
        YK_TRY(yk_journal_get(results->own, "unit_rows", YK_ARRAY_I64, &results->restored_rows, 1));
    return yk_journal_get(results->own, "absorbed", YK_ARRAY_BYTES, results->restored,
                          results->restored_count);
}

yk_status yk_results_finish(const yk_results *results)
{
    return yk_journal_finish(results->own);
}

void yk_results_close(yk_results *results)
{
    yk_journal_close(results->own);
    free(results->restored);
}

static yk_status log_part(void *log, const void *part, size_t bytes)
{
    return yk_journal_append(log, RECORD_PART, part, bytes);
}

static yk_status absorb(const yk_results *results, yk_result *result)
{
    yk_status status = YK_OK;
    for (int64_t i = 0; status == YK_OK && i < result->bundle_count; i++)
        status = results->scribe
                     ? yk_scribe_add(results->scribe, result->bundles[i])
                     : yk_absorb_bundle(results->round, results->cluster, result->bundles[i]);
    for (int64_t i = 0; i < result->run_count; i++)
        memset(results->absorbed + result->runs[i].first, 1, (size_t)result->runs[i].count);
    yk_result_clear(result);
    return status;
}

static yk_status absorb_in_turn(yk_results *results)
{
    for (; results->next < results->round->units; results->next++) {
        yk_result *result = results->waiting[results->next];
        if (!result && !results->absorbed[results->next])
            break;
        results->waiting[results->next] = NULL;
        const yk_status status = result ? absorb(results, result) : YK_OK;
        free(result);
        YK_TRY(status);
    }
    return YK_OK;
}

static yk_status deliver(yk_results *results, yk_result *result)
{
    if (!results->waiting)
        return absorb(results, result);
    yk_result *kept = yk_calloc(1, sizeof *kept);
    if (!kept)
        return YK_ENOMEM;
    *kept = *result;
    *result = (yk_result){0};
    results->waiting[kept->runs[0].first] = kept;
    return absorb_in_turn(results);
}

yk_status yk_results_take(yk_results *results, yk_result *result)
{
    if (results->log) {
        const cut present = cut_of(results->round);
        if (!results->log_has_cut)
            YK_TRY(yk_journal_append(results->log, RECORD_CUT, &present, sizeof present));
        results->log_has_cut = true;
        for (int64_t i = 0; i < result->bundle_count; i++)
            YK_TRY(yk_bundle_use(result->bundles[i], log_part, results->log));
        YK_TRY(yk_journal_append(results->log, RECORD_RUNS, result->runs,
                                 (size_t)result->run_count * sizeof *result->runs));
    }
    return deliver(results, result);
}

static yk_status mismatch(const yk_leased_round *round)
{
    return YK_FAIL(YK_EINPUT,
                   "the checkpoint does not fit the round \"%s\", which has %" PRId64
                   " units; remove its folder to start afresh",
                   round->name, round->units);
}

typedef struct replay {
    yk_results *results;
    yk_lessor *lessor;
    yk_result result;
    bool recut; /* its units are other rows now */
} replay;

static yk_status replay_cut(replay *r, const cut *saved, size_t bytes)
{
    const yk_leased_round *round = r->results->round;
    if (bytes != sizeof *saved)
        return mismatch(round);
    r->recut = saved->unit_rows != round->unit_rows;
    r->results->log_has_cut = !r->recut;
    return r->recut || saved->units == round->units ? YK_OK : mismatch(round);
}

static yk_status replay_runs(replay *r, const yk_units *runs, size_t count)
{
    const yk_leased_round *round = r->results->round;
    for (const yk_units *run = runs; run < runs + count; run++) {
        if (run->first < 0 || run->count < 1 || run->count > round->units - run->first)
            return mismatch(round);
        const int64_t left = yk_lessor_left(r->lessor);
        yk_lessor_skip(r->lessor, *run);
        if (yk_lessor_left(r->lessor) != left - run->count)
            return mismatch(round);
        YK_TRY(yk_result_add_run(&r->result, *run));
    }
    return count > 0 ? deliver(r->results, &r->result) : mismatch(round);
}

static yk_status replay_record(void *context, int64_t key, const void *data, size_t bytes)
{
    replay *r = context;
    if (r->recut)
        return YK_OK;
    if (key == RECORD_CUT)
        return replay_cut(r, data, bytes);
    if (key == RECORD_RUNS)
        return replay_runs(r, data, bytes / sizeof(yk_units));
    yk_block *bundle;
    YK_TRY(yk_bundle_of(r->results->memory, data, bytes, &bundle));
    const yk_status status = yk_result_add_bundle(&r->result, bundle);
    yk_block_release(bundle);
    return status;
}

static yk_status replay_log(yk_results *results, yk_lessor *lessor)
{
    char name[32];
    (void)snprintf(name, sizeof name, "round%" PRId64, results->round->logged);
    yk_journal_options options = YK_JOURNAL_OPTIONS;
    options.name = name;
    options.parent = results->parent;
    YK_TRY(yk_journal_open(&options, &results->log));
    results->log_has_cut = false;
    replay r = {.results = results, .lessor = lessor};
    const yk_status status = yk_journal_replay(results->log, replay_record, &r);
    yk_result_clear(&r.result);
    if (r.recut)
        yk_journal_clear(results->log);
    return status;
}

static yk_status restore_units(yk_results *results, yk_lessor *lessor)
{
    if (results->restored_count != results->round->units ||
        (results->restored_rows && results->restored_rows != results->round->unit_rows))
        return mismatch(results->round);
    for (int64_t unit = 0; unit < results->restored_count; unit++) {
        if (results->restored[unit]) {
            results->absorbed[unit] = 1;
            yk_lessor_skip(lessor, (yk_units){unit, 1});
        }
    }
    free(results->restored);
    results->restored = NULL;
    return YK_OK;
}

yk_status yk_results_begin(yk_results *results, const yk_leased_round *round, yk_lessor *lessor)
{
    results->round = round;
    results->next = 0;
    results->absorbed = yk_calloc((size_t)round->units, 1);
    if (round->ordered)
        results->waiting = yk_calloc((size_t)round->units, sizeof(yk_result *));
    if (!results->absorbed || (round->ordered && !results->waiting))
        return YK_ENOMEM;
    memset(results->absorbed, round->only != NULL, (size_t)round->units);
    for (int64_t i = 0; round->only && i < round->only_count; i++)
        results->absorbed[round->only[i]] = 0;
    if (results->cluster && round->ordered)
        YK_TRY(yk_scribe_start(round, results->cluster,
                               yk_memory_limit(results->memory) / QUEUES_IN_A_BUDGET,
                               &results->scribe));
    if (results->parent && round->logged)
        return replay_log(results, lessor);
    return results->restored && keeps_units(round) ? restore_units(results, lessor) : YK_OK;
}

yk_status yk_results_end(yk_results *results, yk_status status)
{
    if (status == YK_OK)
        status = yk_scribe_drain(results->scribe);
    yk_scribe_stop(results->scribe);
    results->scribe = NULL;
    for (int64_t unit = results->next; results->waiting && unit < results->round->units; unit++) {
        if (results->waiting[unit])
            yk_result_clear(results->waiting[unit]);
        free(results->waiting[unit]);
    }
    free((void *)results->waiting);
    free(results->absorbed);
    results->waiting = NULL;
    results->absorbed = NULL;
    if (status == YK_OK)
        status = yk_journal_finish(results->log);
    yk_journal_close(results->log);
    results->log = NULL;
    return status;
}
