/* Keeps the tree's links and prices through a pivot of the network simplex. */
#include "policy/flow_tree.h"

#include <stdbool.h>
#include <string.h>

enum {
    LEAST_HUB_EDGES = 8
};

typedef struct cycle {
    int apex;
    int blocked; /* the node whose edge fills up; none if the entering edge does */
    bool before; /* it is between the apex and the entering edge's start */
    int64_t room;
} cycle;

static bool is_hub(const yk_tree *tree, int node)
{
    return tree->hubs[tree->anchors[node]] == node;
}

static bool has_kin(const yk_tree *tree, int node)
{
    return !is_hub(tree, node) && !is_hub(tree, tree->branches[node].parent);
}

/* Makes a node the first child of its parent. */
static void hang(yk_tree *tree, int node)
{
    if (!has_kin(tree, node))
        return;
    const int parent = tree->branches[node].parent;
    const int next = tree->kin[parent].child;
    tree->kin[node].next = next;
    tree->kin[node].previous = YK_TREE_NONE;
    if (next != YK_TREE_NONE)
        tree->kin[next].previous = node;
    tree->kin[parent].child = node;
}

static void unhang(yk_tree *tree, int node)
{
    if (!has_kin(tree, node))
        return;
    const yk_kin own = tree->kin[node];
    if (own.next != YK_TREE_NONE)
        tree->kin[own.next].previous = own.previous;
    if (own.previous != YK_TREE_NONE)
        tree->kin[own.previous].next = own.next;
    else
        tree->kin[tree->branches[node].parent].child = own.next;
}

static void turn(yk_tree *tree, int edge)
{
    const yk_edge old = tree->edges[edge];
    tree->edges[edge] = (yk_edge){old.to, old.from, -old.cost};
    tree->arcs[edge] = ~tree->arcs[edge];
}

/* Of equally narrow edges, the last one from the apex must leave for the tree to stay strongly
 * feasible. */
static cycle trace(const yk_tree *tree, yk_edge ends, int64_t width)
{
    const yk_branch *branches = tree->branches;
    cycle before = {.blocked = YK_TREE_NONE, .before = true, .room = width};
    cycle after = {.blocked = YK_TREE_NONE, .room = width};
    int from = ends.from;
    int to = ends.to;
    while (from != to) {
        if (branches[from].size < branches[to].size) {
            if (branches[from].down < before.room) {
                before.room = branches[from].down;
                before.blocked = from;
            }
            from = branches[from].parent;
        } else {
            if (branches[to].up <= after.room) {
                after.room = branches[to].up;
                after.blocked = to;
            }
            to = branches[to].parent;
        }
    }
    before.apex = after.apex = from;
    return before.room < after.room ? before : after;
}

static void send_up(yk_tree *tree, int node, int apex, int64_t amount)
{
    for (; node != apex; node = tree->branches[node].parent) {
        tree->branches[node].up -= amount;
        tree->branches[node].down += amount;
    }
}

static void grow(yk_tree *tree, int node, int apex, int nodes)
{
    for (; node != apex; node = tree->branches[node].parent)
        tree->branches[node].size += nodes;
}

/* What a node's price is over the anchor of its parent. */
static uint64_t price_by_parent(const yk_tree *tree, int node)
{
    const yk_branch *branch = &tree->branches[node];
    if (branch->edge == YK_TREE_NONE)
        return yk_tree_price(tree, node);
    return tree->prices[branch->parent] + (uint64_t)tree->edges[branch->edge].cost;
}

/* Prices a subtree from its parent, down to the hubs, and gives the number of nodes. Breadth first,
 * so that the next node's address rarely waits for a load. */
static int reprice(yk_tree *tree, int top)
{
    if (is_hub(tree, top))
        return 0;
    const yk_kin *kin = tree->kin;
    uint64_t *prices = tree->prices;
    uint8_t *anchors = tree->anchors;
    int *queue = tree->queue;
    const uint64_t change = price_by_parent(tree, top) - prices[top];
    const uint8_t anchor = anchors[top] = anchors[tree->branches[top].parent];
    prices[top] += change;
    queue[0] = kin[top].child;
    int nodes = 1;
    for (int i = 0, length = 1; i < length; i++) {
        for (int node = queue[i]; node != YK_TREE_NONE; node = kin[node].next, nodes++) {
            prices[node] += change;
            anchors[node] = anchor;
            queue[length] = kin[node].child;
            length += kin[node].child != YK_TREE_NONE;
        }
    }
    return nodes;
}

