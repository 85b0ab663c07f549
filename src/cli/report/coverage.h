/* For how long at least one task ran: the length of a union of intervals, in bounded memory. */
#ifndef YK_CLI_REPORT_COVERAGE_H
#define YK_CLI_REPORT_COVERAGE_H

enum {
    CLI_SPANS = 1024
};

typedef struct cli_span {
    double start, end;
    double covered; /* less than its length if it stands for many older spans */
} cli_span;

/* Starts zeroed. Exact unless an interval starts among gaps that are hundreds of gaps old. */
typedef struct cli_coverage {
    int count;
    cli_span spans[CLI_SPANS]; /* disjoint, in order */
} cli_coverage;

void cli_coverage_add(cli_coverage *coverage, double start, double end);

/* All of it as one span, which is zero if there is nothing. */
cli_span cli_coverage_total(const cli_coverage *coverage);

#endif
