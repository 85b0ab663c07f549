/* Leased jobs on clusters within one process: with lost and stalled ranks, bad input and resumes.
 */
#include "io/write/folder.h"
#include "support/ranks.h"

#include "base/random.h"
#include "base/util.h"
#include "jobs/ranks.h"
#include "policy/lessor.h"
#include "yoke/checkpoint.h"
#include "yoke/leases.h"

#include <stdatomic.h>
#include <unistd.h>

enum {
    UNITS = 60,
    ROUNDS = 4,
    MOST_RANKS = 5,
    CROWD = 12,
    NEWS_WORDS = YK_RELAYED_NEWS / 8,
    NOBODY = -1
};

/* Each round adds up a hash of its number and each unit. */
typedef struct trial {
    yk_leased_round round; /* with the flags set */
    int victim;            /* the rank that stalls, or dies, at its second lease */
    bool dies;
    int64_t first_bad; /* if not 0, every seventh unit from here on is bad input */
    yk_status breaks;  /* what the victim fails with instead */
    bool saves;
    bool fragile;       /* so that ranks may relay; they then end their first leases together */
    int64_t stop_after; /* if not 0: parts, after which a save stops the job */

    yk_checkpoint *checkpoint;
    int64_t state[2]; /* the round, and the total */
    int64_t parts, last_unit;
    bool disordered;
    atomic_bool struck;
    _Atomic int64_t worked[CROWD];
    atomic_int begun, merged;
    int64_t heard[CROWD];
    yk_status statuses[CROWD];
} trial;

typedef struct part {
    int64_t unit;
    uint32_t sum;
} part;

typedef struct rank {
    trial *t;
    yk_runtime *runtime;
    int number;
    int64_t round;
    uint32_t pool;
} rank;

static uint32_t value_of(int64_t round, int64_t unit)
{
    return (uint32_t)yk_random((uint64_t)round, (uint64_t)unit);
}

static yk_status begin(void *context, const void *header, size_t bytes)
{
    rank *r = context;
    RANK_EXPECT(bytes == sizeof r->round);
    r->round = *(const int64_t *)header;
    r->pool = 0;
    return YK_OK;
}

static yk_status strike(const rank *r, const yk_lease *lease)
{
    r->t->struck = true;
    if (r->t->breaks)
        return YK_FAIL(r->t->breaks, "the disk is on fire");
    if (r->t->dies)
        kill_rank(r->runtime);
    for (;; usleep(500)) {
        YK_TRY(yk_runtime_check(r->runtime));
        YK_TRY(yk_lease_check(lease));
    }
}

/* The others wait for the victim's turn, which they could otherwise take from it. */
static yk_status work(void *context, yk_lease *lease, int64_t first, int64_t count)
{
    rank *r = context;
    trial *t = r->t;
    while (t->victim != NOBODY && !t->struck) {
        if (r->number == t->victim && t->worked[r->number] == 0)
            break;
        if (r->number == t->victim)
            return strike(r, lease);
        usleep(100);
    }
    t->begun++;
    while (t->fragile && t->begun < CROWD && yk_lease_check(lease) == YK_OK)
        usleep(100);
    RANK_EXPECT(!t->round.most_units || count <= t->round.most_units);
    for (int64_t unit = first; unit < first + count; unit++) {
        if (t->first_bad && unit >= t->first_bad && (unit - t->first_bad) % 7 == 0)
            return YK_FAIL(YK_EINPUT, "unit %d is bad", (int)unit);
        t->worked[r->number]++;
        r->pool += value_of(r->round, unit);
        if (!t->round.pooled)
            YK_TRY(yk_lease_add(lease, &(part){unit, value_of(r->round, unit)}, sizeof(part)));
    }
    return YK_OK;
}

static yk_status collect(void *context, yk_lease *lease)
{
    rank *r = context;
    const part pool = {.sum = r->pool};
    r->pool = 0;
    return yk_lease_add(lease, &pool, sizeof pool);
}

static yk_status merge(void *context, const void *data, size_t bytes)
{
    rank *r = context;
    r->pool += ((const part *)data)->sum;
    r->t->merged++;
    return YK_OK;
}

