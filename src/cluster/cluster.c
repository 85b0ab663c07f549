/* A cluster's life: forming it over a carrier, what it knows of its ranks, and ending it together.
 */
#include "cluster/state.h"

#include "base/clock.h"
#include "base/setting.h"
#include "base/thread.h"
#include "data/budget.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum {
    DEFAULT_TIMEOUT = 60,
    LONGEST_TIMEOUT = 1000 * 1000 * 1000,
    ASIDE_BYTES = 1 << 30,
    /* What all the senders together may have waiting on a track, within bounds for each. */
    TRACK_CREDIT = 4 << 20,
    LEAST_CREDIT = 64 << 10,
    MOST_CREDIT = 512 << 10
};

yk_status yk_cluster_choose_timeout(double given, double *timeout)
{
    const char *setting = yk_setting("YOKE_CLUSTER_TIMEOUT");
    char *end = NULL;
    if (given == 0)
        given = setting ? strtod(setting, &end) : DEFAULT_TIMEOUT;
    if (!(given > 0) || (end && *end))
        return YK_FAIL(YK_EINVAL, "%s must be a number of seconds above 0",
                       end ? "YOKE_CLUSTER_TIMEOUT" : "a cluster's timeout");
    *timeout = given < LONGEST_TIMEOUT ? given : LONGEST_TIMEOUT;
    return YK_OK;
}

static void free_cluster(yk_cluster *cluster)
{
    while (cluster->channels) /* those that were written to and never opened */
        yk_channel_close(cluster->channels);
    for (yk_packet *next; cluster->first_out; cluster->first_out = next) {
        next = cluster->first_out->next;
        free(cluster->first_out);
    }
    for (int rank = 0; rank < cluster->size; rank++)
        free(cluster->peers[rank].history.series);
    for (yk_failure *next; cluster->failures; cluster->failures = next) {
        next = cluster->failures->next;
        free(cluster->failures);
    }
    yk_memory_destroy(cluster->aside);
    pthread_cond_destroy(&cluster->changed);
    pthread_cond_destroy(&cluster->work);
    pthread_cond_destroy(&cluster->posted);
    pthread_mutex_destroy(&cluster->lock);
    free(cluster->confined);
    free(cluster->losses);
    free(cluster);
}

static yk_status start(yk_cluster *cluster, const yk_cluster_options *options)
{
    cluster->options = *options;
    YK_TRY(yk_cluster_choose_timeout(options->timeout, &cluster->options.timeout));
    cluster->carrier->patience = fmax(cluster->carrier->patience, cluster->options.timeout);
    for (int rank = 0; rank < cluster->size; rank++) {
        (void)snprintf(cluster->peers[rank].host, YK_HOST_BYTES, "an unknown host");
        cluster->peers[rank].watched = (rank == 0) != (cluster->rank == 0);
    }
    char *host = cluster->peers[cluster->rank].host;
    if (cluster->carrier->host)
        (void)snprintf(host, YK_HOST_BYTES, "%s", cluster->carrier->host);
    else
        (void)gethostname(host, YK_HOST_BYTES - 1);
    cluster->losses = yk_calloc((size_t)cluster->size, sizeof *cluster->losses);
    if (!cluster->losses)
        return YK_ENOMEM;
    YK_TRY(yk_memory_create(ASIDE_BYTES, NULL, 1, &cluster->aside));
    if (!yk_thread_start(&cluster->pump, yk_pump_run, cluster))
        return YK_FAIL(YK_ENOMEM, "could not start the cluster's thread");
    return YK_OK;
}

yk_status yk_cluster_form(yk_carrier *carrier, const yk_cluster_options *options,
                          yk_cluster **cluster)
{
    yk_cluster *made = yk_calloc(1, sizeof *made + (size_t)carrier->size * sizeof(yk_peer));
    if (!made) {
        carrier->close(carrier, false);
        return YK_ENOMEM;
    }
    made->carrier = carrier;
    made->rank = carrier->rank;
    made->size = carrier->size;
    made->credit = (size_t)yk_clamp(TRACK_CREDIT / carrier->size, LEAST_CREDIT, MOST_CREDIT);
    pthread_mutex_init(&made->lock, NULL);
    yk_cond_init(&made->work);
    yk_cond_init(&made->posted);
    yk_cond_init(&made->changed);
    const yk_status status = start(made, options);
    if (status != YK_OK) {
        free_cluster(made);
        carrier->close(carrier, false);
        return status;
    }
    *cluster = made;
    return yk_roster_exchange(made);
}

yk_status yk_cluster_join(const yk_cluster_options *options, yk_cluster **cluster)
{
    yk_cluster *made = NULL;
    const yk_status status = yk_cluster_enter(options, &made);
    if (status != YK_OK)
        return yk_cluster_leave(made, status);
    *cluster = made;
    return YK_OK;
}

/* After a failure workers are not told, since they might hear of it before they hear its cause. */
static void say_goodbye(yk_cluster *cluster)
{
    cluster->leaving = true;
    for (int rank = 0; rank < cluster->size; rank++) {
        if (cluster->peers[rank].watched && (rank == 0 || cluster->whole.status == YK_OK))
            yk_health_say_goodbye(cluster, rank);
    }
}

static bool all_have_left(const yk_cluster *cluster)
{
    for (int rank = 1; rank < cluster->size; rank++) {
        if (!cluster->peers[rank].left && !cluster->peers[rank].lost)
            return false;
    }
    return true;
}

