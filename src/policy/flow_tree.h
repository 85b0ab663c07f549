/* The network simplex's spanning tree, and its pivot.
 *
 * Edges are turned round as needed, so that one in the tree points to the root and any other is
 * empty. The tree is strongly feasible: every node has room to send more to the root. Pivots keep
 * it so, which rules out cycling.
 *
 * Most nodes of a scheduling graph are leaves of a few hubs. A leaf is folded into its parent: it
 * is left out of the children, and priced relative to it, so that moving a hub does not visit it.
 */
#ifndef YK_POLICY_FLOW_TREE_H
#define YK_POLICY_FLOW_TREE_H

#include <stdint.h>

enum {
    YK_TREE_NONE = -1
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

typedef struct yk_kin {
    int child;
    int next;
    int previous;
} yk_kin;

typedef struct yk_tree {
    yk_edge *edges;
    int64_t *widths; /* by edge */
    int *arcs;       /* by edge: its arc, or the complement of that while it is turned round */
    yk_branch *branches;
    yk_kin *kin;
    uint64_t *prices; /* by node; they may wrap, since only differences count */
    int *anchors;     /* by node: its parent while it is folded, or else the root's successor */
    int *queue;       /* scratch, one per node */
    int edge_count;
    int root; /* an extra node, after the network's */
} yk_tree;

/* The root's successor is no node, and its price stays 0. */
static inline uint64_t yk_tree_price(const yk_tree *tree, int node)
{
    return tree->prices[node] + tree->prices[tree->anchors[node]];
}

/* What a unit costs round the cycle that an edge closes; 0 for one in the tree. */
static inline int64_t yk_tree_reduced_cost(const yk_tree *tree, int edge)
{
    const yk_edge *own = &tree->edges[edge];
    return (int64_t)((uint64_t)own->cost + yk_tree_price(tree, own->to) -
                     yk_tree_price(tree, own->from));
}

/* Makes a node the first child of another. Sizes are left to the caller. */
void yk_tree_hang(yk_tree *tree, int node, int parent);

/* Folds a node if it is a leaf. */
void yk_tree_fold(yk_tree *tree, int node);

/* Sends all that fits round an edge's cycle, and swaps the edge for one that has filled up. */
void yk_tree_pivot(yk_tree *tree, int edge);

#endif