static yk_status hear(void *context, const void *news, size_t bytes)
{
    const rank *r = context;
    const int64_t last = ((const int64_t *)news)[bytes / sizeof last - 1];
    RANK_EXPECT(bytes > sizeof last || r->t->heard[r->number] == last - 1); /* in order */
    r->t->heard[r->number] = last;
    return YK_OK;
}

static yk_status absorb(void *context, const void *data, size_t bytes)
{
    trial *t = context;
    const part *p = data;
    t->state[1] = (uint32_t)(t->state[1] + p->sum);
    t->disordered |= p->unit <= t->last_unit;
    t->last_unit = p->unit;
    if (++t->parts == t->stop_after)
        yk_checkpoint_request(t->checkpoint, true);
    return YK_OK;
}

static yk_status lead(void *context, yk_leases *leases)
{
    trial *t = ((const rank *)context)->t;
    for (; t->state[0] < ROUNDS; t->state[0]++) {
        yk_leased_round round = t->round;
        round.size = sizeof round;
        round.header = &t->state[0];
        round.header_bytes = sizeof t->state[0];
        round.absorb = absorb;
        round.context = t;
        round.logged *= t->state[0] + 1;
        t->last_unit = -1;
        YK_TRY(yk_leases_round(leases, &round));
    }
    const int64_t large[NEWS_WORDS] = {[NEWS_WORDS - 1] = t->state[1] - 1};
    YK_TRY(yk_leases_announce(leases, large, sizeof large));
    return yk_leases_announce(leases, &t->state[1], sizeof t->state[1]);
}

static yk_status save(void *context, yk_journal *journal)
{
    return yk_journal_put(journal, "state", YK_ARRAY_I64, ((const trial *)context)->state, 2);
}

static yk_status open_journal(trial *t, yk_runtime *runtime, yk_journal **journal)
{
    const yk_checkpoint_options options = {.size = sizeof options, .folder = "saves"};
    YK_TRY(yk_checkpoint_open(runtime, &options, &t->checkpoint));
    const yk_journal_options own = {.size = sizeof own,
                                    .name = "trial",
                                    .parent = yk_checkpoint_root(t->checkpoint),
                                    .version = 1,
                                    .save = t->round.logged ? NULL : save,
                                    .context = t};
    YK_TRY(yk_journal_open(&own, journal));
    if (yk_journal_count(*journal, "state") > 0)
        YK_TRY(yk_journal_get(*journal, "state", YK_ARRAY_I64, t->state, 2));
    return YK_OK;
}

static yk_status run_rank(void *context, yk_runtime *runtime)
{
    trial *t = context;
    rank r = {.t = t, .runtime = runtime, .number = yk_cluster_rank(yk_runtime_cluster(runtime))};
    yk_leased_job job = {.size = sizeof job,
                         .context = &r,
                         .lead = lead,
                         .begin = begin,
                         .work = work,
                         .collect = collect,
                         .merge = merge,
                         .hear = hear};
    YK_TRY(yk_ranks_least(runtime, &r.round, 1)); /* so that every rank has started */
    if (t->saves && r.number == 0)
        YK_TRY(open_journal(t, runtime, &job.journal));
    const yk_status status = t->statuses[r.number] = yk_leases_run(runtime, &job);
    yk_cluster *cluster = yk_runtime_cluster(runtime);
    while (t->first_bad && cluster && r.number == 0 && yk_cluster_check(cluster) == YK_OK)
        usleep(100); /* so that a worker is the first to pass the leader's failure on */
    if (job.journal) {
        yk_journal_close(job.journal);
        if (status == YK_OK)
            YK_TRY(yk_checkpoint_remove(t->checkpoint));
        yk_checkpoint_close(t->checkpoint);
    }
    return status;
}

static yk_status run_trial(trial *t, int ranks)
{
    return run_ranks(
        &(test_ranks){.size = ranks, .run = run_rank, .context = t, .fragile = t->fragile});
}

static void assert_adds_up(trial *t, int ranks)
{
    assert_ok(run_trial(t, ranks));
    uint32_t total = 0;
    for (int64_t round = 0; round < ROUNDS; round++) {
        for (int64_t i = 0; i < (t->round.only ? t->round.only_count : t->round.units); i++)
            total += value_of(round, t->round.only ? t->round.only[i] : i);
    }
    assert_int_equal(t->state[1], total);
    assert_false(t->round.ordered && t->disordered);
    for (int number = 1; number < ranks; number++)
        assert_int_equal(t->heard[number], t->dies && number == t->victim ? 0 : total);
}

