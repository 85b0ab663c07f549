/* One run of a command: it owns what the command opens, so a command can return at any failure. */
#ifndef YK_CLI_RUN_H
#define YK_CLI_RUN_H

#include "cli/json.h"
#include "cli/progress.h"
#include "cli/ranks.h"
#include "cli/report/findings.h"
#include "cli/report/recorder.h"
#include "cli/settings.h"
#include "cli/text.h"
#include "io/output.h"
#include "jobs/score.h"
#include "yoke/checkpoint.h"
#include "yoke/corpus.h"
#include "yoke/governor.h"
#include "yoke/kmeans.h"
#include "yoke/pipeline.h"
#include "yoke/sparse.h"

typedef struct cli_output {
    yk_output *file; /* NULL if it is not wanted */
    bool npy;        /* or else CSV */
    bool terminal;
} cli_output;

typedef struct cli_relay cli_relay;

typedef struct cli_run {
    const cli_settings *settings;
    struct cli_run *batch; /* the run whose runtime and screen this one shares, or NULL */
    double started, born;  /* the second is when its runtime was made */
    yk_runtime *runtime;
    cli_relay *relay;      /* NULL unless every rank runs it, and in a batch's job */
    yk_governor *governor; /* NULL unless it was asked for, and in a batch's job */
    cli_progress progress;
    cli_json json;

    cli_output outputs[CLI_ROLES];
    bool result_for_terminal; /* no output was named for the result, and a person is watching */
    yk_pipeline *pipeline;    /* of `yoke run`, or NULL */
    yk_output *const *extras; /* the files of its steps, which it owns */
    size_t extra_count;

    yk_checkpoint *checkpoint;         /* NULL without --checkpoint, and on workers */
    const struct cli_jobs *saved_jobs; /* of a batch that has one, while they run */
    cli_recorder *recorder;            /* NULL without --trace and --report */
    cli_findings *findings;            /* NULL without --report */
    struct cli_energy *energy;         /* NULL unless it is a job, outside a batch, or a batch */
    bool simulated;                    /* the recorder's events are not the runtime's */
    const char *simulated_policy;

    /* Any may be NULL. */
    yk_dataset *data, *queries, *start; /* `start` holds the centres of --init */
    yk_dataset *clusters;               /* of --within */
    double *weights;                    /* of the data's rows, under the budget */
    yk_sparse *matrix;
    yk_corpus *corpus;
    yk_kmeans_model *model, *start_model;
    yk_scorer *scorer; /* from cli_begin_predictions() */
    yk_score score;    /* from cli_end_predictions() */
} cli_run;

/* Runs the command. The outputs of a job are opened and checked before it starts. */
yk_status cli_execute(const cli_settings *settings);

/* Runs a job in a batch's runtime, on this thread. With `settings->json`, it writes to `summary`.
 */
yk_status cli_execute_within(cli_run *batch, const cli_settings *settings, FILE *summary);

/* Closes the data sets and frees the models, which the end of the run does in any case. */
void cli_release_data(cli_run *run);

/* Shows a runtime's message, unless another rank has just had the same. `source` comes before it.
 */
void cli_show_message(const cli_run *run, yk_message_level level, const char *source,
                      const char *text);

/* Call before a result goes to standard output. If the launcher could spoil it with messages, this
 * says so, and they stop. */
void cli_protect_result(cli_run *run);

/* Sets `run->relay`, or clears it, once nothing is on its way there. */
void cli_set_relay(cli_run *run, cli_relay *relay);

/* For a worker, from any thread: passes a level on to rank 0, if there is a relay. */
struct cli_level;
void cli_send_level(cli_run *run, const struct cli_level *level);

/* Prints a line on rank 0's standard error, from any thread, under the name of its job. */
void cli_tell(const cli_run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints a line of the summary on standard error. */
#define CLI_SAY(run, ...) ((run)->settings->quiet ? (void)0 : cli_tell(run, __VA_ARGS__))

/* cli_progress_pause(), from any thread. */
void cli_pause_progress(cli_run *run);

cli_words cli_elapsed(const cli_run *run);

/* Says which devices worked. With --json, it opens the object with what the runtime knows, and
 * gives true. A batch's job leaves those fields to the batch. */
bool cli_report_runtime(cli_run *run);

/* Ends a job's summary with what was written. With --json, it also opens the object, with the
 * fields that every job has, and gives true. The command may add its own; the run closes it. */
bool cli_report(cli_run *run);

#endif
