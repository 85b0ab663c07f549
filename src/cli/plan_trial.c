/* Times a job on a sample through `on_task`, and scales each part of the time by its own law. */
#include "cli/plan_trial.h"

#include "base/clock.h"
#include "base/util.h"
#include "cli/jobs.h"
#include "cli/results.h"

#include <math.h>
#include <string.h>

enum {
    REPEATS = 3,
    KEPT_ROUNDS = 512,
    FIRST_ROUNDS = 2,
    BASE_STEP = 4, /* between the three sizes of a base */
    QUERY_STEP = 8 /* between the two numbers of queries */
};

static const double repeat_seconds = 0.8; /* no trial is begun again after this long */
static const double settling_power = 0.3; /* of the rows; found by trying */

/* Where the time of one trial went. */
typedef struct tally {
    double on_rows, on_centres;   /* in tasks whose number grows with the rows, and in the others */
    double serial;                /* between one pass over the data and the next */
    double of_round[KEPT_ROUNDS]; /* part of `on_rows`, summed over the restarts */
    int64_t round, rounds;        /* of this restart, and of the longest */
    bool converged;
} tally;

typedef struct stand {
    const cli_trial *trial;
    const char *device;
    bool on_cpu;
    yk_kmeans_options kmeans;
    yk_runtime *runtime;
    double mark; /* up to which time has been counted */
    tally tally;
} stand;

double cli_cpu_seconds(void)
{
    return yk_clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

static double lap(stand *self)
{
    const double before = self->mark;
    self->mark = self->on_cpu ? cli_cpu_seconds() : yk_clock_seconds();
    return self->mark - before;
}

static void on_task(void *context, const yk_task_event *event)
{
    stand *self = context;
    tally *sums = &self->tally;
    double seconds = lap(self);
    if (event->index == 0) {
        const double before = fmax(0, seconds - (event->end - event->start - event->waited));
        sums->serial += before;
        seconds -= before;
    }
    if (!strcmp(event->name, "label"))
        sums->round = 0;
    if (!strcmp(event->name, "k-means")) {
        sums->round += event->index == 0;
        sums->rounds = yk_max(sums->rounds, sums->round);
        sums->of_round[yk_clamp(sums->round, 1, KEPT_ROUNDS) - 1] += seconds;
    }
    const bool among_candidates =
        self->kmeans.init == YK_INIT_SCALABLE && !strcmp(event->name, "k-means++");
    if (among_candidates || !strcmp(event->name, "move centres"))
        sums->on_centres += seconds;
    else
        sums->on_rows += seconds;
}

static yk_status borrow(cli_run *run, const cli_excerpt *sample, int64_t rows, yk_dataset **dataset)
{
    return yk_dataset_borrow(run->runtime, sample->first.values,
                             sample->first.single ? YK_BLOCK_F32 : YK_BLOCK_F64, rows,
                             sample->first.columns, dataset);
}

/* Results are formatted as the job would, and thrown away. */
static yk_status open_sinks(cli_run *run)
{
    const cli_settings *settings = run->settings;
    for (cli_role role = CLI_RESULT; role <= CLI_DISTANCES; role++) {
        const char *path = settings->outputs[role], *format = path ? strrchr(path, '.') : NULL;
        format = format ? format + 1 : settings->output_format;
        run->outputs[role].npy = format ? !strcasecmp(format, "npy") : !path;
        if (path || role == CLI_RESULT)
            YK_TRY(yk_output_open("/dev/null", &run->outputs[role].file));
    }
    return YK_OK;
}

static yk_status cluster(stand *self, cli_run *run)
{
    const cli_excerpt *centers = &self->trial->second;
    cli_results results;
    yk_match_sink sink;
    if (centers->rows)
        YK_TRY(borrow(run, centers, centers->rows, &run->start));
    self->kmeans.centers = run->start;
    YK_TRY(cli_begin_labels(run, &results, &sink));
    YK_TRY(yk_kmeans_fit(run->runtime, run->data, &self->kmeans, &sink, &run->model));
    self->tally.converged = run->model->converged;
    return YK_OK;
}

static yk_status search(const stand *self, cli_run *run, int64_t queries)
{
    yk_knn_options options;
    cli_results results;
    yk_match_sink sink;
    YK_TRY(cli_knn_options(run->settings, &options));
    YK_TRY(borrow(run, &self->trial->second, queries, &run->queries));
    YK_TRY(cli_begin_neighbors(run, &results, &sink));
    return yk_knn_search(run->runtime, run->data, run->queries, &options, &sink);
}

static yk_status work(stand *self, cli_run *run, int64_t rows, int64_t queries)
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
    YK_TRY(borrow(run, &self->trial->data, rows, &run->data));
    self->tally = (tally){0};
    lap(self);
    YK_TRY(queries ? search(self, run, queries) : cluster(self, run));
    self->tally.serial += lap(self);
    return YK_OK;
}

