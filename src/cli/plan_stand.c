/* Times a job through `on_task`, and sorts each task's time by how it grows with the input. */
#include "cli/plan_stand.h"

#include "base/clock.h"
#include "base/url.h"
#include "base/util.h"
#include "cli/jobs.h"
#include "cli/results.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double cli_cpu_seconds(void)
{
    return yk_clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

static double lap(cli_stand *self)
{
    const double before = self->mark;
    self->mark = self->on_cpu ? cli_cpu_seconds() : yk_clock_seconds();
    return self->mark - before;
}

static void add_at(cli_stand *self, cli_course *course, int64_t index, double seconds)
{
    if (index >= course->capacity) {
        double *larger = realloc(course->seconds, 2 * (size_t)(index + 1) * sizeof *larger);
        self->out_of_memory |= !larger;
        if (!larger)
            return;
        course->seconds = larger;
        course->capacity = 2 * (index + 1);
    }
    while (course->count <= index)
        course->seconds[course->count++] = 0;
    course->seconds[index] += seconds;
}

/* A pass has as many tasks for each piece, in order. One that follows a change of screen lacks its
 * first tasks, so they are counted from the end. */
static void end_pass(cli_stand *self)
{
    const int64_t tasks = self->pass.count;
    for (int64_t i = 0; i < tasks; i++) {
        const int64_t from_end = (tasks - 1 - i) / yk_ceil_div(tasks, self->pieces);
        add_at(self, &self->course, self->pieces - 1 - from_end, self->pass.seconds[i]);
    }
    self->pass.count = 0;
}

static bool is_named(const yk_task_event *event, const char *name)
{
    return !strcmp(event->name, name);
}

static void on_task(void *context, const yk_task_event *event)
{
    cli_stand *self = context;
    double seconds = lap(self);
    if (event->index == 0) {
        const double before = fmax(0, seconds - (event->end - event->start - event->waited));
        self->serial += before;
        seconds -= before;
        end_pass(self);
    }
    if (is_named(event, "label"))
        self->round = 0;
    if (is_named(event, "k-means")) {
        add_at(self, &self->course, self->round, seconds);
    } else if (self->on_cpu && is_named(event, "nearest neighbours")) {
        add_at(self, &self->pass, event->index, seconds);
    } else if (is_named(event, "build tree") || is_named(event, "probe tree") ||
               is_named(event, "join base") || is_named(event, "pack base") ||
               is_named(event, "sketch base")) {
        self->on_base += seconds;
    } else if (is_named(event, "search tree")) {
        self->in_tree += seconds;
    } else if (is_named(event, "move centres")) {
        self->moving += seconds;
    } else if (self->kmeans.init == YK_INIT_SCALABLE && is_named(event, "k-means++")) {
        self->on_centres += seconds;
    } else {
        self->on_rows += seconds;
    }
}

static void on_round(void *context, const yk_kmeans_round *round)
{
    cli_stand *self = context;
    self->round = round->number;
    yk_settling_note(&self->settling, round->number, round->moved);
}

static yk_status borrow(cli_run *run, const cli_excerpt *sample, int64_t first, int64_t rows,
                        yk_dataset **dataset)
{
    return yk_dataset_borrow(run->runtime, yk_row_at(sample->first, first).values,
                             sample->first.single ? YK_BLOCK_F32 : YK_BLOCK_F64, rows,
                             sample->first.columns, dataset);
}

/* Where the job would write a plain file, a draft without a name costs the same to fill, and is
 * gone when it is closed. Anything else, such as a pipe, must not be touched. */
static yk_status open_sink(const char *path, yk_output **sink)
{
    struct stat file;
    const bool plain = path && strcmp(path, "-") != 0 && !yk_is_url(path) &&
                       (lstat(path, &file) ? errno == ENOENT : S_ISREG(file.st_mode));
    yk_output *draft = NULL;
    if (plain && yk_output_open(path, &draft) == YK_OK && !yk_output_temporary(draft)) {
        *sink = draft;
        return YK_OK;
    }
    yk_output_close(draft);
    return yk_output_open("/dev/null", sink);
}

static yk_status open_sinks(cli_run *run)
{
    const cli_settings *settings = run->settings;
    for (cli_role role = CLI_RESULT; role <= CLI_DISTANCES; role++) {
        const char *path = yk_url_name(settings->outputs[role]),
                   *format = path ? strrchr(path, '.') : NULL;
        format = format ? format + 1 : settings->output_format;
        run->outputs[role].npy = format ? !strcasecmp(format, "npy") : !path;
        if (path || role == CLI_RESULT)
            YK_TRY(open_sink(path, &run->outputs[role].file));
    }
    return YK_OK;
}

static yk_status begin(cli_stand *self, cli_run *run, int64_t rows)
{
    yk_runtime_options options = YK_RUNTIME_OPTIONS;
    options.threads = 1;
    options.memory = self->trial->memory;
    options.spill_dir = run->settings->spill_dir;
    options.devices = self->device;
    options.device_memory = run->settings->device_memory;
    options.on_task = on_task;
    options.context = self;
    if (!self->runtime)
        YK_TRY(yk_runtime_create(&options, &self->runtime));
    run->runtime = self->runtime;
    YK_TRY(open_sinks(run));
    YK_TRY(borrow(run, &self->trial->data, 0, rows, &run->data));
    self->pieces = yk_dataset_block_count(run->data);
    self->course.count = self->round = 0;
    self->on_rows = self->on_centres = self->moving = self->serial = 0;
    self->on_base = self->in_tree = 0;
    lap(self);
    return YK_OK;
}

static yk_status end(cli_stand *self, cli_run *run, yk_status status)
{
    self->closing = lap(self);
    end_pass(self);
    for (cli_role role = CLI_RESULT; role <= CLI_DISTANCES; role++)
        yk_output_close(run->outputs[role].file);
    cli_release_data(run);
    if (status == YK_OK && self->out_of_memory)
        return YK_FAIL(YK_ENOMEM, "out of memory while timing the job");
    return status;
}

static yk_status cluster(cli_stand *self, cli_run *run, int64_t rows)
{
    const cli_excerpt *centers = &self->trial->second;
    cli_results results;
    yk_match_sink sink;
    YK_TRY(begin(self, run, rows));
    if (centers->rows)
        YK_TRY(borrow(run, centers, 0, centers->rows, &run->start));
    self->kmeans.centers = run->start;
    self->settling = (yk_settling){.k = self->kmeans.k};
    self->kmeans.on_round = on_round;
    self->kmeans.context = self;
    YK_TRY(cli_begin_labels(run, &results, &sink));
    YK_TRY(yk_kmeans_fit(run->runtime, run->data, &self->kmeans, &sink, &run->model));
    self->converged = run->model->converged;
    return YK_OK;
}

/* k-means keeps memory for each row, and pays for its first touch and for giving it back. So the
 * CPU starts afresh. */
yk_status cli_stand_cluster(cli_stand *stand, int64_t rows)
{
    cli_run run = {.settings = stand->trial->settings};
    const yk_status status = end(stand, &run, cluster(stand, &run, rows));
    if (stand->on_cpu) {
        lap(stand);
        yk_runtime_destroy(stand->runtime);
        stand->runtime = NULL;
        stand->closing += lap(stand);
    }
    return status;
}

static yk_status search(cli_stand *self, cli_run *run, int64_t rows, int64_t first, int64_t queries)
{
    yk_knn_options options;
    cli_results results;
    yk_match_sink sink;
    YK_TRY(begin(self, run, rows));
    YK_TRY(cli_knn_options(run->settings, &options));
    YK_TRY(borrow(run, &self->trial->second, first, queries, &run->queries));
    YK_TRY(cli_begin_neighbors(run, &results, &sink));
    self->rehearsal.scale = (double)self->trial->data.of_rows / (double)rows;
    self->rehearsal.queries = self->trial->second.of_rows;
    return yk_knn_search_sample(run->runtime, run->data, &self->rehearsal, run->queries, &options,
                                &sink);
}

yk_status cli_stand_search(cli_stand *stand, int64_t rows, int64_t first_query, int64_t queries)
{
    cli_run run = {.settings = stand->trial->settings};
    const yk_status status = end(stand, &run, search(stand, &run, rows, first_query, queries));
    stand->serial += stand->closing;
    return status;
}

void cli_stand_release(cli_stand *stand)
{
    yk_runtime_destroy(stand->runtime);
    free(stand->course.seconds);
    free(stand->pass.seconds);
}
