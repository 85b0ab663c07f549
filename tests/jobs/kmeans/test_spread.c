/* k-means gives one process's answer on any ranks, when it loses some, and when it is resumed. */
#include "io/write/folder.h"
#include "jobs/kmeans/problem.h"
#include "support/ranks.h"

#include "yoke/checkpoint.h"

#include <stdatomic.h>

enum {
    MOST_RANKS = 11 /* more than a small problem has units */
};

typedef enum mishap {
    NONE,
    LOSS,   /* of the last rank */
    DELAY,  /* of its messages, so that its work is done twice */
    STOP,   /* with a save */
    FAILURE /* without one */
} mishap;

typedef struct trial trial;

typedef struct seat {
    trial *trial;
    yk_runtime *_Atomic runtime;
    answer answer;
} seat;

struct trial {
    problem problem;
    int ranks;
    bool saves;
    mishap mishap;
    atomic_int countdown; /* tasks of the rank that it befalls */
    yk_checkpoint *_Atomic checkpoint;
    uint64_t history; /* of the iterations that were reported */
    seat seats[MOST_RANKS];
};

static void note_round(void *context, const yk_kmeans_round *round)
{
    uint64_t *history = context, shift;
    memcpy(&shift, &round->shift, sizeof shift);
    *history = yk_random(*history + shift, (uint64_t)(round->number + 1000 * round->moved));
}

static void on_task(void *context, const yk_task_event *event)
{
    const seat *own = context;
    trial *t = own->trial;
    if (own - t->seats != (t->mishap < STOP ? t->ranks - 1 : 0) || t->countdown-- != 0)
        return;
    if (t->mishap == LOSS)
        kill_rank(own->runtime);
    else if (t->mishap == DELAY)
        delay_rank(own->runtime, 0.003);
    else if (t->mishap == STOP)
        yk_checkpoint_request(t->checkpoint, true);
    else if (t->mishap == FAILURE)
        yk_runtime_cancel(own->runtime);
}

static void configure(void *context, int rank, yk_runtime_options *options)
{
    trial *t = context;
    t->seats[rank] = (seat){.trial = t};
    options->threads = 1 + rank % 2;
    options->memory = rank == 2 ? 12 << 20 : options->memory;
    options->on_task = on_task;
    options->context = &t->seats[rank];
}

static yk_status fit_on_rank(void *context, yk_runtime *runtime)
{
    trial *t = context;
    const int rank = yk_cluster_rank(yk_runtime_cluster(runtime));
    yk_checkpoint *checkpoint = NULL;
    const yk_checkpoint_options options = {
        .size = sizeof options, .folder = "saves", .interval = t->mishap == FAILURE ? 1e-3 : 0};
    if (t->saves && rank == 0) {
        YK_TRY(yk_checkpoint_open(runtime, &options, &checkpoint));
        t->checkpoint = checkpoint;
        yk_journal_enter(yk_checkpoint_root(checkpoint));
    }
    t->seats[rank].runtime = runtime;
    yk_status status =
        fit_on(runtime, &t->problem, 97 + 300 * rank + t->ranks, &t->seats[rank].answer);
    if (status == YK_OK)
        status = yk_checkpoint_remove(checkpoint);
    yk_checkpoint_close(checkpoint);
    return status;
}

static yk_status run_trial(trial *t)
{
    t->history = 0;
    t->problem.options.on_round = note_round;
    t->problem.options.context = &t->history;
    return run_ranks(
        &(test_ranks){.size = t->ranks, .run = fit_on_rank, .context = t, .configure = configure});
}

static void free_answers(trial *t)
{
    for (int rank = 0; rank < t->ranks; rank++)
        free_answer(&t->seats[rank].answer);
}

/* Workers get the model, but no labels. */
static void check_and_free(trial *t, const trial *alone, int number)
{
    for (int rank = 0; rank < t->ranks - (t->mishap == LOSS); rank++) {
        answer got = t->seats[rank].answer;
        assert_int_equal(got.labels.rows, rank ? 0 : t->problem.rows);
        got.labels = t->seats[0].answer.labels;
        if (!same_answer(&t->problem, &got, &alone->seats[0].answer))
            fail_msg("problem %d differs on rank %d of %d", number, rank, t->ranks);
    }
    assert_int_equal(t->history, alone->history);
    free_answers(t);
}

