/* The network simplex's first tree, built greedily. A node's size is 0 until it is hung. */
#include "policy/flow_tree.h"

#include <stdbool.h>

enum {
    SHORT_PATH = 8
};

typedef struct planter {
    yk_tree *tree;
    const __int128_t *supplies;
    int64_t penalty;
    int *first_in; /* by node: a list of the edges that enter it */
    int *next_in;
} planter;

static void hang_from_root(planter *p, int node)
{
    const int64_t supply = (int64_t)p->supplies[node];
    const int64_t up = supply < 0 ? -supply : INT64_MAX - supply;
    p->tree->branches[node] = (yk_branch){
        .up = up, .down = INT64_MAX - up, .parent = p->tree->root, .edge = YK_TREE_NONE, .size = 1};
    p->tree->prices[node] = supply < 0 ? -(uint64_t)p->penalty : 0;
}

/* Of parallel edges the widest is better, since more supplies can start on it. */
static bool is_better(const yk_tree *tree, int edge, const yk_branch *branch)
{
    if (tree->edges[edge].to == branch->parent)
        return tree->widths[edge] > branch->up;
    return yk_tree_reduced_cost(tree, &tree->edges[edge]) < 0;
}

/* Offers a node as parent to the unhung ones that lead to it. Gives the queue's length. */
static int adopt(planter *p, int parent, int length)
{
    yk_tree *tree = p->tree;
    for (int edge = p->first_in[parent]; edge != YK_TREE_NONE; edge = p->next_in[edge]) {
        const int node = tree->edges[edge].from;
        yk_branch *branch = &tree->branches[node];
        if (branch->size > 0 || p->supplies[node] > 0)
            continue;
        if (branch->edge == YK_TREE_NONE)
            tree->queue[length++] = node;
        else if (!is_better(tree, edge, branch))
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
static void ship(planter *p, int node, int first, int end)
{
    yk_tree *tree = p->tree;
    const int64_t supply = (int64_t)p->supplies[node];
    int best = YK_TREE_NONE;
    for (int edge = first; edge < end; edge++) {
        if ((best == YK_TREE_NONE || yk_tree_reduced_cost(tree, &tree->edges[edge]) < 0) &&
            tree->widths[edge] > supply && has_room(tree, tree->edges[edge].to, supply)) {
            best = edge;
            tree->prices[node] =
                tree->prices[tree->edges[edge].to] + (uint64_t)tree->edges[edge].cost;
        }
    }
    if (best == YK_TREE_NONE)
        return;
    tree->branches[node] =
        (yk_branch){.up = tree->widths[best], .parent = tree->edges[best].to, .edge = best};
    for (; node != tree->root; node = tree->branches[node].parent) {
        tree->branches[node].up -= supply;
        tree->branches[node].down += supply;
        tree->branches[node].size++;
    }
}

static void ship_greedily(planter *p)
{
    const yk_tree *tree = p->tree;
    for (int first = 0, end = 0; first < tree->edge_count; first = end) {
        const int node = tree->edges[first].from;
        while (end < tree->edge_count && tree->edges[end].from == node)
            end++;
        if (p->supplies[node] > 0 && tree->branches[node].size == 0)
            ship(p, node, first, end);
    }
}

/* Nodes without a supply start on cheap paths to a demand, found breadth first. That saves a pivot
 * for nearly each of them. */
static void grow_from_demands(planter *p)
{
    yk_tree *tree = p->tree;
    int length = 0;
    for (int node = 0; node < tree->root; node++) {
        if (p->supplies[node] < 0) {
            hang_from_root(p, node);
            tree->queue[length++] = node;
        }
    }
    const int demands = length;
    for (int i = 0; i < length; i++) {
        const int node = tree->queue[i];
        tree->branches[node].size = 1;
        length = adopt(p, node, length);
    }
    while (length-- > demands) {
        const yk_branch *branch = &tree->branches[tree->queue[length]];
        tree->branches[branch->parent].size += branch->size;
    }
}

static void list_edges(planter *p)
{
    yk_tree *tree = p->tree;
    for (int node = 0; node <= tree->root; node++)
        p->first_in[node] = tree->branches[node].edge = YK_TREE_NONE;
    for (int edge = 0; edge < tree->edge_count; edge++) {
        p->next_in[edge] = p->first_in[tree->edges[edge].to];
        p->first_in[tree->edges[edge].to] = edge;
    }
}

void yk_tree_plant(yk_tree *tree, const __int128_t *supplies, int64_t penalty, int *first_in,
                   int *next_in)
{
    planter p = {tree, supplies, penalty, first_in, next_in};
    list_edges(&p);
    grow_from_demands(&p);
    ship_greedily(&p);
    for (int node = 0; node < tree->root; node++) {
        if (tree->branches[node].size == 0)
            hang_from_root(&p, node);
    }
    tree->branches[tree->root].size = tree->root + 1;
    yk_tree_link(tree);
}
