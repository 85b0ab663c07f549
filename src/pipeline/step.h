/* What a built-in operator of graph files is. Add one with a file in steps/ and a line in kinds.c.
 *
 * A run first calls every step's `set_up`, inputs first, which describes its output sheets. Then a
 * step either streams, as a node in one engine graph with its neighbours, or is a barrier: its
 * `run` gets whole sheets and makes whole sheets, and is free to run graphs and jobs of its own.
 * An output that `keeps_rows` starts as a copy of the first input's description.
 * A step whose input is not dense rows takes a YK_PARAMETER_INPUT, and reads the files itself. */
#ifndef YK_PIPELINE_STEP_H
#define YK_PIPELINE_STEP_H

#include "io/json_reader.h"
#include "io/output.h"
#include "pipeline/sheet.h"
#include "yoke/pipeline.h"

#include <math.h>

#define YK_MOST_STEP_PORTS 8
#define YK_FROM(least) .low = (least), .high = INFINITY

typedef struct yk_step_kind {
    yk_step_type type; /* it streams if this has a `definition`, or with `add_node` */
    /* Optional. Checks what the parameters' declarations cannot say, when the file is loaded. */
    yk_status (*check)(yk_step *step);
    yk_status (*run)(yk_step *step); /* of a barrier */
    /* `run` calls a job, so every rank calls it. Otherwise only rank 0 does. Either way, only the
     * sheets that rank 0 makes count. */
    bool runs_job;
    bool only_scans; /* `run` reads the input's values by yk_sheet_scan() alone */
    /* Optional, for one that streams. Its side inputs are whole by then. */
    yk_status (*prepare)(yk_step *step); /* called before its phase */
    bool reads_sides;                    /* `prepare` does, so its tasks get none */
    yk_status (*add_node)(yk_step *step, yk_graph *graph); /* in place of a `definition` */
} yk_step_kind;

/* A parameter's value, as texts that have been checked against its type. */
typedef struct yk_value {
    const char **texts;
    size_t count;
    bool given;      /* it is not the default */
    bool overridden; /* some of it comes from outside the file */
    yk_output *file; /* of a YK_PARAMETER_OUTPUT, during a run */
} yk_value;

/* A route into one of a step's inputs. */
typedef struct yk_wire {
    yk_json site;
    yk_step *from;
    int output, input;
    yk_route route;
    bool feeds_back;
} yk_wire;

struct yk_step {
    yk_pipeline *pipeline;
    const char *name;
    yk_json site;
    const yk_step_kind *kind;
    bool from_plugin;
    yk_value *values; /* one for each parameter */
    yk_wire *wires;
    int64_t wire_count;
    int input_count, output_count;
    int copies; /* as the file says, or 0 */

    /* The rest is for one run. */
    yk_runtime *runtime;
    void *state;                                /* of `state_bytes` */
    const yk_sheet *inputs[YK_MOST_STEP_PORTS]; /* by each port's first route, or NULL */
    yk_sheet outputs[YK_MOST_STEP_PORTS];
    yk_operator definition;
    /* `set_up` may change these three. */
    bool streams;
    yk_port_type input_types[YK_MOST_STEP_PORTS];
    unsigned awaits; /* bit i: input i must be whole before the step starts */
    int turn;        /* from 1; the steps of a phase share theirs */
    yk_node *node;
    bool needs_tear_down;
};

/* Whether a parameter was given, in the file or from outside. */
bool yk_step_has(const yk_step *step, const char *name);

/* Refuses the lack of a parameter that is only sometimes required. */
yk_status yk_step_need(const yk_step *step, const char *name);

/* Whether any step takes this output. One that none takes need not be made. */
bool yk_step_is_wanted(const yk_step *step, int output);

/* The file of a YK_PARAMETER_OUTPUT: opened before any work, and published with all the others.
 * NULL if the parameter is absent. */
yk_output *yk_step_file(const yk_step *step, const char *name);

/* For `check`: makes a parameter's paths, which name code, count from the graph file's folder. */
yk_status yk_step_find_code(yk_step *step, const char *name);

/* For `check`: refuses a name for the output "model" that belongs to another format. */
yk_status yk_step_check_model(const yk_step *step);

/* For `check`: refuses a "delimiter" that yk_delimiter_named() cannot read. That gives 0 for NULL.
 */
yk_status yk_step_check_delimiter(yk_step *step);
char yk_delimiter_named(const char *text);

/* The parameters that yk_step_table() reads. */
// clang-format off
#define YK_TABLE_PARAMETERS                                                                        \
    {"decimal", YK_PARAMETER_TEXT, .help = "the decimal mark; guessed by default",                 \
     .choices = "point comma"},                                                                    \
    {"encoding", YK_PARAMETER_TEXT, .help = "the text's, as iconv names it; guessed by default"},  \
    {"quotes", YK_PARAMETER_TEXT, .help = "whether quotes enclose cells; guessed by default",      \
     .choices = "double none"},                                                                    \
    {"comment_char", YK_PARAMETER_TEXT, .help = "what starts a line to be skipped, or none"},           \
    {"skip_lines", YK_PARAMETER_INTEGER, .help = "the lines above each table", .high = 1e9},       \
    {"skip_footer", YK_PARAMETER_INTEGER, .help = "the lines below each table", .high = 1e9}
// clang-format on

/* Sets the options that the step gives, and leaves the others. */
yk_status yk_step_table(const yk_step *step, yk_table_options *table);

/* Reads text that is one finite number and nothing more. */
bool yk_text_is_number(const char *text, double *number);

/* Zeroed bookkeeping, and text, that last to the end of the run. NULL for YK_ENOMEM. */
void *yk_step_alloc(const yk_step *step, size_t count, size_t size);
const char *yk_step_format(const yk_step *step, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds to the summary. `name` must be a constant. */
yk_status yk_step_state_fact(const yk_step *step, const char *name, double value);

/* Whether this is rank 0, or the only one. */
bool yk_step_leads(const yk_step *step);

/* Every rank calls these. They give the others the bytes, or the whole sheet, that rank 0 has. The
 * sheet's blocks are fetched as they are used, so its data must last until yk_step_await_ranks().
 */
yk_status yk_step_share(const yk_step *step, void *data, size_t bytes);
yk_status yk_sheet_share(yk_sheet *sheet);

/* Every rank calls this. It waits until none uses what was shared. */
yk_status yk_step_await_ranks(const yk_step *step);

/* Refuses an input without rows. For `run`. */
yk_status yk_step_need_rows(const yk_step *step, int input);

/* Refuses a parameter that is above the sheet's number of rows, if that is known. For `set_up`. */
yk_status yk_step_need_enough(const yk_step *step, const char *name, const yk_sheet *sheet);

/* Refuses an input with a column of labels. For `set_up`. */
yk_status yk_step_need_numbers(const yk_step *step, int input);

/* Refuses an input whose columns are not those of `model`, by number or by name. For `set_up`. */
yk_status yk_step_match_columns(const yk_step *step, int input, const yk_sheet *model);

#endif
