/* Arom's graph of a scheduling round. A unit of flow is a turn: one lane's next stretch of
 * work, all from one class.
 *
 *     class -> a home ------------> sink
 *           -> X of a type -> site -^
 *           -> U of its job --------^ */
#ifndef YK_POLICY_FLOW_GRAPH_H
#define YK_POLICY_FLOW_GRAPH_H

#include "policy/flow_solver.h"
#include "policy/outlook.h"
#include "policy/policy.h"

/* Arc number `site` is the one from its X. From `first_class_arc` on, each prospect has an arc to
 * U, and then one for each option that is in time. */
typedef struct yk_flow_graph {
    yk_outlook outlook;
    bool fair;
    yk_network network;
    int64_t *flows;
    int first_x, first_u, sink, first_class; /* nodes; the sites come first */
    int first_class_arc;
    int64_t turns;   /* on offer */
    int64_t *wanted; /* turns, by job */
    void *memory;    /* to free() */
} yk_flow_graph;

static inline bool yk_flow_is_in_time(const yk_flow_graph *graph, const yk_option *option)
{
    return yk_option_is_in_time(&graph->outlook, option, graph->outlook.end);
}

/* Builds the network from `outlook` and `fair`. False without memory. */
bool yk_flow_build(yk_flow_graph *graph);

/* Turns `flows` into shares, and uses up the outlook's shifts. Gives what `assign` does. */
int yk_flow_deal(yk_flow_graph *graph, yk_share *shares, int most);

#endif
