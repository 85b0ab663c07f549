/* Lays out man pages from the tables of commands and options. */
#include "cli/generate.h"

#include "base/memstream.h"
#include "base/util.h"
#include "io/output.h"
#include "io/utf8.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct page_name {
    char text[96];
} page_name;

/* yoke, yoke-kmeans or yoke-knn-search */
static page_name name_of(const cli_command *command)
{
    page_name name;
    snprintf(name.text, sizeof name.text, "yoke%s%s", command ? "-" : "",
             command ? command->name : "");
    for (char *space; (space = strchr(name.text, ' '));)
        *space = '-';
    return name;
}

/* Escapes what roff would act on or reshape, so that it can be copied into a shell. */
static void put(FILE *file, const char *text)
{
    static const char special[] = "-\\'\"`^~";
    static const char *const spelled[] = {"\\-",   "\\e",   "\\(aq", "\\(dq",
                                          "\\(ga", "\\(ha", "\\(ti"};
    for (bool first = true; *text;) {
        const char *found = strchr(special, *text);
        const uint32_t code = yk_utf8_next(&text);
        if (found)
            fputs(spelled[found - special], file);
        else
            fprintf(file, code > '~' ? "\\[u%04X]" : first && code == '.' ? "\\&%c" : "%c", code);
        first = code == '\n';
    }
}

static void put_between(FILE *file, const char *before, const char *text, const char *after)
{
    fputs(before, file);
    put(file, text);
    fputs(after, file);
}

static void put_head(FILE *file, const cli_command *command, const char *summary)
{
    put_between(file, ".TH ", name_of(command).text,
                " 1 \"\" \"Yoke " YK_VERSION "\" \"Yoke Manual\"\n.nh\n.ad l\n");
    put_between(file, ".SH NAME\n", name_of(command).text, " \\- ");
    put_between(file, "", summary, "\n.SH SYNOPSIS\n");
}

static void put_entry(FILE *file, const char *term, const char *text)
{
    put_between(file, ".TP\n\\fB", term, "\\fR\n");
    put_between(file, "", text, "\n");
}

static void put_overview(FILE *file)
{
    put_head(file, NULL, "exact clusters, neighbours and more, on every core and GPU");
    fputs(".B yoke\n.I COMMAND\n[\\fIFILE\\fR..] [\\fIOPTIONS\\fR]\n.SH DESCRIPTION\n"
          "Yoke runs one job on all the cores and GPUs that it is given, within a memory budget.\n"
          "Under \\fBmpirun\\fR(1) or \\fBsrun\\fR(1), the job spreads over machines.\n"
          "Progress and messages go to standard error, and outputs appear whole or not at all.\n"
          ".SH COMMANDS\n",
          file);
    for (const cli_command *const *command = cli_commands; *command; command++) {
        put_entry(file, (*command)->name, (*command)->summary);
        put_between(file, "(see \\fB", name_of(*command).text, "\\fR(1))\n");
    }
    fputs(".SH OPTIONS\n", file);
    put_entry(file, "-h, --help", "list the commands or, after a command, its options");
    put_entry(file, "-V, --version", "show the version");
    put_entry(file, "--generate bash|zsh|fish", "print the completions for a shell");
    put_entry(file, "--generate man DIR", "write these pages in a folder");
    fputs(".SH \"EXIT STATUS\"\n", file);
    put_entry(file, "0", "Success.");
    put_entry(file, "1", "Any failure that is not listed below, such as a full disk.");
    put_entry(file, "2", "Bad usage or input, or a budget that is too small.");
    fputs(".SH \"SEE ALSO\"\nThe pages in \\fIshare/doc/yoke/docs\\fR, under the prefix where Yoke "
          "is "
          "installed; \\fIguide.md\\fR comes first.\n",
          file);
}

static void put_option(FILE *file, const cli_command *command, const cli_option *option)
{
    fputs(".TP\n", file);
    if (option->letter)
        put_between(file, "\\fB", option->letter, "\\fR, ");
    put_between(file, "\\fB", option->name, "\\fR");
    if (option->implied)
        put_between(file, "[=\\fI", option->value, "\\fR]");
    else if (option->value)
        put_between(file, " \\fI", option->value, "\\fR");
    put_between(file, "\n", option->help, "\n");
    if (option->fallback)
        put_between(file, "(default: ", option->fallback, ")\n");
    if (option->required & command->bit)
        fputs("(required)\n", file);
}

/* What --help has after the examples. */
static void put_notes(FILE *file, const cli_command *command)
{
    char *text = NULL;
    size_t bytes;
    FILE *notes = yk_memstream_open(&text, &bytes);
    if (!notes)
        return;
    command->more_help(notes);
    if (fclose(notes) == 0)
        put_between(file, ".SH NOTES\n.EX\n", text + strspn(text, "\n"), ".EE\n");
    free(text);
}

static void put_command(FILE *file, const cli_command *command)
{
    put_head(file, command, command->summary);
    put_between(file, "\\fByoke ", command->name, command->usage[0] ? "\\fR " : "\\fR");
    put_between(file, "", command->usage, " [\\fIOPTIONS\\fR]\n.SH DESCRIPTION\n");
    put_between(file, "", command->description, "\n.SH OPTIONS\n");
    for (const cli_option *last = cli_options, *option = NULL;
         (option = cli_next_option(command, option)); last = option) {
        const cli_option *group = option;
        while (group > last && !group->heading)
            group--;
        if (group->heading && strcmp(group->heading, "Options") != 0)
            put_between(file, ".SS \"", group->heading, "\"\n");
        put_option(file, command, option);
    }
    put_between(file, ".SH EXAMPLES\n.EX\n", command->examples, ".EE\n");
    if (command->more_help)
        put_notes(file, command);
    fputs(".SH \"SEE ALSO\"\n.BR yoke (1)\n", file);
}

static yk_status write_page(const char *folder, const cli_command *command)
{
    char path[PATH_MAX], *text = NULL;
    if (snprintf(path, sizeof path, "%s/%s.1", folder, name_of(command).text) >= PATH_MAX)
        return YK_FAIL(YK_EINVAL, "the folder's name is too long");
    yk_output *output;
    YK_TRY(yk_output_open(path, &output));
    size_t bytes = 0;
    FILE *file = yk_memstream_open(&text, &bytes);
    if (file && command)
        put_command(file, command);
    else if (file)
        put_overview(file);
    yk_status status = file && fclose(file) == 0 ? YK_OK : YK_FAIL(YK_ENOMEM, "out of memory");
    if (status == YK_OK) {
        yk_output_write(output, text, bytes);
        status = yk_output_publish(&output, 1);
    }
    yk_output_close(output);
    free(text);
    return status;
}

yk_status cli_write_manual(const char *folder)
{
    for (const cli_command *const *command = cli_commands; *command; command++)
        YK_TRY(write_page(folder, *command));
    return write_page(folder, NULL);
}
