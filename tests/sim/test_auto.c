/* The default policy on random scenarios: near the lower bound, and seldom worse than one type of
 * device alone. YOKE_TEST_SEED chooses another set of them, for which the limits
 * here may not hold. */
#include "testing.h"

#include "draw.h"

#include <math.h>
#include <stdlib.h>

enum {
    FIRST_SEED = 0,
    SCENARIOS = 200
};

#define HARMLESS 1.03

static yk_scenario scenario;

/* Whether a type alone would plainly take longer than a run did, so that it needs no trial. */
static bool is_outrun(int type, const yk_sim_outcome *outcome)
{
    const yk_sim_group *node = scenario.groups;
    int capacity = type == 0 ? node->places->lanes : 0;
    for (int place = 1; place < node->place_count; place++)
        capacity += node->places[place].type == type;
    double seconds = 0;
    for (int job = 0; job < scenario.job_count; job++) {
        for (int op = 0; op < YK_SIM_OPERATORS; op++) {
            for (int size = 0; size < YK_SIM_SIZES; size++) {
                const double *weights = outcome->jobs[job].tallies[op][size].weights;
                seconds += (weights[0] + weights[1]) *
                           scenario.jobs[job].operators[op].sizes[size].seconds[type];
            }
        }
    }
    return seconds / capacity > outcome->seconds;
}

/* Of each run, or its own time if no single type is faster. */
static void find_best_single(const yk_sim_outcome *together, double *best)
{
    static yk_sim_outcome alone[RUNS];
    for (int run = 0; run < RUNS; run++)
        best[run] = together[run].seconds;
    for (int type = 0; type < scenario.type_count; type++) {
        if (is_outrun(type, &together[COLD]) && is_outrun(type, &together[WARM]))
            continue;
        assert_ok(yk_simulate(&scenario, &(yk_sim_options){.unused_types = ~(1U << type)}, alone));
        for (int run = 0; run < RUNS; run++)
            best[run] = fmin(best[run], alone[run].seconds);
    }
}

/* What a loss may be put down to. Each includes the one before. */
enum {
    NOTHING,
    START_UP,
    FIRST_TIMING, /* of a device, which may be of the longest task */
    EXCUSES
};

static void find_allowances(double *seconds)
{
    const yk_sim_group *node = scenario.groups;
    double start_up = 0;
    double longest = 0;
    for (int place = 1; place < node->place_count; place++) {
        const yk_sim_device *device = &node->places[place];
        start_up = fmax(start_up, device->start_up);
        for (int job = 0; job < scenario.job_count; job++) {
            for (int op = 0; op < scenario.jobs[job].operator_count; op++)
                longest =
                    fmax(longest, scenario.jobs[job].operators[op].sizes->seconds[device->type]);
        }
    }
    seconds[NOTHING] = 0;
    seconds[START_UP] = start_up;
    seconds[FIRST_TIMING] = start_up + longest;
}

typedef struct score {
    double mean;
    double worst[EXCUSES];
    int losses[EXCUSES];
} score;

static void score_scenario(score *scores, int count)
{
    static yk_sim_outcome outcomes[RUNS];
    double best[RUNS];
    double allowed[EXCUSES];
    assert_ok(yk_simulate(&scenario, &(yk_sim_options){0}, outcomes));
    find_best_single(outcomes, best);
    find_allowances(allowed);
    for (int run = 0; run < RUNS; run++) {
        const double seconds = outcomes[run].seconds;
        assert_true(seconds >= outcomes[run].lower_bound * (1 - 1e-9));
        scores[run].mean += seconds / outcomes[run].lower_bound / count;
        for (int excuse = 0; excuse < EXCUSES; excuse++) {
            const double ratio = (seconds - allowed[excuse]) / best[run];
            scores[run].worst[excuse] = fmax(scores[run].worst[excuse], ratio);
            scores[run].losses[excuse] += ratio > HARMLESS;
        }
    }
}

static void print_score(const char *run, const score *own)
{
    static const char *const excuses[] = {"nothing", "start-up", "start-up and a first timing"};
    print_message("%s: %.3f of the bound\n", run, own->mean);
    for (int excuse = 0; excuse < EXCUSES; excuse++)
        print_message("  allowing %s, %d lose over 3%% to one type; the worst is %.3f\n",
                      excuses[excuse], own->losses[excuse], own->worst[excuse]);
}

static void auto_is_near_the_bound_and_seldom_loses_to_one_type(void **state)
{
    const char *given = getenv("YOKE_TEST_SEED");
    const uint64_t first = given ? strtoull(given, NULL, 10) : FIRST_SEED;
    const int count = getenv("YOKE_TEST_QUICK") ? 8 : SCENARIOS;
    score scores[RUNS] = {0};
    for (uint64_t seed = first; seed < first + (uint64_t)count; seed++) {
        draw_scenario(seed, &scenario);
        score_scenario(scores, count);
    }
    print_score("cold", &scores[COLD]);
    print_score("warm", &scores[WARM]);
    assert_true(count < SCENARIOS || (scores[COLD].mean < 1.1 && scores[WARM].mean < 1.1));
    assert_int_equal(scores[WARM].losses[NOTHING], 0);
    assert_int_equal(scores[COLD].losses[FIRST_TIMING], 0);
    assert_in_range(scores[COLD].losses[NOTHING], 0, 3);
    assert_true(scores[COLD].worst[START_UP] < 1.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_is_near_the_bound_and_seldom_loses_to_one_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
