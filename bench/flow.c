/* Prints the optimal cost of a DIMACS graph, or times the policies' scheduling rounds. */
#include "flow_dimacs.h"
#include "flow_rounds.h"

#include "base/clock.h"
#include "base/util.h"

#include <errno.h>
#include <inttypes.h>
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

static const char usage[] =
    "usage: flow GRAPH.min   prints a DIMACS graph's optimal cost\n"
    "       flow --rounds    times the policies that plan for all sites\n"
    "A graph is \"p min NODES ARCS\", then \"n NODE SUPPLY\" and \"a FROM TO LOW HIGH COST\"\n"
    "lines, in whole numbers. Exits 1 if it is infeasible, and 2 on any other failure.\n";

static yk_status run(const char *argument)
{
    if (strcmp(argument, "--help") == 0)
        fputs(usage, stdout);
    else
        YK_TRY(strcmp(argument, "--rounds") == 0 ? time_rounds() : solve_file(argument));
    if (fflush(stdout) != 0 || ferror(stdout))
        return YK_FAIL(YK_EIO, "cannot write the answer: %s", strerror(errno));
    return YK_OK;
}

int main(int argc, char **argv)
{
    if (argc != 2 ||
        (argv[1][0] == '-' && strcmp(argv[1], "--rounds") != 0 && strcmp(argv[1], "--help") != 0)) {
        fputs(usage, stderr);
        return 2;
    }
    const yk_status status = run(argv[1]);
    if (status == YK_OK)
        return 0;
    fprintf(stderr, "%s: %s\n", argv[1], yk_error_message());
    return status == YK_EFAILED ? 1 : 2;
}
