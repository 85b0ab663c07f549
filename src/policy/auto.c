/* The default. It balances all the work that is ready or expected between the lane's site and the
 * others, and the lane takes from its site's portion what it gains most on. It takes nothing that
 * the others would finish sooner, and does not tie itself up when better work is on its way. */
#include "policy/balance.h"
#include "policy/policy.h"

#include "base/util.h"

/* A slow task saves the others little, and costs much if it overruns: so it must end this much
 * before they do. */
#define CAUTION 1.15

/* Bites take this share of a portion, so that a wrong prediction can be mended, until no more than
 * LAST_BITE launches would fit in the time that is left. */
#define BITE_SHARE 0.75
#define LAST_BITE 40

/* A bite holds its outputs back until it ends. So once it lasts AMORTISED launches, it is no more
 * than one of SMALL_BITES in a portion. */
#define AMORTISED 100
#define SMALL_BITES 16

typedef struct outlook {
    const yk_board *board;
    int site;
    yk_balance balance;
    double end_without; /* the site; negative until it is needed */
} outlook;

/* When a site would be done with one task. */
static double finish_at(const yk_board *board, int which, int site)
{
    const yk_site *own = &board->sites[site];
    const double seconds = yk_board_seconds(board, which, site, 1);
    if (own->kind == YK_DEVICE_CPU)
        return own->wait + seconds;
    return (seconds + own->busy) / own->lanes;
}

static bool finishes_first(const yk_board *board, int which, int site, double finish)
{
    for (int other = 0; other < board->site_count; other++) {
        if (other != site && yk_balance_lanes(board, which, other) > 0 &&
            finish_at(board, which, other) < finish)
            return false;
    }
    return true;
}

static double end_without(outlook *view)
{
    if (view->end_without < 0) {
        yk_balance rest;
        yk_balance_find(view->board, view->site == 0, view->site, INFINITY, &rest);
        view->end_without = rest.end;
    }
    return view->end_without;
}

static bool expects_better(const outlook *view, double gain)
{
    for (int which = view->board->class_count; which < view->balance.count; which++) {
        const yk_portion *portion = &view->balance.portions[which];
        if (portion->tasks >= 1 && portion->gain > gain)
            return true;
    }
    return false;
}

static bool is_worth_taking(outlook *view, int which)
{
    const yk_board *board = view->board;
    const yk_site *own = &board->sites[view->site];
    const yk_portion *portion = &view->balance.portions[which];
    if (yk_balance_lanes(board, which, view->site) <= own->lanes - own->idle)
        return false;
    const double finish = finish_at(board, which, view->site);
    if (finishes_first(board, which, view->site, finish))
        return true;
    const bool is_needed =
        (portion->tasks == 0 || own->idle == 1) && expects_better(view, portion->gain);
    const double ready =
        (double)board->classes[which].ready * yk_class_typical(&board->classes[which]);
    if (is_needed && finish > portion->backlog + ready / portion->others)
        return false;
    return finish * CAUTION <= view->balance.end || finish * CAUTION <= end_without(view);
}

/* A job with nothing running goes first at the sites that have a portion of it. */
static bool is_neglected(const outlook *view, int which)
{
    const yk_board *board = view->board;
    return board->job_count > 1 && board->running[board->classes[which].job] == 0 &&
           view->balance.portions[which].tasks > 0;
}

static bool goes_before(const outlook *view, int which, int other)
{
    const bool neglected = is_neglected(view, which);
    const double gain = view->balance.portions[which].gain;
    if (neglected != is_neglected(view, other))
        return neglected;
    if (!neglected && gain != view->balance.portions[other].gain)
        return gain > view->balance.portions[other].gain;
    return view->board->classes[which].arrival < view->board->classes[other].arrival;
}

static int64_t bite_of(outlook *view, int which)
{
    const yk_board *board = view->board;
    const yk_site *own = &board->sites[view->site];
    const yk_cost *cost = yk_board_cost(board, which, view->site);
    const yk_portion *portion = &view->balance.portions[which];
    if (cost->bite == 1)
        return 1;
    const double launch = cost->fixed / own->lanes;
    const bool is_last = view->balance.end < LAST_BITE * launch;
    if (is_last)
        yk_balance_find(board, view->site, YK_NO_SITE, view->balance.end, &view->balance);
    const double typical = yk_class_typical(&board->classes[which]);
    double count = portion->tasks / typical;
    const double each = (yk_board_seconds(board, which, view->site, 1) - cost->fixed) * typical;
    if (!is_last)
        count = fmin(count * (portion->others > 0 ? BITE_SHARE : 1) / own->lanes,
                     fmax(count / SMALL_BITES, AMORTISED * cost->fixed / each));
    return yk_max((int64_t)fmin(ceil(count), (double)cost->bite), 1);
}

static yk_share choose(const yk_board *board, int site, int job)
{
    outlook view;
    view.board = board;
    view.site = site;
    view.end_without = -1;
    yk_balance_find(board, site, YK_NO_SITE, INFINITY, &view.balance);
    int best = -1;
    for (int which = 0; which < yk_min(board->class_count, YK_BALANCE_CLASSES); which++) {
        if (yk_policy_may_take(board, which, site, job) &&
            (best < 0 || goes_before(&view, which, best)) && is_worth_taking(&view, which))
            best = which;
    }
    return best < 0 ? YK_NO_SHARE : (yk_share){best, site, bite_of(&view, best)};
}

const yk_policy yk_policy_auto = {.name = "auto",
                                  .summary = "by learned costs; no slow device finishes last",
                                  .learns = true,
                                  .careful = true,
                                  .choose = choose};
