/* Replaces private names where they stand as whole words. */
#include "privacy.h"

#include "base/util.h"

#include <ctype.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool starts_with_word(const char *text, const char *word)
{
    const size_t length = word ? strlen(word) : 0;
    return length > 1 && !strncmp(text, word, length) && !isalnum((unsigned char)text[length]);
}

void write_without_names(FILE *report, const char *text)
{
    char host[256] = "", short_host[256];
    gethostname(host, sizeof host - 1);
    snprintf(short_host, sizeof short_host, "%.*s", (int)strcspn(host, "."), host);
    const struct passwd *account = getpwuid(getuid());
    const char *const names[][2] = {{getenv("HOME"), "~"},
                                    {getenv("USER"), "USER"},
                                    {account ? account->pw_name : NULL, "USER"},
                                    {host, "HOST"},
                                    {short_host, "HOST"}};
    for (const char *at = text; *at;) {
        size_t i = at > text && isalnum((unsigned char)at[-1]) ? YK_COUNT(names) : 0;
        while (i < YK_COUNT(names) && !starts_with_word(at, names[i][0]))
            i++;
        if (i < YK_COUNT(names)) {
            fputs(names[i][1], report);
            at += strlen(names[i][0]);
        } else {
            fputc(*at++, report);
        }
    }
}
