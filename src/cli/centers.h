/* Centres on the command line: those that --init starts from, and those that --centers writes. */
#ifndef YK_CLI_CENTERS_H
#define YK_CLI_CENTERS_H

#include "cli/run.h"

/* The method that --init names, or YK_INIT_GIVEN if it is a file. */
yk_kmeans_init cli_init_method(const char *word);

/* Refuses a word that is neither. */
yk_status cli_check_init(const char *word);

/* Opens an array, a table or a model as `run->start`, with the columns of `run->data`. */
yk_status cli_open_start(cli_run *run, const char *path);

void cli_write_centers(const cli_output *output, const yk_kmeans_model *model);

#endif
