/* Arom's scheduling by minimum-cost flow. A unit of flow is a turn: one lane's next stretch of
 * work, all from one class.
 *
 *     class -> a home ------------> sink
 *           -> X of a type -> site -^
 *           -> U of its job --------^ */
#include "policy/policy.h"

#include "base/arena.h"
#include "policy/flow_solver.h"
#include "policy/outlook.h"

#include <stdlib.h>

/* A turn lasts this share of the time left, so that the next solve can mend a wrong prediction. */
#define STRETCH 0.5
#define FAIR_STRETCH 0.125
/* With less time left than this many times a bite's fixed cost, a turn lasts to the end. */
#define FEW_BITES 8
/* The part of what a class would lose on its second best type that is added to its waiting. */
#define REGRET 0.125
#define LOCALITY_WEIGHT 4

enum {
    TICKS = 1 << 26,         /* units of cost in the time left */
    AGE_TICKS = 16,          /* breaks ties for the oldest */
    UNFAIR_TICKS = 4 * TICKS /* more than any choice of site can save */
};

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

typedef struct graph {
    yk_outlook outlook;
    bool fair;
    yk_network network;
    int64_t *flows;
    int first_x, first_u, sink, first_class; /* nodes; the sites come first */
    int first_class_arc;
    int64_t turns;   /* on offer */
    int64_t *wanted; /* turns, by job */
    int64_t *away;   /* turns that a site still takes from its X */
    int *cursors;    /* by type: the first site that may take any */
    stock *stocks;   /* by class */
    grant *grants;
    int grant_count;
} graph;

static void lay_out(graph *r, yk_arena *arena)
{
    const yk_board *board = r->outlook.board;
    const int64_t arcs = r->outlook.option_count + r->outlook.prospect_count +
                         3 * ((int64_t)board->site_count + board->job_count);
    int64_t lanes = 0;
    for (int type = 0; type < board->type_count; type++)
        lanes += r->outlook.pools[type].lanes;
    YK_TAKE(arena, r->network.supplies, r->network.node_count);
    YK_TAKE(arena, r->network.arcs, arcs);
    YK_TAKE(arena, r->flows, arcs);
    YK_TAKE(arena, r->wanted, board->job_count);
    YK_TAKE(arena, r->away, board->site_count);
    YK_TAKE(arena, r->cursors, board->type_count);
    YK_TAKE(arena, r->stocks, board->class_count);
    YK_TAKE(arena, r->grants, yk_min(lanes, arcs));
}

/* ---- The graph ---- */

static int64_t ticks(const graph *r, double seconds)
{
    return (int64_t)(seconds / r->outlook.end * TICKS);
}

static void add_arc(graph *r, int from, int to, int64_t most, int64_t cost)
{
    r->network.arcs[r->network.arc_count++] = (yk_arc){from, to, 0, most, cost};
}

/* Arc number `site` is the one from its X. */
static void add_sites(graph *r)
{
    const yk_board *board = r->outlook.board;
    for (int site = 0; site < board->site_count; site++)
        add_arc(r, r->first_x + board->sites[site].type, site, board->sites[site].lanes + 1, 0);
    for (int site = 0; site < board->site_count; site++) {
        for (int i = 0; i < 2; i++) {
            const yk_shift *shift = &r->outlook.shifts[site][i];
            if (shift->lanes > 0 && shift->wait < r->outlook.end) {
                add_arc(r, site, r->sink, shift->lanes, ticks(r, shift->wait));
                r->turns += shift->lanes;
            }
        }
    }
}

static bool is_in_time(const graph *r, const yk_option *option)
{
    return yk_option_is_in_time(&r->outlook, option, r->outlook.end);
}

/* A class's arcs are priced for as many tasks as match the longest task of any class, so that
 * advantages count and sizes do not. An option that would finish last gets no arc. */
