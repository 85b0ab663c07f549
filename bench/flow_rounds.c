/* Seeded boards of a cluster and of one machine, and the time that `assign` takes on them. */
#include "flow_rounds.h"

#include "base/random.h"
#include "base/util.h"
#include "policy/policy.h"

#include <stdio.h>
#include <time.h>

enum {
    CPU,
    GPU,
    TYPES,
    HOMES = 3,
    JOBS = 10,
    MOST_NODES = 1000,
    MOST_CLASSES = 10000,
    MOST_SHARES = 2 * MOST_CLASSES,
    REPEATS = 5
};

/* Each node has a CPU and a GPU of two lanes. */
typedef struct shape {
    const char *name;
    int nodes;
    int cores;
    double busy; /* the chance that a lane is */
    int classes;
    int64_t ready;
    int64_t bite;
} shape;

static const shape shapes[] = {
    {"10,000 tasks, 1,000 idle nodes of 2 cores", MOST_NODES, 2, 0, MOST_CLASSES, 1, 1},
    {"10,000 tasks, 1,000 idle nodes of 8 cores", MOST_NODES, 8, 0, MOST_CLASSES, 1, 1},
    {"10,000 tasks, 1,000 busy nodes of 4 cores", MOST_NODES, 4, 0.8, MOST_CLASSES, 1, 1},
    {"3 classes of 5,000 tasks, 1 node", 1, 8, 0.5, 3, 5000, 4096}};

static yk_site sites[TYPES * MOST_NODES];
static yk_class classes[MOST_CLASSES];
static yk_cost costs[MOST_CLASSES][TYPES];
static int homes[MOST_CLASSES][HOMES];
static int64_t running[JOBS];
static yk_share shares[MOST_SHARES];

static yk_site make_site(const shape *form, int index)
{
    const int type = index % TYPES;
    yk_site site = {.kind = type == CPU ? YK_DEVICE_CPU : YK_DEVICE_CUDA,
                    .type = type,
                    .lanes = type == CPU ? form->cores : 2,
                    .wait = INFINITY};
    const uint64_t seed = yk_random(1, index);
    for (int lane = 0; lane < site.lanes; lane++) {
        const bool busy = yk_random_unit(seed, 2 * lane) < form->busy;
        const double left = busy ? 5 * yk_random_unit(seed, 2 * lane + 1) : 0;
        site.idle += !busy;
        site.busy += left;
        site.wait = fmin(site.wait, left);
    }
    return site;
}

/* A task takes 1 to 10 s on a core. A GPU is 0.5 to 16 times as fast, or cannot run it. */
static yk_class make_class(const shape *form, int which)
{
    const uint64_t seed = yk_random(2, which);
    const double seconds = 1 + 9 * yk_random_unit(seed, 0);
    const double speed = 0.5 * exp2(5 * yk_random_unit(seed, 1));
    const double transfer = 0.1 + yk_random_unit(seed, 2);
    costs[which][CPU] = (yk_cost){.each = seconds, .transfer = transfer, .bite = 1};
    costs[which][GPU] = (yk_cost){.fixed = 0.01,
                                  .each = which % 5 == 4 ? INFINITY : seconds / speed,
                                  .transfer = transfer,
                                  .bite = form->bite};
    for (int i = 0; i < HOMES; i++)
        homes[which][i] = (int)yk_random_below(seed, 3 + i, TYPES * form->nodes);
    return (yk_class){.job = which % JOBS,
                      .arrival = which,
                      .ready = form->ready,
                      .total = form->ready,
                      .costs = costs[which],
                      .homes = homes[which],
                      .home_count = (int)yk_min(HOMES, form->nodes)};
}

static yk_board make_board(const shape *form)
{
    for (int site = 0; site < TYPES * form->nodes; site++)
        sites[site] = make_site(form, site);
    for (int which = 0; which < form->classes; which++)
        classes[which] = make_class(form, which);
    return (yk_board){.sites = sites,
                      .site_count = TYPES * form->nodes,
                      .type_count = TYPES,
                      .classes = classes,
                      .class_count = form->classes,
                      .running = running,
                      .job_count = JOBS};
}

static yk_status time_round(const yk_policy *policy, const yk_board *board)
{
    double least = INFINITY;
    int count = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const clock_t start = clock();
        if ((count = policy->assign(board, 0, shares, MOST_SHARES)) < 0)
            return YK_ENOMEM;
        least = fmin(least, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    int64_t placed = 0;
    for (int i = 0; i < count; i++)
        placed += shares[i].count;
    printf("  %-14s %6lld tasks placed in %8.3f ms\n", policy->name, (long long)placed,
           least * 1e3);
    return YK_OK;
}

yk_status time_rounds(void)
{
    for (const shape *form = shapes; form < shapes + YK_COUNT(shapes); form++) {
        const yk_board board = make_board(form);
        printf("%s (CPU time, least of %d)\n", form->name, REPEATS);
        for (int i = 0; yk_policy_at(i); i++) {
            if (yk_policy_at(i)->assign)
                YK_TRY(time_round(yk_policy_at(i), &board));
        }
    }
    return YK_OK;
}
