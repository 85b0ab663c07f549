/* The step that writes a sheet as a table or as a NumPy array. */
#include "pipeline/internal.h"

#include "pipeline/writers.h"

#include <string.h>

/* Gives the format of a step with a path, or NULL if nothing tells. */
static yk_status choose_format(const yk_step *step, const yk_output *file, const char **format)
{
    const char *path = yk_step_text(step, "path"), *given = yk_step_text(step, "format");
    const char *named = file ? yk_output_format(file) : yk_output_format_of(path);
    if (named && given && strcmp(named, given) != 0)
        return yk_step_refuse(step, "format", "it is %s, but the name %s says %s; remove this",
                              given, path, named);
    *format = named ? named : given;
    return YK_OK;
}

static yk_status check(yk_step *step)
{
    yk_pipeline *pipeline = step->pipeline;
    if (yk_step_has(step, "path"))
        return YK_OK;
    if (pipeline->result_step)
        return yk_step_refuse(step, "path",
                              "only one write step may lack this, and '%s' does; name a file",
                              pipeline->result_step->name);
    if (yk_step_has(step, "format"))
        return yk_step_refuse(step, "format",
                              "this goes with \"path\"; the main result's format is that of -o "
                              "or --output-format");
    pipeline->result_step = step;
    return YK_OK;
}

static yk_status check_array(const yk_step *step)
{
    const yk_sheet *in = step->inputs[0];
    if (yk_step_flag(step, "target"))
        return yk_step_refuse(step, "target", "an array has no place for it; write CSV");
    return in->array.used ? YK_OK : yk_step_need_numbers(step, 0);
}

static yk_status set_up(yk_step *step, yk_operator *definition)
{
    const yk_pipeline_host *host = step->pipeline->host;
    yk_output *file = yk_step_file(step, "path");
    const char *format = host->result_npy ? "npy" : "csv";
    if (yk_step_has(step, "path"))
        YK_TRY(choose_format(step, file, &format));
    bool *npy = definition->context;
    *npy = format && !strcmp(format, "npy");
    if (file && !format && yk_output_target(file))
        return yk_step_refuse(step, "path",
                              "%s: unknown output format; end the name in .npy, .csv, .parquet or "
                              ".arrow, or give \"format\"",
                              yk_output_name(file));
    if (file && *npy && yk_output_is_terminal(file))
        return yk_step_refuse(step, "path", "%s is a terminal, and an array is binary; name a file",
                              yk_output_name(file));
    if (file)
        YK_TRY(yk_output_set_format(file, format));
    int64_t column;
    if (yk_step_flag(step, "target") && yk_sheet_find(step->inputs[0], "@target", &column) != YK_OK)
        return yk_step_refuse(step, "target", "%s", yk_error_message());
    return *npy ? check_array(step) : YK_OK;
}

static yk_status run(yk_step *step)
{
    const yk_pipeline_host *host = step->pipeline->host;
    const yk_sheet *in = step->inputs[0];
    yk_output *file = yk_step_file(step, "path");
    if (!file)
        YK_TRY(host->place_result(host->context, (double)yk_dataset_rows(in->data), &file));
    if (!file)
        return YK_OK;
    yk_output_formulas(file)->keep = host->keep_formulas || yk_step_flag(step, "keep_formulas");
    const yk_csv_form form = {.names_rows = in->rows->heading && yk_step_flag(step, "row_names"),
                              .with_target = yk_step_flag(step, "target"),
                              .terminal = yk_output_is_terminal(file)};
    const yk_status status = *(bool *)step->state ? yk_sheet_write_npy(in, step, file)
                                                  : yk_sheet_write_csv(in, step, &form, file);
    if (status == YK_EPIPE) /* the other outputs are still wanted */
        return YK_OK;
    YK_TRY(status);
    return yk_step_state_fact(step, "rows", (double)yk_dataset_rows(in->data));
}

const yk_step_kind yk_write_step = {
    .type =
        {
            .size = sizeof(yk_step_type),
            .name = "write",
            .help = "write rows as .csv, .npy, .parquet or .arrow",
            .parameters = YK_PARAMETERS(
                {"path", YK_PARAMETER_OUTPUT,
                 .help = "the file; by default that of -o, or standard output"},
                {"format", YK_PARAMETER_TEXT, .help = "for a name that does not tell",
                 .choices = "csv npy parquet arrow"},
                {"row_names", YK_PARAMETER_FLAG,
                 .help = "start each line of CSV with the row's id or number", .fallback = "true"},
                {"target", YK_PARAMETER_FLAG, .help = "end each line of CSV with the row's target"},
                {"keep_formulas", YK_PARAMETER_FLAG,
                 .help = "write cells such as =A1 as they are"}),
            .inputs = YK_PORTS({"in", .help = "the rows"}),
            .state_bytes = sizeof(bool),
            .set_up = set_up,
        },
    .check = check,
    .run = run,
    .only_scans = true,
};
