/* Profiles a job on this machine: its storage, its reading, and a trial on each kind of device. */
#include "cli/plan.h"

#include "base/util.h"
#include "cli/jobs.h"
#include "cli/plan_trial.h"
#include "jobs/knn/search.h"
#include "jobs/rows.h"

#include <math.h>
#include <string.h>

#define MIB 1048576.0

enum {
    SAMPLE_SHARE = 8,        /* of the rows or the queries */
    SAMPLE_BYTES = 32 << 20, /* the most, unless k wants more */
    LARGE_BYTES = 128 << 20, /* enough pieces to show the course of a search */
    FEWEST_ROWS = 16384,
    ROWS_PER_K = 64,
    AMPLE_ROWS_PER_K = 256, /* with fewer, centres come to rest sooner than the whole's */
    TASKS_PER_CORE = 12,    /* the fewest that the jobs cut a pass into */
    FEWEST_QUERIES = 768,
    MOST_QUERIES = 3072,
    TIMED_BLOCKS = 32
};

/* What reading the whole input once takes on the CPU: parsing, or mapping and decoding. */
typedef struct loading {
    double opening, blocks; /* seconds */
    double bytes;           /* in memory */
    int64_t splits;
    yk_knn_outlook alone, crowded; /* of a search, on one core and on all */
} loading;

static void add_gpu(cli_survey *survey, const char *name)
{
    if (survey->profile.gpus < CLI_MOST_GPUS && strcmp(name, "cpu") != 0)
        snprintf(survey->gpus[survey->profile.gpus++], CLI_DEVICE_NAME_BYTES, "%s", name);
}

static yk_status find_named_gpus(const char *devices, cli_survey *survey)
{
    yk_runtime_options options = YK_RUNTIME_OPTIONS;
    options.devices = devices;
    yk_runtime *runtime;
    YK_TRY(yk_runtime_create(&options, &runtime));
    yk_device_stats device = {.size = sizeof device};
    for (int i = 0; yk_runtime_read_device(runtime, i, &device); i++)
        add_gpu(survey, device.name);
    yk_runtime_destroy(runtime);
    return YK_OK;
}

static yk_status find_gpus(cli_survey *survey)
{
    yk_device_list *list;
    YK_TRY(yk_device_list_create(&list));
    const yk_device_info *device;
    for (int i = 0; (device = yk_device_list_at(list, i)); i++) {
        if (device->gpu && !device->same_as && !device->problem)
            add_gpu(survey, device->name);
    }
    yk_device_list_destroy(list);
    return YK_OK;
}

static yk_status time_blocks(const yk_dataset *data, loading *load)
{
    load->splits = yk_dataset_block_count(data);
    const int64_t step = yk_ceil_div(load->splits, TIMED_BLOCKS);
    const double start = cli_cpu_seconds();
    double timed = 0;
    for (int64_t i = 0; i < load->splits; i++) {
        yk_block *block = yk_dataset_block(data, i);
        const size_t bytes = yk_block_describe(block)->bytes;
        load->bytes += (double)bytes;
        if (i % step)
            continue;
        const void *values;
        YK_TRY(yk_block_pin(block, &values));
        for (size_t at = 0; at < bytes; at += CLI_PAGE_BYTES)
            (void)((const volatile char *)values)[at];
        yk_block_unpin(block);
        timed += (double)bytes;
    }
    load->blocks = (cli_cpu_seconds() - start) * load->bytes / timed;
    return YK_OK;
}

/* The more cores, the more slices the queries are cut into, and each may pack the base anew. */
static yk_status count_packings(const cli_run *run, const yk_knn_options *knn, loading *load)
{
    YK_TRY(yk_knn_foresee(run->runtime, run->data, run->queries, knn, &load->crowded));
    yk_runtime_options options = YK_RUNTIME_OPTIONS;
    options.threads = 1;
    options.devices = "cpu";
    options.memory = yk_memory_limit(yk_runtime_memory(run->runtime));
    yk_runtime *alone;
    YK_TRY(yk_runtime_create(&options, &alone));
    const yk_status status = yk_knn_foresee(alone, run->data, run->queries, knn, &load->alone);
    yk_runtime_destroy(alone);
    return status;
}

static yk_status open_inputs(cli_run *run, cli_trial *trial, loading *load)
{
    const double start = cli_cpu_seconds();
    yk_kmeans_options kmeans = {.k = run->settings->k};
    yk_knn_options knn;
    const bool searches = run->settings->command->bit & CLI_SEARCH;
    YK_TRY(searches ? cli_knn_prepare(run, &knn) : cli_kmeans_prepare(run, &kmeans));
    load->opening = cli_cpu_seconds() - start;
    trial->k = kmeans.k;
    const char *name = yk_dataset_name(run->data);
    const int64_t rows = yk_dataset_rows(run->data);
    const int64_t most = kmeans.sample ? yk_min(kmeans.sample, rows) : rows;
    if (kmeans.k > most)
        return YK_FAIL(YK_EINVAL, "k is %lld, but %s gives %s; choose a k from 1 to that",
                       (long long)kmeans.k, name, cli_count(most, "row").text);
    if (run->queries || run->start)
        YK_TRY(yk_rows_match(run->queries ? run->queries : run->start, name,
                             yk_dataset_columns(run->data)));
    YK_TRY(time_blocks(run->data, load));
    return searches ? count_packings(run, &knn, load) : YK_OK;
}

