/* The flow solver against trying every flow, and against a proof of optimality. */
#include "testing.h"

#include "base/random.h"
#include "policy/flow_solver.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    NODES = 240,
    ARCS = 80 * NODES
};

static int64_t supplies[NODES], flows[ARCS];
static yk_arc arcs[ARCS];

/* The supplies are those of a random flow. */
static yk_network make_network(uint64_t seed, int nodes, int arc_count, int width)
{
    const yk_network network = {supplies, arcs, 1 + (int)yk_random_below(seed, 0, nodes),
                                (int)yk_random_below(seed, 1, arc_count + 1)};
    memset(supplies, 0, sizeof supplies);
    for (int i = 0; i < network.arc_count; i++) {
        const uint64_t own = yk_random(seed, 9 + i);
        yk_arc *arc = &arcs[i];
        arc->from = (int)yk_random_below(own, 0, network.node_count);
        arc->to = (int)yk_random_below(own, 1, network.node_count);
        arc->least = seed % 2 ? yk_random_below(own, 2, 5) - 2 : 0;
        arc->most = arc->least + yk_random_below(own, 3, width);
        arc->cost = yk_random_below(own, 4, 12) - 4;
        const int64_t span = i % 8 && seed % 3 ? 1 : arc->most - arc->least + 1;
        const int64_t flow = arc->least + yk_random_below(own, 5, span);
        supplies[arc->from] += flow;
        supplies[arc->to] -= flow;
    }
    return network;
}

/* INT64_MAX if `flows` is not feasible. */
static int64_t cost_of_flows(const yk_network *network)
{
    int64_t sent[NODES];
    memset(sent, 0, network->node_count * sizeof *sent);
    int64_t cost = 0;
    for (int i = 0; i < network->arc_count; i++) {
        if (flows[i] < arcs[i].least || flows[i] > arcs[i].most)
            return INT64_MAX;
        sent[arcs[i].from] += flows[i];
        sent[arcs[i].to] -= flows[i];
        cost += flows[i] * arcs[i].cost;
    }
    return memcmp(sent, supplies, network->node_count * sizeof *sent) == 0 ? cost : INT64_MAX;
}

static int64_t try_every_flow(const yk_network *network, int arc)
{
    if (arc == network->arc_count)
        return cost_of_flows(network);
    int64_t best = INT64_MAX;
    for (flows[arc] = arcs[arc].least; flows[arc] <= arcs[arc].most; flows[arc]++) {
        const int64_t cost = try_every_flow(network, arc + 1);
        best = cost < best ? cost : best;
    }
    return best;
}

static bool relax(int64_t *distances, int from, int to, int64_t cost)
{
    const bool shorter = distances[from] + cost < distances[to];
    distances[to] = shorter ? distances[from] + cost : distances[to];
    return shorter;
}

/* Bellman-Ford on the room that `flows` leaves. */
static bool has_negative_cycle(const yk_network *network)
{
    int64_t distances[NODES] = {0};
    bool changed = true;
    for (int pass = 0; changed && pass <= network->node_count; pass++) {
        changed = false;
        for (int i = 0; i < network->arc_count; i++) {
            const yk_arc *arc = &arcs[i];
            changed |= flows[i] < arc->most && relax(distances, arc->from, arc->to, arc->cost);
            changed |= flows[i] > arc->least && relax(distances, arc->to, arc->from, -arc->cost);
        }
    }
    return changed;
}

static void small_networks_agree_with_trying_every_flow(void **state)
{
    int infeasible = 0;
    for (uint64_t seed = 0; seed < 4000; seed++) {
        const yk_network network = make_network(seed, 5, 8, 4);
        supplies[yk_random_below(seed, 2, network.node_count)]++;
        supplies[yk_random_below(seed, 3, network.node_count)]--;
        const int64_t best = try_every_flow(&network, 0);
        int64_t cost = 0;
        if (best == INT64_MAX) {
            assert_fails(yk_network_solve(&network, flows, &cost), YK_EFAILED, "infeasible");
            infeasible++;
            continue;
        }
        assert_ok(yk_network_solve(&network, flows, &cost));
        assert_int_equal(cost, best);
        assert_int_equal(cost_of_flows(&network), best);
    }
    assert_in_range(infeasible, 400, 3600);
}

static void assert_optimal(const yk_network *network)
{
    int64_t cost = 0;
    assert_ok(yk_network_solve(network, flows, &cost));
    assert_int_equal(cost_of_flows(network), cost);
    assert_false(has_negative_cycle(network));
}

static void larger_networks_leave_no_negative_cycle(void **state)
{
    for (uint64_t seed = 0; seed < (getenv("YOKE_TEST_QUICK") ? 200 : 2000); seed++) {
        const yk_network network = make_network(seed, 60, 300, seed % 5 ? 3 : 1000);
        assert_optimal(&network);
    }
}

/* Each node has arcs to the first `hubs` in turn, and one at random. The last has all as hubs. */
static void networks_with_hubs_leave_no_negative_cycle(void **state)
{
    for (int seed = 0; seed <= 40; seed++) {
        const int hubs = seed < 40 ? 1 + seed : NODES;
        const yk_network network = {supplies, arcs, NODES, seed < 40 ? 3 * NODES : ARCS};
        memset(supplies, 0, sizeof supplies);
        for (int i = 0; i < network.arc_count; i++) {
            const uint64_t own = yk_random(seed, i);
            const int to = i < NODES ? (int)yk_random_below(own, 0, NODES) : (i + i / NODES) % hubs;
            arcs[i] = (yk_arc){i % NODES, to, 0, 1 + i % 3, yk_random_below(own, 1, 1000) - 200};
            supplies[i % NODES] += (int64_t)(own % 2);
            supplies[to] -= (int64_t)(own % 2);
        }
        assert_optimal(&network);
    }
}

static yk_status solve_arc(yk_arc arc, int64_t supply, int64_t demand, int64_t *cost)
{
    return yk_network_solve(&(yk_network){(int64_t[]){supply, -demand}, &arc, 2, 1}, flows, cost);
}

static void large_numbers_are_exact_or_refused(void **state)
{
    const int64_t most = INT64_MAX;
    int64_t cost = 0;
    assert_ok(solve_arc((yk_arc){0, 1, 0, most, -1}, most - 1, most - 1, &cost));
    assert_int_equal(cost, 1 - most);
    assert_fails(solve_arc((yk_arc){0, 1, 0, most, 2}, most - 1, most - 1, &cost), YK_EINPUT,
                 "optimal cost");
    assert_fails(solve_arc((yk_arc){0, 1, 0, most, 0}, most, most, &cost), YK_EINPUT,
                 "total supply");
    assert_fails(solve_arc((yk_arc){0, 1, 0, 1, INT64_MIN}, 1, 1, &cost), YK_EINPUT, "a path");
    assert_fails(solve_arc((yk_arc){0, 1, -1, most, 0}, 1, 1, &cost), YK_EINPUT, "span");
    assert_fails(solve_arc((yk_arc){0, 2, 0, 1, 0}, 1, 1, &cost), YK_EINPUT, "not among");
    assert_fails(solve_arc((yk_arc){0, 1, 2, 1, 0}, 1, 1, &cost), YK_EINPUT, "lower bound");
    assert_fails(solve_arc((yk_arc){0, 1, 0, 9, 0}, 1, 3, &cost), YK_EFAILED, "add up to -2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_networks_agree_with_trying_every_flow),
        cmocka_unit_test(larger_networks_leave_no_negative_cycle),
        cmocka_unit_test(networks_with_hubs_leave_no_negative_cycle),
        cmocka_unit_test(large_numbers_are_exact_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
