/* First come, first served: any free lane takes the task that has waited longest. */
#include "policy/policy.h"

static bool is_older(const yk_lane_view *lane, const yk_candidate *a, const yk_candidate *b)
{
    (void)lane;
    return a->arrival < b->arrival;
}

const yk_policy yk_policy_fcfs = {.name = "fcfs", .prefers = is_older};
