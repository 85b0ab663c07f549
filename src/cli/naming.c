/* Finds the command that a line's first words name. */
#include "cli/settings.h"

#include "base/suggest.h"
#include "base/url.h"

#include <string.h>

bool cli_asks_for_help(const char *word)
{
    return !strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h");
}

static bool is_in_family(const cli_command *command, const char *family)
{
    return !strncmp(command->name, family, strlen(family)) && command->name[strlen(family)] == ' ';
}

/* Whether some command's name goes on after these words, as after "knn". */
static bool is_family(const char *name)
{
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (is_in_family(*command, name))
            return true;
    }
    return false;
}

static const cli_command *command_named(const char *name)
{
    const cli_command *const *command = cli_commands;
    while (*command && strcmp(name, (*command)->name) != 0)
        command++;
    return *command;
}

/* For a word that is none of those which may follow `family`, such as a file after "knn". */
static yk_status refuse_after(const char *family, const char *word)
{
    char members[256] = "";
    for (const cli_command *const *command = cli_commands; *command; command++) {
        const size_t used = strlen(members);
        if (is_in_family(*command, family))
            snprintf(members + used, sizeof members - used, "%s'%s'", used ? " or " : "",
                     (*command)->name);
    }
    return YK_FAIL(YK_EINVAL, "unknown command '%s %s'; write %s", family, word, members);
}

static yk_status refuse(const char *family, const char *name)
{
    if (!strcmp(name, "plan knn classify") || !strcmp(name, "plan knn regress"))
        return YK_FAIL(YK_EINVAL, "there is no '%s'; use 'plan knn search'", name);
    if (!strcmp(name, "-v"))
        return YK_FAIL(YK_EINVAL, "unknown option '-v'; did you mean '--version'?");
    const char *last = name + strlen(family) + (family[0] != '\0');
    if (!strcmp(last, "predict") && strcmp(family, "knn") != 0)
        return YK_FAIL(YK_EINVAL,
                       "there is no '%s'; 'yoke predict MODEL DATA..' applies any saved model",
                       name);
    yk_guess guess = {.typed = name};
    for (const cli_command *const *command = cli_commands; *command; command++)
        yk_guess_offer(&guess, (*command)->name);
    yk_guess_offer(&guess, "--help");
    yk_guess_offer(&guess, "--version");
    if (name[0] == '-' && !(guess.best && guess.best[0] == '-'))
        return YK_FAIL(YK_EINVAL, "the command comes before '%s'; see 'yoke --help'", name);
    if (family[0] && !guess.best)
        return refuse_after(family, last);
    return YK_FAIL(YK_EINVAL, "unknown command '%s'; %s", name,
                   yk_guess_hint(&guess, "see 'yoke --help'"));
}

yk_status cli_find_command(char **words, size_t count, cli_naming *naming)
{
    for (size_t i = 0; i < count; i++) /* any of them may be quoted in a message */
        yk_url_note(words[i]);
    cli_naming found = {0};
    while (found.words < count && (!found.words || is_family(found.name)) &&
           !cli_asks_for_help(words[found.words])) {
        cli_naming longer = found;
        const size_t used = strlen(found.name);
        snprintf(longer.name + used, sizeof longer.name - used, "%s%s", used ? " " : "",
                 words[longer.words++]);
        longer.command = command_named(longer.name);
        if (longer.command || is_family(longer.name))
            found = longer;
        else if (found.command)
            break;
        else
            return refuse(found.name, longer.name);
    }
    *naming = found;
    return YK_OK;
}
