/* Spreads tasks over bins, and merges bins in pairs. */
#include "cli/report/strip.h"

#include <math.h>
#include <string.h>

#define FIRST_WIDTH 0x1p-30

void cli_vote_cast(cli_vote *vote, int choice, float weight)
{
    vote->lead += choice == vote->winner ? weight : -weight;
    if (vote->lead < 0)
        *vote = (cli_vote){.lead = -vote->lead, .winner = choice};
}

static void widen(cli_strip *strip)
{
    for (size_t i = 0; i < CLI_BINS / 2; i++) {
        cli_bin bin = strip->bins[2 * i];
        const cli_bin *next = &strip->bins[2 * i + 1];
        bin.busy += next->busy;
        bin.memory = bin.memory > next->memory ? bin.memory : next->memory;
        cli_vote_cast(&bin.vote, next->vote.winner, next->vote.lead);
        strip->bins[i] = bin;
    }
    memset(strip->bins + CLI_BINS / 2, 0, sizeof strip->bins / 2);
    strip->width *= 2;
}

int cli_strip_fit(cli_strip *strip, double seconds, int count)
{
    if (strip->width == 0)
        for (strip->width = FIRST_WIDTH; seconds >= strip->width * CLI_BINS;)
            strip->width *= 2;
    while (seconds >= strip->width * count)
        widen(strip);
    return (int)(seconds / strip->width) + 1;
}

void cli_strip_add(cli_strip *strip, double start, double end, int op)
{
    for (int i = cli_strip_fit(strip, end, CLI_BINS) - 1; end > start; i--) {
        const double from = i * strip->width > start ? i * strip->width : start;
        strip->bins[i].busy += (float)(end - from);
        cli_vote_cast(&strip->bins[i].vote, op, (float)(end - from));
        end = from;
    }
}

void cli_strip_note_memory(cli_strip *strip, double time, size_t bytes)
{
    cli_bin *bin = &strip->bins[cli_strip_fit(strip, time, CLI_BINS) - 1];
    bin->memory = fmaxf(bin->memory, (float)bytes);
}
