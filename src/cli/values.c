/* Reads the value of each kind of option. */
#include "cli/settings.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool read_whole(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)text[0]) && !*end && !errno;
}

/* Gives what follows the number, or NULL if there is none from 0 up. */
static const char *read_number(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && *value >= 0 && isfinite(*value) ? end : NULL;
}

static bool read_count(const char *text, int64_t *count)
{
    uint64_t whole;
    if (read_whole(text, &whole)) {
        *count = (int64_t)whole;
        return *count > 0;
    }
    double value; /* as in 1e6 */
    const char *end = read_number(text, &value);
    if (!end || *end || value < 1 || value > 0x1p53 || value != floor(value))
        return false;
    *count = (int64_t)value;
    return true;
}

static bool read_bytes(const char *text, size_t *bytes)
{
    static const char units[] = "KMGT";
    double value;
    const char *end = read_number(text, &value);
    if (!end)
        return false;
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        value = ldexp(value, 10 * (int)(unit - units + 1));
        end += strcasecmp(end + 1, "iB") ? 1 : 2;
    }
    if (!unit && !*end && value < 1024) /* as in 512, which was hardly meant as bytes */
        return false;
    if ((*end && strcasecmp(end, "B") != 0) || value < 1 || value > (double)(SIZE_MAX / 4))
        return false;
    *bytes = (size_t)value;
    return true;
}

static bool read_separator(const char *text, char *separator)
{
    if (!strcmp(text, "tab") || !strcmp(text, "\\t"))
        text = "\t";
    else if (!strcmp(text, "space"))
        text = " ";
    *separator = text[0];
    return strlen(text) == 1 && !strchr("\"\r\n", text[0]);
}

bool cli_is_choice(const char *text, const char *choices)
{
    for (size_t length; *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        if (strlen(text) == length && !strncmp(text, choices, length))
            return true;
    }
    return false;
}

/* Gives NULL, or what the text should have been. */
static const char *store(const cli_option *option, const char *text, void *field)
{
    switch (option->kind) {
    case CLI_FLAG:
        *(bool *)field = true;
        return NULL;
    case CLI_COUNT:
        return read_count(text, field) ? NULL : "a whole number from 1 up";
    case CLI_AMOUNT:
        return read_whole(text, field) && *(int64_t *)field >= 0 ? NULL
                                                                 : "a whole number from 0 up";
    case CLI_SEED:
        return read_whole(text, field) ? NULL : "a whole number from 0 to 2^64 - 1";
    case CLI_NUMBER:
        text = read_number(text, field);
        return text && !*text ? NULL : "a number from 0 up";
    case CLI_BYTES:
        return read_bytes(text, field) ? NULL : "a size such as 512M or 4G";
    case CLI_SEPARATOR:
        return read_separator(text, field) ? NULL : "one character, tab or space";
    default:
        *(const char **)field = text;
        return text[0] && (option->kind == CLI_TEXT || cli_is_choice(text, option->value))
                   ? NULL
                   : option->value;
    }
}

yk_status cli_set(cli_settings *settings, const cli_option *option, const char *text)
{
    const char *wanted = store(option, text, (char *)settings + option->field);
    return wanted ? YK_FAIL(YK_EINVAL, "%s takes %s, not '%s'", option->name, wanted, text) : YK_OK;
}