static const yk_leased_round kinds[] = {
    {.units = UNITS, .most_units = 4},
    {.units = UNITS, .most_units = 5, .ordered = true},
    {.units = UNITS, .most_units = 5, .ordered = true, .logged = 1},
    {.units = UNITS, .most_units = 3, .pooled = true, .logged = 1},
    {.units = UNITS, .most_units = 3, .pooled = true, .cached = true},
};

static void every_unit_counts_once_on_any_ranks(void **state)
{
    static const int64_t only[] = {0, 7, 8, 59};
    static const yk_leased_round odd[] = {
        {.units = 0},
        {.units = 2, .ordered = true},
        {.units = UNITS, .pooled = true},
        {.units = UNITS, .only = only, .only_count = 4, .ordered = true, .cached = true}};
    for (int ranks = 1; ranks <= MOST_RANKS; ranks += ranks < 3 ? 1 : 2) {
        for (size_t i = 0; i < YK_COUNT(kinds); i++)
            assert_adds_up(&(trial){.round = kinds[i], .victim = NOBODY}, ranks);
        for (size_t i = 0; i < YK_COUNT(odd); i++)
            assert_adds_up(&(trial){.round = odd[i], .victim = NOBODY}, ranks);
    }
}

/* Whether the leader has its hands full is up to the threads, so it is tried until it has. */
static void many_ranks_relay_pools_and_news(void **state)
{
    for (int merged = 0, tries = 0; merged < 10; tries++) {
        trial t = {.round = {.units = CROWD, .pooled = true, .relayed = true, .cached = true},
                   .victim = NOBODY,
                   .fragile = true};
        assert_adds_up(&t, CROWD);
        assert_true(tries < 100);
        merged += t.merged;
    }
}

static void a_lost_workers_units_are_leased_again(void **state)
{
    for (size_t i = 0; i < YK_COUNT(kinds); i++) {
        trial t = {.round = kinds[i], .victim = 1, .dies = true};
        assert_adds_up(&t, 2 + (int)i % 2);
        assert_true(t.struck);
    }
}

static void a_round_ends_without_a_rank_that_stalls(void **state)
{
    for (int victim = 0; victim < 4; victim++) {
        trial t = {.round = kinds[victim < 2 ? 1 : 3], .victim = victim % 2};
        assert_adds_up(&t, 3);
        assert_true(t.struck);
    }
}

static void the_earliest_bad_unit_is_named_on_every_rank(void **state)
{
    for (int ranks = 1; ranks <= MOST_RANKS; ranks++) {
        trial t = {.round = kinds[ranks - 1], .victim = NOBODY, .first_bad = 9};
        assert_fails(run_trial(&t, ranks), YK_EINPUT, "unit 9 is bad");
        assert_true(ranks == 1 || strstr(yk_error_message(), "rank 0 on node0: "));
        for (int number = 0; number < ranks; number++)
            assert_int_equal(t.statuses[number], YK_EINPUT);
    }
}

static void another_failure_ends_the_job_and_names_its_host(void **state)
{
    trial t = {.round = kinds[0], .victim = 2, .breaks = YK_EIO};
    assert_fails(run_trial(&t, 3), YK_EIO, "the disk is on fire");
    assert_non_null(strstr(yk_error_message(), "node2"));
    t = (trial){.round = kinds[0], .victim = 0, .breaks = YK_EIO};
    assert_fails(run_trial(&t, 3), YK_EIO, "the disk is on fire");
}

static int64_t worked(const trial *t)
{
    int64_t units = 0;
    for (int number = 0; number < MOST_RANKS; number++)
        units += t->worked[number];
    return units;
}

/* On one rank, nothing that was absorbed is done again. */
static void a_job_resumes_within_a_round_on_other_ranks(void **state)
{
    for (size_t i = 0; i < 2 * YK_COUNT(kinds); i++) {
        const yk_leased_round *kind = &kinds[i / 2];
        trial first = {.round = *kind,
                       .victim = NOBODY,
                       .saves = true,
                       .stop_after = kind->pooled ? 1 : UNITS + 10};
        assert_int_equal(run_trial(&first, i % 2 ? 1 : 3), YK_ECANCELLED);
        trial second = {.round = *kind, .victim = NOBODY, .saves = true};
        assert_adds_up(&second, i % 2 ? 2 : 1);
        if (i % 2 == 0)
            assert_true(worked(&second) <= ROUNDS * UNITS - first.stop_after);
    }
}

