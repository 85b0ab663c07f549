/* A session's two threads. The clerk sends memos, works on cuts and keeps time. The receiver
 * never waits for the graph, so that no rank's sending waits for long. */
#include "engine/spread/session.h"

#include "base/clock.h"
#include "base/thread.h"
#include "base/util.h"

#include <math.h>
#include <stdlib.h>

#define TICK 0.05 /* seconds between looks at the checkpoint, and for a cancellation */

enum {
    MOST_BUNDLE = 256 << 10,
    BUNDLE_SHARE = 64, /* of the budget */
    WINDOW_SHARE = 16, /* of the budget, for all that is being sent */
    MOST_WINDOW = 4 << 20
};

struct yk_office {
    yk_session *session;
    yk_channel *channel; /* NULL for one rank */
    const char *job;
    char *bundle;
    size_t capacity;
    pthread_cond_t work;
    pthread_t clerk, receiver;
    bool opened, has_clerk, has_receiver, closing;
    int turn; /* the rank last sent to */
};

/* One other rank, for a porter. */
typedef struct line {
    yk_channel *channel;
    int rank;
} line;

static yk_lanes *lanes_of(const yk_office *office)
{
    return &office->session->graph->runtime->lanes;
}

static yk_status put(void *context, const void *bundle, size_t bytes)
{
    const line *to = context;
    return yk_channel_send(to->channel, to->rank, 0, bundle, bytes);
}

static yk_status put_block(void *context, yk_block *block)
{
    const line *to = context;
    return yk_channel_send_block(to->channel, to->rank, 0, block);
}

static yk_status get_block(void *context, const yk_block_info *info, yk_block **block)
{
    (void)info;
    const line *from = context;
    yk_message message;
    YK_TRY(yk_channel_receive(from->channel, from->rank, YK_FOREVER, &message));
    if (message.kind != YK_MESSAGE_DATA)
        return YK_FAIL(YK_ELOST, "rank %d is lost", from->rank);
    *block = yk_block_retain(message.block);
    yk_message_release(&message);
    return YK_OK;
}

static yk_porter porter_for(const yk_office *office, line *other)
{
    return (yk_porter){.memory = office->session->graph->runtime->memory,
                       .context = other,
                       .bundle = office->bundle,
                       .capacity = office->capacity,
                       .put = put,
                       .put_block = put_block,
                       .get_block = get_block};
}

/* Sets `*from` to the sender. Gives YK_ELOST if that is lost, perhaps after some of its memos. */
static yk_status fetch(const yk_office *office, int *from, yk_memos *memos)
{
    yk_message message;
    YK_TRY(yk_channel_receive(office->channel, *from, YK_FOREVER, &message));
    line other = {office->channel, message.from};
    const yk_porter porter = porter_for(office, &other);
    *from = message.from;
    const yk_status status =
        message.kind == YK_MESSAGE_LOSS
            ? YK_FAIL(YK_ELOST, "rank %d is lost", message.from)
            : yk_memos_unpack(memos, &porter, message.data, message.bytes, message.from);
    yk_message_release(&message);
    return status;
}

yk_status yk_office_fetch(yk_session *session, yk_memos *memos)
{
    return fetch(session->office, &(int){0}, memos);
}

/* A message from this rank ends it. The loss of rank 0 is the job's failure, and so is any loss
 * that the cluster does not survive. */
static void *receive(void *context)
{
    const yk_office *office = context;
    yk_session *session = office->session;
    yk_job_enter(office->job);
    for (bool going = true; going;) {
        yk_memos memos = {0};
        int from = YK_ANY_RANK;
        const yk_status status = fetch(office, &from, &memos);
        const bool loss = status == YK_ELOST && from > 0;
        yk_lanes_lock(lanes_of(office));
        if (!loss)
            yk_session_break(session, status);
        for (yk_memo *memo; (memo = yk_memos_take(&memos));) {
            if (session->partners[from].lost)
                yk_memo_free(memo);
            else
                yk_session_read(session, memo);
        }
        if (loss)
            yk_session_lose(session, from);
        if (session->open)
            yk_dispatch_stir(session->graph);
        going = !session->broken && from != session->rank;
        yk_lanes_unlock(lanes_of(office));
    }
    return NULL;
}

/* Sends about a bundle to the next rank that has memos waiting. False if none has. */
static bool send_some(yk_office *office)
{
    yk_session *session = office->session;
    line to = {office->channel, office->turn};
    int tries = session->size;
    do
        to.rank = (to.rank + 1) % session->size;
    while ((to.rank == session->rank || !session->partners[to.rank].outbox.first) && --tries > 0);
    if (tries == 0)
        return false;
    office->turn = to.rank;
    yk_memos *outbox = &session->partners[to.rank].outbox, some = {0};
    for (size_t bytes = 0; outbox->first && bytes < office->capacity;) {
        bytes += yk_memo_weight(outbox->first->block);
        yk_memos_append(&some, yk_memos_take(outbox));
    }
    yk_lanes_unlock(lanes_of(office));
    const yk_porter porter = porter_for(office, &to);
    yk_status status = yk_memos_pack(&some, &porter);
    if (status == YK_ELOST && !yk_cluster_alive(session->cluster, to.rank))
        status = YK_OK; /* the receiver hears of that */
    yk_memos_clear(&some);
    yk_lanes_lock(lanes_of(office));
    yk_session_break(session, status);
    return true;
}

