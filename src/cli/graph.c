/* yoke run */
#include "cli/graph.h"

#include "base/url.h"
#include "cli/inputs.h"
#include "cli/outputs.h"
#include "cli/ranks.h"
#include "cli/signals.h"
#include "io/shards.h"
#include "pipeline/host.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum {
    FACTS_BYTES = 512
};

yk_status cli_load_graph(const cli_settings *settings, yk_pipeline **pipeline)
{
    yk_pipeline_options options = YK_PIPELINE_OPTIONS;
    options.settings = settings->sets.items;
    options.setting_count = settings->sets.count;
    options.plugins = settings->plugins.items;
    options.plugin_count = settings->plugins.count;
    options.seed = settings->seed;
    /* As for a data set; but only a leased job's worker checks its files as it hands work in. */
    options.map_files = !yk_job_name() && cli_leads();
    return yk_pipeline_load(settings->operands.items[0], &options, pipeline);
}

static bool is_piped(const char *path)
{
    struct stat file;
    return !strcmp(path, "-") || (!stat(path, &file) && S_ISFIFO(file.st_mode));
}

static yk_status check(const cli_settings *settings)
{
    const int modes = settings->dot + settings->check + settings->schema;
    if (settings->operands.count > 1)
        return YK_FAIL(YK_EINVAL,
                       "run takes one graph file, but was also given '%s'; pass data with --set "
                       "NAME=FILE",
                       settings->operands.items[1]);
    if (cli_cluster() && cli_spreads(settings) && settings->operands.count &&
        is_piped(settings->operands.items[0]))
        return YK_FAIL(YK_EINVAL, "every rank reads the graph, so it cannot come through a pipe; "
                                  "save it as a file on every machine");
    if (modes > 1)
        return YK_FAIL(YK_EINVAL, "--dot, --check and --schema exclude each other; give one");
    if (modes && !settings->check && (settings->json || settings->outputs[CLI_RESULT]))
        return YK_FAIL(YK_EINVAL, "%s prints to standard output; leave out -o and --json",
                       settings->dot ? "--dot" : "--schema");
    return YK_OK;
}

static yk_status place_result(void *context, double lines, yk_output **file)
{
    cli_run *run = context;
    YK_TRY(cli_place_result(run, "result", lines));
    *file = run->outputs[CLI_RESULT].file;
    return YK_OK;
}

static bool starts_step(const yk_pipeline *pipeline, int64_t index)
{
    const yk_pipeline_fact *fact = yk_pipeline_fact_at(pipeline, index);
    return !fact || index == 0 || fact->step != yk_pipeline_fact_at(pipeline, index - 1)->step;
}

static void say_facts(const cli_run *run)
{
    char line[FACTS_BYTES] = "";
    const yk_pipeline_fact *fact;
    for (int64_t i = 0; (fact = yk_pipeline_fact_at(run->pipeline, i)); i++) {
        const size_t used = starts_step(run->pipeline, i) ? 0 : strlen(line);
        cli_words value = cli_number(fabs(fact->value) < 1e15 ? (int64_t)fact->value : 0);
        if (fact->value != floor(fact->value) || fabs(fact->value) >= 1e15)
            snprintf(value.text, sizeof value.text, "%.7g", fact->value);
        snprintf(line + used, sizeof line - used, "%s%s %s", used ? "; " : "", fact->name,
                 value.text);
        if (!starts_step(run->pipeline, i + 1))
            continue;
        CLI_SAY(run, "  %s (%s): %s", fact->step, fact->op, line);
        cli_findings_state(run->findings, fact->step, "%s", line);
    }
}

