/* The parts of the jobs' commands that `yoke plan` shares. */
#ifndef YK_CLI_JOBS_H
#define YK_CLI_JOBS_H

#include "cli/run.h"
#include "yoke/knn.h"

yk_kmeans_options cli_kmeans_options(const cli_settings *settings);
yk_status cli_knn_options(const cli_settings *settings, yk_knn_options *options);

/* Each opens its job's inputs into the run, and gives its options. */
yk_status cli_kmeans_prepare(cli_run *run, yk_kmeans_options *options);
yk_status cli_knn_prepare(cli_run *run, yk_knn_options *options);

#endif
