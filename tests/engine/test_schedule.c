/* The state machine alone, driven by hand and by a seeded simulation: no threads, no memory. */
#include "testing.h"

#include "base/random.h"
#include "engine/choose.h"

enum {
    STAGES = 4,
    COPIES = 3,
    TICKETS = 1024,
    BUDGET = 800
};

/* A chain of stages in which each ticket gives the next stage one. */
typedef struct chain {
    yk_schedule schedule;
    yk_flow flow;
    yk_stage stages[STAGES];
    yk_link consumers[STAGES];
    yk_chooser chooser;
    yk_place places[2];
    yk_slot slots[8];
    yk_costing costing;
    yk_costing *costings[2];
    yk_queue queues[STAGES][COPIES];
    yk_ticket tickets[TICKETS];
    int used;
    int overdrafts;
    size_t block_bytes;
    int64_t last_origin[STAGES]; /* delivered */
} chain;

static yk_desk desk;

static void build(chain *c, int lanes, int stages, int64_t splits)
{
    *c = (chain){.schedule = {.lanes = lanes}, .costings = {&c->costing, &c->costing}};
    c->chooser = (yk_chooser){.schedule = &c->schedule,
                              .policy = &yk_policy_fcfs,
                              .places = c->places,
                              .place_count = 2,
                              .desk = &desk};
    for (int i = 0; i < 2; i++)
        c->places[i] =
            (yk_place){.site = {.kind = i ? YK_DEVICE_CUDA : YK_DEVICE_CPU, .lanes = lanes},
                       .ready = true,
                       .slots = c->slots};
    c->flow.stages = c->stages;
    for (int i = 0; i < stages; i++) {
        c->stages[i].costings = c->costings;
        c->consumers[i].to = c->stages[i].next = i + 1 < stages ? &c->stages[i + 1] : NULL;
        c->stages[i].places = yk_place_bit(YK_PLACE_CPU);
        c->stages[i].shape = (yk_stage_shape){.queues = c->queues[i],
                                              .queue_count = 1,
                                              .source = i == 0,
                                              .splits = splits,
                                              .commits = YK_COMMIT_CONCURRENT,
                                              .capacity = SIZE_MAX,
                                              .consumers = &c->consumers[i],
                                              .consumer_count = i + 1 < stages};
    }
}

static void push(chain *c, yk_ticket ticket)
{
    assert_true(c->used < TICKETS);
    ticket.work[0] = ticket.work[1] = 1;
    ticket.on_host = true;
    c->tickets[c->used] = ticket;
    yk_schedule_push(&c->schedule, &c->tickets[c->used++]);
}

static void push_due(chain *c)
{
    for (yk_ticket due; yk_flow_due(&c->flow, &due);)
        push(c, due);
}

static void open_round(chain *c)
{
    yk_schedule_open(&c->schedule, &c->flow);
    push_due(c);
}

static yk_ticket *pick(const chain *c)
{
    return yk_choose(&c->chooser, YK_PLACE_CPU, NULL, 0).ticket;
}

/* Starts a ready ticket, which may be NULL, if it is admitted. */
static yk_ticket *start_on(chain *c, yk_ticket *ticket, size_t room, int place)
{
    const size_t available = c->schedule.in_rooms < BUDGET ? BUDGET - c->schedule.in_rooms : 0;
    const yk_verdict verdict =
        ticket ? yk_schedule_admit(&c->schedule, ticket, room, available, place) : YK_DEFER;
    if (verdict == YK_DEFER || verdict == YK_REFUSE)
        return NULL;
    c->overdrafts += verdict == YK_OVERDRAW;
    yk_schedule_start(&c->schedule, ticket, room, place);
    push_due(c);
    return ticket;
}

static yk_ticket *start(chain *c, size_t room)
{
    return start_on(c, pick(c), room, YK_PLACE_CPU);
}

static void retire(chain *c, yk_ticket *ticket)
{
    yk_stage *stage = ticket->stage;
    yk_schedule_retire(&c->schedule, ticket);
    for (const yk_ticket *done; (done = yk_stage_next_delivery(stage));) {
        if (stage->shape.delivers_in_order)
            assert_true(done->origin >= c->last_origin[stage - c->stages]);
        c->last_origin[stage - c->stages] = done->origin;
        if (stage->next)
            push(c, (yk_ticket){.stage = stage->next,
                                .queue = yk_stage_choose_copy(stage->next, false),
                                .origin = done->origin,
                                .bytes = c->block_bytes});
    }
    push_due(c);
}

static chain c;

