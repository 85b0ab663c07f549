/* A session's life, and what it does on each memo. */
#include "engine/spread/session.h"

#include "base/util.h"

#include <math.h>
#include <stdlib.h>

static void destroy(yk_session *session)
{
    for (int i = 0; session->stations && i < session->graph->node_count; i++) {
        yk_station *station = &session->stations[i];
        for (yk_consignment *left; (left = station->oldest); free(left))
            station->oldest = left->next;
        yk_parcels_destroy(session, station);
        free(station->done);
        free(station->sole);
    }
    YK_EACH_NODE (node, session->graph) {
        node->index_varies = false;
        atomic_store(&node->index_read, false);
    }
    YK_EACH_CROSSING (crossing, session) {
        crossing->edge->crossing = NULL;
        crossing->link->crosses = crossing->link->full = false;
    }
    for (int rank = 0; session->partners && rank < session->size; rank++) {
        yk_memos_clear(&session->partners[rank].outbox);
        yk_memos_clear(&session->partners[rank].draft);
    }
    yk_memos_clear(&session->orders);
    yk_memos_clear(&session->verdicts);
    pthread_cond_destroy(&session->news);
    session->graph->session = NULL;
    free(session->tables);
    free(session->stations);
    free(session->partners);
    free(session->members);
    free(session);
}

yk_status yk_session_create(yk_graph *graph, yk_session **session)
{
    yk_cluster *cluster = yk_runtime_cluster(graph->runtime);
    const size_t size = (size_t)yk_cluster_size(cluster);
    yk_session *made = yk_calloc(1, sizeof *made);
    if (!made)
        return YK_ENOMEM;
    *made = (yk_session){.graph = graph,
                         .cluster = cluster,
                         .rank = yk_cluster_rank(cluster),
                         .size = (int)size,
                         .partners = yk_calloc(size, sizeof *made->partners),
                         .members = yk_calloc(size, sizeof *made->members),
                         .stations = yk_calloc((size_t)graph->node_count, sizeof *made->stations),
                         .alarm = INFINITY};
    pthread_cond_init(&made->news, NULL);
    const yk_status status =
        made->partners && made->members && made->stations ? yk_office_create(made) : YK_ENOMEM;
    if (status != YK_OK) {
        destroy(made);
        return status;
    }
    YK_EACH_NODE (node, graph)
        made->stations[node->id].node = node;
    *session = graph->session = made;
    return YK_OK;
}

yk_status yk_session_end(yk_session *session)
{
    yk_graph *graph = session->graph;
    yk_office_destroy(session);
    destroy(session);
    return yk_round_conclude(graph);
}

bool yk_session_had_room(const yk_session *session, size_t room)
{
    return room <= session->room_at_start;
}

void yk_session_fail(yk_session *session, yk_status status)
{
    if (status == YK_OK)
        return;
    yk_dispatch_stop(session->graph, status, YK_EVERY_ORIGIN);
    pthread_cond_broadcast(&session->news);
}

void yk_session_break(yk_session *session, yk_status status)
{
    if (status == YK_OK || session->broken)
        return;
    session->broken = true;
    session->breach = status;
    session->breach_text = yk_error_save();
    yk_session_fail(session, status);
    yk_office_wake(session);
}

static bool is_work(yk_slip slip)
{
    return slip.kind >= YK_MEMO_LEASE && slip.kind <= YK_MEMO_REST;
}

void yk_session_post(yk_session *session, int to, yk_slip slip, yk_block *block)
{
    yk_memos *outbox = &session->partners[to].outbox;
    const bool was_empty = !outbox->first;
    const yk_status status = yk_memos_add(outbox, slip, block);
    if (status == YK_OK)
        outbox->last->from = session->rank;
    yk_session_break(session, status);
    session->sent += is_work(slip);
    if (was_empty && to != session->rank)
        yk_office_wake(session);
}

void yk_session_post_others(yk_session *session, yk_slip slip)
{
    for (int member = 0; member < session->member_count; member++) {
        if (session->members[member] != session->rank)
            yk_session_post(session, session->members[member], slip, NULL);
    }
}

void yk_session_post_all(yk_session *session, yk_slip slip)
{
    if (session->mesh)
        yk_session_post_others(session, slip);
    yk_session_post(session, session->rank, slip, NULL);
}

void yk_session_open(yk_session *session)
{
    yk_flow *flow = &session->graph->flow;
    flow->shared = true;
    YK_EACH_STATION (station, session) {
        yk_stage *stage = &station->node->stage;
        if (station->post == YK_POST_LEASED)
            yk_stage_lease(stage);
        if (station->post == YK_POST_COPIES)
            yk_stage_confine(stage, session->partners[session->rank].member, session->member_count);
        if (station->post == YK_POST_HOME && session->rank > 0)
            yk_stage_resume(stage, 0, true);
    }
    session->open = true;
    session->room_at_start = yk_memory_available(session->graph->runtime->memory);
    if (session->start)
        yk_cut_apply(session, session->start);
    yk_memos_clear(&session->orders);
    yk_session_post(session, 0, (yk_slip){.kind = YK_MEMO_READY}, NULL);
    yk_office_open(session);
    if (session->graph->status != YK_OK)
        yk_flow_stop(flow);
}

void yk_session_halt(yk_session *session, int64_t origin)
{
    if (session->halting && session->halt_origin <= origin)
        return;
    session->halting = true;
    session->halt_origin = origin;
    YK_EACH_CROSSING (crossing, session)
        crossing->link->full = false;
    if (session->rank == 0)
        yk_session_post_others(session, (yk_slip){.kind = YK_MEMO_HALT, .origin = origin});
}

