/* The yoke command: finds the subcommand, runs it, and turns its status into an exit code. */
#include "cli/generate.h"
#include "cli/mapped.h"
#include "cli/run.h"
#include "cli/signals.h"
#include "cluster/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Help needs no MPI, so only the launcher can say which process prints it. */
static bool comes_first(void)
{
    return yk_launcher_find().rank == 0;
}

static yk_status run_command(const cli_command *command, char **words, size_t count, bool help)
{
    cli_settings settings = {.help = true};
    yk_status status = help ? YK_OK : cli_parse(command, words, count, &settings);
    if (status == YK_OK && settings.help) {
        if (comes_first())
            cli_print_help(stdout, command);
    } else {
        if (!(command->bit & CLI_REMOTE)) /* each process that a launcher starts is a server */
            status = cli_ranks_join(&settings, status);
        if (status == YK_OK)
            status = cli_execute(&settings);
    }
    cli_settings_release(&settings);
    return status;
}

static yk_status dispatch(char **words, size_t count)
{
    if (count && (!strcmp(words[0], "--version") || !strcmp(words[0], "-V"))) {
        if (comes_first())
            puts("yoke " YK_VERSION);
        return YK_OK;
    }
    if (count && !strcmp(words[0], "--generate"))
        return comes_first() ? cli_generate(words + 1, count - 1) : YK_OK;
    const bool help = count && cli_asks_for_help(words[0]);
    words += help;
    count -= help;
    cli_naming naming;
    const yk_status found = cli_find_command(words, count, &naming);
    if (found != YK_OK)
        return cli_ranks_join(&(cli_settings){0}, found);
    if (naming.command)
        return run_command(naming.command, words + naming.words, count - naming.words, help);
    if (!comes_first())
        return YK_OK;
    const bool asked = help || count > naming.words;
    cli_print_overview(asked ? stdout : stderr, naming.name);
    return asked ? YK_OK : YK_FAIL(YK_EINVAL, "give one of these commands");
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
    if (status == YK_OK && (cli_flush_output() || ferror(stdout)) && errno != EPIPE)
        status = YK_FAIL(YK_EIO, "standard output: cannot write: %s", strerror(errno));
    cli_mapped_forget();
    return cli_ranks_end(status);
}
