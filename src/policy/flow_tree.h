/* The network simplex's spanning tree, and the steps that work on it.
 *
 * Edges are turned round as needed, so that one in the tree points to the root and any other is
 * empty. The tree is strongly feasible: every node has room to send more to the root. Pivots keep
 * it so, which rules out cycling.
 *
 * Most nodes of a scheduling graph hang below a few hubs: nodes with many edges, and the root. A
 * node is priced relative to the nearest hub above it, so that moving a hub does not visit it. */
#ifndef YK_POLICY_FLOW_TREE_H
#define YK_POLICY_FLOW_TREE_H

#include <stdint.h>

enum {
    YK_TREE_NONE = -1,
    YK_TREE_HUBS = 256
};

/* The part of an arc that pricing reads. */
typedef struct yk_edge {
    int from;
    int to;
    int64_t cost;
} yk_edge;

/* A node, and the edge to its parent. */
typedef struct yk_branch {
    int64_t up; /* room towards the parent */
    int64_t down;
    int parent;
    int edge; /* none for an artificial one, to the root */
    int size; /* of its subtree */
} yk_branch;

/* Hubs have no kin, and are nobody's. */
typedef struct yk_kin {
    int child;
    int next;
    int previous;
} yk_kin;

/* A copy of an edge outside the tree. */
typedef struct yk_candidate {
    yk_edge ends;
    int edge;
} yk_candidate;

typedef struct yk_tree {
    yk_edge *edges;
    int64_t *widths; /* by edge */
    int *arcs;       /* by edge: its arc, or the complement of that while it is turned round */
    yk_branch *branches;
    yk_kin *kin;
    uint64_t *prices; /* by node, over its anchor's; they may wrap, since only differences count */
    uint8_t *anchors; /* by node: the nearest hub at or above it */
    int *queue;       /* scratch, one per node */
    int hubs[YK_TREE_HUBS];
    uint64_t hub_prices[YK_TREE_HUBS];
    int hub_count;
    int edge_count;
    int root; /* an extra node, after the network's */
} yk_tree;

static inline uint64_t yk_tree_price(const yk_tree *tree, int node)
{
    return tree->prices[node] + tree->hub_prices[tree->anchors[node]];
}

/* What a unit costs round the cycle that an edge closes; 0 for one in the tree. */
static inline int64_t yk_tree_reduced_cost(const yk_tree *tree, const yk_edge *edge)
{
    return (int64_t)((uint64_t)edge->cost + yk_tree_price(tree, edge->to) -
                     yk_tree_price(tree, edge->from));
}

/* Builds a first tree over the edges. Supplies that it cannot carry go through the root by
 * artificial edges, at a price of `penalty`. The lists are scratch, by node and by edge. */
void yk_tree_plant(yk_tree *tree, const __int128_t *supplies, int64_t penalty, int *first_in,
                   int *next_in);

/* Picks the hubs, and links the kin, of a tree that has its branches and absolute prices. */
void yk_tree_link(yk_tree *tree);

/* Sends all that fits round an edge's cycle, and swaps the edge for one that has filled up. Gives
 * that one, which may be the same, or none if it was artificial. */
int yk_tree_pivot(yk_tree *tree, yk_candidate chosen);

/* Pivots until no edge pays. The list is scratch, by edge. */
void yk_tree_improve(yk_tree *tree, yk_candidate *list);

#endif
