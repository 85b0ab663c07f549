/* Opens a command's inputs as its options say. */
#ifndef YK_CLI_INPUTS_H
#define YK_CLI_INPUTS_H

#include "cli/run.h"

/* Calls `visit` with each file or folder that the command reads, until one call fails. */
yk_status cli_visit_inputs(const cli_settings *settings,
                           yk_status (*visit)(void *context, const char *path), void *context);

/* Refuses an input that is absent or is also an output, an output within an input folder, and
 * standard input given twice. */
yk_status cli_check_inputs(const cli_run *run);

/* The options for the main input. */
yk_dataset_options cli_data_options(const cli_settings *settings);

yk_status cli_open(cli_run *run, cli_list paths, const yk_dataset_options *options,
                   yk_dataset **dataset);

#endif
