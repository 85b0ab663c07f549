/* Prints the optimal cost of a DIMACS graph, or times the policies' scheduling rounds. */
#include "flow_dimacs.h"
#include "flow_rounds.h"

#include "base/clock.h"
#include "base/util.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static yk_status solve(const yk_network *network)
{
    int64_t *flows = yk_calloc((size_t)network->arc_count + 1, sizeof *flows);
    if (!flows)
        return YK_ENOMEM;
    int64_t cost;
    const double start = yk_clock_seconds();
    const yk_status status = yk_network_solve(network, flows, &cost);
    if (status == YK_OK)
        printf("%d nodes and %d arcs solved in %.3f ms; optimal cost %" PRId64 "\n",
               network->node_count, network->arc_count, (yk_clock_seconds() - start) * 1e3, cost);
    free(flows);
    return status;
}

static yk_status solve_file(const char *path)
{
    yk_network network;
    yk_status status = dimacs_read(path, &network);
    if (status == YK_OK)
        status = solve(&network);
    dimacs_free(&network);
    return status;
}

int main(int argc, char **argv)
{
    const bool rounds = argc == 2 && strcmp(argv[1], "--rounds") == 0;
    if (argc != 2 || (!rounds && argv[1][0] == '-')) {
        fprintf(stderr, "usage: %s GRAPH.min | --rounds\n", argv[0]);
        return 2;
    }
    const yk_status status = rounds ? time_rounds() : solve_file(argv[1]);
    if (status == YK_OK)
        return 0;
    fprintf(stderr, "%s: %s\n", argv[1], yk_error_message());
    return status == YK_EINPUT ? 2 : 1;
}
