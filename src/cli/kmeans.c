/* yoke kmeans */
#include "base/util.h"
#include "cli/centers.h"
#include "cli/inputs.h"
#include "cli/jobs.h"
#include "cli/results.h"
#include "jobs/kmeans/model_file.h"

#include <string.h>

static bool is_weighted(const cli_settings *settings)
{
    return settings->weights || settings->weights_file;
}

static yk_status check(const cli_settings *settings)
{
    if (is_weighted(settings) && settings->target)
        return YK_FAIL(YK_EINVAL,
                       "--target does not go with weights; name the features with --columns");
    YK_TRY(cli_check_init(settings->init));
    if (!settings->k && yk_init_named(settings->init) != YK_INIT_GIVEN)
        return YK_FAIL(YK_EINVAL, "kmeans needs -k K: how many clusters");
    return YK_OK;
}

static void report(cli_run *run)
{
    const yk_kmeans_model *model = run->model;
    int64_t smallest = INT64_MAX, largest = 0;
    for (int64_t i = 0; i < model->k; i++) {
        smallest = yk_min(smallest, model->sizes[i]);
        largest = yk_max(largest, model->sizes[i]);
    }
    CLI_SAY(run, "Grouped %s of %s into %s in %s",
            cli_count(yk_dataset_rows(run->data), "row").text,
            cli_count(model->columns, "column").text, cli_count(model->k, "cluster").text,
            cli_elapsed(run).text);
    CLI_SAY(run, "  inertia %.7g; %s %s%s", model->inertia,
            model->converged ? "converged after" : "stopped at",
            cli_count(model->iterations, "iteration").text,
            model->converged ? "" : " (--max-iter allows more)");
    CLI_SAY(run, "  clusters hold %s to %s", cli_number(smallest).text,
            cli_count(largest, "row").text);
    cli_findings_state_clusters(run->findings, model->k, model->inertia);
    cli_findings_state(run->findings, model->converged ? "Converged after" : "Stopped at", "%s",
                       cli_count(model->iterations, "iteration").text);
    if (!cli_report(run))
        return;
    cli_json_integer(&run->json, "k", model->k);
    cli_json_number(&run->json, "inertia", model->inertia);
    cli_json_integer(&run->json, "iterations", model->iterations);
    cli_json_flag(&run->json, "converged", model->converged);
}

yk_kmeans_options cli_kmeans_options(const cli_settings *settings)
{
    yk_kmeans_options options = YK_KMEANS_OPTIONS;
    options.k = settings->k;
    options.init = yk_init_named(settings->init);
    options.restarts = settings->restarts;
    options.max_iter = settings->max_iter;
    options.tol = settings->tol;
    options.sample = settings->sample;
    options.spherical = settings->spherical;
    options.seed = settings->seed;
    return options;
}

/* Weights are read as the data set's target, so that they follow its rows when some are dropped.
 * The readers' messages are put right in whole phrases, since a file or a column may be called
 * "target" too. */
static yk_status explain_weights(yk_status status)
{
    static const char *const phrases[][2] = {{"name it with --id or --target", "name it with --id"},
                                             {" or a --target-file", ""},
                                             {"--target", "--weights"},
                                             {"a missing target", "a missing weight"},
                                             {"numeric targets", "numeric weights"},
                                             {"ids or targets", "ids or weights"},
                                             {" targets, but", " weights, but"},
                                             {" targets below", " weights below"},
                                             {" the target is ", " the weight is "},
                                             {"id or the target", "id or the weight"}};
    for (size_t i = 0; status != YK_OK && i < YK_COUNT(phrases); i++) {
        const yk_error_text old = yk_error_save();
        const char *at = strstr(old.text, phrases[i][0]);
        if (at)
            yk_error_set("%.*s%s%s", (int)(at - old.text), old.text, phrases[i][1],
                         at + strlen(phrases[i][0]));
    }
    return status;
}

static yk_status open_data(cli_run *run)
{
    const cli_settings *settings = run->settings;
    yk_dataset_options reading = cli_data_options(settings);
    if (!is_weighted(settings))
        return cli_open(run, settings->operands, &reading, &run->data);
    reading.target_column = settings->weights;
    reading.target_file = settings->weights_file;
    reading.numeric_target = true;
    return explain_weights(cli_open(run, settings->operands, &reading, &run->data));
}

static yk_status gather_weights(cli_run *run)
{
    const int64_t total = yk_dataset_rows(run->data);
    YK_TRY(yk_memory_alloc(yk_runtime_memory(run->runtime), (size_t)total * sizeof *run->weights,
                           "the weights", (void **)&run->weights));
    int64_t rows[CLI_PIECE];
    for (int64_t first = 0; first < total; first += CLI_PIECE) {
        const int64_t count = yk_min(CLI_PIECE, total - first);
        for (int64_t i = 0; i < count; i++)
            rows[i] = first + i;
        YK_TRY(yk_dataset_gather_targets(run->data, rows, count, run->weights + first));
    }
    return YK_OK;
}

yk_status cli_kmeans_prepare(cli_run *run, yk_kmeans_options *options)
{
    const cli_settings *settings = run->settings;
    *options = cli_kmeans_options(settings);
    YK_TRY(open_data(run));
    if (options->init == YK_INIT_GIVEN) {
        YK_TRY(cli_open_start(run, settings->init));
        options->centers = run->start;
        options->k = yk_dataset_rows(run->start);
    }
    return YK_OK;
}

static yk_status cluster(cli_run *run)
{
    yk_kmeans_options options;
    YK_TRY(cli_kmeans_prepare(run, &options));
    if (is_weighted(run->settings))
        YK_TRY(explain_weights(gather_weights(run)));
    options.weights = run->weights;
    options.on_round = cli_findings_add_round;
    options.context = run->findings;
    options.labels_only = !run->findings && !run->outputs[CLI_DISTANCES].file;

    cli_results results;
    yk_match_sink labels;
    YK_TRY(cli_begin_labels(run, &results, &labels));
    YK_TRY(yk_kmeans_fit(run->runtime, run->data, &options, &labels, &run->model));
    YK_TRY(cli_findings_set_clusters(run->findings, run->model->k, run->model->sizes));
    if (run->outputs[CLI_CENTERS].file)
        cli_write_centers(&run->outputs[CLI_CENTERS], run->model);
    if (run->outputs[CLI_MODEL].file)
        YK_TRY(yk_kmeans_model_write(run->model, run->outputs[CLI_MODEL].file));
    YK_TRY(cli_end_results(&results));
    report(run);
    return YK_OK;
}

const cli_command cli_kmeans = {
    .name = "kmeans",
    .bit = CLI_KMEANS,
    .usage = "DATA.. -k K",
    .operands = {"data"},
    .summary = "group rows into k clusters",
    .description = "Groups rows into K clusters by exact k-means, and gives each row's cluster. "
                   "DATA is arrays or tables, a folder of them, or - for standard input.",
    .examples = "yoke kmeans vectors.npy -k 100 -o labels.npy --centers centers.npy\n"
                "# a table with gaps, on some of its columns\n"
                "yoke kmeans birds.csv -k 3 --columns 2-5 --missing drop -o labels.csv\n"
                "# embeddings larger than memory, with a model to keep\n"
                "yoke kmeans shards/ -k 4096 --spherical --sample 1000000 --memory 8G \\\n"
                "    -o labels.npy --model topics.safetensors\n",
    .check = check,
    .run = cluster,
};
