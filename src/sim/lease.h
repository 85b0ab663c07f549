/* What the books of leases (lease.c) share with the policy's side of leasing (allot.c). */
#ifndef YK_SIM_LEASE_H
#define YK_SIM_LEASE_H

#include "sim/world.h"

typedef struct yk_sim_lessor {
    int64_t out, back; /* leases; `back` since the last call */
    bool may_solve;
    int most_shares;
    yk_site *sites;
    yk_class *classes;
    int *homes;  /* by class */
    int *firsts; /* by node: its first share, or -1 */
    int *nexts;  /* by share: the node's next */
    yk_share *shares;
    int64_t running[YK_SIM_JOBS];
    yk_cost costs[YK_SIM_JOBS][YK_SIM_GROUPS + 1];
} yk_sim_lessor;

static inline int homes_of(const yk_sim_job *job)
{
    return job->homes ? job->homes : 1;
}

/* The unleased splits of a job that live on a node. Those that live everywhere count at node 0. */
int64_t yk_sim_left_at(const yk_sim_world *world, int job, int home);

/* For a job with splits left. */
int yk_sim_oldest_home(yk_sim_world *world, int job);

yk_status yk_sim_grant(yk_sim_world *world, yk_sim_node *node, int job, int home, int64_t count);

#endif
