/* Chooses, checks and publishes a job's outputs. */
#include "cli/outputs.h"

#include "base/url.h"
#include "cli/ancestry.h"
#include "cli/inputs.h"
#include "cli/mapped.h"
#include "cli/signals.h"
#include "io/csv_writer.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SHORT_RESULT_LINES = 20,
    PREVIEW_LINES = 10,
    PREVIEW_BYTES = 160
};

static const char *const role_options[CLI_ROLES] = {
    [CLI_RESULT] = "-o",         [CLI_DISTANCES] = "--distances",
    [CLI_CENTERS] = "--centers", [CLI_PROBABILITIES] = "--probabilities",
    [CLI_MODEL] = "--model",     [CLI_TRACE] = "--trace",
    [CLI_REPORT] = "--report",   [CLI_PAIRS] = "--pairs",
    [CLI_AREAS] = "--areas",     [CLI_MAP] = "--map",
    [CLI_GEOJSON] = "--geojson"};

static const char *option_of(const cli_run *run, cli_role role)
{
    const bool scores = role == CLI_DISTANCES && run->settings->command->bit == CLI_SIMILAR;
    return scores ? "--scores" : role_options[role];
}

static yk_status choose_format(const cli_settings *settings, const char *path, cli_output *output)
{
    const char *target = yk_output_target(output->file);
    const char *format = yk_output_format(output->file);
    if (!format)
        format = settings->output_format;
    if (!format && target && settings->command->bit != CLI_SLIDE_CLASSIFY)
        return YK_FAIL(YK_EINVAL,
                       "%s: unknown output format; end the name in .npy, .csv, .parquet or .arrow, "
                       "or give --output-format",
                       path);
    output->npy = format && !strcmp(format, "npy");
    return yk_output_set_format(output->file, format);
}

/* `--trace data.csv`, with the trace's name forgotten, must not replace the data. */
static yk_status check_record_name(cli_role role, const char *path)
{
    const char *extension = strrchr(path, '.');
    const char *wanted = role == CLI_TRACE ? ".json" : ".html";
    struct stat existing;
    const bool replaces = !stat(path, &existing) && S_ISREG(existing.st_mode) && existing.st_size &&
                          strncmp(path, "/dev/", strlen("/dev/")) != 0;
    if ((extension && !strcasecmp(extension, wanted)) || !(replaces || yk_output_format_of(path)))
        return YK_OK;
    return YK_FAIL(YK_EINVAL, "%s: %s %s; end the name in %s", path, role_options[role],
                   replaces ? "would replace this file" : "writes another format", wanted);
}

static bool is_standard(const yk_output *file)
{
    struct stat standard;
    return file && !fstat(STDOUT_FILENO, &standard) &&
           (!S_ISCHR(standard.st_mode) || isatty(STDOUT_FILENO)) && yk_output_is(file, &standard);
}

static yk_status open_role(cli_run *run, cli_role role, const char *path)
{
    cli_output *output = &run->outputs[role];
    YK_TRY((cli_leads() ? yk_output_open : yk_output_open_sink)(path, &output->file));
    cli_signals_guard(role, output->file);
    yk_output_formulas(output->file)->keep = run->settings->keep_formulas;
    if (role < CLI_MODEL)
        YK_TRY(choose_format(run->settings, path, output));
    else if (role != CLI_MODEL)
        YK_TRY(check_record_name(role, yk_url_name(path)));
    else if (yk_output_format_of(path))
        return YK_FAIL(YK_EINVAL,
                       "%s: a model is a safetensors file; end its name in .safetensors%s", path,
                       run->settings->command->bit & CLI_KMEANS ? ", or use --centers" : "");
    if (cli_cluster() && role <= CLI_DISTANCES) /* rank 0 writes what all ranks find */
        yk_output_write_behind(output->file);

    const char *name = yk_output_name(output->file);
    output->terminal = yk_output_is_terminal(output->file) &&
                       (!is_standard(output->file) || cli_reaches_terminal(STDOUT_FILENO));
    if (output->terminal && (output->npy || role == CLI_MODEL || role == CLI_MAP))
        return YK_FAIL(YK_EINVAL, "%s is a terminal, and %s is binary; name a file", name,
                       option_of(run, role));
    for (cli_role other = 0; other < CLI_ROLES; other++) {
        const yk_output *file = run->outputs[other].file;
        if (other != role && file && yk_output_collides(file, output->file))
            return YK_FAIL(YK_EINVAL,
                           "%s: both %s and %s would be written there; give each its own", name,
                           option_of(run, other), option_of(run, role));
    }
    return YK_OK;
}

static yk_status check_extra(const cli_run *run, const yk_output *file)
{
    if (run->settings->json && is_standard(file))
        return YK_FAIL(YK_EINVAL,
                       "both --json and a step would write to standard output; name a file");
    for (cli_role role = 0; role < CLI_ROLES; role++) {
        if (run->outputs[role].file && yk_output_collides(run->outputs[role].file, file))
            return YK_FAIL(YK_EINVAL,
                           "%s: both %s and a step would be written there; give each its own",
                           yk_output_name(file), option_of(run, role));
    }
    return YK_OK;
}

