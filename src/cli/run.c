/* What comes before and after every command: the runtime, its messages, and the common report. */
#include "cli/run.h"

#include "base/clock.h"
#include "base/util.h"
#include "cli/census.h"
#include "cli/energy.h"
#include "cli/governing.h"
#include "cli/mapped.h"
#include "cli/observe.h"
#include "cli/outputs.h"
#include "cli/relay.h"
#include "cli/report/roster.h"
#include "cli/saving.h"
#include "cli/signals.h"
#include "cluster/launcher.h"
#include "yoke/isa.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>

enum {
    LINE_BYTES = 8192,
    REMEMBERED_MESSAGES = 256,
    LISTED_RANKS = 8 /* more get one line in the summary */
};

/* Messages and progress share standard error, and may come from two threads at once. */
static pthread_mutex_t screen = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool hushed;

void cli_tell(const cli_run *run, const char *format, ...)
{
    if (!cli_leads() || hushed)
        return;
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&screen);
    cli_progress_erase(run->batch ? &run->batch->progress : (cli_progress *)&run->progress);
    if (yk_job_name())
        cli_line(stderr, "[%s] %s", yk_job_name(), line);
    else
        cli_line(stderr, "%s", line);
    pthread_mutex_unlock(&screen);
}

static bool is_repeat(const char *text)
{
    static size_t shown[REMEMBERED_MESSAGES];
    const size_t hash =
        cli_hash_name(text) * 31 + cli_hash_name(yk_job_name() ? yk_job_name() : "");
    pthread_mutex_lock(&screen);
    const bool repeat = shown[hash % REMEMBERED_MESSAGES] == hash;
    shown[hash % REMEMBERED_MESSAGES] = hash;
    pthread_mutex_unlock(&screen);
    return repeat;
}

void cli_show_message(const cli_run *run, yk_message_level level, const char *source,
                      const char *text)
{
    if ((level != YK_LEVEL_NOTE || !run->settings->quiet) && !(cli_cluster() && is_repeat(text)))
        cli_tell(run, "yoke: %s: %s%s", level == YK_LEVEL_NOTE ? "note" : "warning", source, text);
}

static void on_message(void *context, yk_message_level level, const char *text)
{
    const cli_run *run = context;
    if (cli_leads()) {
        cli_show_message(run, level, "", text);
        return;
    }
    pthread_mutex_lock(&screen);
    if (run->relay)
        cli_relay_message(run->relay, level, text);
    pthread_mutex_unlock(&screen);
}

void cli_protect_result(cli_run *run)
{
    if (!yk_launcher_find().mixes_streams)
        return;
    cli_progress_stop(&run->progress);
    CLI_SAY(run, "yoke: note: no more messages follow, since Open MPI 5 can mix them into a result "
                 "on standard output; name a file with -o to have them");
    hushed = true;
}

void cli_set_relay(cli_run *run, cli_relay *relay)
{
    pthread_mutex_lock(&screen);
    run->relay = relay;
    pthread_mutex_unlock(&screen);
}

void cli_send_level(cli_run *run, const cli_level *level)
{
    pthread_mutex_lock(&screen);
    if (run->relay)
        cli_relay_level(run->relay, level);
    pthread_mutex_unlock(&screen);
}

static void on_progress(void *context, const yk_progress *progress)
{
    pthread_mutex_lock(&screen);
    cli_progress_update(&((cli_run *)context)->progress, progress);
    pthread_mutex_unlock(&screen);
}

void cli_pause_progress(cli_run *run)
{
    pthread_mutex_lock(&screen);
    cli_progress_pause(run->batch ? &run->batch->progress : &run->progress);
    pthread_mutex_unlock(&screen);
}

static yk_status make_runtime(cli_run *run)
{
    const cli_settings *settings = run->settings;
    YK_TRY(yk_isa_check());
    if (settings->threads > INT_MAX)
        return YK_FAIL(YK_EINVAL, "--threads %lld is too many", (long long)settings->threads);
    cli_progress_start(&run->progress, !settings->quiet && cli_leads(), settings->progress);
    yk_runtime_options options = YK_RUNTIME_OPTIONS;
    options.threads = (int)settings->threads;
    options.memory = settings->memory;
    options.spill_dir = settings->spill_dir;
    options.policy = settings->policy;
    const unsigned bit = settings->command->bit;
    options.devices = bit & CLI_RUNNERS && !(bit & CLI_PLAN) ? settings->devices : "cpu";
    options.device_memory = settings->device_memory;
    options.on_message = on_message;
    options.on_progress = run->progress.enabled ? on_progress : NULL;
    options.on_task = cli_is_observed(settings) ? cli_observe_task : NULL;
    options.context = run;
    options.cluster = cli_spreads(settings) ? cli_cluster() : NULL;
    run->born = yk_clock_seconds();
    return yk_runtime_create(&options, &run->runtime);
}

