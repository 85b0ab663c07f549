/* The cluster's one thread: it moves packets to and from the carrier, and sleeps between polls. */
#include "cluster/state.h"

#include "base/clock.h"
#include "base/thread.h"

#include <math.h>
#include <sys/prctl.h>

/* MPI can only be polled. A nap is a share of the quiet so far, so an answer that was quick to come
 * is quick to be seen, and a long wait costs little. Each poll takes a core from a lane, unless a
 * thread idles for a message, or a large one waits to be accepted: then naps are far shorter. */
static const double nap_share = 0.5, idle_nap_share = 0.01;
static const double shortest_nap = 100e-6, shortest_idle_nap = 20e-6;
static const double longest_busy_nap = 200e-6, longest_nap = 2e-3;
static const double longest_dispatch = 300e-6;
static const double longest_flush = 2; /* for the last packets, at the end */

enum {
    SLACK_NANOSECONDS = 5000, /* of a nap; the usual is longer than the shortest */
    PACKETS_IN_A_ROW = 64,
    PATROLS_PER_TIMEOUT = 16
};

/* Once a packet has been lost, no channel's may follow it: a rank could hear that work is done, and
 * not its result. Only what tells of the ranks' health still passes. */
static bool is_for_channel(const void *frame_bytes)
{
    yk_frame frame;
    memcpy(&frame, frame_bytes, sizeof frame);
    return frame.kind < YK_FRAME_BEAT;
}

void yk_pump_post(yk_cluster *cluster, int to, const yk_frame *frame, const void *data,
                  size_t bytes)
{
    yk_peer *peer = &cluster->peers[to];
    if (peer->lost || (cluster->broken && is_for_channel(frame)))
        return;
    yk_packet *packet = yk_packet_create(to, sizeof *frame + bytes);
    if (!packet) {
        yk_error_set("out of memory: could not allocate a packet for rank %d", to);
        yk_health_break(cluster);
        return;
    }
    memcpy(packet->data, frame, sizeof *frame);
    if (bytes)
        memcpy(packet->data + sizeof *frame, data, bytes);
    *(cluster->first_out ? &cluster->last_out->next : &cluster->first_out) = packet;
    cluster->last_out = packet;
    cluster->traffic.sent += packet->bytes;
    peer->backlog += packet->bytes;
    peer->written = cluster->uptime;
    pthread_cond_signal(&cluster->work);
}

static bool post_all(yk_cluster *cluster)
{
    yk_packet *packet = cluster->first_out;
    if (!packet)
        return false;
    cluster->first_out = NULL;
    cluster->posting = true;
    pthread_mutex_unlock(&cluster->lock);
    for (yk_packet *next; packet; packet = next) {
        next = packet->next;
        if (cluster->carrier->trouble[0] && is_for_channel(packet->data))
            free(packet);
        else
            cluster->carrier->post(cluster->carrier, packet);
    }
    pthread_mutex_lock(&cluster->lock);
    cluster->posting = false;
    pthread_cond_broadcast(&cluster->posted);
    return true;
}

static void hear(yk_cluster *cluster, yk_packet *packet)
{
    yk_frame frame = {.track = YK_TRACKS};
    if (packet->bytes >= sizeof frame)
        memcpy(&frame, packet->data, sizeof frame);
    cluster->traffic.received += packet->bytes;
    yk_health_watch(cluster, packet->peer);
    cluster->peers[packet->peer].heard = cluster->uptime;
    if (frame.track >= YK_TRACKS || frame.kind > YK_FRAME_END) {
        yk_error_set("rank %d does not speak the protocol of Yoke " YK_VERSION
                     "; install the same version on every machine",
                     packet->peer);
        yk_health_break(cluster);
    } else if (frame.kind >= YK_FRAME_BEAT) {
        yk_health_hear(cluster, packet->peer, &frame, packet->data + sizeof frame,
                       packet->bytes - sizeof frame);
    } else if (!cluster->peers[packet->peer].lost && !cluster->carrier->trouble[0]) {
        yk_channel_hear(cluster, &frame, packet);
        return;
    }
    free(packet);
}

