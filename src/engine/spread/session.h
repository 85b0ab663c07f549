/* A session: one rank's part in one attempt at a round that ranks share.
 *
 * Every rank has the whole graph, and its own schedule. Each operator has a *post*, which says
 * where its tasks run. A route that may lead to another rank is a *crossing*: its blocks go by
 * memo, even to the same rank. Rank 0 leases the splits, polls the ranks to learn when a loop or
 * the whole graph is quiet, and takes *cuts*: all that a quiet graph needs to go on, on any ranks.
 *
 * A *consignment* is all that follows on one rank from a lease, or from one task of an ordered
 * stream, as far as the next crossings. Its receivers hold their *parcels* of it until it is their
 * turn, or until it is known to count.
 *
 * In a *star*, workers hold nothing but leases, so those can be given twice or given again. In a
 * *mesh* they also hold state or dealt blocks, and losing one takes all back to the last cut.
 *
 * The lanes' lock guards everything here once the post office is open. Functions need it unless
 * they say otherwise. */
#ifndef YK_ENGINE_SPREAD_SESSION_H
#define YK_ENGINE_SPREAD_SESSION_H

#include "base/util.h"
#include "engine/spread/hooks.h"
#include "engine/spread/memos.h"
#include "policy/lessor.h"
#include "yoke/checkpoint.h"
#include "yoke/cluster.h"

typedef enum yk_post {
    YK_POST_HOME,    /* on rank 0 */
    YK_POST_DEALT,   /* stateless; rank 0 deals its blocks out */
    YK_POST_ROAMING, /* stateless; wherever its block was made */
    YK_POST_COPIES,  /* the members have its copies in turn */
    YK_POST_LEASED   /* a source */
} yk_post;

typedef struct yk_parcel_list yk_parcel_list;

/* Rank 0's question whether a loop, or the whole graph, is quiet. */
typedef struct yk_poll {
    bool asked; /* on a worker: it owes an answer */
    bool over;
    int answers_due;
    int waves;
    int64_t sent, received;
    int64_t last_sent, last_received;
} yk_poll;

/* An operator in a session. */
typedef struct yk_station {
    yk_node *node;
    yk_post post;
    bool consigns;         /* its tasks start consignments */
    bool feeds_workers;    /* those may have blocks for other ranks than 0 */
    yk_crossing *numberer; /* the one route into it, if that gives its tasks their index */

    yk_consignment *oldest, *newest; /* that are not yet marked */
    yk_consignment *feeding;         /* the first lease with splits that have no task */
    double last_marked;

    yk_parcel_list *parcels; /* by sender */
    int64_t next;            /* in an ordered stream, the start of the parcel whose turn it is */
    yk_poll poll;            /* if its loop is known by it */
    bool had_ended; /* by the cut that it went on from; behind a loop, it closes again only later */
    int64_t pushed_at_cut; /* its tickets on this rank by the last cut */

    /* Of a leased source, on rank 0. */
    yk_units *done;
    int64_t done_count;
    bool dry;
    bool has_homes;
    size_t early_bytes; /* of leases that are whole, and wait for their turn */
    int64_t *sole;      /* the starts of leases that are out, and that no other rank will do */
    int64_t sole_count;
} yk_station;

struct yk_crossing {
    yk_session *session;
    int id;
    yk_node *from;
    yk_edge *edge;
    yk_link *link;
    const yk_station *root; /* where the consignments of its stream start, if that is ordered */
    int64_t base;           /* the tasks that its parcels so far have made, on all ranks */
    int turn;

    size_t window;  /* of bytes on their way to one member */
    size_t *unpaid; /* by member: sent, and not yet credited */
    size_t *owed;   /* by member: received, and not yet credited */
    bool owes;

    int64_t sent, delivered;
    bool close_sent;
    int closes_due;
};

struct yk_consignment {
    yk_station *station;
    int64_t first, end;
    int64_t fed;  /* of a lease: the next split without a task */
    int64_t live; /* tasks not yet delivered, with those splits */
    double granted;
    size_t bytes; /* of its blocks */
    yk_consignment *next;
    int64_t counts[]; /* by crossing: the tasks that its blocks make there */
};

typedef struct yk_partner {
    int member; /* its place among them, or -1 */
    yk_memos outbox;
    /* The rest is known to rank 0. */
    bool ready, reported, lost;
    yk_memos draft; /* its part of a cut */
    int leases;
} yk_partner;

typedef enum yk_cut_phase {
    YK_CUT_NONE,
    YK_CUT_DRAINING,
    YK_CUT_SAVING
} yk_cut_phase;