static void point_out_waste(const cli_run *run)
{
    const cli_settings *settings = run->settings;
    const yk_launcher launcher = yk_launcher_find();
    if (cli_cluster() && !cli_spreads(settings) && settings->command->bit & CLI_RUNNERS)
        yk_runtime_say(run->runtime, YK_LEVEL_NOTE, "%s runs on rank 0 alone",
                       settings->command->name);
    if (!run->batch && launcher.name && settings->threads != 1 && yk_launcher_has_pinned())
        yk_runtime_say(run->runtime, YK_LEVEL_WARNING,
                       "%s has pinned this rank to one core; give it %s for more, or give yoke "
                       "--threads 1 if that is meant",
                       launcher.name, launcher.unpin);
}

static yk_status start(cli_run *run)
{
    const cli_settings *settings = run->settings;
    if (settings->command->check)
        YK_TRY(settings->command->check(settings));
    if (settings->command->bit & CLI_REMOTE) /* the server forks, so nothing else may be started */
        return YK_OK;
    if (!run->batch)
        YK_TRY(make_runtime(run));
    cli_energy_recover(run);
    if (settings->command->bit & CLI_PLAN) /* it writes none of its job's outputs */
        return YK_OK;
    if (settings->command->bit & (CLI_JOBS | CLI_GRAPH) || cli_is_observed(settings))
        YK_TRY(cli_open_outputs(run));
    YK_TRY(cli_saving_start(run));
    YK_TRY(cli_observe_start(run));
    YK_TRY(cli_energy_start(run));
    YK_TRY(cli_relay_start(run));
    YK_TRY(cli_governor_start(run));
    point_out_waste(run);
    return YK_OK;
}

void cli_release_data(cli_run *run)
{
    if (run->weights)
        yk_memory_free(yk_runtime_memory(run->runtime), run->weights);
    run->weights = NULL;
    yk_dataset_close(run->clusters);
    yk_dataset_close(run->start);
    yk_dataset_close(run->queries);
    yk_dataset_close(run->data);
    yk_corpus_close(run->corpus);
    run->corpus = NULL;
    yk_sparse_close(run->matrix);
    run->matrix = NULL;
    yk_kmeans_model_free(run->start_model);
    yk_kmeans_model_free(run->model);
    yk_scorer_destroy(run->scorer);
    run->scorer = NULL;
    run->clusters = run->start = run->queries = run->data = NULL;
    run->start_model = run->model = NULL;
}

/* Before anything is closed, since that may wait for the other ranks. A rank that was only
 * cancelled learns why. */
static yk_status share_failure(const cli_run *run, yk_status status)
{
    yk_cluster *cluster = run->runtime ? yk_runtime_cluster(run->runtime) : NULL;
    return cluster && yk_cluster_fail(cluster, status) != YK_OK ? yk_cluster_check(cluster)
                                                                : status;
}

static yk_status execute(cli_run *run)
{
    run->started = yk_clock_seconds();
    yk_status status = start(run);
    if (status == YK_OK)
        status = run->settings->command->run(run);
    if (status != YK_OK && status != YK_EPIPE && cli_mapped.check() != YK_OK)
        status = YK_EINPUT; /* which is the likelier cause */
    if (run->json.depth)
        cli_json_close(&run->json, '}');
    const bool finished = status == YK_OK;
    status = cli_relay_end(run, share_failure(run, status));
    if (finished && status != YK_OK)
        cli_tell(run, "yoke: note: the job had finished before the failure below, and its results "
                      "are written in full");
    cli_progress_stop(&run->progress);
    status = cli_observe_end(run, status);
    cli_governor_end(run);
    cli_saving_end(run, status);
    cli_close_outputs(run);
    yk_pipeline_destroy(run->pipeline);
    cli_release_data(run);
    cli_energy_end(run);
    if (!run->batch)
        yk_runtime_destroy(run->runtime);
    return status;
}

