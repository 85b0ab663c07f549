/* Turns a command's words into its settings. */
#include "cli/settings.h"

#include "base/suggest.h"
#include "base/util.h"
#include "io/table_words.h"

#include <stdlib.h>
#include <string.h>

enum {
    NAME_BYTES = 64
};

typedef struct parser {
    cli_settings *settings;
    char **next, **end;
    bool *given; /* for each option */
    char see_help[NAME_BYTES];
} parser;

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1];
}

static const cli_option *find_option(const char *name, unsigned commands)
{
    for (const cli_option *option = cli_options; option < cli_options + cli_option_count;
         option++) {
        if ((option->commands & commands) &&
            (!strcmp(name, option->name) || (option->letter && !strcmp(name, option->letter))))
            return option;
    }
    return NULL;
}

/* The option that scikit-learn, FAISS or pandas would give this name, which no spelling finds. */
static const cli_option *known_elsewhere_as(const char *name, unsigned command)
{
    static const struct {
        const char *theirs, *ours;
    } words[] = {
        {"n-clusters|clusters|n-neighbors|neighbors|top-k", "-k"},
        {"n-init|nredo", "--restarts"},
        {"niter|iterations", "--max-iter"},
        {"centroids", "--centers"},
        {"random-state", "--seed"},
        {"n-jobs|jobs|j", "--threads"},
        {"sep", "--delimiter"},
        {"gpu|cuda", "--devices"},
        {"resume", "--checkpoint"},
        {"o", "--model"}, /* for a training that writes nothing else */
    };
    char word[NAME_BYTES];
    snprintf(word, sizeof word, "%s", name + strspn(name, "-"));
    for (char *line = word; (line = strchr(line, '_'));)
        *line = '-';
    for (size_t i = 0; i < YK_COUNT(words); i++) {
        if (cli_is_choice(word, words[i].theirs))
            return find_option(words[i].ours, command);
    }
    return NULL;
}

static yk_status refuse_option(const parser *self, const char *name)
{
    const cli_command *command = self->settings->command;
    const cli_option *meant = known_elsewhere_as(name, command->bit);
    if (!strcmp(name, "--metric") && find_option("--spherical", command->bit))
        return YK_FAIL(YK_EINVAL,
                       "--metric does not apply to %s, which is Euclidean; for cosine, give "
                       "--spherical",
                       command->name);
    if (!meant && find_option(name, CLI_ALL))
        return YK_FAIL(YK_EINVAL, "%s does not apply to %s; %s", name, command->name,
                       self->see_help);
    yk_guess guess = {.typed = name, .best = meant ? meant->name : NULL};
    for (size_t i = 0; !meant && i < cli_option_count; i++) {
        if (cli_options[i].commands & command->bit)
            yk_guess_offer(&guess, cli_options[i].name);
    }
    return YK_FAIL(YK_EINVAL, "unknown option '%s'; %s", name,
                   yk_guess_hint(&guess, self->see_help));
}

