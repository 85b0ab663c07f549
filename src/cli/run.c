/* What comes before and after every command: the runtime, its messages, and the common report. */
#include "cli/run.h"

#include "base/clock.h"
#include "cli/outputs.h"
#include "yoke/kernels.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

/* Messages and progress share standard error, and may come from two threads at once. */
static pthread_mutex_t screen = PTHREAD_MUTEX_INITIALIZER;

static void on_message(void *context, yk_message_level level, const char *text)
{
    cli_run *run = context;
    if (level == YK_NOTE && run->settings->quiet)
        return;
    pthread_mutex_lock(&screen);
    cli_progress_erase(&run->progress);
    cli_line(stderr, "yoke: %s: %s", level == YK_NOTE ? "note" : "warning", text);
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
    cli_progress_pause(&run->progress);
    pthread_mutex_unlock(&screen);
}

static yk_status check_devices(const char *list)
{
    while (list) {
        const int length = (int)strcspn(list, ",");
        if (length != 3 || strncmp(list, "cpu", 3) != 0)
            return YK_FAIL(
                YK_EINVAL,
                "--devices: device '%.*s' not found; 'yoke devices' lists those there are", length,
                list);
        list = list[length] ? list + length + 1 : NULL;
    }
    return YK_OK;
}

static yk_status start(cli_run *run)
{
    const cli_settings *settings = run->settings;
    if (settings->command->check)
        YK_TRY(settings->command->check(settings));
    YK_TRY(yk_kernel_check());
    YK_TRY(check_devices(settings->devices));
    if (settings->threads > INT_MAX)
        return YK_FAIL(YK_EINVAL, "--threads %lld is too many", (long long)settings->threads);
    cli_progress_start(&run->progress, !settings->quiet);
    yk_runtime_options options = YK_RUNTIME_OPTIONS;
    options.threads = (int)settings->threads;
    options.memory = settings->memory;
    options.spill_dir = settings->spill_dir;
    options.policy = settings->policy;
    options.on_message = on_message;
    options.on_progress = run->progress.enabled ? on_progress : NULL;
    options.context = run;
    YK_TRY(yk_runtime_create(&options, &run->runtime));
    return settings->command->bit & CLI_JOBS ? cli_open_outputs(run) : YK_OK;
}

yk_status cli_execute(const cli_settings *settings)
{
    cli_run run = {.settings = settings, .started = yk_clock_seconds()};
    yk_status status = start(&run);
    if (status == YK_OK)
        status = settings->command->run(&run);
    if (run.json.depth)
        cli_json_close(&run.json, '}');
    cli_progress_stop(&run.progress);
    cli_close_outputs(&run);
    yk_dataset_close(run.start);
    yk_dataset_close(run.queries);
    yk_dataset_close(run.data);
    yk_kmeans_model_free(run.start_model);
    yk_kmeans_model_free(run.model);
    yk_runtime_destroy(run.runtime);
    return status;
}

cli_words cli_elapsed(const cli_run *run)
{
    return cli_duration(fmax(yk_clock_seconds() - run->started, 0.001));
}

static int64_t dropped_rows(const yk_dataset *dataset)
{
    return dataset ? yk_dataset_source_row_count(dataset) - yk_dataset_rows(dataset) : 0;
}

bool cli_report(cli_run *run)
{
    cli_describe_outputs(run);
    if (!run->settings->json)
        return false;
    yk_runtime_stats stats = {.size = sizeof stats};
    yk_runtime_read_stats(run->runtime, &stats);
    cli_json *json = &run->json;
    cli_json_open(json, NULL, '{');
    cli_json_text(json, "command", run->settings->command->name);
    cli_json_number(json, "seconds", yk_clock_seconds() - run->started);
    cli_json_open(json, "devices", '[');
    cli_json_open(json, NULL, '{');
    cli_json_text(json, "name", "cpu");
    cli_json_integer(json, "tasks", stats.tasks);
    cli_json_integer(json, "bytes_moved", 0); /* the CPU works where the data is */
    cli_json_close(json, '}');
    cli_json_close(json, ']');
    cli_json_integer(json, "threads", yk_runtime_lanes(run->runtime));
    cli_json_text(json, "kernels", yk_kernel_level());
    cli_json_integer(json, "memory", (int64_t)yk_memory_limit(yk_runtime_memory(run->runtime)));
    cli_json_integer(json, "peak_memory", (int64_t)stats.peak_memory);
    cli_json_integer(json, "spilled_bytes", (int64_t)stats.spilled_bytes);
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
