/* Queues the leader's orders, and follows them on the caller's thread. */
#include "patterns/leases/worker.h"

#include "base/clock.h"
#include "base/thread.h"
#include "cluster/cluster.h"
#include "io/window.h"
#include "patterns/leases/bundle.h"

#include <stdlib.h>

#define LOOK_UP 0.05      /* seconds between looks at whether the job has failed */
#define LONGEST_POOL 30.0 /* seconds of work that a lost rank can take with it */

enum {
    BUNDLE_BYTES = 512 << 10,
    BUNDLES_IN_A_BUDGET = 256
};

struct yk_order_slip {
    yk_order_slip *next;
    uint64_t tag;
    yk_block *block;
    yk_units run;
    int to;
};

void yk_worker_open(yk_worker *worker, yk_runtime *runtime, const yk_leased_job *job,
                    yk_teller *tell, void *context)
{
    *worker = (yk_worker){.runtime = runtime,
                          .job = job,
                          .lease = {.tell = tell,
                                    .context = context,
                                    .memory = yk_runtime_memory(runtime),
                                    .lock = PTHREAD_MUTEX_INITIALIZER},
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    yk_cond_init(&worker->posted);
}

yk_status yk_worker_equip(yk_worker *worker)
{
    yk_lease *lease = &worker->lease;
    lease->room = (size_t)yk_min(BUNDLE_BYTES,
                                 (int64_t)(yk_memory_limit(lease->memory) / BUNDLES_IN_A_BUDGET));
    return yk_memory_alloc(lease->memory, lease->room, "results to send", &lease->bundle);
}

static void drop_header(yk_worker *worker)
{
    if (worker->header)
        yk_block_unpin(worker->header);
    yk_block_release(worker->header);
    worker->header = NULL;
    worker->begun = false;
    worker->lease.bundled = 0;
}

static void discard(yk_order_slip *order)
{
    yk_block_release(order->block);
    free(order);
}

static yk_order_slip *pop(yk_slips *slips)
{
    yk_order_slip *order = slips->first;
    slips->first = order->next;
    return order;
}

void yk_worker_close(yk_worker *worker)
{
    drop_header(worker);
    while (worker->orders.first)
        discard(pop(&worker->orders));
    while (worker->tidings.first)
        discard(pop(&worker->tidings));
    yk_memory_free(worker->lease.memory, worker->lease.bundle);
    pthread_cond_destroy(&worker->posted);
}

static bool is_lease(uint64_t tag)
{
    return yk_tag_word(tag) >= YK_WORD_LEASES && yk_tag_word(tag) <= YK_WORD_RELAYED;
}

static yk_status append(yk_worker *worker, yk_order_slip given)
{
    yk_order_slip *order = yk_calloc(1, sizeof *order);
    if (!order)
        return YK_ENOMEM;
    *order = given;
    if (order->block)
        yk_block_retain(order->block);
    yk_slips *slips =
        yk_tag_word(order->tag) == YK_WORD_TIDINGS ? &worker->tidings : &worker->orders;
    *(slips->first ? &slips->last->next : &slips->first) = order;
    slips->last = order;
    worker->leases_waiting += is_lease(order->tag);
    return YK_OK;
}

yk_status yk_worker_post(yk_worker *worker, uint64_t tag, yk_block *block, const void *data,
                         size_t bytes)
{
    if (yk_tag_word(tag) == YK_WORD_COLLECT) {
        worker->asked = yk_tag_round(tag);
        return YK_OK;
    }
    if (yk_tag_word(tag) == YK_WORD_OVER)
        worker->lease.over = yk_tag_round(tag);
    const int to = yk_tag_word(tag) == YK_WORD_PASS ? *(const int *)data : 0;
    pthread_mutex_lock(&worker->lock);
    yk_status status = is_lease(tag)
                           ? YK_OK
                           : append(worker, (yk_order_slip){.tag = tag, .block = block, .to = to});
    for (size_t i = 0; is_lease(tag) && status == YK_OK && i < bytes / sizeof(yk_units); i++)
        status = append(worker, (yk_order_slip){.tag = tag, .run = ((const yk_units *)data)[i]});
    worker->end_lost |= status != YK_OK && yk_tag_word(tag) == YK_WORD_OVER;
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_signal(&worker->posted);
    return status;
}

yk_status yk_tidings_hand_down(const yk_cluster *cluster, yk_channel *channel, yk_block *block)
{
    const int64_t first = (int64_t)yk_cluster_rank(cluster) * YK_BRANCHES + 1;
    for (int64_t to = first; to < yk_min(first + YK_BRANCHES, yk_cluster_size(cluster)); to++)
        YK_TRY(yk_channel_send_block(channel, (int)to, yk_tag(YK_WORD_TIDINGS, 0), block));
    return YK_OK;
}

/* A herald holds the later orders up until its tidings have come. It needs the lock. */
static yk_order_slip *next_order(yk_worker *worker)
{
    const yk_order_slip *first = worker->orders.first;
    if (first && yk_tag_word(first->tag) != YK_WORD_HERALD) {
        worker->leases_waiting -= is_lease(first->tag);
        return pop(&worker->orders);
    }
    if (!first || !worker->tidings.first)
        return NULL;
    discard(pop(&worker->orders));
    return pop(&worker->tidings);
}

static yk_status look(yk_worker *worker, bool waits, yk_order_slip **order)
{
    YK_TRY(yk_cluster_check(yk_runtime_cluster(worker->runtime)));
    YK_TRY(yk_runtime_check(worker->runtime));
    pthread_mutex_lock(&worker->lock);
    *order = next_order(worker);
    const bool stranded = !*order && worker->end_lost;
    if (!*order && waits && !stranded)
        yk_cond_wait(&worker->posted, &worker->lock, LOOK_UP);
    pthread_mutex_unlock(&worker->lock);
    return stranded ? YK_FAIL(YK_ENOMEM, "out of memory at the end of a round") : YK_OK;
}

static yk_status take(yk_worker *worker, yk_order_slip **order)
{
    YK_TRY(look(worker, false, order));
    if (*order)
        return YK_OK;
    yk_cluster *cluster = worker->job->local ? NULL : yk_runtime_cluster(worker->runtime);
    yk_status status = YK_OK;
    yk_cluster_await(cluster, true);
    while (status == YK_OK && !*order)
        status = look(worker, true, order);
    yk_cluster_await(cluster, false);
    return status;
}

static yk_status begin(yk_worker *worker)
{
    const yk_leased_job *job = worker->job;
    const size_t bytes = worker->header ? yk_block_describe(worker->header)->bytes : 0;
    worker->begun = true;
    worker->pooled_since = yk_clock_seconds();
    return job->begin ? job->begin(job->context, bytes ? worker->header_data : NULL, bytes) : YK_OK;
}

static bool should_collect(yk_worker *worker, yk_word word, double now)
{
    pthread_mutex_lock(&worker->lock);
    const bool idle = worker->leases_waiting == 0 && word != YK_WORD_RELAYED;
    pthread_mutex_unlock(&worker->lock);
    const bool asked = atomic_exchange(&worker->asked, 0) == worker->lease.round;
    return idle || asked || now - worker->pooled_since > LONGEST_POOL;
}

/* A file that changed is also the likelier cause of bad input. Rank 0 looks at its own only once,
 * before it publishes. */
static yk_status check_files(const yk_worker *worker, yk_status status)
{
    if ((status == YK_OK || status == YK_EINPUT) &&
        yk_cluster_rank(yk_runtime_cluster(worker->runtime)) > 0)
        YK_TRY(yk_window_check_mapped());
    return status;
}

/* Bad input is the leader's to report, since an earlier unit may have some too. */
static yk_status work(yk_worker *worker, yk_units run, yk_word kind)
{
    const bool pooled = kind != YK_WORD_LEASES;
    const yk_leased_job *job = worker->job;
    yk_lease *lease = &worker->lease;
    if (lease->over >= lease->round)
        return YK_OK;
    yk_status status = worker->begun ? YK_OK : begin(worker);
    const double start = yk_clock_seconds();
    lease->next_share = start + YK_SHARE_GAP;
    if (status == YK_OK)
        status = job->work(job->context, lease, run.first, run.count);
    status = check_files(worker, status);
    const double end = yk_clock_seconds();
    const bool hands_in = status != YK_OK || !pooled || should_collect(worker, kind, end);
    if (status == YK_OK && pooled && hands_in) {
        worker->pooled_since = end;
        status = job->collect(job->context, lease);
    }
    if (lease->over >= lease->round)
        return YK_OK;
    if (status != YK_OK && status != YK_EINPUT)
        return status;
    worker->begun = status == YK_OK;
    yk_outcome_word word;
    const size_t bytes = yk_outcome_word_fill(&word, status, end - start);
    YK_TRY(yk_lease_flush(lease));
    return yk_lease_tell(lease, hands_in ? YK_WORD_RESULT : YK_WORD_WORKED, &word, bytes);
}

static bool is_present(const yk_worker *worker, const yk_order_slip *order)
{
    const yk_lease *lease = &worker->lease;
    return yk_tag_round(order->tag) == lease->round && lease->over < lease->round;
}

static yk_status pass(yk_worker *worker, int to)
{
    yk_lease *lease = &worker->lease;
    lease->to = to;
    worker->pooled_since = yk_clock_seconds();
    yk_status status = worker->job->collect(worker->job->context, lease);
    if (status == YK_OK)
        status = yk_lease_flush(lease);
    if (status == YK_OK)
        status = yk_lease_tell(lease, YK_WORD_PASSED, NULL, 0);
    lease->to = 0;
    return lease->over >= lease->round ? YK_OK : status;
}

static yk_status take_header(yk_worker *worker, const yk_order_slip *order)
{
    drop_header(worker);
    worker->lease.round = yk_tag_round(order->tag);
    if (!order->block)
        return YK_OK;
    YK_TRY(yk_block_pin(order->block, &worker->header_data));
    worker->header = yk_block_retain(order->block);
    return YK_OK;
}

static yk_status hear(const yk_worker *worker, const yk_order_slip *order)
{
    const yk_leased_job *job = worker->job;
    const void *data = NULL;
    if (order->block)
        YK_TRY(yk_block_pin(order->block, &data));
    const size_t bytes = order->block ? yk_block_describe(order->block)->bytes : 0;
    const yk_status status = job->hear ? job->hear(job->context, data, bytes) : YK_OK;
    if (order->block)
        yk_block_unpin(order->block);
    return status;
}

static yk_status follow(yk_worker *worker, const yk_order_slip *order)
{
    switch (yk_tag_word(order->tag)) {
    case YK_WORD_HEADER:
        return take_header(worker, order);
    case YK_WORD_NEWS:
    case YK_WORD_TIDINGS:
        drop_header(worker);
        return hear(worker, order);
    case YK_WORD_PASS:
        return is_present(worker, order) ? pass(worker, order->to) : YK_OK;
    case YK_WORD_PARTS:
        return is_present(worker, order)
                   ? yk_bundle_use(order->block, worker->job->merge, worker->job->context)
                   : YK_OK;
    case YK_WORD_PASSED:
        return is_present(worker, order) ? yk_lease_tell(&worker->lease, YK_WORD_MERGED, NULL, 0)
                                         : YK_OK;
    case YK_WORD_OVER:
        drop_header(worker);
        return yk_lease_tell(&worker->lease, YK_WORD_CAUGHT_UP, NULL, 0);
    default:
        return work(worker, order->run, yk_tag_word(order->tag));
    }
}

static yk_status outcome_of(yk_block *block)
{
    const void *data;
    YK_TRY(yk_block_pin(block, &data));
    const yk_status status = yk_outcome_word_read(data);
    if (status != YK_OK)
        yk_cluster_note_relayed();
    yk_block_unpin(block);
    return status;
}

yk_status yk_worker_serve(yk_worker *worker, bool one_round)
{
    for (;;) {
        yk_order_slip *order;
        YK_TRY(take(worker, &order));
        const yk_word word = yk_tag_word(order->tag);
        const yk_status status =
            word == YK_WORD_END ? outcome_of(order->block) : follow(worker, order);
        discard(order);
        if (status != YK_OK && word != YK_WORD_END && !one_round)
            return yk_cluster_fail(yk_runtime_cluster(worker->runtime), status);
        if (status != YK_OK || word == YK_WORD_END || (one_round && word == YK_WORD_OVER))
            return status;
    }
}
