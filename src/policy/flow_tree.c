/* One pivot of the network simplex. */
#include "policy/flow_tree.h"

#include <stdbool.h>

typedef struct cycle {
    int apex;
    int blocked; /* the node whose edge fills up; none if the entering edge does */
    bool before; /* it is between the apex and the entering edge's start */
    int64_t room;
} cycle;

void yk_tree_hang(yk_tree *tree, int node, int parent)
{
    const int next = tree->kin[parent].child;
    tree->branches[node].parent = parent;
    tree->kin[node].next = next;
    tree->kin[node].previous = YK_TREE_NONE;
    if (next != YK_TREE_NONE)
        tree->kin[next].previous = node;
    tree->kin[parent].child = node;
}

static void unhang(yk_tree *tree, int node)
{
    const yk_kin own = tree->kin[node];
    if (own.next != YK_TREE_NONE)
        tree->kin[own.next].previous = own.previous;
    if (own.previous != YK_TREE_NONE)
        tree->kin[own.previous].next = own.next;
    else
        tree->kin[tree->branches[node].parent].child = own.next;
}

void yk_tree_fold(yk_tree *tree, int node)
{
    if (tree->branches[node].size > 1 || tree->anchors[node] <= tree->root)
        return;
    unhang(tree, node);
    tree->anchors[node] = tree->branches[node].parent;
    tree->prices[node] -= tree->prices[tree->anchors[node]];
}

static void unfold(yk_tree *tree, int node)
{
    if (tree->anchors[node] > tree->root)
        return;
    yk_tree_hang(tree, node, tree->anchors[node]);
    tree->prices[node] = yk_tree_price(tree, node);
    tree->anchors[node] = tree->root + 1;
}

static void turn(yk_tree *tree, int edge)
{
    const yk_edge old = tree->edges[edge];
    tree->edges[edge] = (yk_edge){old.to, old.from, -old.cost};
    tree->arcs[edge] = ~tree->arcs[edge];
}

/* Of equally narrow edges, the last one from the apex must leave for the tree to stay strongly
 * feasible. */
static cycle trace(const yk_tree *tree, int edge)
{
    const yk_branch *branches = tree->branches;
    cycle before = {.blocked = YK_TREE_NONE, .before = true, .room = tree->widths[edge]};
    cycle after = {.blocked = YK_TREE_NONE, .room = tree->widths[edge]};
    int from = tree->edges[edge].from;
    int to = tree->edges[edge].to;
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

/* Breadth first, so that the next node's address rarely waits for a load. */
static void reprice(yk_tree *tree, int top, uint64_t change)
{
    const yk_kin *kin = tree->kin;
    int *queue = tree->queue;
    int length = 0;
    tree->prices[top] += change;
    queue[length++] = kin[top].child;
    for (int i = 0; i < length; i++) {
        for (int node = queue[i]; node != YK_TREE_NONE; node = kin[node].next) {
            tree->prices[node] += change;
            queue[length] = kin[node].child;
            length += kin[node].child != YK_TREE_NONE;
        }
    }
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
        yk_tree_hang(tree, node, link.parent);
        turn(tree, old.edge);
        link = (yk_branch){.up = old.down,
                           .down = old.up,
                           .parent = node,
                           .edge = old.edge,
                           .size = nodes - old.size};
        node = old.parent;
    }
    tree->branches[last] = link;
    yk_tree_hang(tree, last, link.parent);
}

void yk_tree_pivot(yk_tree *tree, int edge)
{
    const cycle loop = trace(tree, edge);
    if (loop.room > 0) {
        send_up(tree, tree->edges[edge].from, loop.apex, -loop.room);
        send_up(tree, tree->edges[edge].to, loop.apex, loop.room);
    }
    if (!loop.before)
        turn(tree, edge);
    if (loop.blocked == YK_TREE_NONE)
        return;

    const yk_edge entering = tree->edges[edge];
    unfold(tree, entering.from);
    unfold(tree, entering.to);
    const yk_branch leaving = tree->branches[loop.blocked];
    if (!loop.before && leaving.edge != YK_TREE_NONE)
        turn(tree, leaving.edge);
    unhang(tree, loop.blocked);
    const uint64_t change = (uint64_t)yk_tree_reduced_cost(tree, edge);
    if (leaving.size <= tree->root / 2)
        reprice(tree, loop.blocked, change);
    else
        reprice(tree, tree->root, -change);

    const int64_t flow = loop.before ? loop.room : tree->widths[edge] - loop.room;
    grow(tree, leaving.parent, loop.apex, -leaving.size);
    grow(tree, entering.to, loop.apex, leaving.size);
    uproot(tree, entering.from, loop.blocked,
           (yk_branch){.up = tree->widths[edge] - flow,
                       .down = flow,
                       .parent = entering.to,
                       .edge = edge,
                       .size = leaving.size});
    yk_tree_fold(tree, loop.blocked);
    yk_tree_fold(tree, leaving.parent);
}
