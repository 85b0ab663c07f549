/* Times a scheduling round of each policy that solves. */
#ifndef YK_BENCH_FLOW_ROUNDS_H
#define YK_BENCH_FLOW_ROUNDS_H

#include "yoke/status.h"

/* Prints a line for each policy and board. */
yk_status time_rounds(void);

#endif
