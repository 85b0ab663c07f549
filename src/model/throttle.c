/* A hill climb over windows of tasks, which rests for longer after each trial that fails. */
#include "model/throttle.h"

#include "base/util.h"

enum {
    SMALLEST_WINDOW = 8,
    LONGEST_REST = 64
};

#define WORTHWHILE 1.05

static void set_most(yk_throttle *throttle, int most, int lanes, int crowd)
{
    throttle->most = most < lanes ? most : 0;
    throttle->count = -crowd;
}

static void begin_trial(yk_throttle *throttle, double rate, int crowd, int lanes)
{
    throttle->tries_more = throttle->most > 0 && (throttle->tries_more || crowd == 1);
    if (crowd == 1 && !throttle->tries_more)
        return;
    throttle->to_beat = rate;
    throttle->settled = throttle->most;
    set_most(throttle, throttle->tries_more ? throttle->most * 3 / 2 + 1 : crowd * 2 / 3, lanes,
             crowd);
}

static void abandon_trial(yk_throttle *throttle, int crowd, int lanes)
{
    set_most(throttle, throttle->settled, lanes, crowd);
    throttle->tries_more = !throttle->tries_more;
    throttle->rest = throttle->last_rest = (int)yk_min(2 * throttle->last_rest + 8, LONGEST_REST);
}

void yk_throttle_observe(yk_throttle *throttle, const yk_stint *task, int lanes)
{
    yk_stint *window = &throttle->window;
    if (throttle->count++ < 0)
        return;
    window->work += task->work;
    window->seconds += task->seconds;
    window->waited += task->waited;
    window->crowd += task->crowd;
    if (throttle->count < SMALLEST_WINDOW || throttle->count < task->crowd)
        return;
    const double mean_crowd = window->crowd / throttle->count;
    const int crowd = (int)(mean_crowd + 0.5);
    const double rate = mean_crowd * window->work / window->seconds;
    const bool waits = window->waited > window->seconds / 2;
    const double to_beat = throttle->to_beat;
    *window = (yk_stint){0};
    throttle->count = 0;
    throttle->to_beat = 0;
    /* A limit has to earn its place, so lifting one need only break even. */
    if (to_beat > 0 && !(rate > to_beat * (throttle->tries_more ? 1 : WORTHWHILE)))
        abandon_trial(throttle, crowd, lanes);
    else if (throttle->rest > 0)
        throttle->rest--;
    else if (waits || throttle->most > 0)
        begin_trial(throttle, rate, crowd, lanes);
}