/* What outlasts a graph's rounds. */
struct yk_sharing {
    int64_t round;
    int member_count; /* in the last one */
    int explained;    /* 0 until posts were; then 2 in step, and 1 out of it */

    /* On rank 0. */
    yk_journal *journal;
    pthread_mutex_t cut_lock; /* held to change the cut, and by the journal to read it */
    yk_memos cut;             /* the latest */
    bool written;             /* the journal has it */
    bool resumes;             /* the next attempt starts from it */
};

typedef struct yk_office yk_office;

struct yk_session {
    yk_graph *graph;
    yk_cluster *cluster;
    yk_office *office;
    pthread_cond_t news; /* for the caller, once its own part is over */
    size_t room_at_start;

    int rank, size;
    yk_partner *partners; /* by rank */
    int *members;         /* the ranks that take part, ascending */
    int member_count;
    bool mesh;

    void *tables;
    yk_station *stations; /* by node */
    yk_crossing *crossings;
    int crossing_count;

    const yk_memos *start; /* the cut to go on from, or NULL */
    yk_memos orders;       /* on a worker: what came before BEGIN, and then before END */
    bool open;
    int64_t sent, received; /* memos of work */
    bool grants_due;
    double alarm; /* when leases may be due although nothing has happened */

    yk_cut_phase cut_phase;
    yk_poll cut_poll;
    bool whole_cut; /* not just the state that outlasts the round */
    bool must_save;
    bool clerk_cuts; /* at this moment, without the lock */
    int saves_due;
    bool finishing; /* no cut begins by itself */

    bool halting;
    int64_t halt_origin;
    int lost;          /* a member whose loss has spoilt the attempt, or 0 */
    yk_memos verdicts; /* the workers' failures, or on a worker END */
    bool broken;       /* memos can no longer be relied on */
    yk_status breach;  /* why, which the graph does not record once it has been halted */
    yk_error_text breach_text;
};

#define YK_EACH_STATION(station, session)           \
    for (yk_station *station = (session)->stations; \
         station != (session)->stations + (session)->graph->node_count; station++)
#define YK_EACH_CROSSING(crossing, session)            \
    for (yk_crossing *crossing = (session)->crossings; \
         crossing != (session)->crossings + (session)->crossing_count; crossing++)

static inline yk_station *yk_station_of(const yk_session *session, const yk_node *node)
{
    return &session->stations[node->id];
}

/* The rank that has a copy. */
static inline int yk_owner(const yk_session *session, const yk_station *station, int copy)
{
    return station->post == YK_POST_COPIES ? session->members[copy % session->member_count] : 0;
}

static inline bool yk_station_is_ordered(const yk_station *station)
{
    return station->node->stage.shape.delivers_in_order;
}

/* A stateless operator without outputs is there for what it does beside them. */
static inline bool yk_node_has_state(const yk_node *node)
{
    return node->op.copies > 0 || node->op.commit || node->op.outputs == 0;
}

static inline bool yk_node_can_save(const yk_node *node)
{
    return node->op.save || node->plain_state;
}

/* Whether every rank is given its state. */
static inline bool yk_node_is_mirrored(const yk_node *node)
{
    return yk_node_can_save(node) && node->op.ranks == YK_RANKS_AUTO;
}

/* ---- posts.c: without the lock ---- */

/* On rank 0: gives each station its post. */
void yk_posts_choose(yk_session *session);

/* Makes the crossings, and all else that follows from the posts and the members. */
yk_status yk_posts_connect(yk_session *session);

/* What ranks and checkpoints must agree in about a node. Of one at home, workers need know little.
 */
int64_t yk_node_fingerprint(const yk_node *node, bool whole);

/* ---- session.c ---- */

/* Without the lock. Makes one with stations and partners. */
yk_status yk_session_create(yk_graph *graph, yk_session **session);

/* Without the lock. Sends what is left, if this is rank 0, and gives the round's outcome here. */
yk_status yk_session_end(yk_session *session);

void yk_session_post(yk_session *session, int to, yk_slip slip, yk_block *block);

/* To every member of a mesh, or in a star to this rank alone. */
void yk_session_post_all(yk_session *session, yk_slip slip);

/* To every member but this rank. */
void yk_session_post_others(yk_session *session, yk_slip slip);

/* Acts on a memo, and frees or keeps it. */
void yk_session_read(yk_session *session, yk_memo *memo);

void yk_session_lose(yk_session *session, int rank);