static yk_status take_samples(cli_run *run, const loading *load, cli_trial *trial)
{
    yk_memory *memory = yk_runtime_memory(run->runtime);
    const bool searches = run->settings->command->bit & CLI_SEARCH;
    const int64_t all = yk_dataset_rows(run->data);
    const double row_bytes = load->bytes / (double)all;
    const double wanted = searches
                              ? LARGE_BYTES
                              : fmax(SAMPLE_BYTES, (double)trial->k * AMPLE_ROWS_PER_K * row_bytes);
    const double room = fmin(fmin(wanted, LARGE_BYTES), (double)yk_memory_limit(memory) / 4);
    int64_t rows = (int64_t)fmin((double)all, room / row_bytes);
    if (!searches)
        rows = yk_min(rows, yk_max(all / SAMPLE_SHARE, FEWEST_ROWS));
    YK_TRY(cli_excerpt_take(memory, run->data, yk_max(rows, trial->k * ROWS_PER_K), &trial->data));
    if (!searches)
        return run->start ? cli_excerpt_take(memory, run->start, trial->k, &trial->second) : YK_OK;
    const yk_dataset *queries = run->queries ? run->queries : run->data;
    rows = yk_clamp(yk_dataset_rows(queries) / SAMPLE_SHARE, FEWEST_QUERIES, MOST_QUERIES);
    return cli_excerpt_take(memory, queries, rows, &trial->second);
}

static void describe(const cli_trial *trial, const cli_effort *effort, cli_survey *survey)
{
    const cli_settings *settings = trial->settings;
    survey->iterations = effort->rounds;
    survey->guessed =
        effort->rounds && !settings->iterations && trial->data.rows < trial->data.of_rows;
    char detail[2 * sizeof(cli_words) + 32];
    if (effort->rounds)
        snprintf(detail, sizeof detail, ", %s %s", survey->guessed ? "assuming" : "for",
                 cli_count(effort->rounds, "iteration").text);
    else
        snprintf(detail, sizeof detail, " and %s of %s", cli_number(trial->second.rows).text,
                 cli_count(trial->second.of_rows, "query").text);
    snprintf(survey->about, sizeof survey->about, "%.20s on %.60s, scaled from %s of %s%s",
             strchr(settings->command->name, ' ') + 1, settings->operands.items[0],
             cli_number(trial->data.rows).text, cli_count(trial->data.of_rows, "row").text, detail);
}

static double reading_seconds(const cli_trial *trial, const loading *load, const cli_stock *stock,
                              const yk_storage *storage, int64_t rounds)
{
    const double from_disk = stock->from_disk ? stock->bytes / MIB / storage->rate : 0;
    const bool read_again = load->bytes > (double)trial->memory && !trial->settings->sample;
    const double passes = read_again && rounds ? (double)rounds + 2 : 1; /* survey and labels */
    return load->opening + passes * fmax(load->blocks, from_disk);
}

/* Beside the further packing, the other cores wait for a pass's last task, half of it on average.
 */
static double crowding_of(const cli_effort *alone, const loading *load, int cores)
{
    const double packing = alone->packing * (double)(load->crowded.packings - load->alone.packings);
    const double tasks = (double)yk_max(load->splits, (int64_t)cores * TASKS_PER_CORE);
    return (packing > 0 ? packing / alone->shared : 0) + (cores - 1) / (2 * tasks);
}

static yk_status try_devices(const cli_trial *trial, const loading *load, const cli_stock *stock,
                             cli_survey *survey)
{
    yk_profile *profile = &survey->profile;
    const double splits = (double)load->splits;
    cli_effort cpu, gpu;
    YK_TRY(cli_trial_run(trial, "cpu", &cpu));
    describe(trial, &cpu, survey);
    cpu.shared += cpu.packing * (double)(load->alone.packings - 1);
    cpu.shared *= load->alone.screened;
    profile->crowding = crowding_of(&cpu, load, profile->cores);
    const double reading = reading_seconds(trial, load, stock, &profile->storage, cpu.rounds);
    profile->total = (stock->bytes > 0 ? stock->bytes : load->bytes) / MIB;
    profile->split = profile->total / splits;
    profile->serial += cpu.serial;
    profile->cpu = (yk_base_task){.read = reading / splits, .compute = cpu.shared / splits};
    if (stock->bytes == 0) {
        profile->storage.rate = profile->total / reading;
        snprintf(survey->medium, sizeof survey->medium, "a pipe, taken to have no contention");
    }
    if (!profile->gpus)
        return YK_OK;
    YK_TRY(cli_trial_run(trial, survey->gpus[0], &gpu));
    /* Copies overlap with kernels, so the trial's time has what shows of them. */
    profile->gpu = (yk_base_task){.read = reading / splits, .compute = gpu.shared / splits};
    profile->gpu_start = gpu.start + fmax(0, gpu.serial - cpu.serial);
    return YK_OK;
}

yk_status cli_survey_measure(cli_run *run, cli_survey *survey)
{
    const cli_settings *settings = run->settings;
    yk_memory *memory = yk_runtime_memory(run->runtime);
    yk_profile *profile = &survey->profile;
    profile->serial = cli_cpu_seconds(); /* the job's process takes as long to start */
    profile->cores = yk_runtime_lanes(run->runtime);
    YK_TRY(settings->devices ? find_named_gpus(settings->devices, survey) : find_gpus(survey));
    cli_stock stock;
    YK_TRY(cli_survey_storage(settings, profile->cores + profile->gpus, survey, &stock));

    cli_trial trial = {.settings = settings};
    loading load = {.alone = {1, 1}, .crowded = {1, 1}};
    yk_status status = open_inputs(run, &trial, &load);
    if (status == YK_OK)
        status = take_samples(run, &load, &trial);
    cli_release_data(run);
    cli_progress_stop(&run->progress);
    trial.memory = yk_memory_available(memory);
    if (status == YK_OK)
        status = try_devices(&trial, &load, &stock, survey);
    yk_memory_free(memory, (void *)trial.data.first.values);
    yk_memory_free(memory, (void *)trial.second.first.values);
    return status;
}