static void solve_alone(int number, bool paired, dice *d, trial *alone)
{
    *alone = (trial){.problem = paired       ? resting_problem(400, PAIRED_COLUMNS)
                                : number % 4 ? seeded_problem(number, d)
                                             : given_problem(number, d),
                     .ranks = 1};
    alone->problem.options.k = alone->problem.start.values
                                   ? alone->problem.options.k
                                   : 1 + (alone->problem.options.k - 1) % 24;
    if (number % 5 % 3 == 1 || number == 0)
        weigh_problem(&alone->problem, number, d);
    assert_ok(run_trial(alone));
}

static void any_ranks_give_the_same_answer(void **state)
{
    static const int sizes[] = {2, 3, 5, 2, 3, MOST_RANKS, 3};
    const int narrow = sample_cases(32) / 2;
    for (int number = 0; number <= narrow + narrow / 16; number++) {
        dice d = {.seed = 800 + (uint64_t)number};
        trial alone;
        solve_alone(number, number >= narrow, &d, &alone);
        trial t = {.problem = alone.problem,
                   .ranks = sizes[number % YK_COUNT(sizes)],
                   .mishap = (mishap)(number / 4 % 3),
                   .countdown = (int)dice_between(&d, 0, 40)};
        assert_ok(run_trial(&t));
        check_and_free(&t, &alone, number);
        free_answers(&alone);
        free_problem(&alone.problem);
    }
}

/* Rank 0 takes so many brief steps by itself, unless it resumes among them. */
static void greedy_seeding_of_few_rows_sends_no_steps(void **state)
{
    trial alone = {.problem = started_from_rows(SAMPLE_BLOBS, 300, 3, 200), .ranks = 1};
    alone.problem.options.init = YK_INIT_GREEDY;
    alone.problem.options.max_iter = 2;
    assert_ok(run_trial(&alone));
    trial t = {.problem = alone.problem, .ranks = 2};
    assert_ok(run_trial(&t));
    assert_in_range(-t.countdown, 0, 100); /* the last rank's tasks */
    check_and_free(&t, &alone, 0);
    t = (trial){
        .problem = alone.problem, .ranks = 1, .saves = true, .mishap = STOP, .countdown = 300};
    assert_fails(run_trial(&t), YK_ECANCELLED, "");
    free_answers(&t);
    t = (trial){.problem = alone.problem, .ranks = 2, .saves = true};
    assert_ok(run_trial(&t));
    check_and_free(&t, &alone, 1);
    free_answers(&alone);
    free_problem(&alone.problem);
}

static void a_resumed_run_gives_the_same_answer(void **state)
{
    int stops = 0;
    const int narrow = sample_cases(24) / 3;
    for (int number = 0; number <= narrow + narrow / 16; number++) {
        dice d = {.seed = 900 + (uint64_t)number};
        trial alone, t;
        solve_alone(number, number >= narrow, &d, &alone);
        for (int attempt = 0;; attempt++, stops++) {
            t = (trial){.problem = alone.problem,
                        .ranks = (int)dice_between(&d, 1, 3),
                        .saves = true,
                        .mishap = dice_unit(&d) < 0.7 ? STOP : FAILURE,
                        .countdown = (int)dice_between(&d, 5, 20 + 4 * attempt * attempt)};
            const yk_status status = run_trial(&t);
            if (status == YK_OK)
                break;
            assert_fails(status, YK_ECANCELLED, "");
            free_answers(&t);
        }
        check_and_free(&t, &alone, number);
        free_answers(&alone);
        free_problem(&alone.problem);
    }
    assert_true(stops >= narrow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_ranks_give_the_same_answer),
        folder_test(greedy_seeding_of_few_rows_sends_no_steps),
        folder_test(a_resumed_run_gives_the_same_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
