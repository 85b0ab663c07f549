/* Spells out a command's options. A rank has its own resources, and may find its input under other
 * paths, since data sets compare what is in them. */
#include "cli/agreement.h"

#include "base/memstream.h"
#include "base/random.h"
#include "base/url.h"
#include "base/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_own(const cli_option *option)
{
    static const char *const names[] = {"--devices",   "--threads", "--memory", "--device-memory",
                                        "--spill-dir", "--policy",  "--quiet",  "--progress"};
    for (size_t i = 0; i < YK_COUNT(names); i++) {
        if (!strcmp(option->name, names[i]))
            return true;
    }
    return false;
}

static void put_text(FILE *file, const char *text)
{
    for (; text && *text; text++)
        fputc(*text == '\n' ? ' ' : *text, file);
}

static void put_value(FILE *file, cli_kind kind, const void *field)
{
    const cli_list *list = field;
    if (kind == CLI_FLAG)
        fputs(*(const bool *)field ? "yes" : "no", file);
    else if (kind == CLI_COUNT || kind == CLI_SEED)
        fprintf(file, "%llu", (unsigned long long)*(const uint64_t *)field);
    else if (kind == CLI_AMOUNT)
        fprintf(file, "%lld", (long long)*(const int64_t *)field);
    else if (kind == CLI_NUMBER)
        fprintf(file, "%.15g", *(const double *)field);
    else if (kind == CLI_BYTES)
        fprintf(file, "%zu", *(const size_t *)field);
    else if (kind == CLI_SEPARATOR)
        put_text(file, (char[]){*(const char *)field, '\0'});
    else if (kind == CLI_PATHS)
        fputs(list->count ? "some" : "none", file);
    else if (kind != CLI_REPEATED)
        put_text(file, *(const char *const *)field);
    for (size_t i = 0; kind == CLI_REPEATED && i < list->count; i++) {
        fputs(i ? " " : "", file);
        put_text(file, list->items[i]);
    }
}

/* A pipe cannot be read twice. */
static void put_checksum(FILE *file, const char *path)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return;
    FILE *graph = fopen(path, "re");
    if (!graph) {
        fprintf(file, "the graph file's checksum=an error: %s\n", strerror(errno));
        return;
    }
    uint64_t sum = 0;
    for (int byte; (byte = getc_unlocked(graph)) != EOF;)
        sum = yk_random(sum, (uint64_t)byte);
    fclose(graph);
    fprintf(file, "the graph file's checksum=%016llx\n", (unsigned long long)sum);
}

static void put_settings(FILE *file, const cli_settings *settings)
{
    const cli_command *command = settings->command;
    fprintf(file, "the command=%s\n", command->name);
    for (const cli_option *option = cli_options; option < cli_options + cli_option_count;
         option++) {
        if (!(option->commands & command->bit) || is_own(option))
            continue;
        fprintf(file, "%s=", option->name);
        put_value(file, option->kind, (const char *)settings + option->field);
        fputc('\n', file);
    }
    if (command->bit == CLI_GRAPH && settings->operands.count)
        put_checksum(file, settings->operands.items[0]);
}

char *cli_describe_agreement(const cli_settings *settings, const char *error)
{
    char *text = NULL;
    size_t bytes;
    FILE *file = yk_memstream_open(&text, &bytes);
    if (!file)
        return NULL;
    if (error) {
        fputs("the command=an error: ", file);
        put_text(file, error);
    } else {
        put_settings(file, settings);
    }
    fclose(file);
    if (text)
        yk_url_scrub(text);
    return text;
}