/* No block moves on any more, and each rank stops once its leases before `origin` are done. */
void yk_session_halt(yk_session *session, int64_t origin);

/* These take this thread's message, and do nothing for YK_OK. The first stops the round. The second
 * is for a failure that the other ranks may never hear of, and fails the whole job. */
void yk_session_fail(yk_session *session, yk_status status);
void yk_session_break(yk_session *session, yk_status status);

/* Whether a member has yet to say how its part has ended. */
bool yk_session_awaits_reports(const yk_session *session);

/* ---- office.c: the threads that send and receive ---- */

/* These three are called without the lock. */
yk_status yk_office_create(yk_session *session);
void yk_office_destroy(yk_session *session);

/* Before it is open: waits for a bundle from rank 0. */
yk_status yk_office_fetch(yk_session *session, yk_memos *memos);

/* Starts the threads, unless they have been. */
void yk_office_open(yk_session *session);

/* There are memos to send, or a cut to work on. */
void yk_office_wake(yk_session *session);

/* ---- crossings.c ---- */

/* A new consignment goes at the end of its station's. NULL if there is no memory. */
yk_consignment *yk_consignment_start(yk_session *session, yk_station *station, int64_t first,
                                     int64_t end);

/* Posts the marks, closes and credits that are due. */
void yk_crossings_advance(yk_session *session);

void yk_crossing_owe(yk_crossing *crossing, const yk_memo *item);
void yk_crossing_credit(yk_crossing *crossing, int from, size_t bytes);

/* ---- parcels.c ---- */

yk_status yk_parcels_create(yk_session *session, yk_station *station);
void yk_parcels_destroy(const yk_session *session, yk_station *station);

/* Takes an ITEM, a COUNT or a MARK. */
void yk_parcels_receive(yk_session *session, yk_memo *memo);

/* ---- leasing.c: but for the first, on rank 0 ---- */

void yk_leasing_take(yk_session *session, const yk_slip *lease);

/* Without the lock. */
yk_status yk_leasing_begin(yk_session *session, yk_station *source);

void yk_leasing_advance(yk_session *session);

/* Whether the lease that a mark ends is to count. */
bool yk_leasing_accept(yk_session *session, const yk_memo *mark);

/* Those splits' blocks have all been handed on. */
void yk_leasing_record(yk_session *session, yk_station *source, yk_units run, size_t bytes);

/* ---- polls.c ---- */

yk_poll *yk_poll_find(yk_session *session, int id);
void yk_polls_advance(yk_session *session);

/* ---- cut.c ---- */

/* On rank 0. The first drains the graph if it is time to save; the second finds it quiet. */
void yk_cut_consider(yk_session *session);
void yk_cut_begin(yk_session *session, bool whole);

/* Does this rank's next part of a cut, letting go of the lock meanwhile. False if there is none. */
bool yk_cut_work(yk_session *session);

/* Without the lock, on rank 0: takes the cut that a round starts from. */
yk_status yk_cut_take_first(yk_session *session);

/* Sets the schedule, the streams and the leases as a cut has them. */
void yk_cut_apply(yk_session *session, const yk_memos *cut);

/* Without the lock: sets a graph's splits and sides as its cut has them. */
void yk_cut_set_inputs(yk_session *session);

/* Without the lock: makes these memos the graph's cut. */
void yk_cut_replace(yk_sharing *sharing, yk_memos *cut);

/* ---- state.c: without the lock ---- */

yk_status yk_state_save(yk_node *node, int copy, yk_memos *cut);

/* Gives the copy whose STATE this is its pieces. */
yk_status yk_state_restore(yk_node *node, const yk_memo *head);

/* Adds the slip with this thread's message, unless `status` is YK_OK; and back. */
yk_status yk_verdict_write(yk_memos *memos, yk_memory *memory, yk_slip slip, yk_status status);
yk_status yk_verdict_read(const yk_memo *verdict);

/* ---- journal.c: without the lock ---- */

/* Opens the graph's journal, if there is a checkpoint, and loads its cut. */
yk_status yk_cut_load(yk_session *session);

/* ---- lead.c and follow.c: without the lock. Each ends the session. ---- */

/* One attempt at a round. `again` is set if it is to be made again. */
yk_status yk_lead_round(yk_session *session, bool *again);
yk_status yk_follow_round(yk_session *session, bool *again);

/* In place of a round: tells the workers how resuming went. They follow that as they do a round. */
yk_status yk_lead_resume(yk_session *session, yk_status status);

#endif
