/* A row for each operator, job, device and lane. Height is how busy it was, and colour is the
 * operator that it mostly ran. */
#include "base/util.h"
#include "cli/report/chart.h"
#include "cli/report/page.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEVELS = 20,      /* of height */
    MOST_BARS = 24000 /* on the page, at about 15 bytes each */
};

typedef struct timeline {
    yk_output *page;
    cli_tally *tally;
    int bins; /* at most, in a row */
} timeline;

/* Anything at all shows. */
static int level_of(const cli_bin *bin, int op, double full)
{
    if (bin->busy <= 0 || bin->vote.winner != op)
        return 0;
    return (int)fmin(fmax(round(LEVELS * bin->busy / full), 1), LEVELS);
}

static void put_path(const timeline *t, const cli_strip *strip, int count, int op, double full)
{
    int level = 0;
    bool begun = false;
    for (int i = 0; i <= count; i++) {
        const int next = i < count ? level_of(&strip->bins[i], op, full) : 0;
        if (next == level)
            continue;
        if (!begun)
            cli_html(t->page, "<path class=\"%s\" d=\"M0 %d", cli_operator_class(op).text, LEVELS);
        cli_html(t->page, "H%dV%d", i, LEVELS - next);
        begun = true;
        level = next;
    }
    if (begun)
        cli_html(t->page, "\"><title>%s</title></path>", t->tally->operators.items[op].name);
}

/* Ends a row whose label is open. With no `lanes`, the busiest moment fills the height, and the
 * figure is the time of all lanes together. */
static void put_strip(const timeline *t, cli_strip *strip, int lanes)
{
    const int count = cli_strip_fit(strip, t->tally->seconds, t->bins);
    double busy = 0, full = lanes * strip->width;
    for (int i = 0; i < count; i++) {
        busy += strip->bins[i].busy;
        full = fmax(full, strip->bins[i].busy);
    }
    cli_html(t->page, "</span><svg viewBox=\"0 0 %.2f %d\" preserveAspectRatio=none>",
             t->tally->seconds / strip->width, LEVELS);
    for (int op = 0; op < t->tally->operators.count; op++)
        put_path(t, strip, count, op, full);
    const cli_words figure =
        lanes ? cli_spell_share(busy / (lanes * t->tally->seconds)) : cli_spell_seconds(busy);
    cli_html(t->page, "</svg><span>%s</span></div>\n", figure.text);
}

static void put_topics(const timeline *t, cli_topics *topics, const char *kind, const char *heading)
{
    if (topics->count)
        cli_html(t->page, "<h3>%s <span>lane time</span></h3>", heading);
    for (int i = 0; i < topics->count; i++) {
        cli_topic *topic = &topics->items[i];
        cli_html(t->page, "<div class=\"row %s\"><span title=\"%s\">", kind, topic->name);
        if (topics == &t->tally->operators)
            cli_html(t->page, "<i class=\"%s\"></i>", cli_operator_class(i).text);
        cli_html(t->page, "%s", topic->name);
        put_strip(t, &topic->strip, 0);
    }
}

static int compare_lanes(const void *left, const void *right)
{
    const cli_lane *a = *(cli_lane *const *)left, *b = *(cli_lane *const *)right;
    return a->device != b->device ? a->device->number - b->device->number : a->number - b->number;
}

static void put_group(const timeline *t, cli_group *group)
{
    cli_html(t->page, "<h3>%s <span>%s</span></h3>", group->name,
             group->totals.busy > 0 ? "busy" : "ran no task");
    if (group->totals.busy <= 0)
        return;
    if (group->lanes > 1) {
        cli_html(t->page, "<div class=\"row all\"><span>all %s",
                 cli_count(group->lanes, "lane").text);
        put_strip(t, &group->strip, group->lanes);
    }
    qsort((void *)group->shown, (size_t)group->shown_count, sizeof(cli_lane *), compare_lanes);
    for (int i = 0; i < group->shown_count; i++) {
        cli_lane *lane = group->shown[i];
        cli_html(t->page, "<div class=\"row lane\"><span title=\"%s\">", lane->device->name);
        if (group->devices > 1)
            cli_html(t->page, "%s · %d", lane->device->name, lane->number);
        else
            cli_html(t->page, "lane %d", lane->number);
        put_strip(t, &lane->strip, 1);
    }
    if (group->shown_count < group->lanes)
        cli_html(t->page, "<p class=note>%s of %s, on %s. The trace has them all.</p>",
                 cli_number(group->shown_count).text, cli_count(group->lanes, "lane").text,
                 cli_count(group->devices, "device").text);
}

void cli_page_timeline(yk_output *page, cli_tally *tally)
{
    const int rows =
        tally->operators.count + tally->jobs.count + tally->group_count + tally->lane_count;
    const timeline t = {
        .page = page, .tally = tally, .bins = (int)yk_min(CLI_BINS, MOST_BARS / rows)};
    cli_html(page,
             "<section><h2>Timeline</h2><p class=note>Height shows how busy a row was; colour, the "
             "operator that it mostly ran.</p><div id=timeline data-seconds=%.9f>"
             "<div class=ruler><svg aria-hidden=true>",
             tally->seconds);
    cli_axis_draw(page, &(cli_axis){.high = tally->seconds, .unit = CLI_IN_SECONDS}, false);
    cli_html(page, "</svg></div>\n");
    put_topics(&t, &tally->operators, "operator", "Operators");
    put_topics(&t, &tally->jobs, "job", "Jobs");
    for (int i = 0; i < tally->group_count; i++)
        put_group(&t, &tally->groups[i]);
    cli_html(page, "</div></section>\n");
}