static void no_more_tickets_run_than_there_are_lanes(void **state)
{
    build(&c, 2, 1, 3);
    open_round(&c);
    yk_ticket *first = start(&c, 0);
    yk_ticket *second = start(&c, 0);
    assert_null(pick(&c));
    retire(&c, second);
    retire(&c, start(&c, 0));
    assert_false(yk_flow_is_over(&c.flow));
    retire(&c, first);
    assert_true(yk_flow_is_over(&c.flow));
}

static void only_a_ticket_on_its_own_may_use_the_headroom(void **state)
{
    build(&c, 4, 1, 9);
    open_round(&c);
    assert_int_equal(yk_schedule_admit(&c.schedule, pick(&c), BUDGET + 1, BUDGET, YK_PLACE_CPU),
                     YK_REFUSE);
    retire(&c, start(&c, BUDGET));
    yk_ticket *holder = start(&c, 400);
    assert_int_equal(yk_schedule_admit(&c.schedule, pick(&c), BUDGET + 1, 400, YK_PLACE_CPU),
                     YK_DEFER);
    assert_null(start(&c, 301));
    yk_ticket *short_of_room = start(&c, 300);
    short_of_room->shortfall = 250;
    retire(&c, short_of_room);
    assert_null(start(&c, 151));
    retire(&c, start(&c, 150));
    retire(&c, holder);
    assert_non_null(start(&c, BUDGET));
}

static yk_share take_last(const yk_board *board, int site, int job)
{
    return (yk_share){board->class_count - 1, site, 1};
}

static void nothing_overtakes_a_ticket_that_waits_for_room(void **state)
{
    static const yk_policy last_first = {.choose = take_last};
    build(&c, 4, 2, 9);
    c.chooser.policy = &last_first;
    open_round(&c);
    yk_ticket *holder = start(&c, 500);
    yk_ticket *starved = pick(&c);
    assert_null(start(&c, 500));
    retire(&c, holder);
    c.stages[0].places |= yk_place_bit(1);
    assert_null(yk_choose(&c.chooser, 1, NULL, 0).ticket);
    assert_null(yk_choose(&c.chooser, YK_PLACE_CPU, &(yk_flow){0}, 0).ticket);
    assert_ptr_equal(start(&c, 500), starved);
}

static yk_share never(const yk_board *board, int site, int job)
{
    return YK_NO_SHARE;
}

static void a_policy_cannot_leave_every_lane_idle(void **state)
{
    static const yk_policy choosy = {.choose = never};
    build(&c, 4, 1, 9);
    c.chooser.policy = &choosy;
    open_round(&c);
    assert_non_null(start(&c, 0));
    assert_null(pick(&c));
}

static void a_full_queue_pauses_its_producer(void **state)
{
    build(&c, 4, 2, 100);
    c.block_bytes = 10000;
    c.stages[1].shape.capacity = 30000;
    c.stages[1].shape.stateful = true;
    open_round(&c);
    yk_ticket *slow = NULL;
    for (yk_ticket *ticket; (ticket = start(&c, 0));) {
        if (ticket->stage == &c.stages[0])
            retire(&c, ticket);
        else
            slow = ticket;
    }
    assert_int_equal(c.queues[1][0].waiting.length, 3);
    retire(&c, slow);
    assert_ptr_equal(start(&c, 0)->stage, &c.stages[1]);
    assert_ptr_equal(start(&c, 0)->stage, &c.stages[0]);
}

static void a_straggler_holds_back_only_a_window_of_tickets(void **state)
{
    build(&c, 2, 2, 100);
    c.stages[0].shape.delivers_in_order = true;
    open_round(&c);
    yk_ticket *straggler = start(&c, 0);
    for (yk_ticket *ticket; (ticket = start(&c, 0));)
        retire(&c, ticket);
    assert_int_equal(c.stages[0].state.finished.length, 7);
    assert_int_equal(c.stages[1].state.pushed, 0);
    retire(&c, straggler);
    assert_int_equal(c.stages[1].state.pushed, 8);
}

static void a_stopped_flow_ends_with_its_last_running_ticket(void **state)
{
    build(&c, 2, 2, 100);
    open_round(&c);
    yk_ticket *running = start(&c, 10);
    yk_flow_stop(&c.flow);
    assert_null(pick(&c));
    assert_false(yk_flow_is_over(&c.flow));
    retire(&c, running);
    assert_true(yk_flow_is_over(&c.flow));
    yk_schedule_close(&c.schedule, &c.flow);
    int leftovers = 0;
    while (yk_flow_sweep(&c.flow))
        leftovers++;
    assert_int_equal(leftovers, c.used - 1);
}