static void add_class(graph *r, int index, double longest, int64_t age)
{
    const yk_prospect *prospect = &r->outlook.prospects[index];
    const yk_class *tasks = &r->outlook.board->classes[prospect->which];
    const yk_option *options = prospect->options;
    const double end = r->outlook.end;
    const int node = r->first_class + index;
    const int64_t supply = yk_min(tasks->ready, r->turns);
    double weight = fmin(longest / options->pace, (double)tasks->ready);
    for (int i = 0; i < prospect->option_count; i++) {
        if (is_in_time(r, &options[i]) && weight * options[i].pace > end)
            weight = end / options[i].pace;
    }
    const double best = fmin(weight * options->pace, end);
    const double regret = fmin(best * (prospect->stake - 1), end);
    add_arc(r, node, r->first_u + (r->fair ? tasks->job : 0), supply + 1,
            ticks(r, best + end + REGRET * regret) + age);
    for (const yk_option *o = options; o < options + prospect->option_count; o++) {
        if (is_in_time(r, o))
            add_arc(r, node, o->site < 0 ? r->first_x + o->type : o->site, supply + 1,
                    ticks(r, weight * o->pace));
    }
    r->network.supplies[node] = supply;
    r->network.supplies[r->sink] -= supply;
    r->wanted[tasks->job] += supply;
}

static void add_classes(graph *r)
{
    const yk_prospect *prospects = r->outlook.prospects;
    const yk_class *classes = r->outlook.board->classes;
    double longest = 0;
    double newest = 1;
    for (int i = 0; i < r->outlook.prospect_count; i++) {
        longest = fmax(longest, prospects[i].options->pace);
        newest = fmax(newest, (double)classes[prospects[i].which].arrival);
    }
    r->first_class_arc = r->network.arc_count;
    for (int i = 0; i < r->outlook.prospect_count; i++) {
        const double lateness = (double)classes[prospects[i].which].arrival / newest;
        add_class(r, i, longest, 1 + (int64_t)(AGE_TICKS * (1 - lateness)));
    }
}

/* The turns that would bring a job up to `level` tasks. */
static int64_t owed(const graph *r, int job, int64_t level)
{
    return yk_clamp(level - r->outlook.board->running[job], 0, r->wanted[job]);
}

/* The lowest level that uses every turn. */
static int64_t fair_level(const graph *r)
{
    int64_t level = 0;
    for (int64_t step = INT64_C(1) << 40; step > 0; step /= 2) {
        int64_t turns = 0;
        for (int job = 0; job < r->outlook.board->job_count; job++)
            turns += owed(r, job, level + step);
        level += turns < r->turns ? step : 0;
    }
    return level + 1;
}

/* Quincy bounds the flow from each U. Prices do the same here, and stay feasible when a job cannot
 * use the lanes that it is owed. */
static void add_fair_waiting(graph *r)
{
    const int64_t level = fair_level(r);
    for (int job = 0; job < r->outlook.board->job_count; job++) {
        const int64_t most = owed(r, job, level);
        const int64_t least = owed(r, job, level - 1);
        add_arc(r, r->first_u + job, r->sink, r->wanted[job] - most, 0);
        add_arc(r, r->first_u + job, r->sink, most - least, UNFAIR_TICKS);
        add_arc(r, r->first_u + job, r->sink, least, 2 * UNFAIR_TICKS);
    }
}

/* ---- From the flow to shares ---- */

/* Which of an X's classes goes to which of its sites makes no difference to the cost. */
static void grant_away(graph *r, grant given)
{
    const int type = given.option->type;
    for (int64_t left = given.turns; left > 0; left -= given.turns) {
        while (r->away[given.site = r->outlook.pools[type].sites[r->cursors[type]]] == 0)
            r->cursors[type]++;
        given.turns = yk_min(left, r->away[given.site]);
        r->away[given.site] -= given.turns;
        r->grants[r->grant_count++] = given;
    }
}

