/* Runs a job on sets of devices. */
#ifndef YK_TESTS_SUPPORT_CREWS_H
#define YK_TESTS_SUPPORT_CREWS_H

#include "yoke/runtime.h"

/* Runs some of a job's cases, numbered from `first`, and asserts their answers. */
typedef void crew_cases(yk_runtime *runtime, int first);

/* Calls it for devices alone and beside the CPU, with and without float64, and with tiny quotas and
 * budgets. Buffers are guarded, and every device must take tasks without a fault. */
void for_each_crew(crew_cases *cases);

#endif