yk_status cli_adopt_outputs(cli_run *run, yk_output *const *files, size_t count)
{
    run->extras = files;
    run->extra_count = count;
    for (size_t i = 0; i < count; i++)
        cli_signals_guard(CLI_ROLES + i, files[i]);
    for (size_t i = 0; i < count; i++) {
        YK_TRY(check_extra(run, files[i]));
        if (is_standard(files[i]))
            cli_protect_result(run);
        if (yk_output_is_terminal(files[i]))
            cli_progress_stop(&run->progress);
    }
    return YK_OK;
}

static void close_role(cli_run *run, cli_role role)
{
    cli_signals_hold();
    cli_signals_guard(role, NULL);
    yk_output_close(run->outputs[role].file);
    run->outputs[role].file = NULL;
    cli_signals_release();
}

/* Gives the role that writes to standard output under any name, or CLI_ROLES. */
static cli_role find_standard_output(const cli_run *run)
{
    cli_role role = 0;
    while (role < CLI_ROLES && !is_standard(run->outputs[role].file))
        role++;
    return role;
}

yk_status cli_open_default_result(cli_run *run)
{
    const cli_role standard = find_standard_output(run);
    if (run->settings->outputs[CLI_RESULT] || run->settings->json ||
        (standard != CLI_ROLES && !yk_output_target(run->outputs[standard].file)))
        return YK_OK;
    for (size_t i = 0; i < run->extra_count; i++) {
        if (is_standard(run->extras[i]))
            return YK_FAIL(YK_EINVAL,
                           "two steps would write to standard output; name a file with -o");
    }
    run->result_for_terminal = cli_reaches_terminal(STDOUT_FILENO);
    return run->result_for_terminal ? YK_OK : open_role(run, CLI_RESULT, "-");
}

static yk_status check_beside_json(const cli_run *run)
{
    const cli_role standard = find_standard_output(run);
    if (!run->settings->json || standard == CLI_ROLES)
        return YK_OK;
    return YK_FAIL(YK_EINVAL, "both --json and %s would write to standard output; name a file",
                   option_of(run, standard));
}

yk_status cli_open_outputs(cli_run *run)
{
    const cli_settings *settings = run->settings;
    for (cli_role role = 0; role < CLI_ROLES; role++) {
        if (settings->outputs[role] && role != CLI_MAP && role != CLI_GEOJSON)
            YK_TRY(open_role(run, role, settings->outputs[role]));
    }
    YK_TRY(check_beside_json(run));
    if (settings->command->bit & CLI_JOBS & ~(CLI_TRAINERS | CLI_SLIDE_TRAIN))
        YK_TRY(cli_open_default_result(run));
    return cli_check_inputs(run);
}

/* The process id keeps two runs in one folder apart. */
static yk_status save_in(cli_run *run, const char *folder, const char *noun)
{
    const char *format = run->settings->output_format ? run->settings->output_format : "csv";
    char path[PATH_MAX];
    long number = getpid();
    struct stat existing;
    do
        snprintf(path, sizeof path, "%s%syoke-%s-%ld.%s", folder, folder[0] ? "/" : "", noun,
                 number++, format);
    while (!lstat(path, &existing));
    yk_status status = open_role(run, CLI_RESULT, path);
    if (status == YK_OK)
        status = cli_check_inputs(run);
    if (status != YK_OK)
        close_role(run, CLI_RESULT);
    return status;
}

yk_status cli_place_result(cli_run *run, const char *noun, double lines)
{
    const char *temporary = getenv("TMPDIR");
    const char *format = run->settings->output_format;
    const bool columnar = format && strcmp(format, "csv") != 0 && strcmp(format, "npy") != 0;
    if (run->result_for_terminal && lines <= SHORT_RESULT_LINES && !columnar)
        YK_TRY(open_role(run, CLI_RESULT, "-"));
    else if (run->result_for_terminal && save_in(run, "", noun) != YK_OK &&
             save_in(run, temporary ? temporary : "/tmp", noun) != YK_OK)
        return YK_FAIL(YK_EINVAL, "there is nowhere to save the %s; name a file with -o", noun);
    for (cli_role role = 0; role < CLI_ROLES; role++) {
        if (is_standard(run->outputs[role].file) && !run->outputs[role].terminal)
            cli_protect_result(run);
        if (run->outputs[role].terminal && lines > SHORT_RESULT_LINES)
            cli_progress_stop(&run->progress);
    }
    return YK_OK;
}

