/* First come, first served: any free lane takes the task that has waited longest. */
#include "policy/policy.h"

static yk_share choose(const yk_board *board, int site, int job)
{
    int oldest = -1;
    for (int which = 0; which < board->class_count; which++) {
        if (yk_policy_may_take(board, which, site, job) &&
            (oldest < 0 || board->classes[which].arrival < board->classes[oldest].arrival))
            oldest = which;
    }
    return oldest < 0 ? YK_NO_SHARE : (yk_share){oldest, site, yk_board_fair_bite(board, oldest)};
}

const yk_policy yk_policy_fcfs = {
    .name = "fcfs", .summary = "the oldest task to the first free lane", .choose = choose};
