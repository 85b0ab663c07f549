/* The default policy on random scenarios: near the lower bound, and seldom worse than one type of
 * device alone. YOKE_TEST_SEED chooses another set of them. */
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

static void auto_is_near_the_bound_and_seldom_loses_to_one_type(void **state)
{
    static yk_sim_outcome outcomes[RUNS];
    const char *given = getenv("YOKE_TEST_SEED");
    const uint64_t first = given ? strtoull(given, NULL, 10) : FIRST_SEED;
    const int count = getenv("YOKE_TEST_QUICK") ? 8 : SCENARIOS;
    struct {
        double mean, worst;
        int losses;
    } scores[RUNS] = {0};
    for (uint64_t seed = first; seed < first + (uint64_t)count; seed++) {
        double best[RUNS];
        draw_scenario(seed, &scenario);
        assert_ok(yk_simulate(&scenario, &(yk_sim_options){0}, outcomes));
        find_best_single(outcomes, best);
        for (int run = 0; run < RUNS; run++) {
            const double seconds = outcomes[run].seconds;
            assert_true(seconds >= outcomes[run].lower_bound * (1 - 1e-9));
            scores[run].mean += seconds / outcomes[run].lower_bound / count;
            scores[run].worst = fmax(scores[run].worst, seconds / best[run]);
            scores[run].losses += seconds > HARMLESS * best[run];
        }
    }
    for (int run = 0; run < RUNS; run++) {
        print_message("%s: %.3f of the bound; %d lose over 3%% to one type, the worst %.3f\n",
                      run == COLD ? "cold" : "warm", scores[run].mean, scores[run].losses,
                      scores[run].worst);
    }
    assert_true(count < SCENARIOS || (scores[COLD].mean < 1.1 && scores[WARM].mean < 1.1));
    assert_true(scores[COLD].worst < 1.3 && scores[WARM].worst < 1.1);
    assert_in_range(scores[WARM].losses, 0, SCENARIOS / 50);
    assert_in_range(scores[COLD].losses, 0, SCENARIOS / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_is_near_the_bound_and_seldom_loses_to_one_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