yk_status cli_execute(const cli_settings *settings)
{
    if (!cli_leads() && !cli_spreads(settings)) {
        if (settings->checkpoint)
            cli_signals_await_leader();
        return YK_OK;
    }
    return execute(&(cli_run){.settings = settings});
}

yk_status cli_execute_within(cli_run *batch, const cli_settings *settings, FILE *summary)
{
    return execute(&(cli_run){
        .settings = settings, .batch = batch, .runtime = batch->runtime, .json.file = summary});
}

cli_words cli_elapsed(const cli_run *run)
{
    return cli_duration(fmax(yk_clock_seconds() - run->started, 0.001));
}

static int64_t dropped_rows(const yk_dataset *dataset)
{
    return dataset ? yk_dataset_source_row_count(dataset) - yk_dataset_rows(dataset) : 0;
}

static void describe_device(const cli_run *run, const char *name, const yk_device_stats *device)
{
    const cli_words tasks = cli_count(device->tasks, "task");
    if (device->bytes_sent == 0)
        CLI_SAY(run, "  %s ran %s", name, tasks.text);
    else
        CLI_SAY(run, "  %s ran %s, with %s sent to it and %s read back", name, tasks.text,
                cli_bytes((double)device->bytes_sent).text,
                cli_bytes((double)device->bytes_received).text);
}

/* Says who did the work, unless that was one CPU alone. */
static void describe_devices(const cli_run *run, const cli_census *all, const yk_cluster *cluster)
{
    const int size = yk_cluster_size(cluster);
    if (!cluster && all->device_count == yk_runtime_uses_cpu(run->runtime))
        return;
    int64_t fewest = INT64_MAX, most = 0;
    for (int rank = 0; rank < size; rank++) {
        const cli_census *own = &all[rank];
        fewest = yk_min(fewest, own->stats.tasks);
        most = yk_max(most, own->stats.tasks);
        for (int i = 0; size <= LISTED_RANKS && i < own->device_count; i++)
            describe_device(run, cli_device_on(cluster, rank, own->devices[i].name).text,
                            &own->devices[i].stats);
    }
    if (size > LISTED_RANKS)
        CLI_SAY(run, "  %d ranks ran %s to %s each", size, cli_number(fewest).text,
                cli_count(most, "task").text);
}

bool cli_report_runtime(cli_run *run)
{
    if (!cli_leads())
        return false;
    const cli_census *all = run->relay ? cli_relay_census(run->relay) : NULL;
    const yk_cluster *cluster = all ? cli_cluster() : NULL;
    cli_census own;
    if (!all) {
        cli_census_count(run->runtime, &own);
        all = &own;
    }
    if (!run->batch)
        describe_devices(run, all, cluster);
    cli_energy_describe(run);
    cli_governor_describe(run);
    if (!run->settings->json)
        return false;
    cli_json *json = &run->json;
    cli_json_open(json, NULL, '{');
    cli_json_text(json, "command", run->settings->command->name);
    cli_json_number(json, "seconds", yk_clock_seconds() - run->started);
    cli_saving_report(run);
    if (run->batch)
        return true;
    cli_census_report(all, cluster, json);
    if (cli_energy_usage(run))
        cli_usage_report(cli_energy_usage(run), json);
    cli_governor_report(run);
    cli_json_text(json, "kernels", yk_isa_name());
    return true;
}

bool cli_report(cli_run *run)
{
    const bool wanted = cli_report_runtime(run);
    cli_describe_outputs(run);
    if (!wanted || !run->data)
        return wanted;
    cli_json *json = &run->json;
    cli_json_integer(json, "rows", yk_dataset_rows(run->data));
    cli_json_integer(json, "columns", yk_dataset_columns(run->data));
    cli_json_integer(json, "dropped_rows", dropped_rows(run->data));
    if (run->settings->command->bit & CLI_KNN) {
        const yk_dataset *queries = run->queries ? run->queries : run->data;
        cli_json_integer(json, "queries", yk_dataset_rows(queries));
        cli_json_integer(json, "dropped_queries", dropped_rows(queries));
    }
    return true;
}
