/* Reads a minimum-cost flow problem in DIMACS form. */
#ifndef YK_BENCH_FLOW_DIMACS_H
#define YK_BENCH_FLOW_DIMACS_H

#include "policy/flow_solver.h"

/* Nodes are numbered from 0 in the result. Free it even after a failure. */
yk_status dimacs_read(const char *path, yk_network *network);

void dimacs_free(yk_network *network);

#endif