static uint64_t price_hub(yk_tree *tree, int hub, bool *priced)
{
    if (!priced[hub]) {
        const int node = tree->hubs[hub];
        const int above = tree->anchors[tree->branches[node].parent];
        tree->hub_prices[hub] = price_by_parent(tree, node) + price_hub(tree, above, priced);
        priced[hub] = true;
    }
    return tree->hub_prices[hub];
}

/* After the path from `top` to `last` was reversed. Below each hub on it, the anchor is new. */
static void reprice_path(yk_tree *tree, int top, int last)
{
    if (reprice(tree, top) == tree->branches[top].size)
        return;
    for (int node = last; node != top; node = tree->branches[node].parent) {
        if (is_hub(tree, tree->branches[node].parent))
            reprice(tree, node);
    }
    bool priced[YK_TREE_HUBS] = {true};
    for (int hub = 1; hub < tree->hub_count; hub++)
        price_hub(tree, hub, priced);
}

/* Reverses the path from `node` up to `last`, which has been cut off, so that `node` heads their
 * subtree and has the branch `link`. */
static void uproot(yk_tree *tree, int node, int last, yk_branch link)
{
    const int nodes = link.size;
    while (node != last) {
        const yk_branch old = tree->branches[node];
        unhang(tree, node);
        tree->branches[node] = link;
        hang(tree, node);
        turn(tree, old.edge);
        link = (yk_branch){.up = old.down,
                           .down = old.up,
                           .parent = node,
                           .edge = old.edge,
                           .size = nodes - old.size};
        node = old.parent;
    }
    tree->branches[last] = link;
    hang(tree, last);
}

int yk_tree_pivot(yk_tree *tree, yk_candidate chosen)
{
    const int edge = chosen.edge;
    const yk_edge ends = chosen.ends;
    const cycle loop = trace(tree, ends, tree->widths[edge]);
    if (loop.room > 0) {
        send_up(tree, ends.from, loop.apex, -loop.room);
        send_up(tree, ends.to, loop.apex, loop.room);
    }
    if (!loop.before)
        turn(tree, edge);
    if (loop.blocked == YK_TREE_NONE)
        return edge;

    const yk_edge entering = tree->edges[edge];
    const yk_branch leaving = tree->branches[loop.blocked];
    if (!loop.before && leaving.edge != YK_TREE_NONE)
        turn(tree, leaving.edge);
    unhang(tree, loop.blocked);

    const int64_t flow = loop.before ? loop.room : tree->widths[edge] - loop.room;
    grow(tree, leaving.parent, loop.apex, -leaving.size);
    grow(tree, entering.to, loop.apex, leaving.size);
    uproot(tree, entering.from, loop.blocked,
           (yk_branch){.up = tree->widths[edge] - flow,
                       .down = flow,
                       .parent = entering.to,
                       .edge = edge,
                       .size = leaving.size});
    reprice_path(tree, entering.from, loop.blocked);
    return leaving.edge;
}

static void add_hub(yk_tree *tree, int node)
{
    tree->hubs[tree->hub_count] = node;
    tree->hub_prices[tree->hub_count] = tree->prices[node];
    tree->prices[node] = 0;
    tree->anchors[node] = (uint8_t)tree->hub_count++;
}

/* The bound on a hub's degree leaves room for them all. */
static void pick_hubs(yk_tree *tree)
{
    int *degrees = memset(tree->queue, 0, (size_t)tree->root * sizeof *degrees);
    for (const yk_edge *edge = tree->edges; edge < tree->edges + tree->edge_count; edge++) {
        degrees[edge->from]++;
        degrees[edge->to] += edge->to != edge->from;
    }
    add_hub(tree, tree->root);
    for (int node = 0; node < tree->root; node++) {
        if (degrees[node] >= LEAST_HUB_EDGES + tree->edge_count / (YK_TREE_HUBS / 2 - 1))
            add_hub(tree, node);
    }
}

void yk_tree_link(yk_tree *tree)
{
    pick_hubs(tree);
    for (int node = 0; node < tree->root; node++)
        tree->kin[node].child = YK_TREE_NONE;
    for (int node = 0; node < tree->root; node++)
        hang(tree, node);
    for (int node = 0; node < tree->root; node++) {
        if (is_hub(tree, tree->branches[node].parent))
            reprice(tree, node);
    }
}
