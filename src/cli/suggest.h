/* Finds what a mistyped word was meant to be. */
#ifndef YK_CLI_SUGGEST_H
#define YK_CLI_SUGGEST_H

#include <stddef.h>

/* Set `typed`, offer each candidate, then ask for the hint. */
typedef struct cli_guess {
    const char *typed;
    const char *best; /* NULL while nothing is close */
    size_t cost;
    char hint[80];
} cli_guess;

void cli_guess_offer(cli_guess *guess, const char *candidate);

/* "did you mean '...'?", or `otherwise`. */
const char *cli_guess_hint(cli_guess *guess, const char *otherwise);

#endif
