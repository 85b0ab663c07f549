/* Drives the schedule with real threads and a real budget, one round of a graph at a time. All but
 * the last few functions run under the lanes' lock, and let go of it only to run a task. */
#include "engine/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EVERY_ORIGIN = -1,
    NAME_BYTES = 256
};

static const yk_lane_view cpu_lane = {.device = YK_DEVICE_CPU};

static void notice_end(yk_graph *graph)
{
    if (yk_flow_is_over(&graph->flow))
        yk_lanes_wake_callers(&graph->runtime->lanes);
}

static void cut_off(yk_graph *graph, int64_t origin)
{
    if (origin < atomic_load_explicit(&graph->cutoff, memory_order_relaxed))
        atomic_store_explicit(&graph->cutoff, origin, memory_order_relaxed);
}

/* Stops the round, with this thread's message. Started tasks of earlier splits go on, and if one of
 * them fails too, its error replaces this one: so timing does not decide what the user is told. */
static void fail(yk_graph *graph, yk_status status, int64_t origin)
{
    if (graph->status == YK_OK || (origin < graph->error_origin && status != YK_ECANCELLED)) {
        free(graph->error);
        graph->error = strdup(yk_error_message());
        graph->status = status;
        graph->error_origin = origin;
    }
    cut_off(graph, origin);
    yk_flow_stop(&graph->flow);
    notice_end(graph);
}

static void queue_due_tasks(yk_graph *graph)
{
    const yk_status status = yk_route_due_tasks(graph);
    if (status != YK_OK)
        fail(graph, status, EVERY_ORIGIN);
}

static void share_work(yk_runtime *runtime)
{
    if (yk_lanes_have_spare(&runtime->lanes) &&
        yk_schedule_pick(&runtime->schedule, &cpu_lane, NULL))
        yk_lanes_recruit(&runtime->lanes);
}

static void refuse(yk_task *task, size_t room)
{
    const yk_node *node = yk_node_of(task);
    char what[NAME_BYTES];
    (void)snprintf(what, sizeof what, "one task of %s", node->op.name);
    fail(node->graph, yk_memory_refuse(node->graph->runtime->memory, room, what),
         task->ticket.origin);
}

/* Starts the task if the verdict is to admit it. A refusal has failed its graph. */
static yk_verdict try_to_start(yk_runtime *runtime, yk_task *task)
{
    const yk_status status = task->planned ? YK_OK : yk_task_plan(task);
    if (status != YK_OK) {
        yk_error_set("%s: %s", yk_node_of(task)->op.name, yk_error_message());
        fail(yk_node_of(task)->graph, status, task->ticket.origin);
        return YK_REFUSE;
    }
    do { /* again only if another thread took the memory in between */
        const size_t room = yk_room_measure(runtime->memory, &task->request);
        const size_t available = room ? yk_memory_available(runtime->memory) : 0;
        const yk_verdict verdict =
            yk_schedule_admit(&runtime->schedule, &task->ticket, room, available);
        if (verdict == YK_REFUSE)
            refuse(task, room);
        if (verdict != YK_ADMIT)
            return verdict;
    } while (!yk_room_open(runtime->memory, &task->request, &task->room));
    yk_schedule_start(&runtime->schedule, &task->ticket, task->room.size);
    queue_due_tasks(yk_node_of(task)->graph);
    return YK_ADMIT;
}

static void note_failure(const yk_task *task)
{
    yk_graph *graph = yk_node_of(task)->graph;
    fail(graph, task->status, task->ticket.origin);
    if (task->commit_failed) /* the total is now in doubt, so nothing more is added to it */
        cut_off(graph, EVERY_ORIGIN);
}

static void retire(yk_runtime *runtime, yk_task *task)
{
    yk_stage *stage = task->ticket.stage;
    yk_graph *graph = yk_node_of(task)->graph;
    runtime->committed += task->status == YK_OK;
    if (task->ends_stream)
        yk_stage_end_stream(stage);
    task->ticket.shortfall = task->room.shortfall;
    yk_schedule_retire(&runtime->schedule, &task->ticket);
    for (yk_task *done; (done = (yk_task *)yk_stage_next_delivery(stage));) {
        const yk_status status = graph->status == YK_OK ? yk_route_outputs(done) : YK_OK;
        if (status != YK_OK)
            fail(graph, status, EVERY_ORIGIN);
        yk_task_recycle(done);
    }
    queue_due_tasks(graph);
    notice_end(graph);
}

/* Whichever lane finds that a parked task's turn has come commits it, so no lane waits for a turn.
 */
static void commit_parked(yk_runtime *runtime, yk_stage *stage)
{
    for (yk_task *task; (task = (yk_task *)yk_schedule_next_commit(&runtime->schedule, stage));) {
        const bool had_failed = task->status != YK_OK;
        share_work(runtime);
        yk_lanes_unlock(&runtime->lanes);
        yk_task_commit(task);
        yk_lanes_lock(&runtime->lanes);
        if (task->status != YK_OK && !had_failed)
            note_failure(task);
        retire(runtime, task);
    }
}

