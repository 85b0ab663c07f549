/* Runs a scenario through the engine's own schedule, chooser and policies, on a virtual clock. */
#ifndef YK_SIM_SIMULATE_H
#define YK_SIM_SIMULATE_H

#include "sim/scenario.h"
#include "yoke/runtime.h"

typedef struct yk_sim_options {
    unsigned unused_types; /* bits */
    /* Optional. Hears of the last run's tasks, as a runtime's does. */
    void (*on_task)(void *context, const yk_task_event *event);
    void *context;
} yk_sim_options;

/* The tasks of one operator and size. */
typedef struct yk_sim_tally {
    int64_t tasks[YK_SIM_TYPES];
    /* By whether their input is on the host whatever the schedule: their number, and the sum of
     * their factors of noise. */
    int64_t counts[2];
    double weights[2];
} yk_sim_tally;

typedef struct yk_sim_job_outcome {
    double finish;
    double chain; /* over its rounds, the sum of the longest chain of tasks, each at its quickest */
    yk_sim_tally tallies[YK_SIM_OPERATORS][YK_SIM_SIZES];
} yk_sim_job_outcome;

typedef struct yk_sim_outcome {
    const char *policy;
    double seconds;
    double lower_bound; /* no schedule of the same tasks ends sooner */
    int64_t probes;
    int64_t remote_splits; /* read from another node */
    yk_sim_job_outcome jobs[YK_SIM_JOBS];
} yk_sim_outcome;

/* Fills an outcome for each of the scenario's runs. The same arguments give the same outcomes. */
yk_status yk_simulate(const yk_scenario *scenario, const yk_sim_options *options,
                      yk_sim_outcome *outcomes);

#endif