static void shape_at_random(uint64_t seed)
{
    build(&c, 1 + (int)yk_random_below(seed, 0, 5), STAGES, yk_random_below(seed, 1, 60));
    const int ordered_stages = (int)yk_random_below(seed, 2, STAGES + 1);
    for (int i = 0; i < STAGES; i++) {
        const uint64_t dice = yk_random(seed, 3 + (uint64_t)i);
        yk_stage_shape *shape = &c.stages[i].shape;
        shape->closes = shape->stateful = yk_random_below(dice, 0, 2);
        if (shape->stateful && i > 0)
            shape->queue_count = 1 + (int)yk_random_below(dice, 1, COPIES);
        shape->commits = (yk_commit_mode)yk_random_below(dice, 2, 3);
        if (shape->commits == YK_COMMIT_ORDERED && shape->queue_count > 1)
            shape->commits = YK_COMMIT_SERIAL;
        shape->capacity = 1 + (size_t)yk_random_below(dice, 3, 3000);
        shape->delivers_in_order = i < ordered_stages;
    }
}

/* What the lane that ran or was committing `ticket` goes on to commit, or NULL. */
static yk_ticket *end_step(yk_ticket *ticket, bool was_committing)
{
    yk_stage *stage = ticket->stage;
    if (was_committing && stage->shape.commits == YK_COMMIT_ORDERED)
        assert_int_equal(ticket->number, stage->state.retired);
    if (was_committing || stage->shape.commits == YK_COMMIT_CONCURRENT)
        retire(&c, ticket);
    else
        yk_schedule_park(&c.schedule, ticket);
    return yk_schedule_next_commit(&c.schedule, stage);
}

typedef struct bite {
    yk_ticket *tickets[4];
    int count;
} bite;

/* A device's lane takes a bite, or ends the one it has: half of the time by returning it. */
static void step_device(bite *b, uint64_t dice, size_t room)
{
    if (b->count == 0) {
        for (yk_ticket *next = yk_choose(&c.chooser, 1, NULL, 0).ticket;
             b->count < 4 && start_on(&c, next, room, 1);
             next = yk_schedule_follower(&c.schedule, next))
            b->tickets[b->count++] = next;
        return;
    }
    for (int i = 0; i < b->count; i++) {
        if (dice % 2) {
            yk_schedule_return(&c.schedule, b->tickets[i]);
            continue;
        }
        yk_schedule_land(&c.schedule);
        for (yk_ticket *next = end_step(b->tickets[i], false); next;)
            next = end_step(next, true);
    }
    b->count = 0;
}

static void any_chain_in_any_timing_runs_to_its_end(void **state)
{
    int overdrafts = 0;
    for (uint64_t seed = 0; seed < 4000; seed++) {
        shape_at_random(seed);
        for (int i = 0; i < STAGES && seed % 2; i++)
            c.stages[i].places |= c.stages[i].shape.stateful ? 0 : yk_place_bit(1);
        bite away = {0};
        open_round(&c);
        yk_ticket *busy[8] = {0};
        bool committing[8] = {0};
        for (uint64_t step = 100; !yk_flow_is_over(&c.flow); step++) {
            const int i = (int)yk_random_below(seed, step, c.schedule.lanes + 1);
            const size_t room =
                (size_t)yk_random_below(~seed, step, 1 + BUDGET / (1 + seed / 2 % 8));
            if (i == c.schedule.lanes) {
                step_device(&away, yk_random(seed + 1, step), room);
                continue;
            }
            if (busy[i]) {
                busy[i] = end_step(busy[i], committing[i]);
                committing[i] = busy[i] != NULL;
                continue;
            }
            busy[i] = start(&c, room);
            assert_true(yk_schedule_is_busy(&c.schedule) ||
                        yk_choose(&c.chooser, 1, NULL, 0).ticket); /* or it has deadlocked */
            assert_true(c.schedule.in_rooms <= BUDGET || c.overdrafts > 0);
        }
        overdrafts += c.overdrafts;
        int64_t expected = c.stages[0].shape.splits;
        for (int i = 0; i < STAGES; i++) {
            expected += c.stages[i].shape.closes ? c.stages[i].shape.queue_count : 0;
            assert_int_equal(c.stages[i].state.delivered, expected);
        }
        assert_int_equal(c.schedule.holding, 0);
    }
    assert_true(overdrafts > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_more_tickets_run_than_there_are_lanes),
        cmocka_unit_test(only_a_ticket_on_its_own_may_use_the_headroom),
        cmocka_unit_test(nothing_overtakes_a_ticket_that_waits_for_room),
        cmocka_unit_test(a_policy_cannot_leave_every_lane_idle),
        cmocka_unit_test(a_full_queue_pauses_its_producer),
        cmocka_unit_test(a_straggler_holds_back_only_a_window_of_tickets),
        cmocka_unit_test(a_stopped_flow_ends_with_its_last_running_ticket),
        cmocka_unit_test(any_chain_in_any_timing_runs_to_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