static void see_through(yk_runtime *runtime, yk_task *task)
{
    yk_stage *stage = task->ticket.stage;
    const bool waits_for_turn = stage->shape.commits != YK_COMMIT_CONCURRENT;
    share_work(runtime);
    yk_lanes_unlock(&runtime->lanes);
    yk_task_run(task);
    if (!waits_for_turn)
        yk_task_commit(task);
    yk_lanes_lock(&runtime->lanes);
    if (task->status != YK_OK)
        note_failure(task);
    if (waits_for_turn) {
        yk_schedule_park(&runtime->schedule, &task->ticket);
        commit_parked(runtime, stage);
    } else {
        retire(runtime, task);
    }
}

/* False if nothing could be done. */
static bool step(yk_runtime *runtime, const yk_flow *only)
{
    yk_task *task = (yk_task *)yk_schedule_pick(&runtime->schedule, &cpu_lane, only);
    const yk_verdict verdict = task ? try_to_start(runtime, task) : YK_DEFER;
    if (verdict == YK_ADMIT)
        see_through(runtime, task);
    return verdict != YK_DEFER;
}

bool yk_dispatch_any(void *runtime)
{
    return step(runtime, NULL);
}

/* The caller keeps to its own graph, so that it returns as soon as that is done. What its tasks
 * have freed may let another graph go on, which it must then leave to other lanes. */
static void work_until_over(yk_graph *graph)
{
    yk_runtime *runtime = graph->runtime;
    bool has_worked = false;
    yk_schedule_open(&runtime->schedule, &graph->flow);
    queue_due_tasks(graph);
    while (!yk_flow_is_over(&graph->flow)) {
        if (step(runtime, &graph->flow)) {
            has_worked = true;
            continue;
        }
        if (has_worked && runtime->schedule.flows->next)
            share_work(runtime);
        has_worked = false;
        yk_lanes_idle(&runtime->lanes, YK_CALLER);
    }
    yk_schedule_close(&runtime->schedule, &graph->flow);
    share_work(runtime);
}

static void sweep(yk_graph *graph)
{
    for (yk_ticket *left; (left = yk_flow_sweep(&graph->flow));)
        yk_task_recycle((yk_task *)left);
    for (yk_node *node = yk_first_node(graph); node; node = yk_next_node(node)) {
        for (int copy = 0; node->batches && copy < node->stage.shape.queue_count; copy++) {
            if (node->batches[copy])
                yk_task_recycle(node->batches[copy]);
            node->batches[copy] = NULL;
        }
    }
}

static yk_status run_round(yk_graph *graph)
{
    graph->status = YK_OK;
    atomic_store_explicit(&graph->cutoff, INT64_MAX, memory_order_relaxed);
    yk_lanes_lock(&graph->runtime->lanes);
    work_until_over(graph);
    yk_lanes_unlock(&graph->runtime->lanes);
    if (graph->status == YK_OK)
        return YK_OK;
    sweep(graph);
    yk_error_set("%s", graph->error ? graph->error : yk_status_text(graph->status));
    free(graph->error);
    graph->error = NULL;
    return graph->status;
}

/* Counts in `pinned` how many it has pinned, even if it then fails. */
static yk_status pin_sides(const yk_graph *graph, int64_t *pinned)
{
    for (const yk_node *node = yk_first_node(graph); node; node = yk_next_node(node)) {
        for (int i = 0; i < YK_MAX_SIDES; i++) {
            const void *data;
            if (!node->sides[i])
                continue;
            YK_TRY(yk_block_pin(node->sides[i], &data));
            ++*pinned;
        }
    }
    return YK_OK;
}

static void unpin_sides(const yk_graph *graph, int64_t pinned)
{
    for (const yk_node *node = yk_first_node(graph); node; node = yk_next_node(node)) {
        for (int i = 0; i < YK_MAX_SIDES; i++) {
            if (node->sides[i] && pinned-- > 0)
                yk_block_unpin(node->sides[i]);
        }
    }
}

yk_status yk_graph_run(yk_graph *graph)
{
    if (yk_inside_task_of(graph->runtime))
        return YK_FAIL(YK_EINVAL, "a task cannot run a graph or a sum on its own runtime; do that "
                                  "between rounds");
    YK_TRY(yk_graph_check(graph));
    YK_TRY(yk_runtime_check(graph->runtime));
    int64_t pinned = 0;
    graph->running = true;
    yk_status status = pin_sides(graph, &pinned);
    if (status == YK_OK)
        status = run_round(graph);
    unpin_sides(graph, pinned);
    graph->running = false;
    return status;
}