static yk_carrier_news poll_once(yk_cluster *cluster)
{
    yk_packet *packet = NULL;
    int dead = 0;
    pthread_mutex_unlock(&cluster->lock);
    const yk_carrier_news news = cluster->carrier->poll(cluster->carrier, &packet, &dead);
    pthread_mutex_lock(&cluster->lock);
    if (news == YK_CARRIER_PACKET)
        hear(cluster, packet);
    if (news == YK_CARRIER_DEATH)
        yk_health_note_death(cluster, dead);
    if (news == YK_CARRIER_BROKEN && !cluster->broken) {
        yk_error_set("MPI failed on rank %d: %s", cluster->rank, cluster->carrier->trouble);
        yk_health_break(cluster);
    }
    return news;
}

typedef struct pace {
    double now, active_at, patrolled_at, stop_by;
} pace;

static void keep_time(yk_cluster *cluster, pace *p)
{
    const double period = fmin(cluster->options.timeout / PATROLS_PER_TIMEOUT, 0.5);
    const double now = yk_clock_seconds();
    cluster->uptime += fmin(now - p->now, 2 * period);
    p->now = now;
    if (now - p->patrolled_at >= period && !cluster->stopping) {
        p->patrolled_at = now;
        yk_health_patrol(cluster);
    }
    if (cluster->stopping && p->stop_by == 0)
        p->stop_by = now + fmin(longest_flush, cluster->options.timeout / 4);
}

static double nap_of(const yk_cluster *cluster, const pace *p, yk_carrier_news news)
{
    const double quiet = p->now - p->active_at;
    const bool eager = cluster->idlers || cluster->uptime - cluster->announced_at < longest_nap;
    const double nap = eager ? fmax(quiet * idle_nap_share, shortest_idle_nap)
                             : fmax(quiet * nap_share, shortest_nap);
    return fmin(nap, news == YK_CARRIER_BUSY ? longest_busy_nap : longest_nap);
}

void yk_pump_await(yk_cluster *cluster, bool idles)
{
    cluster->idlers += idles ? 1 : -1;
    if (idles)
        pthread_cond_signal(&cluster->work);
}

void yk_cluster_await(yk_cluster *cluster, bool idles)
{
    if (!cluster)
        return;
    pthread_mutex_lock(&cluster->lock);
    yk_pump_await(cluster, idles);
    pthread_mutex_unlock(&cluster->lock);
}

void yk_cluster_dispatch(yk_cluster *cluster)
{
    if (!cluster)
        return;
    pthread_mutex_lock(&cluster->lock);
    if (cluster->ready || cluster->first_out || cluster->posting)
        yk_cond_wait(&cluster->posted, &cluster->lock, longest_dispatch);
    pthread_mutex_unlock(&cluster->lock);
}

double yk_cluster_lateness(yk_cluster *cluster)
{
    pthread_mutex_lock(&cluster->lock);
    const double seconds = cluster->napped / 2;
    pthread_mutex_unlock(&cluster->lock);
    return seconds;
}

void yk_cluster_count_absorbing(yk_cluster *cluster, double seconds)
{
    if (!cluster)
        return;
    pthread_mutex_lock(&cluster->lock);
    cluster->traffic.absorbing += seconds;
    pthread_mutex_unlock(&cluster->lock);
}

void *yk_pump_run(void *argument)
{
    yk_cluster *cluster = argument;
    pthread_setname_np(pthread_self(), "yoke-cluster");
    yk_thread_hasten();
    (void)prctl(PR_SET_TIMERSLACK, SLACK_NANOSECONDS);
    pace p = {.now = yk_clock_seconds(), .active_at = yk_clock_seconds()};
    pthread_mutex_lock(&cluster->lock);
    for (;;) {
        const double before = p.now;
        keep_time(cluster, &p);
        yk_send_ready(cluster);
        const bool posted = post_all(cluster);
        yk_letters_sweep(cluster);
        yk_carrier_news news = YK_CARRIER_QUIET;
        int heard = 0;
        while (heard < PACKETS_IN_A_ROW && (news = poll_once(cluster)) == YK_CARRIER_PACKET)
            heard++;
        if (p.stop_by > 0 &&
            (p.now > p.stop_by || (!cluster->first_out && news != YK_CARRIER_BUSY && !heard)))
            break;
        if (heard && before > p.active_at)
            cluster->napped = p.now - before;
        if (posted || heard)
            p.active_at = p.now;
        else if (!cluster->first_out)
            yk_cond_wait(&cluster->work, &cluster->lock, nap_of(cluster, &p, news));
    }
    pthread_mutex_unlock(&cluster->lock);
    return NULL;
}