/* The CPU gets a new runtime each time, since a job pays for its first touch of memory. */
static yk_status try_once(stand *self, int64_t rows, int64_t queries)
{
    cli_run run = {.settings = self->trial->settings};
    const yk_status status = work(self, &run, rows, queries);
    for (cli_role role = CLI_RESULT; role <= CLI_DISTANCES; role++)
        yk_output_close(run.outputs[role].file);
    cli_release_data(&run);
    if (self->on_cpu) {
        yk_runtime_destroy(self->runtime);
        self->runtime = NULL;
    }
    return status;
}

static double total_of(const tally *sums)
{
    return sums->on_rows + sums->on_centres + sums->serial;
}

static yk_status try_best(stand *self, int64_t rows, int64_t queries, tally *best)
{
    double spent = 0;
    for (int i = 0; i < REPEATS && spent < repeat_seconds; i++) {
        YK_TRY(try_once(self, rows, queries));
        spent += total_of(&self->tally);
        if (i == 0 || total_of(&self->tally) < total_of(best))
            *best = self->tally;
    }
    return YK_OK;
}

static int64_t fitted_rows(const cli_trial *trial)
{
    const int64_t sample = trial->settings->sample;
    return sample ? yk_min(sample, trial->data.of_rows) : trial->data.of_rows;
}

/* What round `index`, from 0, took. Those past the last that was kept share its place. */
static double round_seconds(const tally *sums, int64_t index)
{
    index = yk_clamp(index, 0, yk_max(sums->rounds - 1, 0));
    return index < KEPT_ROUNDS - 1
               ? sums->of_round[index]
               : sums->of_round[KEPT_ROUNDS - 1] / (double)(sums->rounds - KEPT_ROUNDS + 1);
}

/* Rounds get cheaper as the centres come to rest, which a sample's do sooner. So after its first
 * rounds, the whole is taken to follow the sample's course more slowly. */
static yk_status scale_kmeans(stand *self, cli_effort *effort)
{
    const cli_trial *trial = self->trial;
    const int64_t rows = yk_min(trial->data.rows, fitted_rows(trial));
    const double scale = (double)fitted_rows(trial) / (double)rows;
    tally sums = {0};
    YK_TRY(try_best(self, rows, 0, &sums));
    const double slower = pow(scale, settling_power);
    const int64_t rounds = sums.converged && self->kmeans.tol == 0
                               ? llround((double)sums.rounds * slower)
                               : sums.rounds;
    effort->rounds = yk_clamp(rounds, 1, self->kmeans.max_iter);
    double on_rows = sums.on_rows;
    for (int64_t i = FIRST_ROUNDS; i < effort->rounds; i++) {
        on_rows +=
            round_seconds(&sums, FIRST_ROUNDS + (int64_t)((double)(i - FIRST_ROUNDS) / slower));
        on_rows -= i < sums.rounds ? round_seconds(&sums, i) : 0;
    }
    effort->shared = on_rows * scale + sums.on_centres;
    effort->serial = sums.serial;
    if (fitted_rows(trial) < trial->data.of_rows) /* labelling all is like a first round */
        effort->shared += sums.of_round[0] * (double)trial->data.of_rows / (double)rows;
    return YK_OK;
}

