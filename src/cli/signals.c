/* Ends the process from within the handler. That is prompt even while a thread is blocked on a
 * pipe, and loses nothing, since outputs are not yet in place and the spill file has no name. Only
 * a checkpoint makes it wait, or hardware settings that have to be put back. */
#include "cli/signals.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/util.h"
#include "cli/mapped.h"
#include "cli/text.h"
#include "power/grip.h"

#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* A positive state is the number of a signal that waits. */
enum {
    RUNNING = 0,
    HELD = -1,
    ENDING = -2
};

enum {
    GRACE_SECONDS = 25, /* for a save; Slurm kills after 30 */
    ECHO_SECONDS = 1    /* a launcher passes on a Ctrl-C that the process has had itself */
};

/* Each row of guards is written by one thread, the first by the main one. Handlers on any thread
 * read them. */
static _Atomic(const yk_output *) guarded[1 + CLI_SEATS][CLI_GUARDS];
static _Thread_local int own_row;
static pthread_mutex_t holder = PTHREAD_MUTEX_INITIALIZER; /* `state` is HELD for one at a time */
static atomic_int state;

static _Atomic(yk_checkpoint *) checkpoints[1 + CLI_SEATS]; /* by row, as the guards */
static atomic_bool awaited[1 + CLI_SEATS];                  /* a signal waits for that one's save */
static atomic_bool follows_leader, muted;
static atomic_int askers;  /* handlers that may be using a checkpoint */
static atomic_int stop_by; /* the signal that waits, or 0 */
static _Atomic double stop_at;

/* Gives up rather than wait for a reader. */
static void say(const char *text)
{
    struct pollfd room = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&room, 1, 0) == 1 && write(STDERR_FILENO, text, strlen(text)) < 0)
        return;
}

static void clean_up(void)
{
    for (int i = 0; i < (1 + CLI_SEATS) * CLI_GUARDS; i++) {
        const yk_output *output = guarded[i / CLI_GUARDS][i % CLI_GUARDS];
        if (output && yk_output_temporary(output))
            unlink(yk_output_temporary(output));
    }
    yk_grips_abandon();
    if (isatty(STDERR_FILENO))
        say("\r\033[K"); /* the progress bar */
}

/* Dies of the signal, which is how a shell knows to leave its loop. */
static _Noreturn void die_of(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number); /* a container's first process is immune */
}

static _Noreturn void end_by(int number)
{
    clean_up();
    if (!muted)
        say("yoke: interrupted\n");
    die_of(number);
}

static void end_unless_held(int number)
{
    int seen = state;
    while ((seen == RUNNING || seen == HELD) &&
           !atomic_compare_exchange_weak(&state, &seen, seen == HELD ? number : ENDING))
        continue;
    if (seen == RUNNING)
        end_by(number);
}

/* Gives whether a save will come. */
static bool ask_for_saves(bool stop)
{
    bool any = false;
    askers++;
    for (int row = 0; row < 1 + CLI_SEATS; row++) {
        if (yk_checkpoint_request(checkpoints[row], stop) && stop) {
            awaited[row] = true;
            any = true;
        }
    }
    askers--;
    return any;
}

static void on_interrupt(int number)
{
    int none = 0;
    if (!stop_by)
        stop_at = yk_clock_seconds();
    if (atomic_compare_exchange_strong(&stop_by, &none, number)) {
        if (ask_for_saves(true) || follows_leader) {
            alarm(GRACE_SECONDS);
            return;
        }
    } else if (number != SIGINT || yk_clock_seconds() < stop_at + ECHO_SECONDS) {
        return;
    }
    end_unless_held(number);
}

static void on_alarm(int number)
{
    end_unless_held(stop_by ? stop_by : number);
}

static void on_save_request(int number)
{
    (void)number;
    ask_for_saves(false);
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static _Noreturn void await_end(void)
{
    for (;;)
        pause();
}

static void on_bus_error(int number)
{
    (void)number;
    if (atomic_exchange(&state, ENDING) == ENDING)
        await_end();
    clean_up();
    const char *name = cli_mapped_find_changed();
    char safe[PATH_MAX];
    say("yoke: ");
    say(name ? cli_make_safe(name, safe, sizeof safe) : "");
    say(name
            ? ": " YK_FILE_CHANGED "\n"
            : "an input could no longer be read: it was rewritten meanwhile, or its disk failed\n");
    _exit(name ? CLI_EXIT_USAGE : CLI_EXIT_FAILURE);
}

void cli_signals_install(void)
{
    struct sigaction hangup;
    handle(SIGINT, on_interrupt);
    handle(SIGTERM, on_interrupt);
    if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN) /* not under nohup */
        handle(SIGHUP, on_interrupt);
    handle(SIGBUS, on_bus_error);
    yk_window_set_watcher(&cli_mapped);
    signal(SIGPIPE, SIG_IGN); /* both become errors of write() */
    signal(SIGXFSZ, SIG_IGN);
}

void cli_signals_take_seat(int seat)
{
    own_row = 1 + seat;
}

void cli_signals_guard(size_t guard, const yk_output *output)
{
    guarded[own_row][guard] = output;
}

void cli_signals_hold(void)
{
    pthread_mutex_lock(&holder);
    int expected = RUNNING;
    if (!atomic_compare_exchange_strong(&state, &expected, HELD))
        await_end();
}

void cli_signals_release(void)
{
    int seen = HELD;
    if (atomic_compare_exchange_strong(&state, &seen, RUNNING)) {
        pthread_mutex_unlock(&holder);
        return;
    }
    if (seen == ENDING)
        await_end();
    end_by(seen);
}

static void prepare_for_saves(void)
{
    handle(SIGALRM, on_alarm);
    handle(SIGUSR1, on_save_request);
}

bool cli_signals_save_in(yk_checkpoint *checkpoint)
{
    prepare_for_saves();
    checkpoints[own_row] = checkpoint;
    while (askers)
        sched_yield();
    bool last = !checkpoint && atomic_exchange(&awaited[own_row], false);
    for (int row = 0; row < 1 + CLI_SEATS; row++)
        last &= !awaited[row];
    return last;
}

void cli_signals_await_leader(void)
{
    prepare_for_saves();
    follows_leader = true;
}

void cli_signals_mute(void)
{
    muted = true;
}

void cli_signals_exit(int code, const char *message)
{
    char safe[PATH_MAX];
    cli_signals_hold();
    clean_up();
    if (*message) {
        say("yoke: ");
        say(cli_make_safe(message, safe, sizeof safe));
        say("\n");
    }
    _exit(code);
}

void cli_signals_end_if_stopped(void)
{
    if (!stop_by)
        return;
    cli_signals_hold();
    clean_up();
    die_of(stop_by);
}