static void tick(yk_session *session, double now)
{
    if (now >= session->alarm) {
        session->alarm = INFINITY;
        session->grants_due = true;
    }
    if (!session->open)
        return;
    if (session->graph->status == YK_OK)
        yk_session_fail(session, yk_runtime_check(session->graph->runtime));
    yk_dispatch_stir(session->graph);
}

static void sleep_until(yk_office *office, double moment)
{
    const struct timespec end = {(time_t)moment, (long)((moment - floor(moment)) * 1e9)};
    pthread_cond_timedwait(&office->work, &lanes_of(office)->lock, &end);
}

/* What a worker has not sent by the end is not wanted. */
static void *keep_office(void *context)
{
    yk_office *office = context;
    yk_session *session = office->session;
    yk_job_enter(office->job);
    yk_lanes_lock(lanes_of(office));
    for (double next = yk_clock_seconds() + TICK; !session->broken;) {
        const double now = yk_clock_seconds();
        if (office->closing) {
            if (session->rank > 0 || !send_some(office))
                break;
        } else if (now >= fmin(next, session->alarm)) {
            next = now + TICK;
            tick(session, now);
        } else if (!send_some(office) && !yk_cut_work(session)) {
            sleep_until(office, fmin(next, session->alarm));
        }
    }
    yk_lanes_unlock(lanes_of(office));
    return NULL;
}

void yk_office_wake(yk_session *session)
{
    pthread_cond_signal(&session->office->work);
}

yk_status yk_office_create(yk_session *session)
{
    const int64_t budget = (int64_t)yk_memory_limit(session->graph->runtime->memory);
    const yk_channel_options options = {
        .size = sizeof options,
        .name = "graph",
        .window = (size_t)yk_clamp(budget / WINDOW_SHARE / session->size, 1, MOST_WINDOW)};
    const size_t capacity = (size_t)yk_clamp(budget / BUNDLE_SHARE, YK_LEAST_BUNDLE, MOST_BUNDLE);
    yk_office *office = malloc(sizeof *office + capacity);
    if (!office)
        return YK_FAIL(YK_ENOMEM, "out of memory: could not start a round");
    *office = (yk_office){.session = session,
                          .job = yk_job_name(),
                          .bundle = (char *)(office + 1),
                          .capacity = capacity};
    const yk_status status =
        session->cluster ? yk_channel_open(session->cluster, &options, &office->channel) : YK_OK;
    if (status != YK_OK) {
        free(office);
        return status;
    }
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&office->work, &monotonic);
    pthread_condattr_destroy(&monotonic);
    session->office = office;
    return YK_OK;
}

void yk_office_open(yk_session *session)
{
    yk_office *office = session->office;
    if (office->opened)
        return;
    office->opened = true;
    office->has_clerk = yk_thread_start(&office->clerk, keep_office, office);
    office->has_receiver = office->channel && yk_thread_start(&office->receiver, receive, office);
    if (!office->has_clerk || (office->channel && !office->has_receiver))
        yk_session_break(session, YK_FAIL(YK_ENOMEM, "could not start a thread for a graph's "
                                                     "messages; raise the limit on threads"));
}

/* The job's failure ends every wait on the channel. */
static void fail_job_if_broken(const yk_office *office)
{
    yk_session *session = office->session;
    const yk_graph *graph = session->graph;
    yk_lanes_lock(lanes_of(office));
    yk_status status = session->broken ? graph->status : YK_OK;
    if (status == YK_ECANCELLED)
        status = YK_FAIL(session->breach, "%s", session->breach_text.text);
    else if (status != YK_OK)
        yk_error_set("%s", graph->error ? graph->error : yk_status_text(status));
    yk_lanes_unlock(lanes_of(office));
    if (status != YK_OK)
        (void)yk_cluster_fail(session->cluster, status);
}

void yk_office_destroy(yk_session *session)
{
    yk_office *office = session->office;
    yk_lanes_lock(lanes_of(office));
    office->closing = true;
    yk_office_wake(session);
    yk_lanes_unlock(lanes_of(office));
    fail_job_if_broken(office);
    if (office->has_clerk)
        pthread_join(office->clerk, NULL);
    if (office->has_receiver) {
        const yk_status status = yk_channel_send(office->channel, session->rank, 0, NULL, 0);
        if (status != YK_OK)
            (void)yk_cluster_fail(session->cluster, status);
        pthread_join(office->receiver, NULL);
    }
    fail_job_if_broken(office);
    yk_channel_close(office->channel);
    pthread_cond_destroy(&office->work);
    free(office);
}
