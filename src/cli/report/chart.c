/* Chooses round ticks, and maps values to places. */
#include "cli/report/chart.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>

enum {
    MOST_TICKS = 5,
    CAPTION_BYTES = 512
};

static double scaled(const cli_axis *axis, double value)
{
    return axis->logarithmic ? log10(value) : value;
}

/* From 0 to 1. */
static double place(const cli_axis *axis, double value)
{
    const double low = scaled(axis, axis->low);
    return fmin(fmax((scaled(axis, value) - low) / (scaled(axis, axis->high) - low), 0), 1);
}

static double choose_step(const cli_axis *axis)
{
    const double least = (scaled(axis, axis->high) - scaled(axis, axis->low)) / MOST_TICKS;
    if (axis->logarithmic)
        return ceil(least);
    if (axis->unit == CLI_IN_BYTES)
        return fmax(exp2(ceil(log2(least))), 1);
    const double power = pow(10, floor(log10(least)));
    const double step = power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    return axis->unit == CLI_IN_WHOLES ? fmax(step, 1) : step;
}

static cli_words spell(const cli_axis *axis, double value)
{
    if (axis->unit == CLI_IN_SECONDS && value > 0)
        return cli_spell_seconds(value);
    return axis->unit == CLI_IN_BYTES && value > 0 ? cli_bytes(value) : cli_spell_value(value);
}

void cli_axis_draw(yk_output *page, const cli_axis *axis, bool upright)
{
    const double step = choose_step(axis), slack = 1e-9;
    const double first = ceil(scaled(axis, axis->low) / step - slack);
    for (int i = 0; i <= MOST_TICKS && first + i <= scaled(axis, axis->high) / step + slack; i++) {
        const double value = axis->logarithmic ? pow(10, (first + i) * step) : (first + i) * step;
        const double at = 100 * (upright ? 1 - place(axis, value) : place(axis, value));
        if (upright)
            cli_html(page,
                     "<line x2=\"100%%\" y1=\"%.1f%%\" y2=\"%.1f%%\"/>"
                     "<text class=y x=-6 y=\"%.1f%%\">%s</text>",
                     at, at, at, spell(axis, value).text);
        else
            cli_html(page,
                     "<line y2=\"100%%\" x1=\"%.1f%%\" x2=\"%.1f%%\"/>"
                     "<text x=\"%.1f%%\" y=\"100%%\" dy=15>%s</text>",
                     at, at, at, spell(axis, value).text);
    }
}

static void settle(cli_axis *axis)
{
    axis->low = fmin(fmax(axis->low, axis->logarithmic ? 1e-300 : -1e300), 1e300);
    axis->high = fmin(fmax(axis->high, axis->low), 1e300);
    if (axis->logarithmic) {
        axis->low = pow(10, floor(log10(axis->low)));
        axis->high = fmax(pow(10, ceil(log10(axis->high))), 10 * axis->low);
    } else if (axis->high - axis->low < DBL_MIN / DBL_EPSILON) {
        axis->high = axis->low + fmax(fabs(axis->low), 1);
    }
}

void cli_chart_begin(cli_chart *chart)
{
    settle(&chart->x);
    settle(&chart->y);
    cli_html(chart->page,
             "<figure id=\"%s\"><h3>%s</h3><div class=plot><svg role=img aria-label=\"%s\">"
             "<text class=up x=-6 y=-12>%s</text><text x=\"50%%\" y=\"100%%\" dy=32>%s</text>",
             chart->id, chart->title, chart->title, chart->y.title, chart->x.title);
    cli_axis_draw(chart->page, &chart->x, false);
    cli_axis_draw(chart->page, &chart->y, true);
    cli_html(chart->page, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=none>", CLI_PLOT,
             CLI_PLOT);
}

void cli_chart_point(const cli_chart *chart, const char *command, double x, double y)
{
    cli_html(chart->page, "%s%.0f %.0f", command, CLI_PLOT * place(&chart->x, x),
             CLI_PLOT * (1 - place(&chart->y, y)));
}

void cli_chart_bar(const cli_chart *chart, double left, double right, double y)
{
    cli_chart_point(chart, "M", left, y);
    cli_html(chart->page, "V%dH%.0f", CLI_PLOT, CLI_PLOT * place(&chart->x, right));
    cli_chart_point(chart, "L", right, y);
}

void cli_chart_end(const cli_chart *chart, const char *format, ...)
{
    char caption[CAPTION_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(caption, sizeof caption, format, arguments);
    va_end(arguments);
    cli_html(chart->page, "</svg></svg></div><figcaption>%s</figcaption></figure>\n", caption);
}
