/* Readiness and admission as a pure state machine: no locks, clock, threads, allocation or I/O.
 * Its driver owns every struct here, and takes each ticket through these steps:
 *
 *     push -> pick -> admit -> start -> (park -> next_commit) -> retire -> next_delivery
 *
 * A ticket holds its room from start to retire. After each start and each delivery the driver asks
 * yk_flow_due() which tickets to push next. One that starts on a device then lands, and goes on as
 * if it had run on the CPU; or else it is returned, to be picked again. */
#ifndef YK_ENGINE_SCHEDULE_H
#define YK_ENGINE_SCHEDULE_H

#include "policy/policy.h"

/* The origin of a ticket that closes a stage, and so follows from every split. */
#define YK_ORIGIN_CLOSING (INT64_MAX - 1)

/* Sets of places are bit masks. */
static inline uint64_t yk_place_bit(int place)
{
    return UINT64_C(1) << place;
}

typedef struct yk_stage yk_stage;
typedef struct yk_flow yk_flow;

/* A task, as far as scheduling goes. */
typedef struct yk_ticket {
    yk_stage *stage;
    int copy;
    bool closing;           /* a copy's last ticket of the round */
    int64_t origin;         /* the split it stems from; the driver sets it for routed tickets */
    yk_candidate candidate; /* the driver sets `bytes` */
    int64_t number;         /* in its stage, in order of arrival */
    int place;              /* where it last started */
    bool returned;
    size_t room;
    size_t shortfall; /* the driver sets it: what it wanted beyond its room, and had to wait for */
    struct yk_ticket *next;
} yk_ticket;

typedef struct yk_ticket_list {
    yk_ticket *first;
    yk_ticket *last;
    int64_t length;
} yk_ticket_list;

typedef struct yk_queue {
    yk_ticket_list waiting;
    bool busy; /* a stateful copy is running a ticket */
} yk_queue;

/* What an operator looks like to the machine. It does not change during a round. */
typedef struct yk_stage_shape {
    yk_queue *queues; /* one per copy */
    int queue_count;
    bool stateful;
    bool source;
    int64_t splits;
    bool closes;            /* each copy gets a closing ticket once the producers have closed */
    yk_commit_mode commits; /* unless concurrent, tickets park until it is their turn */
    bool delivers_in_order;
    size_t capacity;      /* in bytes */
    yk_stage **consumers; /* one per route */
    int consumer_count;
} yk_stage_shape;

typedef struct yk_stage_state {
    int64_t splits;
    int64_t pushed;
    int64_t retired;
    int64_t delivered;
    int open_producers; /* routes */
    int closings;       /* closing tickets pushed */
    int next_copy;
    bool committing;
    bool closed;
    size_t queued_bytes;
    yk_ticket_list parked;   /* have run, and hold their room until they commit */
    yk_ticket_list finished; /* have retired; their outputs wait, unpinned, to be delivered */
} yk_stage_state;

struct yk_stage {
    yk_stage_shape shape;
    yk_stage_state state;
    uint64_t places; /* where its tickets may start; the driver changes it at any time */
    yk_flow *flow;
    yk_stage *next;
};

/* One round of one graph. The driver sets `stages`, which form no cycle, and zeroes the rest. */
struct yk_flow {
    yk_stage *stages;
    int open_stages;
    int64_t holding;  /* tickets between start and retire */
    int64_t returned; /* tickets that wait to start again */
    bool stopped;
    size_t shortfall; /* the greatest of its tickets', in this round or an earlier one */
    yk_flow *next;
};

/* The driver sets the first three fields and zeroes the rest. */
typedef struct yk_schedule {
    const yk_policy *policy;
    int lanes;
    uint64_t newcomers; /* places that get their first ticket before others take what they could */
    int running;        /* tickets that occupy a CPU lane */
    int64_t away;       /* tickets on devices */
    int64_t holding;    /* tickets that hold a room, parked ones included */
    size_t in_rooms;
    uint64_t arrivals;
    yk_ticket *starved; /* was refused room for now; while it is ready, nothing overtakes it */
    yk_flow *flows;
} yk_schedule;

typedef enum yk_verdict {
    YK_ADMIT,
    YK_OVERDRAW, /* admit it, though it does not fit: those that hold the budget wait for it */
    YK_DEFER,    /* until another ticket retires */
    YK_REFUSE    /* it cannot fit even alone */
} yk_verdict;

/* ---- Rounds ---- */

void yk_schedule_open(yk_schedule *schedule, yk_flow *flow);

/* Closes the stages that have ended. Then, if a source needs its next ticket or a copy its closing
 * one, gives true and sets `stage`, `copy` and `closing` in `due`. */
bool yk_flow_due(yk_flow *flow, yk_ticket *due);

/* A source whose splits were unknown has no more. */
void yk_stage_end_stream(yk_stage *source);

/* Starts no more of the flow's tickets. */
void yk_flow_stop(yk_flow *flow);

bool yk_flow_is_over(const yk_flow *flow);

/* For a flow that is over. If it was stopped, yk_flow_sweep() then gives each leftover ticket. */
void yk_schedule_close(yk_schedule *schedule, yk_flow *flow);
yk_ticket *yk_flow_sweep(yk_flow *flow);

/* ---- Readiness ---- */

/* The copy for a block that may go to any: each in turn, or else the least loaded. */
int yk_stage_choose_copy(yk_stage *stage, bool in_turn);

void yk_schedule_push(yk_schedule *schedule, yk_ticket *ticket);

/* The ready ticket that the lane should take, or NULL. `only` limits it to one flow, if set. */
yk_ticket *yk_schedule_pick(const yk_schedule *schedule, const yk_lane_view *lane,
                            const yk_flow *only);

/* The ready ticket that comes right after a started one, and so may join its bite; or NULL. */
yk_ticket *yk_schedule_follower(const yk_schedule *schedule, const yk_ticket *ticket);

/* The most tickets that a bite should have, so that there are some for every lane of a device and
 * as many for the CPU. */
int64_t yk_stage_fair_share(const yk_stage *stage, int lanes_per_device);

/* ---- Admission ---- */

/* Judges a picked ticket that needs `room` bytes when the budget has `available`. */
yk_verdict yk_schedule_admit(yk_schedule *schedule, yk_ticket *ticket, size_t room,
                             size_t available);

void yk_schedule_start(yk_schedule *schedule, yk_ticket *ticket, size_t room, int place);

/* A ticket is back from its device, with an outcome. */
void yk_schedule_land(yk_schedule *schedule);

/* A stateless ticket's device could not run it. It has given back its room. */
void yk_schedule_return(yk_schedule *schedule, yk_ticket *ticket);

/* ---- Commit ---- */

/* Frees the lane of a ticket that has run but must wait its turn to commit. */
void yk_schedule_park(yk_schedule *schedule, yk_ticket *ticket);

/* The parked ticket whose turn it is, which then occupies the asking lane; or NULL. */
yk_ticket *yk_schedule_next_commit(yk_schedule *schedule, yk_stage *stage);

/* The ticket has committed or failed, and has given back its room. */
void yk_schedule_retire(yk_schedule *schedule, yk_ticket *ticket);

/* A retired ticket whose outputs may be routed now, or NULL. The machine is done with it. */
yk_ticket *yk_stage_next_delivery(yk_stage *stage);

#endif
