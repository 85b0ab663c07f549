/* Minimum-cost flow, exact, in 64-bit integers. */
#ifndef YK_POLICY_FLOW_SOLVER_H
#define YK_POLICY_FLOW_SOLVER_H

#include "yoke/status.h"

#include <stdint.h>

/* The most nodes, and the most arcs. */
#define YK_NETWORK_MOST (1 << 30)

/* Its ends may be the same, and its bounds and cost negative. */
typedef struct yk_arc {
    int from;
    int to;
    int64_t least;
    int64_t most;
    int64_t cost; /* per unit */
} yk_arc;

typedef struct yk_network {
    int64_t *supplies; /* by node: what leaves it, less what enters */
    yk_arc *arcs;
    int node_count;
    int arc_count;
} yk_network;

/* Gives each arc's flow and their total cost. Fails with YK_EFAILED if no flow is feasible, and
 * with YK_EINPUT if an arc is malformed or the arithmetic could overflow. */
yk_status yk_network_solve(const yk_network *network, int64_t *flows, int64_t *cost);

#endif