/* Finds the option of "--name", "--name=value", "-k" or "-k10", and the value it carries. */
static yk_status identify(const parser *self, const char *word, const cli_option **option,
                          const char **value)
{
    const unsigned command = self->settings->command->bit;
    char name[NAME_BYTES];
    const size_t length = strcspn(word, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    *value = word[length] ? word + length + 1 : NULL;
    *option = find_option(name, command);
    if (*option)
        return YK_OK;
    char doubled[NAME_BYTES + 1]; /* "-output" is a slip, not "-o utput" */
    snprintf(doubled, sizeof doubled, "-%s", name);
    *option = find_option((char[]){'-', word[1], '\0'}, command);
    *value = word + 2;
    return *option && (*option)->value && !find_option(doubled, command)
               ? YK_OK
               : refuse_option(self, name);
}

static yk_status take_option(parser *self, const char *word)
{
    const cli_option *option;
    const char *value;
    YK_TRY(identify(self, word, &option, &value));
    self->given[option - cli_options] = true;
    if (option->value && (option->commands & CLI_BATCH))
        self->settings->runtime_option = option->name;
    if (!option->value && value)
        return YK_FAIL(YK_EINVAL, "%s takes no value", option->name);
    if (option->implied && !value && self->next < self->end &&
        cli_is_choice(*self->next, option->value))
        return YK_FAIL(YK_EINVAL, "write %s=%s, or ./%s for a file of that name", option->name,
                       *self->next, *self->next);
    value = value ? value : option->implied;
    if (option->value && !value) {
        if (self->next == self->end || !strncmp(*self->next, "--", 2) ||
            find_option(*self->next, CLI_ALL))
            return YK_FAIL(YK_EINVAL, "%s needs a value: %s %s", word, word, option->value);
        value = *self->next++;
    }
    if (option->kind != CLI_PATHS && option->kind != CLI_REPEATED)
        return cli_set(self->settings, option, value);
    cli_list *list = (cli_list *)((char *)self->settings + option->field);
    list->items[list->count++] = value;
    while (option->kind == CLI_PATHS && self->next < self->end && !is_option(*self->next))
        list->items[list->count++] = *self->next++;
    return YK_OK;
}

static yk_status take_words(parser *self)
{
    cli_list *operands = &self->settings->operands;
    bool options_ended = false;
    while (self->next < self->end && !self->settings->help) {
        const char *word = *self->next++;
        if (options_ended || !is_option(word))
            operands->items[operands->count++] = word;
        else if (!strcmp(word, "--"))
            options_ended = true;
        else
            YK_TRY(take_option(self, word));
    }
    return YK_OK;
}

static yk_status check_operands(const cli_settings *settings)
{
    const cli_command *command = settings->command;
    const size_t count = settings->operands.count;
    if (count && !command->operands[0])
        return YK_FAIL(YK_EINVAL, "%s takes no files, but was given '%s'", command->name,
                       settings->operands.items[0]);
    if (count < YK_COUNT(command->operands) && command->operands[count])
        return YK_FAIL(
            YK_EINVAL, "%s needs %s%s: yoke %s %s", command->name, command->operands[count],
            settings->queries.count ? ", before --queries" : "", command->name, command->usage);
    return YK_OK;
}

static yk_status complete(const parser *self)
{
    cli_settings *settings = self->settings;
    const cli_command *command = settings->command;
    if (!settings->schema)
        YK_TRY(check_operands(settings));
    const bool drops = settings->table.only_numbers && !settings->missing;
    for (size_t i = 0; i < cli_option_count; i++) {
        const cli_option *option = &cli_options[i];
        if (!self->given[i] && (option->required & command->bit))
            return YK_FAIL(YK_EINVAL, "%s needs %s %s: %s", command->name, option->name,
                           option->value, option->help);
        const cli_option *own = option->fallback ? find_option(option->name, command->bit) : NULL;
        if (!self->given[i] && option->fallback && (!own || own == option))
            YK_TRY(cli_set(settings, option, option->fallback));
    }
    if (drops)
        settings->missing = "drop";
    if (settings->header && settings->no_header)
        return YK_FAIL(YK_EINVAL, "--header and --no-header exclude each other; give one");
    return yk_table_options_name(&settings->table, settings->decimal, settings->comment,
                                 settings->quotes);
}

yk_status cli_parse(const cli_command *command, char **words, size_t count, cli_settings *settings)
{
    *settings = (cli_settings){.command = command,
                               .table = YK_TABLE_OPTIONS,
                               .core_price = -1,
                               .gpu_price = -1,
                               .governor = {.temp_limit = -1, .power_limit = -1},
                               .operands.items = yk_calloc(count, sizeof(char *)),
                               .sets.items = yk_calloc(count, sizeof(char *)),
                               .plugins.items = yk_calloc(count, sizeof(char *)),
                               .slide.annotations.items = yk_calloc(count, sizeof(char *)),
                               .queries.items = yk_calloc(count, sizeof(char *))};
    parser self = {.settings = settings,
                   .next = words,
                   .end = words + count,
                   .given = yk_calloc(cli_option_count, sizeof(bool))};
    snprintf(self.see_help, sizeof self.see_help, "see 'yoke %s --help'", command->name);
    const bool allocated = settings->operands.items && settings->queries.items &&
                           settings->sets.items && settings->plugins.items &&
                           settings->slide.annotations.items && self.given;
    yk_status status = allocated ? take_words(&self) : YK_ENOMEM;
    if (status == YK_OK && !settings->help)
        status = complete(&self);
    free(self.given);
    return status;
}

const char *cli_output_named(char **words, size_t count)
{
    char name[NAME_BYTES];
    const size_t length = strcspn(words[0], "="), first = offsetof(cli_settings, outputs);
    snprintf(name, sizeof name, "%.*s", (int)length, words[0]);
    const cli_option *option = find_option(name, CLI_JOBS);
    if (!option || option->field < first || option->field >= first + CLI_ROLES * sizeof(char *))
        return NULL;
    return words[0][length] ? words[0] + length + 1 : count > 1 ? words[1] : NULL;
}

void cli_settings_release(cli_settings *settings)
{
    free(settings->operands.items);
    free(settings->queries.items);
    free(settings->sets.items);
    free(settings->plugins.items);
    free(settings->slide.annotations.items);
}
