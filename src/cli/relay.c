/* One served channel: workers send to rank 0, which asks them only for a census. */
#include "cli/relay.h"

#include "base/clock.h"
#include "base/util.h"
#include "cli/census.h"
#include "cli/energy.h"
#include "cli/observe.h"
#include "cluster/cluster.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TAG_MESSAGE,
    TAG_TASKS,
    TAG_LEVEL,
    TAG_CLOCK, /* a call; its reply also shows that all sent before it has been taken in */
    TAG_CENSUS
};

enum {
    TEXT_BYTES = 64,
    BATCH_TASKS = 128,
    WINDOW_BYTES = 8 << 20, /* so that scheduling seldom waits for the network */
    CLOCK_READINGS = 3
};

static const double longest_delay = 0.1; /* of a task's event, while others follow it */

typedef struct note {
    yk_message_level level;
    char job[TEXT_BYTES];
    yk_error_text text;
} note;

typedef struct task {
    yk_task_event event; /* its texts are replaced by these */
    char job[TEXT_BYTES], name[TEXT_BYTES], device[TEXT_BYTES];
} task;

struct cli_relay {
    cli_run *run;
    yk_cluster *cluster;
    yk_channel *channel;

    /* On a worker: */
    double lead; /* of rank 0's clock of events over this rank's */
    task tasks[BATCH_TASKS];
    size_t task_count;

    /* On rank 0: */
    cli_census *census;
    bool counted;
};

void cli_relay_message(cli_relay *relay, yk_message_level level, const char *text)
{
    const yk_error_text callers = yk_error_save();
    note n = {.level = level};
    snprintf(n.job, sizeof n.job, "%s", yk_job_name() ? yk_job_name() : "");
    snprintf(n.text.text, sizeof n.text.text, "%s", text);
    (void)yk_channel_send(relay->channel, 0, TAG_MESSAGE, &n, sizeof n);
    yk_error_set("%s", callers.text);
}

void cli_relay_level(cli_relay *relay, const cli_level *level)
{
    if (yk_channel_has_room(relay->channel, 0)) /* a point is not worth waiting for */
        (void)yk_channel_send(relay->channel, 0, TAG_LEVEL, level, sizeof *level);
}

static void send_tasks(cli_relay *self)
{
    const yk_error_text callers = yk_error_save();
    (void)yk_channel_send(self->channel, 0, TAG_TASKS, self->tasks,
                          self->task_count * sizeof *self->tasks);
    self->task_count = 0;
    yk_error_set("%s", callers.text);
}

void cli_relay_task(cli_relay *relay, const yk_task_event *event)
{
    task *t = &relay->tasks[relay->task_count++];
    t->event = *event;
    t->event.start += relay->lead;
    t->event.end += relay->lead;
    snprintf(t->job, sizeof t->job, "%s", event->job ? event->job : "");
    snprintf(t->name, sizeof t->name, "%s", event->name ? event->name : "task");
    snprintf(t->device, sizeof t->device, "%s", event->device);
    if (relay->task_count == BATCH_TASKS || t->event.end > relay->tasks->event.end + longest_delay)
        send_tasks(relay);
}

static void show_note(const cli_relay *self, int from, const note *n)
{
    char source[TEXT_BYTES * 2];
    snprintf(source, sizeof source, "rank %d on %s: ", from, yk_cluster_host(self->cluster, from));
    yk_job_enter(n->job[0] ? n->job : NULL);
    cli_show_message(self->run, n->level, source, n->text.text);
    yk_job_enter(NULL);
}

static void record_tasks(const cli_relay *self, const yk_message *message)
{
    const task *tasks = message->data;
    for (const task *t = tasks; t < tasks + message->bytes / sizeof *t; t++) {
        const cli_words device = cli_device_on(self->cluster, message->from, t->device);
        yk_task_event event = t->event;
        event.job = t->job[0] ? t->job : NULL;
        event.name = t->name;
        event.device = device.text;
        cli_observe_event(self->run, &event, true);
    }
}

static yk_status tell_time(const cli_relay *self, yk_block **reply)
{
    void *data;
    YK_TRY(yk_block_create(yk_runtime_memory(self->run->runtime),
                           &(yk_block_info){.bytes = sizeof(double)}, reply, &data));
    *(double *)data = yk_clock_seconds() - self->run->born;
    yk_block_unpin(*reply);
    return YK_OK;
}

