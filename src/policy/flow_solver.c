/* Checks a network, puts it to the primal network simplex, and reads the flows off the last tree.
 *
 * Supplies that the tree cannot carry yet go through the root by artificial edges, at a penalty
 * above any path's cost. What is still there at the end shows that the network is infeasible. */
#include "policy/flow_solver.h"

#include "base/arena.h"
#include "policy/flow_tree.h"

#include <inttypes.h>
#include <stdlib.h>

/* A reduced cost is at most the penalty and three paths. */
#define MOST_PENALTY (INT64_MAX / 4)

typedef struct solver {
    const yk_network *network;
    yk_tree tree;
    int64_t penalty;
    __int128_t *excess; /* by node: its supply once each arc carries its least */
    int *first_in;      /* scratch, as are the next two */
    int *next_in;
    yk_candidate *candidates;
} solver;

static void lay_out(solver *s, yk_arena *arena)
{
    const int64_t nodes = s->network->node_count + 1;
    const int64_t arcs = s->network->arc_count;
    YK_TAKE(arena, s->tree.edges, arcs);
    YK_TAKE(arena, s->tree.widths, arcs);
    YK_TAKE(arena, s->tree.arcs, arcs);
    YK_TAKE(arena, s->tree.branches, nodes);
    YK_TAKE(arena, s->tree.kin, nodes);
    YK_TAKE(arena, s->tree.prices, nodes);
    YK_TAKE(arena, s->tree.anchors, nodes);
    YK_TAKE(arena, s->tree.queue, nodes + 1);
    YK_TAKE(arena, s->excess, nodes);
    YK_TAKE(arena, s->first_in, nodes);
    YK_TAKE(arena, s->next_in, arcs);
    YK_TAKE(arena, s->candidates, arcs);
}

static yk_status too_large(const char *what)
{
    return YK_FAIL(YK_EINPUT, "%s would overflow 64 bits; use larger units", what);
}

/* Moves the lower bounds into the supplies, and sets the penalty. */
static yk_status read_arcs(solver *s)
{
    const yk_network *network = s->network;
    const unsigned nodes = (unsigned)network->node_count;
    __int128_t sum = 0;
    uint64_t dearest = 0;
    for (int i = 0; i < network->arc_count; i++) {
        const yk_arc *arc = &network->arcs[i];
        int64_t width;
        if ((unsigned)arc->from >= nodes || (unsigned)arc->to >= nodes)
            return YK_FAIL(YK_EINPUT, "arc %d has an end that is not among the %u nodes", i, nodes);
        if (arc->least > arc->most)
            return YK_FAIL(YK_EINPUT, "arc %d has a lower bound above its capacity", i);
        if (__builtin_sub_overflow(arc->most, arc->least, &width))
            return too_large("the span of an arc's bounds");
        if (arc->least) {
            s->excess[arc->from] -= arc->least;
            s->excess[arc->to] += arc->least;
        }
        const uint64_t size = arc->cost < 0 ? -(uint64_t)arc->cost : (uint64_t)arc->cost;
        sum += size;
        dearest = size > dearest ? size : dearest;
    }
    const __int128_t path = (__int128_t)dearest * nodes < sum ? (__int128_t)dearest * nodes : sum;
    if (path >= MOST_PENALTY)
        return too_large("the cost of a path");
    s->penalty = (int64_t)path + 1;
    return YK_OK;
}

static yk_status read_supplies(solver *s)
{
    __int128_t supply = 0;
    __int128_t demand = 0;
    for (int node = 0; node < s->network->node_count; node++) {
        const __int128_t excess = s->excess[node] += s->network->supplies[node];
        supply += excess > 0 ? excess : 0;
        demand -= excess < 0 ? excess : 0;
    }
    if (supply >= INT64_MAX || demand >= INT64_MAX)
        return too_large("the total supply");
    if (supply != demand)
        return YK_FAIL(YK_EFAILED, "infeasible: the supplies add up to %" PRId64 " and not to 0",
                       (int64_t)(supply - demand));
    return YK_OK;
}

/* Arcs without a choice get no edge. */
static void make_edges(solver *s)
{
    yk_tree *tree = &s->tree;
    for (int i = 0; i < s->network->arc_count; i++) {
        const yk_arc *arc = &s->network->arcs[i];
        if (arc->least == arc->most)
            continue;
        const int edge = tree->edge_count++;
        tree->edges[edge] = (yk_edge){arc->from, arc->to, arc->cost};
        tree->widths[edge] = arc->most - arc->least;
        tree->arcs[edge] = i;
    }
}

static yk_status check_feasible(const solver *s)
{
    int64_t stranded = 0;
    for (int node = 0; node < s->tree.root; node++) {
        if (s->tree.branches[node].edge == YK_TREE_NONE && s->excess[node] >= 0)
            stranded += s->tree.branches[node].down;
    }
    if (stranded > 0)
        return YK_FAIL(YK_EFAILED,
                       "infeasible: the arcs' bounds leave %" PRId64 " of the supply with no way "
                       "to a demand",
                       stranded);
    return YK_OK;
}

static yk_status read_flows(const solver *s, int64_t *flows, int64_t *cost)
{
    const yk_tree *tree = &s->tree;
    const yk_arc *arcs = s->network->arcs;
    for (int i = 0; i < s->network->arc_count; i++)
        flows[i] = arcs[i].least;
    for (int edge = 0; edge < tree->edge_count; edge++) {
        const yk_branch *branch = &tree->branches[tree->edges[edge].from];
        const int64_t flow = branch->edge == edge ? branch->down : 0;
        const int arc = tree->arcs[edge];
        if (arc >= 0)
            flows[arc] += flow;
        else
            flows[~arc] = arcs[~arc].most - flow;
    }
    __int128_t total = 0;
    bool overflow = false;
    for (int i = 0; i < s->network->arc_count; i++)
        overflow |= __builtin_add_overflow(total, (__int128_t)flows[i] * arcs[i].cost, &total);
    if (overflow || total < INT64_MIN || total > INT64_MAX)
        return too_large("the optimal cost");
    *cost = (int64_t)total;
    return YK_OK;
}

static yk_status solve(solver *s, int64_t *flows, int64_t *cost)
{
    YK_TRY(read_arcs(s));
    YK_TRY(read_supplies(s));
    make_edges(s);
    yk_tree_plant(&s->tree, s->excess, s->penalty, s->first_in, s->next_in);
    yk_tree_improve(&s->tree, s->candidates);
    YK_TRY(check_feasible(s));
    return read_flows(s, flows, cost);
}

yk_status yk_network_solve(const yk_network *network, int64_t *flows, int64_t *cost)
{
    if ((unsigned)network->node_count > YK_NETWORK_MOST ||
        (unsigned)network->arc_count > YK_NETWORK_MOST)
        return YK_FAIL(YK_EINPUT, "a network may have 0 to %d nodes and arcs", YK_NETWORK_MOST);
    solver s = {.network = network, .tree.root = network->node_count};
    yk_arena arena = {0};
    lay_out(&s, &arena);
    if (!yk_arena_allocate(&arena))
        return YK_ENOMEM;
    lay_out(&s, &arena);
    const yk_status status = solve(&s, flows, cost);
    free(arena.memory);
    return status;
}
