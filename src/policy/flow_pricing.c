/* Chooses the network simplex's pivots.
 *
 * Few edges are ever close to paying. It sifts those out, pivots among them for a while, and sifts
 * again, until none of all the edges pays. */
#include "policy/flow_tree.h"

#include "base/random.h"
#include "base/util.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    SAMPLES = 128,
    FIRST_SHARE = 10, /* of the edges that do not pay, over SAMPLES */
    PASSES = 24,      /* over the list, before it is stale */
    BLOCK = 64
};

static int by_cost(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* The reduced cost that a share of the edges that do not pay are under. */
static int64_t find_bar(const yk_tree *tree, int share)
{
    int64_t costs[SAMPLES];
    int count = 0;
    if (tree->edge_count < SAMPLES || share >= SAMPLES)
        return INT64_MAX;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        const int edge = (int)yk_random_below(0, i, tree->edge_count);
        costs[count] = yk_tree_reduced_cost(tree, &tree->edges[edge]);
        count += costs[count] > 0;
    }
    qsort(costs, count, sizeof *costs, by_cost);
    return count > 0 ? costs[count * share / SAMPLES] : 0;
}

/* Lists the edges that pay or nearly do. Gives their number, or 0 if no edge pays. */
static int sift(const yk_tree *tree, int share, yk_candidate *list)
{
    const int64_t bar = find_bar(tree, share);
    int64_t lowest = 0;
    int count = 0;
    for (int edge = 0; edge < tree->edge_count; edge++) {
        const yk_edge own = tree->edges[edge];
        const int64_t cost = yk_tree_reduced_cost(tree, &own);
        lowest = cost < lowest ? cost : lowest;
        list[count] = (yk_candidate){own, edge};
        count += (cost <= bar) & (tree->branches[own.from].edge != edge);
    }
    return lowest < 0 ? count : 0;
}

/* Neighbouring edges tend to pay for the same reason, so that one pivot spoils them all. A mixed
 * list needs half the pivots. */
static void shuffle(yk_candidate *list, int count)
{
    for (int i = 1; i < count; i++) {
        const int64_t other = yk_random_below(count, i, i + 1);
        const yk_candidate own = list[i];
        list[i] = list[other];
        list[other] = own;
    }
}

/* NULL if none pays. */
static yk_candidate *best_of(const yk_tree *tree, yk_candidate *first, const yk_candidate *end)
{
    yk_candidate *best = NULL;
    int64_t lowest = 0;
    for (yk_candidate *c = first; c < end; c++) {
        const int64_t cost = yk_tree_reduced_cost(tree, &c->ends);
        best = cost < lowest ? c : best;
        lowest = cost < lowest ? cost : lowest;
    }
    return best;
}

/* Pivots on the best of each block; the edge that leaves the tree takes its place in the list.
 * Tells whether any paid. */
static bool pass(yk_tree *tree, yk_candidate *list, int *count)
{
    bool paid = false;
    for (int start = 0; start < *count; start += BLOCK) {
        yk_candidate *best = best_of(tree, list + start, list + yk_min(start + BLOCK, *count));
        if (!best)
            continue;
        const int left = yk_tree_pivot(tree, *best);
        *best = left == YK_TREE_NONE ? list[--*count] : (yk_candidate){tree->edges[left], left};
        paid = true;
    }
    return paid;
}

/* Each list is longer, since short ones can keep missing the edges that matter. */
void yk_tree_improve(yk_tree *tree, yk_candidate *list)
{
    for (int share = FIRST_SHARE, count; (count = sift(tree, share, list)) > 0;
         share += share < SAMPLES) {
        shuffle(list, count);
        for (int left = PASSES; left > 0 && pass(tree, list, &count);)
            left--;
    }
}