static yk_status take_census(const cli_relay *self, cli_census **all)
{
    YK_TRY(cli_census_take(self->run->runtime, self->channel, all));
    return cli_energy_gather(self->run, self->channel);
}

static yk_status serve(void *context, const yk_message *message, yk_block **reply)
{
    cli_relay *self = context;
    if (message->kind == YK_MESSAGE_LOSS) {
        if (cli_leads() && yk_cluster_check(self->cluster) == YK_OK)
            cli_tell(self->run, "yoke: warning: rank %d on %s has died; the others take its work",
                     message->from, yk_cluster_host(self->cluster, message->from));
    } else if (message->tag == TAG_MESSAGE) {
        show_note(self, message->from, message->data);
    } else if (message->tag == TAG_TASKS) {
        record_tasks(self, message);
    } else if (message->tag == TAG_LEVEL) {
        cli_energy_take_level(self->run, message->from, message->data);
    } else {
        return message->tag == TAG_CLOCK ? tell_time(self, reply) : take_census(self, NULL);
    }
    return YK_OK;
}

/* The reading that came back soonest is the most exact. */
static yk_status read_clock(cli_relay *self, int readings)
{
    double shortest = INFINITY;
    for (int i = 0; i < readings; i++) {
        const double asked = yk_clock_seconds();
        yk_message reply;
        YK_TRY(yk_channel_call(self->channel, 0, TAG_CLOCK, NULL, 0, &reply));
        const double trip = yk_clock_seconds() - asked;
        if (trip < shortest)
            self->lead = *(const double *)reply.data - (asked + trip / 2 - self->run->born);
        shortest = fmin(shortest, trip);
        yk_message_release(&reply);
    }
    return YK_OK;
}

yk_status cli_relay_start(cli_run *run)
{
    yk_cluster *cluster = yk_runtime_cluster(run->runtime);
    if (!cluster || run->batch)
        return YK_OK;
    cli_relay *self = yk_calloc(1, sizeof *self);
    if (!self)
        return YK_ENOMEM;
    self->run = run;
    self->cluster = cluster;
    yk_channel_options options = YK_CHANNEL_OPTIONS;
    options.name = "relay";
    options.window = WINDOW_BYTES;
    options.serve = serve;
    options.context = self;
    const yk_status status = yk_channel_open_aside(cluster, &options, &self->channel);
    if (status != YK_OK) {
        free(self);
        return status;
    }
    cli_set_relay(run, self);
    return !cli_leads() && cli_is_observed(run->settings) ? read_clock(self, CLOCK_READINGS)
                                                          : YK_OK;
}

/* The census would wait for ever for a rank that lives and was not asked. */
static yk_status call_census(cli_relay *self)
{
    for (int rank = 1; rank < yk_cluster_size(self->cluster); rank++) {
        const yk_status status = yk_channel_send(self->channel, rank, TAG_CENSUS, NULL, 0);
        if (status != YK_OK && status != YK_ELOST)
            return status;
    }
    return take_census(self, &self->census);
}

const cli_census *cli_relay_census(cli_relay *relay)
{
    if (relay->counted)
        return relay->census;
    relay->counted = true;
    (void)yk_cluster_fail(relay->cluster, call_census(relay));
    return relay->census;
}

/* The census is a collective of the relay's channel, so the ranks meet on another. */
static yk_status meet(cli_relay *self)
{
    if (!cli_leads() && self->task_count)
        send_tasks(self);
    if (!cli_leads())
        YK_TRY(read_clock(self, 1));
    else if (self->run->recorder)
        (void)cli_relay_census(self);
    yk_channel_options options = YK_CHANNEL_OPTIONS;
    options.name = "end";
    yk_channel *channel;
    YK_TRY(yk_channel_open_aside(self->cluster, &options, &channel));
    const yk_status status = yk_channel_barrier(channel);
    yk_channel_close(channel);
    return status;
}

yk_status cli_relay_end(cli_run *run, yk_status status)
{
    cli_relay *self = run->relay;
    if (!self)
        return status;
    if (status == YK_OK)
        status = yk_cluster_fail(self->cluster, meet(self));
    cli_set_relay(run, NULL);
    yk_channel_close(self->channel);
    if (run->recorder && self->census)
        cli_census_declare(self->census, self->cluster, run->recorder);
    free(self->census);
    free(self);
    return status;
}
