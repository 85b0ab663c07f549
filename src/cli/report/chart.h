/* Frames for charts. Labels are placed by percentages and data is stretched beneath them, so a
 * chart fits any width without a script and its text keeps its size. */
#ifndef YK_CLI_REPORT_CHART_H
#define YK_CLI_REPORT_CHART_H

#include "cli/report/html.h"

enum {
    CLI_PLOT = 1000 /* the units across and down the data's area */
};

typedef enum cli_unit {
    CLI_IN_VALUES,
    CLI_IN_WHOLES,
    CLI_IN_SECONDS,
    CLI_IN_BYTES
} cli_unit;

typedef struct cli_axis {
    const char *title;
    double low, high; /* positive if logarithmic */
    cli_unit unit;
    bool logarithmic;
} cli_axis;

typedef struct cli_chart {
    yk_output *page;
    const char *id, *title;
    cli_axis x, y;
} cli_chart;

/* Draws the ticks of an axis, whose range is not empty, within an <svg>. */
void cli_axis_draw(yk_output *page, const cli_axis *axis, bool upright);

/* Makes the ranges usable, and opens the figure and the data's area. */
void cli_chart_begin(cli_chart *chart);

/* Adds to a path: `command` is "M" or "L". Points outside the ranges go to the edge. */
void cli_chart_point(const cli_chart *chart, const char *command, double x, double y);

/* Adds to a path a bar that stands on the axis. */
void cli_chart_bar(const cli_chart *chart, double left, double right, double y);

void cli_chart_end(const cli_chart *chart, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
