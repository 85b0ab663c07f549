/* What the command does about Ctrl-C, and about a mapped input that shrinks. */
#ifndef YK_CLI_SIGNALS_H
#define YK_CLI_SIGNALS_H

#include "cli/settings.h"
#include "pipeline/host.h"
#include "yoke/checkpoint.h"

enum {
    CLI_EXIT_FAILURE = 1,
    CLI_EXIT_USAGE = 2 /* or bad input */
};

#define CLI_GUARDS (CLI_ROLES + YK_PIPELINE_MOST_OUTPUTS) /* each role, then a graph's own */
#define CLI_SEATS 64 /* jobs that can run at once, beside the main thread */

void cli_signals_install(void);

/* Gives this thread guards of its own. No two running threads share a seat, counted from 0. */
void cli_signals_take_seat(int seat);

/* Sets the output whose temporary file is removed on a signal. Clear it before closing it. */
void cli_signals_guard(size_t guard, const yk_output *output);

/* Between these, a signal waits, so that outputs are published all or none. Nothing may block. */
void cli_signals_hold(void);
void cli_signals_release(void);

/* Sets this thread's checkpoint, or clears it before it is closed. A signal to end then first waits
 * for a save, and SIGUSR1 only asks for one. Gives true if a signal waited, and for no other. */
bool cli_signals_save_in(yk_checkpoint *checkpoint);

/* For a worker of a job with a checkpoint: launchers signal every rank, and it must outlast rank
 * 0's save. */
void cli_signals_await_leader(void);

/* For a worker: it ends on a signal without a word. */
void cli_signals_mute(void);

/* Ends the process at once, from any thread, as a signal would. `message` may be empty. */
_Noreturn void cli_signals_exit(int code, const char *message);

/* Dies of the signal that has waited for a save, if one has. */
void cli_signals_end_if_stopped(void);

#endif
