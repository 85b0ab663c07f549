/* Routes: turning emitted blocks, splits and closed inputs into queued tasks. */
#include "engine/engine.h"

#include "base/random.h"

static void push(yk_task *task)
{
    yk_schedule *schedule = &yk_node_of(task)->graph->runtime->schedule;
    task->ticket.number = task->ticket.stage->state.pushed; /* for the operator's `estimate` */
    yk_meter_weigh(task);
    yk_schedule_push(schedule, &task->ticket);
}

/* A batch gathers its blocks outside the queues. They are unpinned, so they spill as needed. */
static yk_status add_to_batch(const yk_edge *edge, int copy, yk_block *block)
{
    yk_task **batch = &edge->to->batches[copy];
    if (!*batch)
        *batch = yk_task_create(edge->to, copy);
    return *batch ? yk_task_add_input(*batch, edge->input, block) : YK_ENOMEM;
}

static yk_status send_to_copy(const yk_edge *edge, int copy, const yk_task *maker,
                              const yk_output *output)
{
    if (edge->to->op.mode == YK_BATCH)
        return add_to_batch(edge, copy, output->block);
    yk_task *task = yk_task_create(edge->to, copy);
    if (!task)
        return YK_ENOMEM;
    const yk_status status = yk_task_add_input(task, edge->input, output->block);
    task->ticket.origin = maker->ticket.origin;
    task->ticket.home = output->span.buffer ? maker->ticket.place : YK_PLACE_CPU;
    task->ticket.on_host = !output->away;
    push(task);
    return status;
}

static int choose_copy(const yk_edge *edge, const yk_block *block)
{
    yk_stage *stage = &edge->to->stage;
    if (edge->route == YK_ROUTE_GATHER || edge->to->op.copies == 0)
        return 0;
    if (edge->route == YK_ROUTE_KEYED)
        return (int)(yk_mix(yk_block_describe(block)->key) % (uint64_t)stage->shape.queue_count);
    /* Where order is asked for, timing must not decide which copy sees a block. */
    const bool ordered = edge->to->op.ordered >> edge->input & 1;
    return yk_stage_choose_copy(stage, ordered || stage->shape.delivers_in_order);
}

static yk_status send_along(const yk_edge *edge, const yk_task *maker, const yk_output *output)
{
    if (edge->feeds_back && !edge->to->stage.state.looping)
        return YK_FAIL(YK_EINVAL, "%s: it feeds a block back after `finish` has ended the cycle",
                       yk_node_of(maker)->op.name);
    if (edge->route != YK_ROUTE_BROADCAST)
        return send_to_copy(edge, choose_copy(edge, output->block), maker, output);
    for (int copy = 0; copy < edge->to->stage.shape.queue_count; copy++)
        YK_TRY(send_to_copy(edge, copy, maker, output));
    return YK_OK;
}

yk_status yk_route_outputs(yk_task *task)
{
    const yk_node *node = yk_node_of(task);
    for (int i = 0; i < task->output_count; i++) {
        const yk_output *output = &task->outputs[i];
        for (int e = 0; e < node->stage.shape.consumer_count; e++) {
            if (node->edges[e].output == output->port)
                YK_TRY(send_along(&node->edges[e], task, output));
        }
    }
    return YK_OK;
}

yk_status yk_route_due_tasks(yk_graph *graph)
{
    for (yk_ticket due; yk_flow_due(&graph->flow, &due);) {
        yk_node *node = (yk_node *)due.stage;
        yk_task *task = node->batches ? node->batches[due.queue] : NULL;
        if (task)
            node->batches[due.queue] = NULL;
        else
            task = yk_task_create(node, due.queue);
        if (!task)
            return YK_ENOMEM;
        task->ticket.closing = due.closing;
        push(task);
    }
    return YK_OK;
}