static void report(cli_run *run)
{
    CLI_SAY(run, "Ran %s in %s", run->settings->operands.items[0], cli_elapsed(run).text);
    say_facts(run);
    if (!cli_report(run))
        return;
    cli_json *json = &run->json;
    const yk_pipeline_fact *fact;
    cli_json_open(json, "steps", '{');
    for (int64_t i = 0; (fact = yk_pipeline_fact_at(run->pipeline, i)); i++) {
        if (starts_step(run->pipeline, i)) {
            cli_json_open(json, fact->step, '{');
            cli_json_text(json, "op", fact->op);
        }
        cli_json_number(json, fact->name, fact->value);
        if (starts_step(run->pipeline, i + 1))
            cli_json_close(json, '}');
    }
    cli_json_close(json, '}');
}

static yk_status compute(cli_run *run)
{
    const cli_settings *settings = run->settings;
    yk_output *const *outputs;
    size_t count;
    YK_TRY(
        yk_pipeline_open_outputs(run->pipeline, run->runtime, settings->check, &outputs, &count));
    YK_TRY(cli_adopt_outputs(run, outputs, count));
    if (yk_pipeline_has_result(run->pipeline))
        YK_TRY(cli_open_default_result(run));
    YK_TRY(cli_check_inputs(run));
    const cli_output *result = &run->outputs[CLI_RESULT];
    const yk_pipeline_host host = {.place_result = place_result,
                                   .context = run,
                                   .result_npy = result->file
                                                     ? result->npy
                                                     : settings->output_format &&
                                                           !strcmp(settings->output_format, "npy"),
                                   .only_checks = settings->check,
                                   .keep_formulas = settings->keep_formulas};
    YK_TRY(yk_pipeline_compute(run->pipeline, run->runtime, &host));
    if (settings->check) {
        CLI_SAY(run, "%s is ready to run", settings->operands.items[0]);
        cli_report_runtime(run);
        return YK_OK;
    }
    YK_TRY(cli_publish(run));
    report(run);
    return YK_OK;
}

static yk_status run_graph(cli_run *run)
{
    const cli_settings *settings = run->settings;
    if (settings->schema) {
        cli_print_graph_schema();
        return YK_OK;
    }
    YK_TRY(cli_load_graph(settings, &run->pipeline));
    if (settings->outputs[CLI_RESULT] && !yk_pipeline_has_result(run->pipeline))
        return YK_FAIL(YK_EINVAL,
                       "%s: nothing would go to -o; it takes a write step without a path",
                       settings->operands.items[0]);
    if (settings->dot) {
        yk_pipeline_draw(run->pipeline, stdout);
        return YK_OK;
    }
    return compute(run);
}

static void list_operators(FILE *file)
{
    fputs("\nOperators (docs/graphs.md and --schema give their parameters):\n", file);
    const yk_step_type *type;
    for (int i = 0; (type = yk_pipeline_operator_at(i)); i++)
        fprintf(file, "  %-15s%s\n", type->name, type->help);
}

const cli_command cli_graph = {
    .name = "run",
    .bit = CLI_GRAPH,
    .usage = "GRAPH.json",
    .operands = {"a graph file"},
    .summary = "run a graph of operators, plug-ins and kernels",
    .description = "Runs the steps of GRAPH.json as one job, under one budget and without files "
                   "between them. A step is a built-in operator, a plug-in's, or a kernel from a "
                   "file. All outputs appear at the end, or none.",
    .examples =
        "# where graph.json holds:\n"
        "#   {\"params\": {\"k\": 8},\n"
        "#    \"steps\": {\"data\": {\"op\": \"read\", \"path\": \"birds.csv\"},\n"
        "#              \"scaled\": {\"op\": \"normalize\", \"in\": \"data\"},\n"
        "#              \"groups\": {\"op\": \"kmeans\", \"in\": \"scaled\", \"k\": \"${k}\"},\n"
        "#              \"out\": {\"op\": \"write\", \"in\": \"groups\"}}}\n"
        "yoke run graph.json --set k=3 --set data.missing=drop -o labels.csv\n"
        "yoke run graph.json --check\n",
    .more_help = list_operators,
    .check = check,
    .run = run_graph,
};
