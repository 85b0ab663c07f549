/* Sinks that write a job's results, with rows named as the input names or numbers them. */
#ifndef YK_CLI_RESULTS_H
#define YK_CLI_RESULTS_H

#include "cli/run.h"
#include "io/csv_writer.h"
#include "io/npy_writer.h"
#include "yoke/vote.h"

enum {
    CLI_PIECE = 1024
};

/* What a piece of a data set's rows are called in results. */
typedef struct cli_names {
    const yk_dataset *dataset;
    int64_t rows[CLI_PIECE];
    int64_t numbers[CLI_PIECE]; /* in the input, where dropped rows count */
    const char **ids;           /* NULL without ids */
} cli_names;

/* Writes CLI_RESULT and CLI_DISTANCES. */
typedef struct cli_results {
    cli_run *run;
    yk_npy_writer arrays[CLI_DISTANCES + 1];
    bool any_csv, any_dropped;
    cli_names subjects;
    cli_names neighbors; /* without a data set, the matches are clusters */
} cli_results;

/* Each of these starts the outputs and gives the sink for the job. */
yk_status cli_begin_labels(cli_run *run, cli_results *results, yk_match_sink *sink);
yk_status cli_begin_neighbors(cli_run *run, cli_results *results, yk_match_sink *sink);
yk_status cli_begin_predictions(cli_run *run, cli_results *results, yk_prediction_sink *sink);

/* Completes the outputs and publishes them, with any others of the run. */
yk_status cli_end_results(cli_results *results);

/* Writes a cell of users' text, made safe if it goes to a terminal. */
void cli_put_text(const cli_output *output, const char *text, yk_csv_end end);

#endif
