/* Turns the schedule's queues and the learned costs into a board for the policy. */
#include "engine/choose.h"

#include "base/util.h"

enum {
    MOST_BITE = 4096,
    FIRST_BITE = 4 /* on a model from an earlier run, which does not know what will be moved */
};

/* For an operator that has never run anywhere. Only its being the same everywhere matters. */
#define BLIND_GUESS 1e-3

int yk_place_sharers(const yk_place *place)
{
    int busy = 0;
    for (int slot = 0; place->site.kind != YK_DEVICE_CPU && slot < place->site.lanes; slot++)
        busy += place->slots[slot].stage != NULL;
    return busy > 0 ? busy : 1;
}

/* From the cost with a place to itself to that on one of its lanes. */
static int lane_factor(const yk_place *place)
{
    return place->site.kind == YK_DEVICE_CPU ? 1 : place->site.lanes;
}

static yk_site site_now(const yk_chooser *chooser, int place, double now)
{
    const yk_place *own = &chooser->places[place];
    yk_site site = own->site;
    site.type = place;
    site.idle = site.lanes;
    site.wait = INFINITY;
    site.busy = 0;
    const double share = (now - own->counted) / yk_place_sharers(own);
    for (const yk_slot *slot = own->slots; slot < own->slots + site.lanes; slot++) {
        if (!slot->stage)
            continue;
        /* One that is overdue is likely to take as long again as it is late. */
        const double served =
            site.kind == YK_DEVICE_CPU ? now - slot->started : slot->served + share;
        const double left = fabs(slot->cost - served) * lane_factor(own);
        site.idle--;
        site.busy += left;
        site.wait = left < site.wait ? left : site.wait;
    }
    if (site.idle > 0)
        site.wait = 0;
    return site;
}

static const void *job_of(const yk_flow *flow)
{
    return flow->job ? flow->job : flow;
}

int yk_desk_job(const yk_desk *desk, const yk_flow *flow)
{
    int job = 0;
    while (job < desk->board.job_count && desk->jobs[job] != job_of(flow))
        job++;
    return job;
}

bool yk_place_is_measured(const yk_ticket *ticket, int place)
{
    return yk_line_covers(&ticket->stage->costings[place]->line, yk_ticket_work(ticket, place));
}

/* A CPU at its limit of tasks is only busy, and worth waiting for. */
static bool is_available(const yk_chooser *chooser, const yk_stage *stage, int place)
{
    return chooser->places[place].ready && yk_stage_is_open_to(chooser->schedule, stage, place);
}

/* A place with no model is taken to be as fast as the operator says, or as the slowest that has. */
static double guess(const yk_chooser *chooser, const yk_ticket *head, int place)
{
    if (head->stage->shape.estimates)
        return yk_ticket_work(head, place);
    double seconds = 0;
    for (int other = 0; other < chooser->place_count; other++) {
        if (head->stage->places & yk_place_bit(other))
            seconds = fmax(seconds, yk_line_predict(&head->stage->costings[other]->line,
                                                    yk_ticket_work(head, other)));
    }
    return seconds > 0 ? seconds : BLIND_GUESS;
}

/* A source's inputs are not known until it is planned, so it is expected to move what it did. */
double yk_place_sending(const yk_chooser *chooser, const yk_ticket *head, int place)
{
    const yk_line *link = chooser->places[place].link;
    const yk_stage *stage = head->stage;
    return link ? link->slope *
                      (stage->shape.source ? stage->costings[place]->moved : (double)head->bytes)
                : 0;
}

double yk_place_fetching(const yk_chooser *chooser, const yk_ticket *head)
{
    const yk_line *away = head->on_host ? NULL : chooser->places[head->home].link;
    return away ? yk_line_predict(away, (double)head->bytes) : 0;
}

