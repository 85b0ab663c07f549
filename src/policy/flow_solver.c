/* The primal network simplex: checks a network, plants a first tree, and pivots until no edge pays.
 *
 * Supplies that the tree cannot carry yet go through the root by artificial edges, at a penalty
 * above any path's cost. What is still there at the end shows that the network is infeasible. */
#include "policy/flow_solver.h"

#include "base/arena.h"
#include "policy/flow_tree.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A reduced cost is at most the penalty and three paths. */
#define MOST_PENALTY (INT64_MAX / 4)

enum {
    SHORT_PATH = 8
};

typedef struct solver {
    const yk_network *network;
    yk_tree tree;
    int64_t penalty;
    __int128_t *excess; /* by node: its supply once each arc carries its least */
    int *first_in;      /* by node: a list of the edges that enter it */
    int *next_in;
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
    YK_TAKE(arena, s->tree.prices, nodes + 1);
    YK_TAKE(arena, s->tree.anchors, nodes);
    YK_TAKE(arena, s->tree.queue, nodes + 1);
    YK_TAKE(arena, s->excess, nodes);
    YK_TAKE(arena, s->first_in, nodes);
    YK_TAKE(arena, s->next_in, arcs);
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
    for (int node = 0; node <= tree->root; node++) {
        s->first_in[node] = tree->kin[node].child = tree->branches[node].edge = YK_TREE_NONE;
        tree->anchors[node] = tree->root + 1;
    }
    for (int i = 0; i < s->network->arc_count; i++) {
        const yk_arc *arc = &s->network->arcs[i];
        if (arc->least == arc->most)
            continue;
        const int edge = tree->edge_count++;
        tree->edges[edge] = (yk_edge){arc->from, arc->to, arc->cost};
        tree->widths[edge] = arc->most - arc->least;
        tree->arcs[edge] = i;
        s->next_in[edge] = s->first_in[arc->to];
        s->first_in[arc->to] = edge;
    }
}

static void hang_from_root(solver *s, int node)
{
    const int64_t excess = (int64_t)s->excess[node];
    const int64_t up = excess < 0 ? -excess : INT64_MAX - excess;
    s->tree.branches[node] =
        (yk_branch){.up = up, .down = INT64_MAX - up, .edge = YK_TREE_NONE, .size = 1};
    s->tree.prices[node] = excess < 0 ? -(uint64_t)s->penalty : 0;
    yk_tree_hang(&s->tree, node, s->tree.root);
}

/* Offers a node as parent to those that lead to it and are not hung yet. Gives the queue's length.
 */
static int adopt(solver *s, int parent, int length)
{
    yk_tree *tree = &s->tree;
    for (int edge = s->first_in[parent]; edge != YK_TREE_NONE; edge = s->next_in[edge]) {
        const int node = tree->edges[edge].from;
        yk_branch *branch = &tree->branches[node];
        if (branch->size > 0 || s->excess[node] > 0)
            continue;
        if (branch->edge == YK_TREE_NONE)
            tree->queue[length++] = node;
        else if (yk_tree_reduced_cost(tree, edge) >= 0)
            continue;
        *branch = (yk_branch){.up = tree->widths[edge], .parent = parent, .edge = edge};
        tree->prices[node] = tree->prices[parent] + (uint64_t)tree->edges[edge].cost;
    }
    return length;
}

/* Whether a short path from a node to the root would still have room after `amount` more. */
static bool has_room(const yk_tree *tree, int node, int64_t amount)
{
    for (int depth = 0; node != tree->root; node = tree->branches[node].parent) {
        if (++depth > SHORT_PATH || tree->branches[node].size == 0 ||
            tree->branches[node].up <= amount)
            return false;
    }
    return true;
}

/* Sends a node's whole supply the cheapest way that starts with one of a run of its edges. */
static void ship(solver *s, int node, int first, int end)
{
    yk_tree *tree = &s->tree;
    const int64_t supply = (int64_t)s->excess[node];
    int best = YK_TREE_NONE;
    for (int edge = first; edge < end; edge++) {
        if ((best == YK_TREE_NONE || yk_tree_reduced_cost(tree, edge) < 0) &&
            tree->widths[edge] > supply && has_room(tree, tree->edges[edge].to, supply)) {
            best = edge;
            tree->prices[node] =
                tree->prices[tree->edges[edge].to] + (uint64_t)tree->edges[edge].cost;
        }
    }
    if (best == YK_TREE_NONE)
        return;
    tree->branches[node] = (yk_branch){.up = tree->widths[best], .edge = best};
    yk_tree_hang(tree, node, tree->edges[best].to);
    for (; node != tree->root; node = tree->branches[node].parent) {
        tree->branches[node].up -= supply;
        tree->branches[node].down += supply;
        tree->branches[node].size++;
    }
}

static void ship_greedily(solver *s)
{
    const yk_tree *tree = &s->tree;
    for (int first = 0, end = 0; first < tree->edge_count; first = end) {
        const int node = tree->edges[first].from;
        while (end < tree->edge_count && tree->edges[end].from == node)
            end++;
        if (s->excess[node] > 0 && tree->branches[node].size == 0)
            ship(s, node, first, end);
    }
}

/* Nodes without a supply start on cheap paths to a demand, found breadth first. That saves a pivot
 * for nearly each of them. A node's size is 0 until it is hung. */
static void plant(solver *s)
{
    yk_tree *tree = &s->tree;
    int length = 0;
    for (int node = 0; node < tree->root; node++) {
        if (s->excess[node] < 0) {
            hang_from_root(s, node);
            tree->queue[length++] = node;
        }
    }
    const int demands = length;
    for (int i = 0; i < length; i++) {
        const int node = tree->queue[i];
        if (i >= demands)
            yk_tree_hang(tree, node, tree->branches[node].parent);
        tree->branches[node].size = 1;
        length = adopt(s, node, length);
    }
    while (length-- > demands) {
        const yk_branch *branch = &tree->branches[tree->queue[length]];
        tree->branches[branch->parent].size += branch->size;
    }
    ship_greedily(s);
    for (int node = 0; node < tree->root; node++) {
        if (tree->branches[node].size == 0)
            hang_from_root(s, node);
        yk_tree_fold(tree, node);
    }
    tree->branches[tree->root].size = tree->root + 1;
}

/* Goes round the edges in blocks, and pivots on the best of each. */
static void improve(yk_tree *tree)
{
    const int block = (int)sqrt(tree->edge_count) + 8;
    for (int start = 0, in_vain = 0; in_vain < tree->edge_count;) {
        const int end = (int)yk_min(start + block, tree->edge_count);
        int best = YK_TREE_NONE;
        int64_t lowest = 0;
        for (int edge = start; edge < end; edge++) {
            const int64_t cost = yk_tree_reduced_cost(tree, edge);
            if (cost < lowest) {
                lowest = cost;
                best = edge;
            }
        }
        in_vain = best == YK_TREE_NONE ? in_vain + end - start : 0;
        if (best != YK_TREE_NONE)
            yk_tree_pivot(tree, best);
        start = end < tree->edge_count ? end : 0;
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
    plant(s);
    improve(&s->tree);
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
