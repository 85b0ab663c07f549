/* Two jobs in one runtime, as in a batch: which of them gets the device. No clock decides it:
 * their costs are given, and the device is held until both are queued. */
#include "rig.h"

#include "engine/engine.h"
#include "support/needs.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum {
    DEVICE_LANES = 2,
    HOLDER = 0,
    JOBS = 3
};

typedef struct load {
    int64_t splits;
    double on_device; /* seconds for each; the CPU takes 1 */
} load;

/* The first is enough to keep the device busy for as long as the CPU needs for the second. */
static const load gains_much = {640, 0.1}, gains_little = {32, 0.5};

typedef struct job {
    struct contest *contest;
    const char *name;
    load load;
    yk_costing costings[2];
    yk_graph *graph;
    pthread_t thread;
    atomic_bool queued;
    yk_status status;
} job;

typedef struct contest {
    sem_t arrived, lane_freed, chosen;
    _Atomic(const char *) winner;
} contest;

static void await_choice(contest *c)
{
    sem_wait(&c->chosen);
    sem_post(&c->chosen);
}

static yk_status hold_lane(void *context, yk_task *task)
{
    contest *c = ((job *)context)->contest;
    sem_post(&c->arrived);
    sem_wait(&c->lane_freed);
    return YK_OK;
}

static yk_status run_on_cpu(void *context, yk_task *task)
{
    await_choice(((job *)context)->contest);
    return YK_OK;
}

static yk_status run_on_device(void *context, yk_task *task)
{
    contest *c = ((job *)context)->contest;
    if (atomic_compare_exchange_strong(&c->winner, &(const char *){NULL}, yk_job_name()))
        sem_post(&c->chosen);
    return YK_OK;
}

static double estimate(void *context, const yk_task *task, yk_device_kind kind)
{
    job *self = context;
    if (!atomic_exchange(&self->queued, true))
        sem_post(&self->contest->arrived);
    return kind == YK_DEVICE_CPU ? 1 : self->load.on_device;
}

static void *work(void *argument)
{
    job *self = argument;
    yk_job_enter(self->name);
    self->status = yk_graph_run(self->graph);
    return NULL;
}

static void start(yk_runtime *runtime, job *self, yk_operator op, int arrivals)
{
    yk_node *node;
    op.size = sizeof op;
    op.name = self->name;
    op.context = self;
    op.splits = self->load.splits;
    assert_ok(yk_graph_create(runtime, &self->graph));
    assert_ok(yk_graph_add(self->graph, &op, &node));
    for (int place = 0; op.estimate && place < 2; place++) {
        const double seconds = place == YK_PLACE_CPU ? 1 : self->load.on_device;
        yk_line_observe(&self->costings[place].line, seconds, seconds);
        node->costings[place] = &self->costings[place];
    }
    assert_int_equal(pthread_create(&self->thread, NULL, work, self), 0);
    while (arrivals--)
        sem_wait(&self->contest->arrived);
}

static const char *winner_under(const char *policy, load older, load newer)
{
    contest c = {0};
    sem_init(&c.arrived, 0, 0);
    sem_init(&c.lane_freed, 0, 0);
    sem_init(&c.chosen, 0, 0);
    job jobs[JOBS] = {{.contest = &c, .name = "holder", .load.splits = DEVICE_LANES},
                      {.contest = &c, .name = "older", .load = older},
                      {.contest = &c, .name = "newer", .load = newer}};
    yk_runtime_options options = YK_RUNTIME_OPTIONS;
    options.threads = 1;
    options.devices = "cpu,cuda:0";
    options.policy = policy;
    yk_runtime *runtime;
    assert_ok(yk_runtime_create(&options, &runtime));
    start(runtime, &jobs[HOLDER], (yk_operator){.variants = {YK_DEVICE_VARIANT(.run = hold_lane)}},
          DEVICE_LANES);
    const yk_operator rival = {
        .estimate = estimate,
        .variants = {YK_CPU_VARIANT(.run = run_on_cpu), YK_DEVICE_VARIANT(.run = run_on_device)}};
    for (int i = HOLDER + 1; i < JOBS; i++)
        start(runtime, &jobs[i], rival, 1);
    sem_post(&c.lane_freed);
    await_choice(&c);
    sem_post(&c.lane_freed);
    for (job *each = jobs; each < jobs + JOBS; each++) {
        pthread_join(each->thread, NULL);
        assert_ok(each->status);
        yk_graph_destroy(each->graph);
    }
    yk_runtime_destroy(runtime);
    return c.winner;
}

static void the_device_goes_to_the_job_that_gains_more(void **state)
{
    need_cuda_double();
    assert_string_equal(winner_under("fcfs", gains_little, gains_much), "older");
    assert_string_equal(winner_under("dwrr", gains_little, gains_much), "newer");
    assert_string_equal(winner_under("dwrr", gains_much, gains_little), "older");
    assert_string_equal(winner_under("auto", gains_little, gains_much), "newer");
    assert_string_equal(winner_under("auto", gains_much, gains_little), "older");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_goes_to_the_job_that_gains_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
