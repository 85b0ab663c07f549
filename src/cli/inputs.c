/* Turns options into data sets, and keeps outputs away from inputs. */
#include "cli/inputs.h"

#include "base/util.h"
#include "cli/centers.h"
#include "cli/signals.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct survey {
    const cli_run *run;
    bool standard_input_seen;
} survey;

static yk_status check_file(void *context, const char *path)
{
    survey *self = context;
    const bool standard = !strcmp(path, "-");
    if (standard && self->standard_input_seen)
        return YK_FAIL(YK_EINVAL,
                       "standard input can be read only once; give a file for the other");
    self->standard_input_seen |= standard;
    struct stat input;
    if (standard ? fstat(STDIN_FILENO, &input) : stat(path, &input))
        return YK_OK; /* opening it will say why */
    for (cli_role role = 0; role < CLI_ROLES; role++) {
        const yk_output *output = self->run->outputs[role].file;
        if (output && (S_ISREG(input.st_mode) || S_ISFIFO(input.st_mode)) &&
            yk_output_is(output, &input))
            return YK_FAIL(YK_EINVAL, "%s: this output is also an input (%s); write somewhere else",
                           yk_output_name(output), standard ? "standard input" : path);
    }
    return YK_OK;
}

/* Whether reading `folder` would come upon `target`, which need not exist yet. */
static bool holds(const char *folder, const char *target)
{
    const char *slash = strrchr(target, '/'), *name = slash ? slash + 1 : target;
    char parent[PATH_MAX], inner[PATH_MAX], outer[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s.", (int)(name - target), target);
    if (name[0] == '.' || !realpath(parent, inner) || !realpath(folder, outer))
        return false;
    const size_t length = strlen(outer);
    return !strncmp(inner, outer, length) && (!inner[length] || inner[length] == '/') &&
           !strstr(inner + length, "/.");
}

static yk_status check_path(void *context, const char *path)
{
    survey *self = context;
    YK_TRY(yk_dataset_list_files(&path, 1, check_file, self));
    struct stat status;
    if (stat(path, &status) || !S_ISDIR(status.st_mode))
        return YK_OK;
    for (cli_role role = 0; role < CLI_ROLES; role++) {
        const yk_output *output = self->run->outputs[role].file;
        if (output && yk_output_target(output) && holds(path, yk_output_target(output)))
            return YK_FAIL(YK_EINVAL,
                           "%s: this output is inside the input folder %s, where the next run "
                           "would read it as data; write somewhere else",
                           yk_output_name(output), path);
    }
    return YK_OK;
}

yk_status cli_visit_inputs(const cli_settings *settings,
                           yk_status (*visit)(void *context, const char *path), void *context)
{
    const char *init_file =
        cli_init_method(settings->init) == YK_INIT_GIVEN ? settings->init : NULL;
    const char *singles[] = {settings->id_file, settings->query_id_file, settings->target_file,
                             settings->query_target_file, init_file};
    const cli_list lists[] = {settings->operands, settings->queries, {singles, YK_COUNT(singles)}};
    for (const cli_list *list = lists; list < lists + YK_COUNT(lists); list++) {
        for (size_t i = 0; i < list->count; i++) {
            if (list->items[i])
                YK_TRY(visit(context, list->items[i]));
        }
    }
    return YK_OK;
}

yk_status cli_check_inputs(const cli_run *run)
{
    return cli_visit_inputs(run->settings, check_path, &(survey){.run = run});
}

yk_dataset_options cli_data_options(const cli_settings *settings)
{
    yk_dataset_options options = YK_DATASET_OPTIONS;
    options.columns = settings->columns;
    options.id_column = settings->id;
    options.id_file = settings->id_file;
    options.target_column = settings->target;
    options.target_file = settings->target_file;
    options.numeric_target = settings->command->bit == CLI_REGRESS;
    if (!strcmp(settings->missing, "drop"))
        options.missing = YK_MISSING_DROP;
    if (!strcmp(settings->missing, "mean"))
        options.missing = YK_MISSING_MEAN;
    if (settings->header || settings->no_header)
        options.header = settings->header ? YK_HEADER_YES : YK_HEADER_NO;
    options.delimiter = settings->delimiter;
    options.format = settings->format;
    options.float32 = settings->float32;
    options.map_files = !yk_job_name(); /* in a batch, a file that shrank would end every job */
    return options;
}

yk_status cli_open(cli_run *run, cli_list paths, const yk_dataset_options *options,
                   yk_dataset **dataset)
{
    YK_TRY(yk_dataset_open(run->runtime, paths.items, paths.count, options, dataset));
    for (int64_t i = 0; options->map_files && i < yk_dataset_file_count(*dataset); i++) {
        const yk_file_info *file = yk_dataset_file(*dataset, i);
        if (file->rows && !file->compression && strcmp(file->value_type, "text") != 0)
            YK_TRY(cli_signals_watch(file->path));
    }
    return YK_OK;
}
