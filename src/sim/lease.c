/* Keeps the books of rounds and leases: which splits are left where, and what the others took. */
#include "sim/lease.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

enum {
    CALL_SHARE = 8, /* hungry nodes ask again when this share of the leases has come back */
    SHARES_PER_SITE = 8
};

static yk_sim_lessor *lay_out(yk_arena *arena, yk_sim_world *world)
{
    yk_sim_lessor parts = {0};
    yk_sim_lessor *self = yk_arena_take(arena, 1, sizeof *self);
    int64_t classes = 2;
    for (int j = 0; j < world->scenario->job_count; j++) {
        const yk_sim_job *job = &world->scenario->jobs[j];
        yk_sim_round *round = &world->rounds[j];
        classes += homes_of(job);
        YK_TAKE(arena, round->taken, homes_of(job));
        if (job->resident) {
            YK_TAKE(arena, round->residence, job->splits);
            YK_TAKE(arena, round->keeper, job->splits);
        }
    }
    parts.most_shares = (int)(SHARES_PER_SITE * (world->node_count + classes));
    YK_TAKE(arena, parts.sites, world->node_count + 1);
    YK_TAKE(arena, parts.classes, classes);
    YK_TAKE(arena, parts.homes, classes);
    YK_TAKE(arena, parts.firsts, world->node_count);
    YK_TAKE(arena, parts.nexts, parts.most_shares);
    YK_TAKE(arena, parts.shares, parts.most_shares);
    if (self)
        *self = parts;
    return self;
}

yk_status yk_sim_lessor_create(yk_sim_world *world)
{
    yk_arena arena = {0};
    lay_out(&arena, world);
    arena = (yk_arena){.memory = yk_calloc(1, arena.used)};
    world->lessor = lay_out(&arena, world);
    return world->lessor ? YK_OK : YK_ENOMEM;
}

void yk_sim_lessor_destroy(yk_sim_world *world)
{
    free(world->lessor);
}

static void call_hungry(yk_sim_world *world)
{
    world->calls_hungry = world->lessor->may_solve = true;
    world->lessor->back = 0;
}

void yk_sim_begin_round(yk_sim_world *world, int job)
{
    const yk_sim_job *described = &world->scenario->jobs[job];
    yk_sim_round *round = &world->rounds[job];
    round->unleased = round->unfinished = described->splits;
    round->oldest = 0;
    round->chain = 0;
    memset(round->taken, 0, (size_t)homes_of(described) * sizeof *round->taken);
    if (round->number == 0 && round->residence)
        memset(round->residence, 0, (size_t)described->splits * sizeof *round->residence);
    for (int node = 0; node < world->node_count; node++)
        world->lessor->firsts[node] = -1;
    call_hungry(world);
}

void yk_sim_settle(yk_sim_world *world, yk_sim_lease *lease)
{
    const int job = lease->job;
    const int64_t splits = lease->flow.stages->shape.splits;
    yk_sim_round *round = &world->rounds[job];
    yk_line_observe(&round->speeds[lease->node->group - world->scenario->groups], 1,
                    lease->seconds / (double)splits);
    yk_schedule_close(&lease->node->schedule, &lease->flow);
    free(lease);
    round->leases--;
    round->unfinished -= splits;
    if (++world->lessor->back * CALL_SHARE >= --world->lessor->out)
        call_hungry(world);
    if (round->unfinished > 0)
        return;
    world->outcome->jobs[job].finish = world->now;
    world->outcome->jobs[job].chain += round->chain;
    if (++round->number < world->scenario->jobs[job].rounds)
        yk_sim_begin_round(world, job);
}

int64_t yk_sim_left_at(const yk_sim_world *world, int job, int home)
{
    const yk_sim_job *described = &world->scenario->jobs[job];
    if (world->rounds[job].unleased == 0 || home >= homes_of(described))
        return 0;
    return yk_ceil_div(described->splits - home, homes_of(described)) -
           world->rounds[job].taken[home];
}

yk_status yk_sim_grant(yk_sim_world *world, yk_sim_node *node, int job, int home, int64_t count)
{
    const yk_sim_job *described = &world->scenario->jobs[job];
    yk_sim_round *round = &world->rounds[job];
    const yk_sim_lease terms = {.node = node,
                                .job = job,
                                .first = home + round->taken[home] * homes_of(described),
                                .stride = homes_of(described),
                                .remote = described->homes && home != node->index};
    round->taken[home] += count;
    round->unleased -= count;
    round->leases++;
    world->lessor->out++;
    world->outcome->remote_splits += terms.remote ? count : 0;
    return yk_sim_open(world, &terms, count);
}

int yk_sim_oldest_home(yk_sim_world *world, int job)
{
    const int homes = homes_of(&world->scenario->jobs[job]);
    yk_sim_round *round = &world->rounds[job];
    while (round->taken[round->oldest % homes] > round->oldest / homes)
        round->oldest++;
    return (int)(round->oldest % homes);
}

yk_status yk_sim_force_lease(yk_sim_world *world, yk_sim_node **node)
{
    *node = NULL;
    for (int job = 0; job < world->scenario->job_count; job++) {
        if (world->rounds[job].unleased == 0 || world->lessor->out > 0)
            continue;
        const int home = yk_sim_oldest_home(world, job);
        *node = &world->nodes[home];
        YK_TRY(yk_sim_grant(world, *node, job, home, 1));
    }
    return YK_OK;
}
