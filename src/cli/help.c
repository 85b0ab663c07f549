/* Lays out --help from the tables of commands and options. */
#include "cli/settings.h"

#include <string.h>

enum {
    WIDTH = 80,
    HELP_COLUMN = 26
};

/* Fills lines from column `at`, indenting those that follow, and gives the column it ends in. */
static int wrap(FILE *file, const char *text, int at, int indent)
{
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (at > indent && at + 1 + length >= WIDTH)
            at = fprintf(file, "\n%*s", indent, "") - 1;
        at += fprintf(file, "%s%.*s", at > indent ? " " : "", length, text);
        text += length + (text[length] == ' ');
    }
    return at;
}

static void print_option(FILE *file, const cli_option *option)
{
    int at = fprintf(file, "  %s%s%s", option->letter ? option->letter : "",
                     option->letter ? ", " : "", option->name);
    if (option->implied)
        at += fprintf(file, "[=%s]", option->value);
    else if (option->value)
        at += fprintf(file, " %s", option->value);
    if (at + 2 > HELP_COLUMN) {
        fputc('\n', file);
        at = 0;
    }
    fprintf(file, "%*s", HELP_COLUMN - at, "");
    at = wrap(file, option->help, HELP_COLUMN, HELP_COLUMN);
    if (option->fallback) {
        char note[WIDTH];
        snprintf(note, sizeof note, "[%s]", option->fallback);
        wrap(file, note, at, HELP_COLUMN);
    }
    fputc('\n', file);
}

void cli_print_help(FILE *file, const cli_command *command)
{
    fprintf(file, "Usage: yoke %s %s%s[OPTIONS]\n\n", command->name, command->usage,
            command->usage[0] ? " " : "");
    wrap(file, command->description, 0, 0);
    fputs("\n\nExamples:\n", file);
    for (const char *line = command->examples; *line; line += strcspn(line, "\n") + 1)
        fprintf(file, "  %.*s\n", (int)strcspn(line, "\n"), line);
    if (command->more_help)
        command->more_help(file);
    const char *heading = NULL;
    for (const cli_option *option = cli_options; option < cli_options + cli_option_count;
         option++) {
        if (option->heading)
            heading = option->heading;
        if (!(option->commands & command->bit))
            continue;
        if (heading)
            fprintf(file, "\n%s:\n", heading);
        heading = NULL;
        print_option(file, option);
    }
}

void cli_print_overview(FILE *file, const char *prefix)
{
    fputs("Yoke finds exact clusters and nearest neighbours, within a memory budget.\n\n"
          "Usage: yoke COMMAND [FILE..] [OPTIONS]\n\nCommands:\n",
          file);
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (!strncmp((*command)->name, prefix, strlen(prefix)))
            fprintf(file, "  %-17s%s\n", (*command)->name, (*command)->summary);
    }
    fputs("\nExamples:\n"
          "  yoke kmeans vectors.npy -k 100 -o labels.npy\n"
          "  yoke knn search base.fvecs --queries queries.fvecs -k 10 -o neighbors.npy\n\n"
          "'yoke COMMAND --help' gives a command's options, 'yoke --version' the version.\n"
          "'yoke --generate bash' gives completions for bash; also zsh and fish.\n",
          file);
}