/* A search costs something for the base, and something for each query. */
static yk_status scale_queries(stand *self, int64_t rows, cli_effort *effort)
{
    const cli_excerpt *queries = &self->trial->second;
    const int64_t few = yk_ceil_div(queries->rows, QUERY_STEP);
    tally large = {0}, small = {0};
    YK_TRY(try_best(self, rows, queries->rows, &large));
    double beyond = 0;
    if (queries->rows < queries->of_rows) {
        YK_TRY(try_best(self, rows, few, &small));
        beyond = (double)(queries->of_rows - queries->rows) / (double)(queries->rows - few);
    }
    effort->shared = large.on_rows + beyond * fmax(0, large.on_rows - small.on_rows);
    effort->serial = large.serial + beyond * fmax(0, large.serial - small.serial);
    return YK_OK;
}

/* Thresholds tighten as the base goes by, so a scan of n rows costs a + b n + c log n. Three sizes,
 * each BASE_STEP times the last, give all three. */
static yk_status scale_search(stand *self, cli_effort *effort)
{
    const cli_excerpt *base = &self->trial->data;
    YK_TRY(scale_queries(self, base->rows, effort));
    if (base->rows == base->of_rows)
        return YK_OK;
    cli_effort middle, least;
    YK_TRY(scale_queries(self, base->rows / BASE_STEP, &middle));
    YK_TRY(scale_queries(self, base->rows / BASE_STEP / BASE_STEP, &least));
    const double upper = fmax(0, effort->shared - middle.shared);
    const double lower = middle.shared - least.shared;
    const double per_step = fmin(upper, fmax(0, (BASE_STEP * lower - upper) / (BASE_STEP - 1)));
    const double linear = (upper - per_step) * BASE_STEP / (BASE_STEP - 1);
    const double scale = (double)base->of_rows / (double)base->rows;
    effort->shared += linear * (scale - 1) + per_step * log(scale) / log(BASE_STEP);
    return YK_OK;
}

/* Starting the driver and building the kernels is what a first small run takes beyond a second. */
static yk_status warm_up(stand *self, bool searches, cli_effort *effort)
{
    const cli_trial *trial = self->trial;
    const int64_t rows = yk_max(trial->k, trial->data.rows / BASE_STEP);
    double seconds[2];
    for (int i = 0; i < 2; i++) {
        const double start = yk_clock_seconds();
        YK_TRY(try_once(self, rows, searches ? trial->second.rows : 0));
        seconds[i] = yk_clock_seconds() - start;
    }
    effort->start = fmax(0, seconds[0] - seconds[1]);
    return YK_OK;
}

yk_status cli_trial_run(const cli_trial *trial, const char *device, cli_effort *effort)
{
    const bool searches = trial->settings->command->bit & CLI_SEARCH;
    stand self = {.trial = trial, .device = device, .on_cpu = !strcmp(device, "cpu")};
    self.kmeans = cli_kmeans_options(trial->settings);
    self.kmeans.k = trial->k;
    self.kmeans.sample = 0;
    if (self.kmeans.init == YK_INIT_AUTO) /* as for the whole input, not the sample */
        self.kmeans.init =
            yk_kmeans_auto_init(fitted_rows(trial), trial->data.first.columns, trial->k);
    *effort = (cli_effort){0};
    yk_status status = self.on_cpu ? YK_OK : warm_up(&self, searches, effort);
    if (status == YK_OK)
        status = searches ? scale_search(&self, effort) : scale_kmeans(&self, effort);
    yk_runtime_destroy(self.runtime);
    return status;
}
