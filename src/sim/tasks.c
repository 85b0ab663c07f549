/* Makes a lease's stages and tasks, and routes what they emit. Which tasks there are, and what each
 * costs, follows from the seed alone, so every policy meets the same work. */
#include "sim/world.h"

#include "base/random.h"
#include "base/util.h"

#include <stdlib.h>

enum {
    SLAB_TASKS = 256,
    MOST_SLABS = 1 << 14,
    MOST_DEPTH = 10000
};

/* The counters of a task's random numbers. */
enum {
    DRAW_SIZE,
    DRAW_NOISE,
    DRAW_ROUTES
};

struct yk_sim_slab {
    struct yk_sim_slab *next;
    yk_sim_task tasks[SLAB_TASKS];
};

static void recycle(yk_sim_world *world, yk_sim_task *task)
{
    task->next = world->spare;
    world->spare = task;
}

static yk_status restock(yk_sim_world *world)
{
    if (world->slab_count == MOST_SLABS)
        return YK_FAIL(YK_EINPUT,
                       "over %d tasks are in flight; set in_flight or queue_bytes, or "
                       "lower the shares that feed back",
                       MOST_SLABS * SLAB_TASKS);
    struct yk_sim_slab *slab = yk_calloc(1, sizeof *slab);
    if (!slab)
        return YK_ENOMEM;
    slab->next = world->slabs;
    world->slabs = slab;
    world->slab_count++;
    for (int i = 0; i < SLAB_TASKS; i++)
        recycle(world, &slab->tasks[i]);
    return YK_OK;
}

void yk_sim_free_tasks(yk_sim_world *world)
{
    for (struct yk_sim_slab *slab; (slab = world->slabs);) {
        world->slabs = slab->next;
        free(slab);
    }
}

static int draw_size(const yk_sim_operator *op, uint64_t seed)
{
    double total = 0;
    for (int size = 0; size < op->size_count; size++)
        total += op->sizes[size].share;
    double mark = total * yk_random_unit(seed, DRAW_SIZE);
    int size = 0;
    while (size + 1 < op->size_count && mark >= op->sizes[size].share)
        mark -= op->sizes[size++].share;
    return size;
}

/* Completes a task and queues it. As in a runtime, no bytes are routed to a source. */
static yk_status push(yk_sim_world *world, const yk_sim_task *draft)
{
    if (!world->spare)
        YK_TRY(restock(world));
    yk_sim_task *task = world->spare;
    world->spare = task->next;
    *task = *draft;
    const yk_sim_operator *op = yk_sim_operator_of(world, task);
    if (task->size == YK_SIM_ANY_SIZE)
        task->size = draw_size(op, task->seed);
    const yk_sim_size *size = &op->sizes[task->size];
    task->factor = 1 + op->noise * (2 * yk_random_unit(task->seed, DRAW_NOISE) - 1);
    task->chain += task->factor * yk_sim_quickest(world->scenario, op, task->size);
    yk_ticket *ticket = &task->ticket;
    ticket->stage = &task->lease->stages[task->op].stage;
    ticket->bytes = task->op > 0 ? (size_t)size->bytes : 0;
    for (int i = 0; i < 2; i++)
        ticket->work[i] = size->estimate[i] > 0 ? size->estimate[i] : (double)ticket->bytes + 1;
    yk_schedule_push(&task->lease->node->schedule, ticket);
    return YK_OK;
}

/* What a device has made stays there until another place wants it. */
static yk_status route(yk_sim_world *world, const yk_sim_task *maker)
{
    const yk_sim_operator *op = yk_sim_operator_of(world, maker);
    if (maker->depth == MOST_DEPTH)
        return YK_FAIL(YK_EINPUT, "%s: its cycle does not end; lower the share that feeds back",
                       op->name);
    const bool from_host = !(yk_sim_types_of(op) & world->device_types);
    for (int i = 0; i < op->route_count; i++) {
        const yk_sim_route *way = &op->routes[i];
        const uint64_t draw = DRAW_ROUTES + 2 * (uint64_t)i;
        if ((way->from_size != YK_SIM_ANY_SIZE && way->from_size != maker->size) ||
            yk_random_unit(maker->seed, draw) >= way->share)
            continue;
        YK_TRY(
            push(world, &(yk_sim_task){.ticket = {.origin = maker->ticket.origin,
                                                  .home = maker->ticket.place,
                                                  .on_host = maker->ticket.place == YK_PLACE_CPU},
                                       .lease = maker->lease,
                                       .op = way->to,
                                       .size = way->size,
                                       .seed = yk_random(maker->seed, draw + 1),
                                       .chain = maker->chain,
                                       .depth = maker->depth + 1,
                                       .from_host = from_host}));
    }
    return YK_OK;
}

yk_status yk_sim_retire(yk_sim_world *world, yk_sim_task *task)
{
    yk_sim_round *round = &world->rounds[task->lease->job];
    yk_stage *stage = task->ticket.stage;
    round->chain = fmax(round->chain, task->chain);
    yk_schedule_retire(&task->lease->node->schedule, &task->ticket);
    for (yk_sim_task *done; (done = (yk_sim_task *)yk_stage_next_delivery(stage));) {
        YK_TRY(route(world, done));
        recycle(world, done);
    }
    return YK_OK;
}