static yk_cost cost_at(const yk_chooser *chooser, const yk_ticket *head, int place)
{
    const yk_line *line = &head->stage->costings[place]->line;
    const double work = yk_ticket_work(head, place);
    const bool bites = place != YK_PLACE_CPU && head->stage->shape.bites;
    const int factor = lane_factor(&chooser->places[place]);
    const double transfer = /* all the lanes share a link */
        (yk_place_sending(chooser, head, place) + yk_place_fetching(chooser, head)) *
        chooser->places[place].site.lanes;
    yk_cost cost = {.transfer = transfer,
                    .bite = bites && !chooser->policy->learns ? MOST_BITE : 1};
    if (!yk_place_is_measured(head, place)) {
        cost.each = guess(chooser, head, place) * factor;
        return cost;
    }
    cost.fixed = line->fixed * factor;
    cost.each = line->slope * work * factor;
    if (bites && chooser->policy->learns)
        cost.bite =
            (int64_t)fmin(head->stage->costings[place]->stretch > 0 ? MOST_BITE : FIRST_BITE,
                          YK_LINE_REACH * line->largest / work);
    return cost;
}

/* While any other place can be counted on, a device without a model gets only its probe. Gives the
 * places that are left. */
static uint64_t fill_costs(const yk_chooser *chooser, const yk_ticket *head, yk_cost *costs)
{
    uint64_t open = 0;
    uint64_t trusted = 0;
    for (int place = 0; place < chooser->place_count; place++) {
        if (!is_available(chooser, head->stage, place))
            continue;
        open |= yk_place_bit(place);
        if (place == YK_PLACE_CPU || !chooser->policy->learns || yk_place_is_measured(head, place))
            trusted |= yk_place_bit(place);
    }
    const uint64_t usable =
        trusted || head->stage->places & yk_place_bit(YK_PLACE_CPU) ? trusted : open;
    for (int place = 0; place < chooser->place_count; place++)
        costs[place] = usable & yk_place_bit(place) ? cost_at(chooser, head, place)
                                                    : (yk_cost){.each = INFINITY, .bite = 1};
    return usable;
}

/* A queue is expected to get as many tickets per split as it has so far. */
static double coming_to(const yk_queue *queue, const yk_stage *stage)
{
    int64_t splits = 0;
    for (const yk_stage *source = stage->flow->stages; source; source = source->next)
        splits = yk_max(splits, source->state.splits);
    const int64_t reach = yk_max(stage->state.reach, 1);
    return stage->shape.source || reach >= splits
               ? 0
               : (double)queue->pushed * (double)(splits - reach) / (double)reach;
}

/* With no space left, it takes the place of the newest class if it is older. */
static int seat_for(yk_desk *desk, const yk_ticket *head)
{
    if (desk->board.class_count < YK_DESK_CLASSES)
        return desk->board.class_count++;
    int newest = 0;
    for (int which = 1; which < YK_DESK_CLASSES; which++)
        newest = desk->heads[which]->arrival > desk->heads[newest]->arrival ? which : newest;
    return head->arrival < desk->heads[newest]->arrival ? newest : -1;
}

static double mean_work(const yk_queue *queue, int kind)
{
    return queue->work[kind] / (double)queue->pushed;
}

static int bites_away(const yk_chooser *chooser, const yk_stage *stage)
{
    int bites = 0;
    for (const yk_place *place = chooser->places + 1;
         place < chooser->places + chooser->place_count; place++) {
        for (int slot = 0; slot < place->site.lanes; slot++)
            bites += place->slots[slot].stage == stage;
    }
    return bites;
}