static void a_checkpoint_of_other_units_is_refused(void **state)
{
    trial t = {.round = kinds[0], .victim = NOBODY, .saves = true, .stop_after = 10};
    assert_int_equal(run_trial(&t, 1), YK_ECANCELLED);
    t = (trial){.round = {.units = UNITS + 1}, .victim = NOBODY, .saves = true};
    assert_fails(run_trial(&t, 2), YK_EINPUT, "does not fit");
    assert_adds_up(&(trial){.round = kinds[0], .victim = NOBODY, .saves = true}, 1);
}

/* As by a release with other constants, in which a unit's number means other rows. */
static void a_checkpoint_of_other_rows_in_a_unit_is_never_trusted(void **state)
{
    for (int logged = 1; logged >= 0; logged--) {
        const trial fresh = {.round = {.units = UNITS, .unit_rows = 48, .logged = logged},
                             .victim = NOBODY,
                             .saves = true};
        trial first = fresh, second = fresh;
        first.stop_after = 10;
        assert_int_equal(run_trial(&first, 1), YK_ECANCELLED);
        second.round.unit_rows = 47;
        if (logged) {
            assert_adds_up(&second, 1);
            assert_int_equal(worked(&second), ROUNDS * UNITS);
        } else {
            assert_fails(run_trial(&second, 1), YK_EINPUT, "does not fit");
            second = fresh;
            assert_adds_up(&second, 1);
        }
    }
}

/* The first 7 units are on rank 1, and the rest on rank 3. */
static int on_odd_ranks(void *context, int64_t unit, int *ranks, int64_t *end)
{
    ranks[0] = unit < 7 ? 1 : 3;
    *end = unit < 7 ? 7 : *end;
    return 1;
}

static void units_go_to_their_holders_alone(void **state)
{
    for (size_t i = 0; !kinds[i].cached; i++) {
        trial t = {.round = kinds[i], .victim = NOBODY};
        t.round.holders = on_odd_ranks;
        assert_adds_up(&t, 4);
        assert_int_equal(t.worked[1], ROUNDS * 7);
        assert_int_equal(t.worked[3], ROUNDS * (UNITS - 7));
        assert_int_equal(t.worked[0] + t.worked[2], 0);
    }
}

static void faulty_rounds_are_refused(void **state)
{
    static const struct {
        yk_leased_round round;
        const char *words;
    } cases[] = {{{.units = -1}, "cannot have -1 units"},
                 {{.units = 1, .pooled = true, .ordered = true}, "both pooled and ordered"},
                 {{.units = 1, .relayed = true}, "must be pooled"},
                 {{.units = 1, .holders = on_odd_ranks, .cached = true}, "or be cached"},
                 {{.units = 8, .holders = on_odd_ranks}, "holders must ascend"},
                 {{.units = 1, .only = &kinds[0].units, .only_count = 1}, "`only` must ascend"}};
    for (size_t i = 0; i < YK_COUNT(cases); i++)
        assert_fails(run_trial(&(trial){.round = cases[i].round, .victim = NOBODY}, 2), YK_EINVAL,
                     cases[i].words);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_unit_counts_once_on_any_ranks),
        cmocka_unit_test(many_ranks_relay_pools_and_news),
        cmocka_unit_test(a_lost_workers_units_are_leased_again),
        cmocka_unit_test(a_round_ends_without_a_rank_that_stalls),
        cmocka_unit_test(the_earliest_bad_unit_is_named_on_every_rank),
        cmocka_unit_test(another_failure_ends_the_job_and_names_its_host),
        cmocka_unit_test(a_job_resumes_within_a_round_on_other_ranks),
        cmocka_unit_test(a_checkpoint_of_other_units_is_refused),
        cmocka_unit_test(a_checkpoint_of_other_rows_in_a_unit_is_never_trusted),
        cmocka_unit_test(units_go_to_their_holders_alone),
        cmocka_unit_test(faulty_rounds_are_refused)};
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
