/* Seats the turns of a solved graph on lanes, and fills them with tasks. */
#include "policy/flow_graph.h"

#include "base/arena.h"

#include <stdlib.h>

/* A turn lasts this share of the time left, so that the next solve can mend a wrong prediction. */
#define STRETCH 0.5
#define FAIR_STRETCH 0.125
/* With less time left than this many times a bite's fixed cost, a turn lasts to the end. */
#define FEW_BITES 8

/* Turns that the flow gives to a class. */
typedef struct grant {
    const yk_option *option;
    int which;
    int site;
    int64_t turns;
    int64_t running; /* of its job, if that counts */
    int64_t gain;    /* over waiting */
    double wait;
    double room; /* for how many tasks */
} grant;

/* What is left to deal out of a class. */
typedef struct stock {
    int64_t turns;
    int64_t tasks;
    double room;
} stock;

typedef struct dealer {
    const yk_flow_graph *graph;
    yk_outlook *outlook;
    int64_t *away; /* turns that a site still takes from its X */
    int *cursors;  /* by type: the first site that may take any */
    stock *stocks; /* by class */
    grant *grants; /* each has a turn or more */
    int grant_count;
} dealer;

static void add_grant(dealer *d, grant given)
{
    given.wait = d->outlook->shifts[given.site][0].wait;
    d->grants[d->grant_count++] = given;
}

/* Which of an X's classes goes to which of its sites makes no difference to the cost. */
static void grant_away(dealer *d, grant given)
{
    const int type = given.option->type;
    for (int64_t left = given.turns; left > 0; left -= given.turns) {
        while (d->away[given.site = d->outlook->pools[type].sites[d->cursors[type]]] == 0)
            d->cursors[type]++;
        given.turns = yk_min(left, d->away[given.site]);
        d->away[given.site] -= given.turns;
        add_grant(d, given);
    }
}

static void read_grants(dealer *d)
{
    const yk_board *board = d->outlook->board;
    for (int site = 0; site < board->site_count; site++)
        d->away[site] = d->graph->flows[site];
    int arc = d->graph->first_class_arc;
    for (int i = 0; i < d->outlook->prospect_count; i++) {
        const yk_prospect *p = &d->outlook->prospects[i];
        const int64_t waiting = d->graph->network.arcs[arc++].cost;
        for (const yk_option *o = p->options; o < p->options + p->option_count; o++) {
            if (!yk_flow_is_in_time(d->graph, o) || d->graph->flows[arc++] == 0)
                continue;
            const grant given = {
                .option = o,
                .which = p->which,
                .site = o->site,
                .turns = d->graph->flows[arc - 1],
                .running = d->graph->fair ? board->running[board->classes[p->which].job] : 0,
                .gain = waiting - d->graph->network.arcs[arc - 1].cost};
            if (o->site < 0)
                grant_away(d, given);
            else
                add_grant(d, given);
        }
    }
}

static int by_urgency(const void *left, const void *right)
{
    const grant *a = left;
    const grant *b = right;
    int order = yk_order(a->wait, b->wait);
    order = order ? order : yk_order((double)a->running, (double)b->running);
    order = order ? order : yk_order((double)b->gain, (double)a->gain);
    order = order ? order : a->which - b->which;
    return order ? order : a->site - b->site;
}

/* The most urgent turns get a site's first lanes. A grant that outruns them is cut in two. */
static void seat_grants(dealer *d)
{
    qsort(d->grants, d->grant_count, sizeof *d->grants, by_urgency);
    const int count = d->grant_count;
    bool delayed = false;
    for (grant *g = d->grants; g < d->grants + count; g++) {
        yk_shift *shifts = d->outlook->shifts[g->site];
        const int64_t early = yk_min(g->turns, shifts[0].lanes);
        shifts[0].lanes -= (int)early;
        delayed |= early < g->turns;
        g->wait = shifts[early == 0].wait;
        if (early > 0 && early < g->turns) {
            grant *rest = &d->grants[d->grant_count++];
            *rest = *g;
            rest->turns -= early;
            rest->wait = shifts[1].wait;
            g->turns = early;
        }
    }
    if (delayed)
        qsort(d->grants, d->grant_count, sizeof *d->grants, by_urgency);
}

/* How many tasks one of a grant's turns holds: none if even one would finish last. */
static double turn_size(const dealer *d, const grant *g)
{
    const double left = d->outlook->end - g->wait;
    const double fixed = g->option->first - g->option->pace;
    const double stretch = left < FEW_BITES * fixed ? 1 : d->graph->fair ? FAIR_STRETCH : STRETCH;
    if (g->wait + g->option->first > d->outlook->end)
        return 0;
    return fmax(floor((left - fixed) * stretch / g->option->pace), 1);
}

/* A class too small to fill its turns is divided in proportion, with a task at least for each. */
static int deal(dealer *d, yk_share *shares, int most)
{
    for (grant *g = d->grants; g < d->grants + d->grant_count; g++) {
        stock *own = &d->stocks[g->which];
        own->tasks = d->outlook->board->classes[g->which].ready;
        g->room = (double)g->turns * turn_size(d, g);
        own->room += g->room;
        own->turns += g->room > 0 ? g->turns : 0;
    }
    int count = 0;
    for (const grant *g = d->grants; g < d->grants + d->grant_count && count < most; g++) {
        if (g->room == 0)
            continue;
        stock *own = &d->stocks[g->which];
        const double part = round((double)own->tasks * g->room / fmax(own->room, g->room));
        own->turns -= g->turns;
        const int64_t tasks =
            yk_clamp((int64_t)fmin(part, g->room), g->turns, own->tasks - own->turns);
        own->tasks -= tasks;
        own->room -= g->room;
        shares[count++] = (yk_share){g->which, g->site, tasks};
    }
    return count;
}

static void lay_out(dealer *d, yk_arena *arena)
{
    const yk_board *board = d->outlook->board;
    YK_TAKE(arena, d->away, board->site_count);
    YK_TAKE(arena, d->cursors, board->type_count);
    YK_TAKE(arena, d->stocks, board->class_count);
    YK_TAKE(arena, d->grants, d->graph->turns);
}

int yk_flow_deal(yk_flow_graph *graph, yk_share *shares, int most)
{
    dealer d = {.graph = graph, .outlook = &graph->outlook};
    yk_arena arena = {0};
    lay_out(&d, &arena);
    if (!yk_arena_allocate(&arena))
        return -1;
    lay_out(&d, &arena);
    read_grants(&d);
    seat_grants(&d);
    const int count = deal(&d, shares, most);
    free(arena.memory);
    return count;
}
