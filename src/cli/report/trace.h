/* Writes a run in the Trace Event format, which Perfetto and chrome://tracing open. */
#ifndef YK_CLI_REPORT_TRACE_H
#define YK_CLI_REPORT_TRACE_H

#include "cli/report/recorder.h"
#include "cli/report/roster.h"

/* Starts zeroed, but for `output`. */
typedef struct cli_trace {
    yk_output *output;
    bool begun;
    size_t memory; /* the last that it gave */
} cli_trace;

void cli_trace_add(cli_trace *trace, cli_member *device, const yk_task_event *event);
void cli_trace_end(cli_trace *trace, const cli_roster *roster, const cli_story *story);

#endif