/* A rank may be stuck where no failure reaches it, such as in a read. */
static bool must_wait(const yk_cluster *cluster)
{
    const double patience = cluster->options.timeout * (cluster->rank == 0 ? 0.5 : 1);
    if (cluster->whole.status != YK_OK && yk_clock_seconds() > cluster->failed_at + patience)
        return false;
    return cluster->rank == 0 ? !cluster->broken && !all_have_left(cluster)
                              : !cluster->orphaned && !cluster->ended;
}

yk_status yk_cluster_conclude(yk_cluster *cluster, yk_status status)
{
    const char *job = yk_current_job;
    yk_current_job = NULL;
    (void)yk_cluster_fail(cluster, status);
    yk_current_job = job;
    pthread_mutex_lock(&cluster->lock);
    say_goodbye(cluster);
    while (must_wait(cluster))
        yk_cond_wait(&cluster->changed, &cluster->lock, cluster->options.timeout / 16);
    if (cluster->rank == 0) {
        cluster->together = !cluster->broken && all_have_left(cluster);
        cluster->ended = true;
    }
    status = yk_health_check(cluster, 0);
    pthread_mutex_unlock(&cluster->lock);
    return status;
}

void yk_cluster_destroy(yk_cluster *cluster)
{
    pthread_mutex_lock(&cluster->lock);
    const yk_frame end = {.kind = YK_FRAME_END, .amount = cluster->together};
    for (int rank = 1; cluster->rank == 0 && rank < cluster->size; rank++)
        yk_pump_post(cluster, rank, &end, NULL, 0);
    cluster->stopping = true;
    pthread_cond_signal(&cluster->work);
    pthread_mutex_unlock(&cluster->lock);
    pthread_join(cluster->pump, NULL);
    cluster->carrier->close(cluster->carrier, cluster->together && cluster->loss_count == 0);
    free_cluster(cluster);
}

yk_status yk_cluster_leave(yk_cluster *cluster, yk_status status)
{
    if (!cluster)
        return status;
    status = yk_cluster_conclude(cluster, status);
    yk_cluster_destroy(cluster);
    return status;
}

bool yk_cluster_ended_together(yk_cluster *cluster)
{
    pthread_mutex_lock(&cluster->lock);
    const bool together = cluster->together;
    pthread_mutex_unlock(&cluster->lock);
    return together;
}

bool yk_cluster_speaks(yk_cluster *cluster)
{
    pthread_mutex_lock(&cluster->lock);
    int speaker = cluster->orphaned;
    while (cluster->peers[speaker].lost)
        speaker++;
    pthread_mutex_unlock(&cluster->lock);
    return speaker == cluster->rank;
}

yk_status yk_cluster_attach(yk_cluster *cluster, yk_memory *memory, atomic_bool *cancelled)
{
    pthread_mutex_lock(&cluster->lock);
    const bool vacant = !cluster->memory;
    if (vacant) {
        cluster->memory = memory;
        cluster->cancelled = cancelled;
        *cancelled = cluster->whole.status != YK_OK;
    }
    pthread_mutex_unlock(&cluster->lock);
    return vacant ? YK_OK : YK_FAIL(YK_EINVAL, "the cluster has a runtime; destroy that one first");
}

void yk_cluster_detach(yk_cluster *cluster, const yk_memory *memory)
{
    pthread_mutex_lock(&cluster->lock);
    if (cluster->memory == memory) {
        cluster->memory = NULL;
        cluster->cancelled = NULL;
    }
    pthread_mutex_unlock(&cluster->lock);
}

yk_traffic yk_cluster_traffic(yk_cluster *cluster)
{
    pthread_mutex_lock(&cluster->lock);
    const yk_traffic traffic = cluster->traffic;
    pthread_mutex_unlock(&cluster->lock);
    return traffic;
}

int yk_cluster_rank(const yk_cluster *cluster)
{
    return cluster ? cluster->rank : 0;
}

int yk_cluster_size(const yk_cluster *cluster)
{
    return cluster ? cluster->size : 1;
}

const char *yk_cluster_host(const yk_cluster *cluster, int rank)
{
    return cluster && rank >= 0 && rank < cluster->size ? cluster->peers[rank].host : "localhost";
}

int yk_cluster_node(const yk_cluster *cluster, int rank)
{
    return cluster && rank >= 0 && rank < cluster->size ? cluster->peers[rank].share.node : 0;
}

bool yk_cluster_survives(const yk_cluster *cluster)
{
    return cluster && cluster->carrier->survives;
}

yk_status yk_cluster_confine(yk_cluster *cluster)
{
    pthread_mutex_lock(&cluster->lock);
    uint64_t *jobs = reallocarray(cluster->confined, cluster->confined_count + 1, sizeof *jobs);
    if (jobs) {
        jobs[cluster->confined_count++] = yk_job_key();
        cluster->confined = jobs;
    }
    pthread_mutex_unlock(&cluster->lock);
    return jobs ? YK_OK : YK_FAIL(YK_ENOMEM, "out of memory for a list of jobs");
}

bool yk_cluster_admits(yk_cluster *cluster)
{
    if (!cluster || !yk_current_job)
        return cluster != NULL;
    const uint64_t job = yk_job_key();
    bool admitted = true;
    pthread_mutex_lock(&cluster->lock);
    for (size_t i = 0; i < cluster->confined_count; i++)
        admitted &= cluster->confined[i] != job;
    pthread_mutex_unlock(&cluster->lock);
    return admitted;
}

yk_portion yk_cluster_portion(const yk_cluster *cluster)
{
    return cluster ? cluster->peers[cluster->rank].share
                   : (yk_portion){.neighbors = 1, .cpus = INT_MAX, .gpu_takers = 1};
}
