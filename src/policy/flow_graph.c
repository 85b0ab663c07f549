/* Gives a scheduling round its arcs, and the arcs their costs. */
#include "policy/flow_graph.h"

#include "base/arena.h"

/* The part of what a class would lose on its second best type that is added to its waiting. */
#define REGRET 0.125

enum {
    TICKS = 1 << 26,         /* units of cost in the time left */
    AGE_TICKS = 16,          /* breaks ties for the oldest */
    UNFAIR_TICKS = 4 * TICKS /* more than any choice of site can save */
};

static int64_t ticks(const yk_flow_graph *graph, double seconds)
{
    return (int64_t)(seconds / graph->outlook.end * TICKS);
}

static void add_arc(yk_flow_graph *graph, int from, int to, int64_t most, int64_t cost)
{
    graph->network.arcs[graph->network.arc_count++] = (yk_arc){from, to, 0, most, cost};
}

static void add_sites(yk_flow_graph *graph)
{
    const yk_board *board = graph->outlook.board;
    for (int site = 0; site < board->site_count; site++)
        add_arc(graph, graph->first_x + board->sites[site].type, site, board->sites[site].lanes + 1,
                0);
    for (int site = 0; site < board->site_count; site++) {
        for (int i = 0; i < 2; i++) {
            const yk_shift *shift = &graph->outlook.shifts[site][i];
            if (shift->lanes > 0 && shift->wait < graph->outlook.end) {
                add_arc(graph, site, graph->sink, shift->lanes, ticks(graph, shift->wait));
                graph->turns += shift->lanes;
            }
        }
    }
}

/* A class's arcs are priced for as many tasks as match the longest task of any class, so that
 * advantages count and sizes do not. An option that would finish last gets no arc. */
static void add_class(yk_flow_graph *graph, int index, double longest, int64_t age)
{
    const yk_prospect *prospect = &graph->outlook.prospects[index];
    const yk_class *tasks = &graph->outlook.board->classes[prospect->which];
    const yk_option *options = prospect->options;
    const double end = graph->outlook.end;
    const int node = graph->first_class + index;
    const int64_t supply = yk_min(tasks->ready, graph->turns);
    double weight = fmin(longest / options->pace, (double)tasks->ready);
    for (int i = 0; i < prospect->option_count; i++) {
        if (yk_flow_is_in_time(graph, &options[i]) && weight * options[i].pace > end)
            weight = end / options[i].pace;
    }
    const double best = fmin(weight * options->pace, end);
    const double regret = fmin(best * (prospect->stake - 1), end);
    add_arc(graph, node, graph->first_u + (graph->fair ? tasks->job : 0), supply + 1,
            ticks(graph, best + end + REGRET * regret) + age);
    for (const yk_option *o = options; o < options + prospect->option_count; o++) {
        if (yk_flow_is_in_time(graph, o))
            add_arc(graph, node, o->site < 0 ? graph->first_x + o->type : o->site, supply + 1,
                    ticks(graph, weight * o->pace));
    }
    graph->network.supplies[node] = supply;
    graph->network.supplies[graph->sink] -= supply;
    graph->wanted[tasks->job] += supply;
}

static void add_classes(yk_flow_graph *graph)
{
    const yk_prospect *prospects = graph->outlook.prospects;
    const yk_class *classes = graph->outlook.board->classes;
    double longest = 0;
    double newest = 1;
    for (int i = 0; i < graph->outlook.prospect_count; i++) {
        longest = fmax(longest, prospects[i].options->pace);
        newest = fmax(newest, (double)classes[prospects[i].which].arrival);
    }
    graph->first_class_arc = graph->network.arc_count;
    for (int i = 0; i < graph->outlook.prospect_count; i++) {
        const double lateness = (double)classes[prospects[i].which].arrival / newest;
        add_class(graph, i, longest, 1 + (int64_t)(AGE_TICKS * (1 - lateness)));
    }
}

/* The turns that would bring a job up to `level` tasks. */
static int64_t owed(const yk_flow_graph *graph, int job, int64_t level)
{
    return yk_clamp(level - graph->outlook.board->running[job], 0, graph->wanted[job]);
}

/* The lowest level that uses every turn. */
static int64_t fair_level(const yk_flow_graph *graph)
{
    int64_t level = 0;
    for (int64_t step = INT64_C(1) << 40; step > 0; step /= 2) {
        int64_t turns = 0;
        for (int job = 0; job < graph->outlook.board->job_count; job++)
            turns += owed(graph, job, level + step);
        level += turns < graph->turns ? step : 0;
    }
    return level + 1;
}

/* Quincy bounds the flow from each U. Prices do the same here, and stay feasible when a job cannot
 * use the lanes that it is owed. The last arc has room for all, so that the solver can start on it.
 */
static void add_fair_waiting(yk_flow_graph *graph)
{
    const int64_t level = fair_level(graph);
    for (int job = 0; job < graph->outlook.board->job_count; job++) {
        const int64_t most = owed(graph, job, level);
        const int64_t least = owed(graph, job, level - 1);
        add_arc(graph, graph->first_u + job, graph->sink, graph->wanted[job] - most, 0);
        add_arc(graph, graph->first_u + job, graph->sink, most - least, UNFAIR_TICKS);
        add_arc(graph, graph->first_u + job, graph->sink, graph->wanted[job] + 1, 2 * UNFAIR_TICKS);
    }
}

static void lay_out(yk_flow_graph *graph, yk_arena *arena)
{
    const yk_board *board = graph->outlook.board;
    const int64_t arcs = graph->outlook.option_count + graph->outlook.prospect_count +
                         3 * ((int64_t)board->site_count + board->job_count);
    YK_TAKE(arena, graph->network.supplies, graph->network.node_count);
    YK_TAKE(arena, graph->network.arcs, arcs);
    YK_TAKE(arena, graph->flows, arcs);
    YK_TAKE(arena, graph->wanted, board->job_count);
}

bool yk_flow_build(yk_flow_graph *graph)
{
    const yk_board *board = graph->outlook.board;
    graph->first_x = board->site_count;
    graph->first_u = graph->first_x + board->type_count;
    graph->sink = graph->first_u + board->job_count;
    graph->first_class = graph->sink + 1;
    graph->network.node_count = graph->first_class + graph->outlook.prospect_count;
    yk_arena arena = {0};
    lay_out(graph, &arena);
    if (!yk_arena_allocate(&arena))
        return false;
    lay_out(graph, &arena);
    graph->memory = arena.memory;
    add_sites(graph);
    add_classes(graph);
    if (graph->fair)
        add_fair_waiting(graph);
    else
        add_arc(graph, graph->first_u, graph->sink, 1 - graph->network.supplies[graph->sink], 0);
    return true;
}