static void read_grants(graph *r)
{
    const yk_board *board = r->outlook.board;
    for (int site = 0; site < board->site_count; site++)
        r->away[site] = r->flows[site];
    int arc = r->first_class_arc;
    for (int i = 0; i < r->outlook.prospect_count; i++) {
        const yk_prospect *p = &r->outlook.prospects[i];
        const int64_t waiting = r->network.arcs[arc++].cost;
        for (const yk_option *o = p->options; o < p->options + p->option_count; o++) {
            if (!is_in_time(r, o) || r->flows[arc++] == 0)
                continue;
            const grant given = {.option = o,
                                 .which = p->which,
                                 .site = o->site,
                                 .turns = r->flows[arc - 1],
                                 .running =
                                     r->fair ? board->running[board->classes[p->which].job] : 0,
                                 .gain = waiting - r->network.arcs[arc - 1].cost};
            if (o->site < 0)
                grant_away(r, given);
            else
                r->grants[r->grant_count++] = given;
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
static void seat_grants(graph *r)
{
    qsort(r->grants, r->grant_count, sizeof *r->grants, by_urgency);
    const int count = r->grant_count;
    for (grant *g = r->grants; g < r->grants + count; g++) {
        yk_shift *shifts = r->outlook.shifts[g->site];
        const int64_t early = yk_min(g->turns, shifts[0].lanes);
        shifts[0].lanes -= (int)early;
        g->wait = shifts[early == 0].wait;
        if (early > 0 && early < g->turns) {
            grant *rest = &r->grants[r->grant_count++];
            *rest = *g;
            rest->turns -= early;
            rest->wait = shifts[1].wait;
            g->turns = early;
        }
    }
    qsort(r->grants, r->grant_count, sizeof *r->grants, by_urgency);
}

/* How many tasks one of a grant's turns holds: none if even one would finish last. */
static double turn_size(const graph *r, const grant *g)
{
    const double left = r->outlook.end - g->wait;
    const double fixed = g->option->first - g->option->pace;
    const double stretch = left < FEW_BITES * fixed ? 1 : r->fair ? FAIR_STRETCH : STRETCH;
    if (g->wait + g->option->first > r->outlook.end)
        return 0;
    return fmax(floor((left - fixed) * stretch / g->option->pace), 1);
}

/* A class too small to fill its turns is divided in proportion, with a task at least for each. */
static int deal(graph *r, yk_share *shares, int most)
{
    for (grant *g = r->grants; g < r->grants + r->grant_count; g++) {
        stock *own = &r->stocks[g->which];
        own->tasks = r->outlook.board->classes[g->which].ready;
        g->room = (double)g->turns * turn_size(r, g);
        own->room += g->room;
        own->turns += g->room > 0 ? g->turns : 0;
    }
    int count = 0;
    for (const grant *g = r->grants; g < r->grants + r->grant_count && count < most; g++) {
        if (g->room == 0)
            continue;
        stock *own = &r->stocks[g->which];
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

static int solve(graph *r, yk_share *shares, int most)
{
    add_sites(r);
    add_classes(r);
    if (r->fair)
        add_fair_waiting(r);
    else
        add_arc(r, r->first_u, r->sink, 1 - r->network.supplies[r->sink], 0);
    int64_t cost;
    if (yk_network_solve(&r->network, r->flows, &cost) != YK_OK)
        return -1;
    read_grants(r);
    seat_grants(r);
    return deal(r, shares, most);
}

static int assign(const yk_board *board, double transfer_weight, bool fair, yk_share *shares,
                  int most)
{
    graph r = {.fair = fair, .first_x = board->site_count};
    if (board->class_count == 0)
        return 0;
    if (!yk_outlook_make(board, (yk_outlook_terms){transfer_weight, .coming = true}, &r.outlook))
        return -1;
    r.first_u = r.first_x + board->type_count;
    r.sink = r.first_u + board->job_count;
    r.first_class = r.sink + 1;
    r.network.node_count = r.first_class + r.outlook.prospect_count;
    yk_arena arena = {0};
    lay_out(&r, &arena);
    int count = -1;
    if (yk_arena_allocate(&arena)) {
        lay_out(&r, &arena);
        count = solve(&r, shares, most);
    }
    free(arena.memory);
    free(r.outlook.memory);
    return count;
}

static int assign_by_time(const yk_board *board, uint64_t seed, yk_share *shares, int most)
{
    (void)seed;
    return assign(board, 1, false, shares, most);
}

static int assign_by_locality(const yk_board *board, uint64_t seed, yk_share *shares, int most)
{
    (void)seed;
    return assign(board, LOCALITY_WEIGHT, false, shares, most);
}

static int assign_fairly(const yk_board *board, uint64_t seed, yk_share *shares, int most)
{
    (void)seed;
    return assign(board, 1, true, shares, most);
}

const yk_policy yk_policy_flow = {.name = "flow",
                                  .summary =
                                      "by min-cost flow; a task may wait for a better device",
                                  .learns = true,
                                  .assign = assign_by_time};

const yk_policy yk_policy_flow_locality = {.name = "flow:locality",
                                           .summary = "flow that keeps tasks near their data",
                                           .learns = true,
                                           .assign = assign_by_locality};

const yk_policy yk_policy_flow_fair = {.name = "flow:fair",
                                       .summary = "flow that gives jobs equal numbers of lanes",
                                       .learns = true,
                                       .assign = assign_fairly};
