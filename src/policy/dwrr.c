/* Anthill's dynamic weighted round robin: a free lane takes the task on which its device has the
 * greatest advantage over the others. It never waits. */
#include "policy/policy.h"

static yk_share choose(const yk_board *board, int site, int job)
{
    int best = -1;
    double greatest = 0;
    for (int which = 0; which < board->class_count; which++) {
        if (!yk_policy_may_take(board, which, site, job))
            continue;
        const double advantage = yk_board_advantage(board, which, site);
        if (best < 0 || advantage > greatest ||
            (advantage == greatest &&
             board->classes[which].arrival < board->classes[best].arrival)) {
            best = which;
            greatest = advantage;
        }
    }
    return best < 0 ? YK_NO_SHARE : (yk_share){best, site, yk_board_fair_bite(board, best)};
}

const yk_policy yk_policy_dwrr = {.name = "dwrr",
                                  .summary = "each device takes what it is best at",
                                  .learns = true,
                                  .choose = choose};
