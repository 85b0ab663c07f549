/* Turns options into data sets, and keeps outputs away from inputs. */
#include "cli/inputs.h"

#include "base/util.h"
#include "cli/centers.h"
#include "cli/ranks.h"
#include "io/overlap.h"
#include "pipeline/host.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

yk_status cli_visit_inputs(const cli_settings *settings,
                           yk_status (*visit)(void *context, const char *path), void *context)
{
    const char *init_file = yk_init_named(settings->init) == YK_INIT_GIVEN ? settings->init : NULL;
    const char *singles[] = {settings->id_file,      settings->query_id_file,
                             settings->target_file,  settings->query_target_file,
                             settings->weights_file, init_file,
                             settings->within,       settings->mlp.start,
                             settings->slide.groups};
    const cli_list lists[] = {settings->operands,
                              settings->queries,
                              settings->slide.annotations,
                              {singles, YK_COUNT(singles)}};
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
    yk_output *files[CLI_ROLES];
    for (cli_role role = 0; role < CLI_ROLES; role++)
        files[role] = run->outputs[role].file;
    if (run->pipeline)
        return yk_pipeline_check_inputs(run->pipeline, files, CLI_ROLES);
    return cli_visit_inputs(run->settings, yk_overlap_check,
                            &(yk_overlap){.outputs = files,
                                          .count = CLI_ROLES,
                                          .partial = yk_runtime_cluster(run->runtime)});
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
    options.table = &settings->table;
    options.format = settings->format;
    options.float32 = settings->float32;
    options.map_files = !yk_job_name(); /* in a batch, a file that shrank would end every job */
    return options;
}

static bool names_an_id(const char *name)
{
    const size_t length = strlen(name);
    return length >= 2 && !strcasecmp(name + length - 2, "id") &&
           (length == 2 || strchr("_- .", name[length - 3]) ||
            (name[length - 2] == 'I' && islower((unsigned char)name[length - 3])));
}

/* Ids that are numbers would pass for a feature, and often outweigh the others. */
static void warn_of_ids(cli_run *run, const yk_dataset_options *options)
{
    const char *const *names = yk_dataset_feature_names(run->data);
    if (!names || options->columns || options->id_column || options->feature_names ||
        options->describe_only)
        return;
    for (int64_t i = 0; i < yk_dataset_columns(run->data); i++) {
        if (names_an_id(names[i])) {
            yk_runtime_say(run->runtime, YK_LEVEL_WARNING,
                           "%s: the column \"%s\" counts as a feature; name it with --id if it "
                           "only names the rows, or choose the features with --columns",
                           yk_dataset_name(run->data), names[i]);
            return;
        }
    }
}

yk_status cli_open(cli_run *run, cli_list paths, const yk_dataset_options *options,
                   yk_dataset **dataset)
{
    YK_TRY(yk_dataset_open(run->runtime, paths.items, paths.count, options, dataset));
    if (dataset == &run->data)
        warn_of_ids(run, options);
    return YK_OK;
}