static void describe_class(yk_desk *desk, const yk_chooser *chooser, int which,
                           const yk_ticket *head)
{
    yk_stage *stage = head->stage;
    const yk_queue *queue = &stage->shape.queues[head->queue];
    const int job = yk_desk_job(desk, stage->flow);
    if (job == desk->board.job_count) {
        desk->jobs[desk->board.job_count++] = job_of(stage->flow);
        desk->running[job] = 0;
    }
    int *homes = &desk->homes[2 * which];
    int home_count = 0;
    if (head->on_host)
        homes[home_count++] = YK_PLACE_CPU;
    if (head->home != YK_PLACE_CPU)
        homes[home_count++] = head->home;
    const int64_t ready = yk_stage_unstarted(stage, head->queue);
    yk_cost *costs = &desk->costs[which * chooser->place_count];
    const uint64_t usable = fill_costs(chooser, head, costs);
    const double reading = stage->costings[YK_PLACE_CPU]->waited * head->work[0];
    desk->origins[which].stage = stage;
    desk->origins[which].queue = head->queue;
    desk->classes[which] = (yk_class){.job = job,
                                      .arrival = head->arrival,
                                      .ready = ready,
                                      .total = yk_max(stage->state.splits, ready),
                                      .coming = coming_to(queue, stage),
                                      .typical = mean_work(queue, 0) / head->work[0],
                                      .awaited = stage->places & ~usable,
                                      .reading = reading,
                                      .readers = reading > 0 ? bites_away(chooser, stage) : 0,
                                      .bytes = head->bytes,
                                      .costs = costs,
                                      .homes = homes,
                                      .home_count = home_count};
}

static bool is_seated(const yk_desk *desk, const yk_stage *stage, int queue)
{
    for (int which = 0; which < desk->board.class_count; which++) {
        if (desk->origins[which].stage == stage &&
            (stage->shape.stateful || desk->origins[which].queue == queue))
            return true;
    }
    return false;
}

/* Queues that are paused, or empty for now, as far as there is space. */
static void describe_later(yk_desk *desk, const yk_chooser *chooser, yk_stage *stage)
{
    yk_board *board = &desk->board;
    for (int at = 0; !stage->state.closed && at < stage->shape.queue_count; at++) {
        const yk_queue *queue = &stage->shape.queues[at];
        const int which = board->class_count + board->later_count;
        if (queue->pushed == 0 || which == YK_DESK_CLASSES || is_seated(desk, stage, at))
            continue;
        describe_class(desk, chooser, which,
                       &(yk_ticket){.stage = stage,
                                    .queue = at,
                                    .bytes = queue->bytes,
                                    .work = {mean_work(queue, 0), mean_work(queue, 1)},
                                    .home = queue->home,
                                    .on_host = queue->home == YK_PLACE_CPU});
        yk_class *later = &desk->classes[which];
        later->coming += (double)(stage->shape.stateful ? queue->waiting.length : later->ready);
        later->ready = 0;
        board->later_count += later->coming > 0;
    }
}

void yk_desk_fill(yk_desk *desk, const yk_chooser *chooser, double now)
{
    const yk_schedule *schedule = chooser->schedule;
    desk->board = (yk_board){.sites = desk->sites,
                             .site_count = chooser->place_count,
                             .type_count = chooser->place_count,
                             .classes = desk->classes,
                             .running = desk->running};
    for (int place = 0; place < chooser->place_count; place++)
        desk->sites[place] = site_now(chooser, place, now);
    for (yk_ticket *head = NULL; (head = yk_schedule_next_ready(schedule, head));) {
        const int which = seat_for(desk, head);
        if (which >= 0)
            desk->heads[which] = head;
    }
    for (int which = 0; which < desk->board.class_count; which++)
        describe_class(desk, chooser, which, desk->heads[which]);
    for (const yk_flow *flow = schedule->flows; flow && chooser->policy->careful;
         flow = flow->next) {
        for (yk_stage *stage = flow->stages; stage; stage = stage->next)
            describe_later(desk, chooser, stage);
    }
    for (const yk_flow *flow = schedule->flows; flow; flow = flow->next) {
        const int job = yk_desk_job(desk, flow);
        if (job < desk->board.job_count)
            desk->running[job] += flow->holding;
    }
}
