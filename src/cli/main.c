/* The yoke command: finds the subcommand, runs it, and turns its status into an exit code. */
#include "cli/run.h"
#include "cli/signals.h"
#include "cli/suggest.h"
#include "cli/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    NAME_BYTES = 80
};

static bool asks_for_help(const char *word)
{
    return !strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h");
}

/* Whether the word is the first of some command's two, as "knn" is. */
static bool is_family(const char *word)
{
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (!strncmp((*command)->name, word, strlen(word)) && (*command)->name[strlen(word)] == ' ')
            return true;
    }
    return false;
}

static yk_status find_command(const char *name, const cli_command **found)
{
    cli_guess guess = {.typed = name};
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (!strcmp(name, (*command)->name)) {
            *found = *command;
            return YK_OK;
        }
        cli_guess_offer(&guess, (*command)->name);
    }
    cli_guess_offer(&guess, "--help");
    cli_guess_offer(&guess, "--version");
    if (name[0] == '-' && !(guess.best && guess.best[0] == '-'))
        return YK_FAIL(YK_EINVAL, "the command comes before '%s'; see 'yoke --help'", name);
    return YK_FAIL(YK_EINVAL, "unknown command '%s'; %s", name,
                   cli_guess_hint(&guess, "see 'yoke --help'"));
}

static yk_status run_command(const cli_command *command, char **words, size_t count, bool help)
{
    cli_settings settings = {.help = true};
    yk_status status = help ? YK_OK : cli_parse(command, words, count, &settings);
    if (status == YK_OK && settings.help)
        cli_print_help(stdout, command);
    else if (status == YK_OK)
        status = cli_execute(&settings);
    cli_settings_release(&settings);
    return status;
}

static yk_status dispatch(char **words, size_t count)
{
    if (count && (!strcmp(words[0], "--version") || !strcmp(words[0], "-V"))) {
        puts("yoke " YK_VERSION);
        return YK_OK;
    }
    const bool help = count && asks_for_help(words[0]);
    words += help;
    count -= help;
    const size_t used = count && is_family(words[0]) ? 2 : 1;
    if (count < used || asks_for_help(words[used - 1])) {
        const bool asked = help || count >= used;
        cli_print_overview(asked ? stdout : stderr, used == 2 ? words[0] : "");
        return asked ? YK_OK : YK_FAIL(YK_EINVAL, "give one of these commands");
    }
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s%s%s", words[0], used == 2 ? " " : "",
             used == 2 ? words[1] : "");
    const cli_command *command;
    YK_TRY(find_command(name, &command));
    return run_command(command, words + used, count - used, help);
}

/* A file must not be given the descriptor of a closed standard stream, and get its text. */
static void occupy_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return;
    }
}

int main(int argc, char **argv)
{
    occupy_standard_streams();
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    cli_signals_install();
    yk_status status = dispatch(argv + 1, argc > 1 ? (size_t)argc - 1 : 0);
    if (status == YK_OK && (fflush(stdout) || ferror(stdout)) && errno != EPIPE)
        status = YK_FAIL(YK_EIO, "standard output: cannot write: %s", strerror(errno));
    if (status == YK_OK || status == YK_EPIPE)
        return 0;
    cli_line(stderr, "yoke: %s",
             yk_error_message()[0] ? yk_error_message() : yk_status_text(status));
    return status == YK_EINVAL || status == YK_EINPUT || status == YK_EBUDGET ? CLI_EXIT_USAGE
                                                                              : CLI_EXIT_FAILURE;
}
