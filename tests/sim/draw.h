/* Seeded random scenarios for one node. */
#ifndef YK_TESTS_SIM_DRAW_H
#define YK_TESTS_SIM_DRAW_H

#include "sim/simulate.h"

enum {
    COLD,
    WARM, /* with the costs that the cold run has learned */
    RUNS
};

/* Type 0 is the CPU. */
void draw_scenario(uint64_t seed, yk_scenario *scenario);

#endif
