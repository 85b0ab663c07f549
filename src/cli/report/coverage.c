/* Keeps the latest spans apart, since new intervals end near the end, and folds older ones. */
#include "cli/report/coverage.h"

#include <math.h>
#include <string.h>

static cli_span fold(const cli_span *spans, int count)
{
    cli_span total = {.start = spans[0].start};
    for (int i = 0; i < count; i++) {
        total.end = spans[i].end;
        total.covered += spans[i].covered;
    }
    return total;
}

/* Puts `span` in the place of those from `first` up to `end`. */
static void replace(cli_coverage *coverage, int first, int end, cli_span span)
{
    cli_span *spans = coverage->spans;
    memmove(spans + first + 1, spans + end, (size_t)(coverage->count - end) * sizeof span);
    spans[first] = span;
    coverage->count += first + 1 - end;
}

void cli_coverage_add(cli_coverage *coverage, double start, double end)
{
    if (end <= start)
        return;
    if (coverage->count == CLI_SPANS)
        replace(coverage, 0, CLI_SPANS / 2, fold(coverage->spans, CLI_SPANS / 2));
    int after = coverage->count;
    while (after > 0 && coverage->spans[after - 1].start > end)
        after--;
    cli_span merged = {.start = start, .end = end, .covered = end - start};
    int first = after;
    for (; first > 0 && coverage->spans[first - 1].end >= start; first--) {
        const cli_span *old = &coverage->spans[first - 1];
        const double shared = fmin(old->end, end) - fmax(old->start, start);
        merged.covered += old->covered * (1 - shared / (old->end - old->start));
        merged.start = fmin(merged.start, old->start);
        merged.end = fmax(merged.end, old->end);
    }
    replace(coverage, first, after, merged);
}

cli_span cli_coverage_total(const cli_coverage *coverage)
{
    return fold(coverage->spans, coverage->count);
}
