/* Starts a leased job in this rank's role: as a worker, as the leader, or alone. */
#include "patterns/leases/leader.h"

#include <inttypes.h>

struct yk_leases {
    yk_runtime *runtime;
    const yk_leased_job *job;
    yk_leader *leader; /* NULL when alone */
};

/* A round on one rank without a checkpoint. */
typedef struct solo {
    yk_runtime *runtime;
    const yk_leased_round *round;
    yk_units run;
    pthread_mutex_t lock;
    int64_t reported;
} solo;

static yk_status hear_alone(void *context, int to, uint64_t tag, yk_block *block, const void *data,
                            size_t bytes)
{
    (void)to, (void)block;
    solo *s = context;
    yk_status status = YK_OK;
    pthread_mutex_lock(&s->lock);
    if (yk_tag_word(tag) == YK_WORD_PARTS)
        status = s->round->absorb(s->round->context, data, bytes);
    else
        yk_round_report(s->runtime, s->round,
                        (double)s->run.first + *(const double *)data * (double)s->run.count,
                        &s->reported);
    pthread_mutex_unlock(&s->lock);
    return status;
}

static yk_status run_alone(const yk_leases *leases, const yk_leased_round *round)
{
    const yk_leased_job *job = leases->job;
    solo s = {.runtime = leases->runtime, .round = round, .lock = PTHREAD_MUTEX_INITIALIZER};
    yk_lease lease = {.tell = hear_alone, .context = &s, .round = 1};
    const int64_t units = round->only ? round->only_count : round->units;
    const int64_t most = round->only ? 1 : round->most_units > 0 ? round->most_units : units;
    if (units == 0)
        return YK_OK;
    if (job->begin)
        YK_TRY(job->begin(job->context, round->header, round->header_bytes));
    for (int64_t done = 0; done < units; done += s.run.count) {
        s.run = (yk_units){round->only ? round->only[done] : done, yk_min(most, units - done)};
        YK_TRY(job->work(job->context, &lease, s.run.first, s.run.count));
        yk_round_report(s.runtime, round, (double)(s.run.first + s.run.count), &s.reported);
    }
    return round->pooled ? job->collect(job->context, &lease) : YK_OK;
}

static yk_status check_round(const yk_leased_job *job, const yk_leased_round *round)
{
    if (!round->absorb || (round->pooled && !job->collect))
        return YK_FAIL(YK_EINVAL, "%s: a round needs `absorb`, and a pooled one `collect`",
                       job->name);
    if (round->pooled && round->ordered)
        return YK_FAIL(YK_EINVAL, "%s: a round cannot be both pooled and ordered", job->name);
    if (round->relayed && !(round->pooled && job->merge))
        return YK_FAIL(YK_EINVAL, "%s: a relayed round must be pooled, and needs `merge`",
                       job->name);
    if (round->units < 0 || round->units > INT32_MAX)
        return YK_FAIL(YK_EINVAL, "%s: a round cannot have %" PRId64 " units; the most is %d",
                       job->name, round->units, INT32_MAX);
    if (round->dataset && round->unit_rows < 1)
        return YK_FAIL(YK_EINVAL, "%s: a round with a data set needs `unit_rows`", job->name);
    if (round->holders && (round->dataset || round->cached))
        return YK_FAIL(YK_EINVAL, "%s: a round with `holders` cannot have a data set, or be cached",
                       job->name);
    for (int64_t i = 0; round->only && i < round->only_count; i++) {
        if (round->only[i] <= (i ? round->only[i - 1] : -1) || round->only[i] >= round->units)
            return YK_FAIL(YK_EINVAL,
                           "%s: a round's `only` must ascend, from 0 to below its %" PRId64
                           " units",
                           job->name, round->units);
    }
    return YK_OK;
}

yk_status yk_leases_round(yk_leases *leases, const yk_leased_round *round)
{
    yk_leased_round own = {0};
    YK_TRY(yk_options_copy(&own, sizeof own, round));
    own.name = own.name ? own.name : leases->job->name;
    YK_TRY(check_round(leases->job, &own));
    return leases->leader ? yk_leader_round(leases->leader, &own) : run_alone(leases, &own);
}

yk_status yk_leases_announce(yk_leases *leases, const void *news, size_t bytes)
{
    return leases->leader ? yk_leader_announce(leases->leader, YK_WORD_NEWS, news, bytes) : YK_OK;
}

static yk_status lead(yk_runtime *runtime, const yk_leased_job *job)
{
    yk_leader leader;
    yk_status status = yk_leader_open(&leader, runtime, job);
    if (status == YK_OK)
        status = job->lead(job->context, &(yk_leases){runtime, job, &leader});
    if (status == YK_OK)
        status = yk_results_finish(&leader.results);
    return yk_leader_close(&leader, status);
}

typedef struct follower {
    yk_worker worker;
    yk_channel *channel;
} follower;

static yk_status take_order(void *context, const yk_message *message, yk_block **reply)
{
    (void)reply;
    follower *self = context;
    if (message->kind != YK_MESSAGE_DATA)
        return YK_OK;
    if (yk_tag_word(message->tag) == YK_WORD_TIDINGS)
        YK_TRY(yk_tidings_hand_down(yk_runtime_cluster(self->worker.runtime), self->channel,
                                    message->block));
    return yk_worker_post(&self->worker, message->tag, message->block, message->data,
                          message->bytes);
}

static yk_status tell(void *context, int to, uint64_t tag, yk_block *block, const void *data,
                      size_t bytes)
{
    yk_channel *channel = ((const follower *)context)->channel;
    return block ? yk_channel_send_block(channel, to, tag, block)
                 : yk_channel_send(channel, to, tag, data, bytes);
}

/* The window lets a worker go on while its last result leaves. */
static yk_status follow(yk_runtime *runtime, const yk_leased_job *job)
{
    follower self = {0};
    yk_worker_open(&self.worker, runtime, job, tell, &self);
    yk_channel_options options = YK_CHANNEL_OPTIONS;
    options.name = "leases";
    options.window = yk_memory_limit(yk_runtime_memory(runtime)) / 32;
    options.serve = take_order;
    options.context = &self;
    yk_status status = yk_channel_open(yk_runtime_cluster(runtime), &options, &self.channel);
    if (status == YK_OK)
        status = yk_cluster_fail(yk_runtime_cluster(runtime), yk_worker_equip(&self.worker));
    if (status == YK_OK)
        status = yk_worker_serve(&self.worker, false);
    yk_outcome_word end;
    yk_outcome_word_fill(&end, status, 0);
    yk_channel_close(self.channel);
    yk_worker_close(&self.worker);
    return yk_outcome_word_read(&end);
}

yk_status yk_leases_run(yk_runtime *runtime, const yk_leased_job *job)
{
    yk_leased_job own = {0};
    YK_TRY(yk_options_copy(&own, sizeof own, job));
    own.name = own.name ? own.name : "the job";
    if (!own.lead || !own.work)
        return YK_FAIL(YK_EINVAL, "%s: a leased job needs `lead` and `work`", own.name);
    const yk_cluster *cluster = own.local ? NULL : yk_runtime_cluster(runtime);
    if (yk_cluster_rank(cluster) > 0)
        return follow(runtime, &own);
    if (yk_cluster_size(cluster) > 1 || own.journal)
        return lead(runtime, &own);
    return own.lead(own.context, &(yk_leases){.runtime = runtime, .job = &own});
}
