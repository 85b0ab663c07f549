/* The insides of runtimes, graphs and tasks, shared by the files of this folder.
 *
 * The lanes' lock guards the schedule and everything in a running graph, except that a started
 * task belongs to the lane that is running or committing it. It is taken before the budget's. */
#ifndef YK_ENGINE_ENGINE_H
#define YK_ENGINE_ENGINE_H

#include "data/budget.h"
#include "engine/lanes.h"
#include "engine/schedule.h"

struct yk_runtime {
    atomic_bool cancelled; /* every task reads it, so it stays off the lock's cache line */
    yk_runtime_options options;
    yk_memory *memory;
    pthread_mutex_t voice; /* held while calling `on_message` or `on_progress` */

    yk_lanes lanes;
    yk_schedule schedule;
    int64_t committed;
};

typedef struct yk_edge {
    int output;
    yk_route route;
    yk_node *to;
    int input;
} yk_edge;

struct yk_node {
    yk_stage stage; /* first, so that a stage is its node */
    yk_graph *graph;
    yk_operator op; /* its `name` is owned, and its `variants` are replaced by the field below */
    yk_variant cpu;
    yk_block *sides[YK_MAX_SIDES];
    yk_edge *edges;          /* as many as the stage has consumers */
    unsigned routed_outputs; /* a bit for each port that has an edge */
    yk_task **batches;       /* in batch mode, each copy's task while it gathers its inputs */
    int unvisited;           /* for yk_graph_check(): routes into it not yet followed */
};

struct yk_graph {
    yk_flow flow; /* first, so that a flow is its graph */
    yk_runtime *runtime;
    bool checked;
    bool running;
    yk_task *spare_tasks;
    yk_status status;     /* of the earliest failure in this round */
    int64_t error_origin; /* the split it stems from */
    char *error;          /* its message; NULL if there was no memory for one */
    /* Tasks of this origin or later are no longer wanted. Written under the lock. */
    _Atomic int64_t cutoff;
};

typedef struct yk_output {
    yk_block *block; /* NULL once it has been let go */
    int port;
    bool made_here; /* and so pinned until the task retires */
} yk_output;

enum {
    YK_FEW_INPUTS = 1 + YK_MAX_COMPANIONS
};

struct yk_task {
    yk_ticket ticket; /* first, so that a ticket is its task */
    yk_status status;
    bool planned;
    bool commit_failed;
    bool ends_stream;

    yk_block **inputs; /* retained: the routed blocks, then the companions */
    int *ports;        /* of the routed blocks */
    int routed;
    int input_capacity;
    unsigned last_use;
    yk_room_request request;
    yk_room room;

    int output_count;
    size_t emitted_bytes;

    /* What follows is kept when the task is reused. */
    yk_output *outputs;
    int output_capacity;
    yk_block *few_inputs[YK_FEW_INPUTS];
    int few_ports[YK_FEW_INPUTS];
};

static inline yk_node *yk_node_of(const yk_task *task)
{
    return (yk_node *)task->ticket.stage;
}

static inline yk_node *yk_first_node(const yk_graph *graph)
{
    return (yk_node *)graph->flow.stages;
}

static inline yk_node *yk_next_node(const yk_node *node)
{
    return (yk_node *)node->stage.next;
}

/* ---- check.c ---- */

yk_status yk_check_operator(const yk_operator *op, const yk_variant *cpu);
yk_status yk_check_splits(const yk_operator *op, int64_t splits);
yk_status yk_check_edge(const yk_node *from, const yk_edge *edge);

/* ---- task.c: these need the lock, or a graph that no lane is working on ---- */

/* NULL if there is no memory. */
yk_task *yk_task_create(yk_node *node, int copy);
yk_status yk_task_add_input(yk_task *task, int port, yk_block *block);

/* Fills the task's request for room. */
yk_status yk_task_plan(yk_task *task);

/* Lets go of the task's blocks and keeps it for reuse. */
void yk_task_recycle(yk_task *task);
void yk_task_free_spares(yk_graph *graph);

/* ---- execute.c: a lane's work on a started task, without the lock ---- */

/* Both leave the outcome in the task's `status`, and a failure's message with this thread. */
void yk_task_run(yk_task *task);
void yk_task_commit(yk_task *task); /* also closes the room, whether or not the task succeeded */

/* Whether this thread is inside one of the runtime's tasks. */
bool yk_inside_task_of(const yk_runtime *runtime);

/* ---- route.c: these need the lock ---- */

/* Hands a retired task's outputs to their consumers. */
yk_status yk_route_outputs(yk_task *task);

/* Queues the tasks that the schedule says are due. */
yk_status yk_route_due_tasks(yk_graph *graph);

/* ---- dispatch.c ---- */

/* A worker's step: see yk_lanes. */
bool yk_dispatch_any(void *runtime);

#endif
