/* yoke predict */
#include "cli/inputs.h"
#include "cli/results.h"
#include "yoke/model_file.h"

static yk_status predict(cli_run *run)
{
    const cli_settings *settings = run->settings;
    const char *path = settings->operands.items[0];
    YK_TRY(yk_kmeans_model_load(path, &run->model));
    const yk_kmeans_model *model = run->model;

    yk_dataset_options reading = cli_data_options(settings);
    reading.target_optional = true;
    reading.feature_count = model->columns;
    if (!settings->columns)
        reading.feature_names = (const char *const *)model->feature_names;
    const cli_list data = {settings->operands.items + 1, settings->operands.count - 1};
    YK_TRY(cli_open(run, data, &reading, &run->data));
    if (yk_dataset_columns(run->data) != model->columns)
        return YK_FAIL(YK_EINPUT, "%s: it has %s, but the model %s has %s; choose with --columns",
                       yk_dataset_name(run->data),
                       cli_count(yk_dataset_columns(run->data), "column").text, path,
                       cli_number(model->columns).text);

    cli_results results;
    yk_match_sink labels;
    double inertia;
    YK_TRY(cli_findings_expect_clusters(run->findings, model->k));
    YK_TRY(cli_begin_labels(run, &results, &labels));
    YK_TRY(yk_kmeans_predict(run->runtime, model, run->data, &labels, &inertia));
    YK_TRY(cli_end_results(&results));

    CLI_SAY(run, "Assigned %s to %s in %s", cli_count(yk_dataset_rows(run->data), "row").text,
            cli_count(model->k, "cluster").text, cli_elapsed(run).text);
    CLI_SAY(run, "  inertia %.7g", inertia);
    cli_findings_state_clusters(run->findings, model->k, inertia);
    if (cli_report(run)) {
        cli_json_integer(&run->json, "k", model->k);
        cli_json_number(&run->json, "inertia", inertia);
    }
    return YK_OK;
}

const cli_command cli_predict = {
    .name = "predict",
    .bit = CLI_PREDICT,
    .usage = "MODEL DATA..",
    .operands = {"a model", "data"},
    .summary = "apply a saved model to new rows",
    .description = "Gives each row the nearest centre of a model that 'yoke kmeans --model' "
                   "saved. Columns are matched to the model's by name where both have names, "
                   "unless --columns chooses them.",
    .examples = "yoke kmeans old.csv -k 8 --model groups.safetensors -o old-labels.csv\n"
                "yoke predict groups.safetensors new.csv -o new-labels.csv\n",
    .run = predict,
};
