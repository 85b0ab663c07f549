/* Activity over time in a fixed number of bins, which double in width as the run goes on. */
#ifndef YK_CLI_REPORT_STRIP_H
#define YK_CLI_REPORT_STRIP_H

#include <stddef.h>

enum {
    CLI_BINS = 1024
};

/* A weighted majority vote among operators. It finds the one with over half, if any has. */
typedef struct cli_vote {
    float lead;
    int winner;
} cli_vote;

void cli_vote_cast(cli_vote *vote, int choice, float weight);

typedef struct cli_bin {
    float busy;   /* seconds, summed over lanes */
    float memory; /* the most bytes noted in it; 0 if none were */
    cli_vote vote;
} cli_bin;

/* Starts zeroed. */
typedef struct cli_strip {
    double width; /* of a bin, in seconds: a power of two */
    cli_bin bins[CLI_BINS];
} cli_strip;

/* Times are finite and not negative. */
void cli_strip_add(cli_strip *strip, double start, double end, int op);
void cli_strip_note_memory(cli_strip *strip, double time, size_t bytes);

/* Widens the bins until at most `count` reach to `seconds`, and gives how many do. */
int cli_strip_fit(cli_strip *strip, double seconds, int count);

#endif
