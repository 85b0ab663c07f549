/* The table of policies, and the two that never wait. */
#include "testing.h"

#include "policy/policy.h"

enum {
    CPU,
    GPU
};

static const yk_site sites[] = {{.kind = YK_DEVICE_CPU, .type = CPU, .lanes = 4, .idle = 4},
                                {.kind = YK_DEVICE_CUDA, .type = GPU, .lanes = 2, .idle = 2}};
static const yk_cost large[] = {{.each = 100, .bite = 1}, {.each = 2, .bite = 50}};
static const yk_cost small[] = {{.each = 1, .bite = 1}, {.each = 1, .bite = 1}};
static const yk_cost cpu_only[] = {{.each = 1, .bite = 1}, {.each = INFINITY, .bite = 1}};
static const yk_class classes[] = {
    {.arrival = 7, .ready = 30, .total = 30, .costs = large},
    {.arrival = 5, .ready = 9, .total = 9, .costs = small},
    {.arrival = 3, .ready = 1, .total = 1, .costs = cpu_only, .job = 1}};
static const yk_board board = {.sites = sites,
                               .site_count = 2,
                               .type_count = 2,
                               .classes = classes,
                               .class_count = 3,
                               .running = (const int64_t[]){0, 0},
                               .job_count = 2};

static void policies_are_found_by_name(void **state)
{
    const yk_policy *policy = NULL;
    assert_fails(yk_policy_find("fastest", &policy), YK_EINVAL,
                 "no policy \"fastest\"; --policy takes auto, fcfs");
    assert_ok(yk_policy_find(NULL, &policy));
    assert_ptr_equal(policy, &yk_policy_auto);
    for (int i = 0; yk_policy_at(i); i++) {
        assert_ok(yk_policy_find(yk_policy_at(i)->name, &policy));
        assert_ptr_equal(policy, yk_policy_at(i));
        assert_true(!policy->choose != !policy->assign);
    }
}

static void fcfs_takes_the_oldest_that_it_can_whatever_the_cost(void **state)
{
    assert_int_equal(yk_policy_fcfs.choose(&board, CPU, YK_ANY_JOB).which, 2);
    assert_int_equal(yk_policy_fcfs.choose(&board, CPU, 0).which, 1);
    assert_int_equal(yk_policy_fcfs.choose(&board, GPU, YK_ANY_JOB).which, 1);
    assert_int_equal(yk_policy_fcfs.choose(&board, GPU, 1).which, -1);
}

static void dwrr_takes_what_its_device_is_best_at(void **state)
{
    const yk_share share = yk_policy_dwrr.choose(&board, GPU, YK_ANY_JOB);
    assert_int_equal(share.which, 0);
    assert_int_equal(share.count, 10);
    assert_int_equal(yk_policy_dwrr.choose(&board, CPU, 0).which, 1);
    assert_int_equal(yk_policy_dwrr.choose(&board, CPU, YK_ANY_JOB).which, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(policies_are_found_by_name),
        cmocka_unit_test(fcfs_takes_the_oldest_that_it_can_whatever_the_cost),
        cmocka_unit_test(dwrr_takes_what_its_device_is_best_at),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