yk_status cli_check_outputs(const cli_run *run)
{
    bool any_open = false, any_closed = false;
    for (cli_role role = 0; role < CLI_ROLES; role++) {
        if (!run->outputs[role].file)
            continue;
        if (role >= CLI_TRACE) { /* the recorder's thread may be writing to it */
            any_open |= yk_output_target(run->outputs[role].file) != NULL;
            continue;
        }
        const yk_status status = yk_output_check(run->outputs[role].file);
        if (status != YK_OK && status != YK_EPIPE)
            return status;
        any_open |= status == YK_OK;
        any_closed |= status == YK_EPIPE;
    }
    return any_closed && !any_open ? YK_EPIPE : YK_OK;
}

/* Publishes the roles from `first` up to `end`, and as many extras, but for closed pipes. */
static yk_status publish_roles(cli_run *run, cli_role first, cli_role end, size_t extras)
{
    yk_output *files[CLI_GUARDS];
    size_t count = 0;
    for (size_t i = first; i < end + extras; i++) {
        yk_output *file = i < end ? run->outputs[i].file : run->extras[i - end];
        const yk_status status = file ? yk_output_flush(file) : YK_EPIPE;
        if (status == YK_OK)
            files[count++] = file;
        else if (status != YK_EPIPE)
            return status;
    }
    for (size_t i = 0; i < count && run->runtime; i++) {
        const size_t defused = yk_output_formulas(files[i])->defused;
        if (defused)
            yk_runtime_say(run->runtime, YK_LEVEL_WARNING, YK_DEFUSED_WARNING,
                           yk_output_name(files[i]), defused);
    }
    YK_TRY(yk_output_deliver(files, count, run->runtime ? yk_runtime_memory(run->runtime) : NULL));
    cli_signals_hold();
    const yk_status status = yk_output_publish(files, count);
    cli_signals_release();
    return status;
}

static void describe_roles(const cli_run *run, cli_role first, cli_role end)
{
    for (cli_role role = first; role < end; role++) {
        const yk_output *file = run->outputs[role].file;
        if (file && yk_output_target(file) && run->settings->outputs[role])
            CLI_SAY(run, "  wrote %s", yk_output_name(file));
    }
}

yk_status cli_publish(cli_run *run)
{
    cli_progress_stop(&run->progress);
    YK_TRY(cli_mapped.check());
    YK_TRY(publish_roles(run, 0, CLI_TRACE, run->extra_count));
    return cli_check_outputs(run);
}

yk_status cli_publish_records(cli_run *run)
{
    YK_TRY(publish_roles(run, CLI_TRACE, CLI_ROLES, 0));
    describe_roles(run, CLI_TRACE, CLI_ROLES);
    return YK_OK;
}

yk_status cli_open_slide_file(cli_run *run, cli_role role, const char *path)
{
    YK_TRY(open_role(run, role, path));
    YK_TRY(check_beside_json(run));
    return cli_check_inputs(run);
}

yk_status cli_publish_slide_files(cli_run *run)
{
    YK_TRY(publish_roles(run, CLI_MAP, CLI_GEOJSON + 1, 0));
    describe_roles(run, CLI_MAP, CLI_GEOJSON + 1);
    return YK_OK;
}

void cli_close_slide_files(cli_run *run)
{
    close_role(run, CLI_MAP);
    close_role(run, CLI_GEOJSON);
}

/* Keeps the start of a row of CSV, in which a quoted line break is text. False if there is none. */
static bool read_row(FILE *file, char *row, size_t size)
{
    size_t length = 0;
    bool quoted = false;
    for (int c; (c = getc(file)) != EOF && (quoted || c != '\n'); quoted ^= c == '"') {
        if (length + 1 < size)
            row[length++] = (char)c;
    }
    row[length] = '\0';
    return length > 0;
}

static void preview(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char row[2 * PREVIEW_BYTES], safe[PREVIEW_BYTES];
    for (int i = 0; i <= PREVIEW_LINES && read_row(file, row, sizeof row); i++)
        puts(cli_make_safe(row, safe, sizeof safe));
    fclose(file);
}

void cli_describe_outputs(const cli_run *run)
{
    describe_roles(run, 0, CLI_TRACE);
    for (size_t i = 0; i < run->extra_count; i++) {
        if (yk_output_target(run->extras[i]))
            CLI_SAY(run, "  wrote %s", yk_output_name(run->extras[i]));
    }
    const cli_output *result = &run->outputs[CLI_RESULT];
    if (!run->result_for_terminal || result->terminal)
        return;
    if (!result->npy && !yk_output_is_columnar(result->file))
        preview(yk_output_name(result->file));
    cli_line(stdout, "... all of it is saved in %s (-o chooses the file)",
             yk_output_name(result->file));
}

void cli_close_outputs(cli_run *run)
{
    for (cli_role role = 0; role < CLI_ROLES; role++)
        close_role(run, role);
    cli_signals_hold();
    for (; run->extra_count; run->extra_count--)
        cli_signals_guard(CLI_ROLES + run->extra_count - 1, NULL);
    if (run->pipeline)
        yk_pipeline_close_outputs(run->pipeline);
    cli_signals_release();
}
