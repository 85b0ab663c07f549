/* The default. A free lane takes the task on which its device has the greatest advantage, among
 * those that it would finish before the other sites could finish everything without it. */
#include "policy/policy.h"

#include "base/util.h"

/* A bite aims at this share of the time that is left, so that a wrong prediction can be mended. */
#define BITE_SHARE 0.75

/* Whether the site would do a class on cores that the CPU's lanes could use for it. */
static bool borrows(const yk_board *board, int which, int site)
{
    for (int cpu = 0; board->sites[site].borrowed && cpu < board->site_count; cpu++) {
        if (board->sites[cpu].kind == YK_DEVICE_CPU && yk_board_allows(board, which, cpu))
            return true;
    }
    return false;
}

/* Tasks per second of all sites but one, which may be -1. */
static double rate_without(const yk_board *board, int which, int absent)
{
    double rate = 0;
    for (int site = 0; site < board->site_count; site++) {
        if (site != absent && yk_board_allows(board, which, site) && !borrows(board, which, site))
            rate += board->sites[site].lanes / fmax(yk_board_pace(board, which, site), 1e-12);
    }
    return rate;
}

/* When those sites would be done with all that they can run. */
static double end_without(const yk_board *board, int absent)
{
    double end = 0;
    for (int which = 0; which < board->class_count; which++) {
        const double rate = rate_without(board, which, absent);
        if (rate > 0)
            end += ((double)board->classes[which].ready + board->classes[which].coming) / rate;
    }
    return end;
}

/* When the first of them would be done with one task. */
static double soonest_elsewhere(const yk_board *board, int which, int site)
{
    double soonest = INFINITY;
    for (int other = 0; other < board->site_count; other++) {
        if (other != site && !borrows(board, which, other))
            soonest =
                fmin(soonest, board->sites[other].wait + yk_board_seconds(board, which, other, 1));
    }
    return soonest;
}

static bool is_worth_taking(const yk_board *board, int which, int site, double end)
{
    const yk_site *own = &board->sites[site];
    if (borrows(board, which, site))
        return yk_board_advantage(board, which, site) * own->lanes > own->borrowed;
    return yk_board_seconds(board, which, site, 1) <=
           fmax(end, soonest_elsewhere(board, which, site));
}

static int64_t bite_of(const yk_board *board, int which, int site)
{
    const yk_cost *cost = yk_board_cost(board, which, site);
    if (cost->bite == 1)
        return 1;
    const double left = end_without(board, -1);
    const double share =
        rate_without(board, which, site) > 0 && left > 8 * cost->fixed ? BITE_SHARE : 1;
    const double count = ceil(left * share / fmax(yk_board_pace(board, which, site), 1e-12));
    return yk_max((int64_t)fmin(count, (double)cost->bite), 1);
}

static yk_share choose(const yk_board *board, int site, int job)
{
    const double end = end_without(board, site);
    int best = -1;
    double greatest = 0;
    for (int which = 0; which < board->class_count; which++) {
        if (!yk_policy_may_take(board, which, site, job) ||
            !is_worth_taking(board, which, site, end))
            continue;
        const double advantage = yk_board_advantage(board, which, site);
        if (best < 0 || advantage > greatest ||
            (advantage == greatest &&
             board->classes[which].arrival < board->classes[best].arrival)) {
            best = which;
            greatest = advantage;
        }
    }
    return best < 0 ? YK_NO_SHARE : (yk_share){best, site, bite_of(board, best, site)};
}

const yk_policy yk_policy_auto = {.name = "auto",
                                  .summary = "by learned costs; no slow device finishes last",
                                  .learns = true,
                                  .careful = true,
                                  .choose = choose};
