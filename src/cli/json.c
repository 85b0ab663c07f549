/* JSON on one line, valid and safe on a terminal whatever bytes the strings hold. */
#include "cli/json.h"

#include "cli/text.h"
#include "io/number_format.h"
#include "io/utf8.h"

#include <math.h>

static void put(cli_json *json, const char *key, const char *token)
{
    if (json->follows)
        fputs(", ", stdout);
    if (key)
        printf("\"%s\": ", key);
    fputs(token, stdout);
    json->follows = true;
}

void cli_json_open(cli_json *json, const char *key, char bracket)
{
    put(json, key, (char[]){bracket, '\0'});
    json->follows = false;
    json->depth++;
}

void cli_json_close(cli_json *json, char bracket)
{
    printf("%c%s", bracket, --json->depth ? "" : "\n");
    json->follows = true;
}

void cli_json_text(cli_json *json, const char *key, const char *text)
{
    put(json, key, text ? "\"" : "null");
    if (!text)
        return;
    while (*text) {
        const char *start = text;
        const uint32_t code = yk_utf8_next(&text);
        if (cli_is_control(code) || yk_utf8_is_stray(code))
            printf("\\u%04x", cli_is_control(code) ? code : 0xfffd);
        else
            printf("%s%.*s", code == '"' || code == '\\' ? "\\" : "", (int)(text - start), start);
    }
    putchar('"');
}

void cli_json_number(cli_json *json, const char *key, double value)
{
    char text[YK_NUMBER_BYTES];
    yk_format_double(value, text);
    put(json, key, isfinite(value) ? text : "null");
}

void cli_json_integer(cli_json *json, const char *key, int64_t value)
{
    char text[YK_NUMBER_BYTES];
    yk_format_integer(value, text);
    put(json, key, text);
}

void cli_json_flag(cli_json *json, const char *key, bool value)
{
    put(json, key, value ? "true" : "false");
}