/* An earlier split may have an error of its own, which is the one to report. */
static void stop_if_through(yk_session *session)
{
    if (yk_flow_is_over(&session->graph->flow))
        return;
    YK_EACH_STATION (source, session) {
        for (const yk_consignment *lease = source->oldest; lease; lease = lease->next) {
            if (source->post == YK_POST_LEASED && lease->live > 0 &&
                lease->first < session->halt_origin)
                return;
        }
    }
    yk_dispatch_stop(session->graph, YK_FAIL(YK_ECANCELLED, "cancelled by another rank"),
                     session->halt_origin);
}

bool yk_session_awaits_reports(const yk_session *session)
{
    for (int member = 1; member < session->member_count; member++) {
        const yk_partner *partner = &session->partners[session->members[member]];
        if (!partner->reported && !partner->lost &&
            (session->mesh || (session->halting && partner->ready)))
            return true;
    }
    return false;
}

void yk_session_lose(yk_session *session, int rank)
{
    yk_partner *partner = &session->partners[rank];
    if (session->rank > 0 || partner->lost)
        return;
    const bool needed = yk_session_awaits_reports(session) || session->cut_phase != YK_CUT_NONE;
    partner->lost = true;
    partner->leases = 0;
    pthread_cond_broadcast(&session->news);
    if (session->mesh && needed) {
        session->lost = rank;
        yk_session_halt(session, YK_EVERY_ORIGIN);
    } else if (!session->mesh && session->open) {
        YK_EACH_STATION (source, session) {
            if (source->post == YK_POST_LEASED)
                yk_lessor_lose(source->node->lessor, rank);
        }
        session->grants_due = true;
    }
}

static void read_work(yk_session *session, const yk_memo *memo)
{
    const yk_slip *slip = &memo->slip;
    if (slip->kind == YK_MEMO_LEASE) {
        yk_leasing_take(session, slip);
    } else if (slip->kind == YK_MEMO_DRY) {
        yk_stage_end_leases(&session->stations[slip->node].node->stage);
    } else if (slip->kind == YK_MEMO_REST) {
        yk_loop_rest(&session->stations[slip->node].node->stage);
    } else if (slip->kind == YK_MEMO_CLOSE) {
        yk_crossing *crossing = &session->crossings[slip->slot];
        if (--crossing->closes_due == 0)
            yk_link_close(&crossing->from->stage, crossing->link);
    } else if (slip->kind == YK_MEMO_CREDIT) {
        yk_crossing_credit(&session->crossings[slip->slot], memo->from, (size_t)slip->index);
    } else if (slip->kind == YK_MEMO_PROBE) {
        yk_poll_find(session, slip->node)->asked = true;
    } else if (slip->kind == YK_MEMO_ANSWER) {
        yk_poll *poll = yk_poll_find(session, slip->node);
        poll->answers_due--;
        poll->sent += slip->first;
        poll->received += slip->end;
    } else if (slip->kind == YK_MEMO_SAVE) {
        yk_cut_begin(session, slip->slot);
    }
}

static void read_verdict(yk_session *session, yk_memo *memo)
{
    const yk_slip slip = memo->slip;
    session->partners[memo->from].reported |= slip.kind == YK_MEMO_REPORT;
    if (slip.kind == YK_MEMO_SAVED) {
        session->saves_due--;
        yk_office_wake(session);
    }
    if (slip.kind == YK_MEMO_END)
        yk_session_halt(session, YK_EVERY_ORIGIN);
    else if (slip.slot != YK_OK)
        yk_session_halt(session, slip.origin);
    if (slip.kind == YK_MEMO_END || slip.slot != YK_OK)
        yk_memos_append(&session->verdicts, memo);
    else
        yk_memo_free(memo);
    pthread_cond_broadcast(&session->news);
}

static bool is_working(const yk_session *session)
{
    return session->open && !session->halting && session->graph->status == YK_OK;
}

void yk_session_read(yk_session *session, yk_memo *memo)
{
    const yk_memo_kind kind = memo->slip.kind;
    session->received += is_work(memo->slip);
    if (kind < YK_MEMO_SHAPE) {
        yk_memos_append(
            session->rank == 0 ? &session->partners[memo->from].draft : &session->orders, memo);
    } else if (kind >= YK_MEMO_SAVED) {
        read_verdict(session, memo);
    } else if (is_working(session) && kind >= YK_MEMO_ITEM && kind <= YK_MEMO_MARK) {
        yk_parcels_receive(session, memo);
    } else {
        if (kind == YK_MEMO_HALT)
            yk_session_halt(session, memo->slip.origin);
        else if (kind == YK_MEMO_READY)
            session->partners[memo->from].ready = session->grants_due = true;
        else if (is_working(session))
            read_work(session, memo);
        yk_memo_free(memo);
    }
}

/* Polls count on this rank's memos to itself having been read. */
bool yk_session_advance(yk_session *session)
{
    yk_memos *own = &session->partners[session->rank].outbox;
    if (own->first) {
        for (yk_memo *memo; (memo = yk_memos_take(own));)
            yk_session_read(session, memo);
        session->graph->runtime->schedule.changes++;
        return true;
    }
    if (session->halting && session->graph->status == YK_OK)
        stop_if_through(session);
    if (!is_working(session))
        return false;
    yk_crossings_advance(session);
    if (session->rank == 0) {
        yk_leasing_advance(session);
        yk_cut_consider(session);
    }
    if (!own->first)
        yk_polls_advance(session);
    return own->first != NULL;
}
