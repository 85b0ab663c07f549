/* Draws a machine, then jobs that are chains, cycles or rounds. Costs are in units of a task of
 * about a millisecond on a CPU lane. */
#include "draw.h"

#include "base/random.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define UNIT 1e-3

typedef struct dice {
    uint64_t seed, throws;
    double speeds[YK_SIM_TYPES]; /* against one lane of the CPU */
} dice;

static bool chance(dice *d, double share)
{
    return yk_random_unit(d->seed, d->throws++) < share;
}

/* Uniform in the logarithm. */
static double between(dice *d, double low, double high)
{
    return low * pow(high / low, yk_random_unit(d->seed, d->throws++));
}

static void draw_node(dice *d, yk_scenario *scenario)
{
    yk_sim_group *node = scenario->groups;
    *node = (yk_sim_group){.count = 1, .place_count = 1};
    node->places[0].lanes = (int)between(d, 1, 17);
    scenario->group_count = 1;
    scenario->type_count = 2 + chance(d, 0.3);
    d->speeds[0] = 1;
    for (int type = 1; type < scenario->type_count; type++) {
        yk_sim_device device = {.type = type};
        d->speeds[type] = between(d, 1.0 / 30, 100);
        device.lanes = 1 + chance(d, 0.75);
        device.in_turn = chance(d, 0.5);
        device.link = between(d, 1e9, 2e10);
        device.start_up = chance(d, 0.5) ? between(d, 1, 50) * UNIT : 0;
        for (int twins = 1 + chance(d, 0.25); twins > 0; twins--)
            node->places[node->place_count++] = device;
    }
}

/* A device's speed differs up to threefold each way from one operator to the next, within the
 * range, and small tasks fill it less well. Estimates are up to three times off. */
static void draw_operator(dice *d, const yk_scenario *scenario, yk_sim_operator *op, int sizes,
                          bool for_devices)
{
    const double seconds = between(d, 0.3, 3) * UNIT;
    const double bytes = between(d, 1e4, 1e6);
    const double ratio = between(d, 2, 30);
    const double errors[] = {between(d, 1.0 / 3, 3), between(d, 1.0 / 3, 3)};
    const bool estimates = chance(d, 0.3);
    op->size_count = sizes;
    op->noise = chance(d, 0.8) ? between(d, 0.02, 0.3) : 0;
    op->bite = for_devices && chance(d, 0.5) ? (int64_t)between(d, 8, 1024) : 1;
    op->queue_bytes = chance(d, 0.5) ? bytes * between(d, 32, 256) : 0;
    for (int type = 0; type < (for_devices ? scenario->type_count : 1); type++) {
        const double speed =
            type ? fmin(fmax(d->speeds[type] * between(d, 1.0 / 3, 3), 1.0 / 30), 100) : 1;
        op->launch[type] = type ? between(d, 0.005, 0.2) * UNIT : 0;
        for (int size = 0; size < sizes; size++)
            op->sizes[size].seconds[type] = seconds / (size ? ratio : 1) / speed;
    }
    for (int i = 0; i < sizes; i++) {
        yk_sim_size *size = &op->sizes[i];
        size->bytes = bytes / (i ? ratio : 1);
        size->share = between(d, 1, 4);
        for (int kind = 0; estimates && for_devices && kind < 2; kind++)
            size->estimate[kind] = (size->seconds[kind] + op->launch[kind]) * errors[kind];
    }
}

static void add_route(yk_sim_operator *op, int to, double share)
{
    op->routes[op->route_count++] = (yk_sim_route){
        .to = to, .from_size = YK_SIM_ANY_SIZE, .size = YK_SIM_ANY_SIZE, .share = share};
}

static void draw_job(dice *d, const yk_scenario *scenario, yk_sim_job *job, double splits)
{
    job->rounds = chance(d, 0.35) ? (int64_t)between(d, 2, 17) : 1;
    job->splits = (int64_t)(splits / (double)job->rounds);
    job->resident = job->rounds > 1 && chance(d, 0.7);
    job->operator_count = (int)between(d, 1, 4);
    for (int i = 0; i < job->operator_count; i++) {
        yk_sim_operator *op = &job->operators[i];
        const bool is_reader = i == 0 && job->operator_count > 1 && chance(d, 0.5);
        (void)snprintf(op->name, sizeof op->name, "step %d", i);
        draw_operator(d, scenario, op, i > 0 ? 1 + chance(d, 0.6) : 1, !is_reader);
        if (is_reader)
            op->sizes[0].seconds[0] *= between(d, 0.01, 0.3);
        if (i + 1 < job->operator_count)
            add_route(op, i + 1, chance(d, 0.7) ? 1 : between(d, 0.1, 1));
        else if (i > 0 && chance(d, 0.5))
            add_route(op, (int)between(d, 1, i + 1), between(d, 0.05, 0.4));
    }
}

void draw_scenario(uint64_t seed, yk_scenario *scenario)
{
    dice d = {.seed = seed};
    memset(scenario, 0, sizeof *scenario);
    scenario->seed = seed;
    scenario->runs = RUNS;
    draw_node(&d, scenario);
    scenario->job_count = 1 + chance(&d, 0.25);
    const double splits = between(&d, 1000, 4000) / scenario->job_count;
    for (int job = 0; job < scenario->job_count; job++) {
        draw_job(&d, scenario, &scenario->jobs[job], splits);
        scenario->jobs[job].arrival = job > 0 && chance(&d, 0.5) ? between(&d, 1, 100) * UNIT : 0;
    }
}