static yk_status push_due(yk_sim_world *world, yk_sim_lease *lease)
{
    for (yk_ticket due; yk_flow_due(&lease->flow, &due);) {
        const int64_t split = lease->first + lease->stride * due.stage->state.pushed;
        const uint64_t round = yk_random(yk_random(world->seed, (uint64_t)lease->job),
                                         (uint64_t)world->rounds[lease->job].number);
        YK_TRY(push(world, &(yk_sim_task){.ticket = {.on_host = true},
                                          .lease = lease,
                                          .size = YK_SIM_ANY_SIZE,
                                          .from_host = true,
                                          .seed = yk_random(round, (uint64_t)split)}));
    }
    return YK_OK;
}

static bool is_full(const yk_sim_job *job, const yk_sim_lease *lease)
{
    int64_t tasks = 0;
    for (const yk_flow *flow = lease->node->schedule.flows; job->in_flight && flow;
         flow = flow->next) {
        if (flow->job != job)
            continue;
        tasks += flow->holding;
        for (const yk_stage *stage = flow->stages->next; stage; stage = stage->next)
            tasks += stage->state.waiting;
    }
    return job->in_flight && tasks >= job->in_flight;
}

static yk_ticket *ready_split(const yk_schedule *schedule, const yk_stage *source)
{
    yk_ticket *head = yk_schedule_next_ready(schedule, NULL);
    while (head && head->stage != source)
        head = yk_schedule_next_ready(schedule, head);
    return head;
}

yk_status yk_sim_feed(yk_sim_world *world, yk_sim_lease *lease)
{
    const yk_sim_job *job = &world->scenario->jobs[lease->job];
    yk_schedule *schedule = &lease->node->schedule;
    yk_stage *source = lease->flow.stages;
    YK_TRY(push_due(world, lease));
    if (yk_sim_types_of(job->operators)) {
        if (job->in_flight)
            source->places = is_full(job, lease)
                                 ? 0
                                 : yk_sim_places_of(lease->node->group, job->operators,
                                                    ~world->options.unused_types);
        return YK_OK;
    }
    for (yk_ticket *split; !is_full(job, lease) && (split = ready_split(schedule, source));) {
        yk_schedule_start(schedule, split, 0, YK_PLACE_CPU);
        YK_TRY(yk_sim_retire(world, (yk_sim_task *)split));
        YK_TRY(push_due(world, lease));
    }
    return YK_OK;
}

static void shape_stage(yk_sim_world *world, yk_sim_lease *lease, int index, int64_t splits)
{
    const yk_sim_job *job = &world->scenario->jobs[lease->job];
    const yk_sim_operator *op = &job->operators[index];
    const yk_sim_group *group = lease->node->group;
    struct yk_sim_stage *own = &lease->stages[index];
    own->stage =
        (yk_stage){.shape = {.queues = own->queues,
                             .queue_count = index > 0 ? YK_SORTED_QUEUES : 1,
                             .source = index == 0,
                             .splits = splits,
                             .commits = YK_COMMIT_CONCURRENT,
                             .bites = op->bite > 1,
                             .estimates = op->sizes[0].estimate[0] > 0,
                             .capacity = op->queue_bytes > 0 ? (size_t)op->queue_bytes : SIZE_MAX,
                             .consumers = own->links,
                             .consumer_count = op->route_count},
                   .places = yk_sim_places_of(group, op, ~world->options.unused_types),
                   .costings = own->costings,
                   .next = index + 1 < job->operator_count ? &own[1].stage : NULL};
    const int first = (world->rounds[lease->job].first_op + index) * world->scenario->type_count;
    for (int place = 0; place < group->place_count; place++)
        own->costings[place] = &lease->node->costings[first + group->places[place].type];
    for (int i = 0; i < op->route_count; i++)
        own->links[i] = (yk_link){.to = &lease->stages[op->routes[i].to].stage,
                                  .feeds_back = op->routes[i].to <= index};
}

/* A loop takes in every operator between the two ends of a route that feeds back. Where that is
 * more than the cycle itself, they close later, which takes no time here. */
static void mark_loops(const yk_sim_job *job, yk_sim_lease *lease)
{
    const yk_stage *loop = NULL;
    int start = job->operator_count;
    for (int index = job->operator_count - 1; index > 0; index--) {
        yk_stage *stage = &lease->stages[index].stage;
        loop = index < start ? stage : loop;
        for (int i = 0; i < job->operators[index].route_count; i++)
            start = (int)yk_min(start, job->operators[index].routes[i].to);
        stage->shape.loop = start <= index ? loop : NULL;
    }
}

yk_status yk_sim_open(yk_sim_world *world, const yk_sim_lease *terms, int64_t count)
{
    const yk_sim_job *job = &world->scenario->jobs[terms->job];
    yk_sim_lease *lease =
        yk_calloc(1, sizeof *lease + (size_t)job->operator_count * sizeof *lease->stages);
    if (!lease)
        return YK_ENOMEM;
    *lease = *terms;
    for (int index = 0; index < job->operator_count; index++)
        shape_stage(world, lease, index, count);
    mark_loops(job, lease);
    lease->flow = (yk_flow){.stages = &lease->stages[0].stage, .job = job};
    yk_schedule_open(&lease->node->schedule, &lease->flow);
    return yk_sim_feed(world, lease);
}
