/* The table of policies, and first come, first served. */
#include "testing.h"

#include "policy/policy.h"

static void policies_are_found_by_name(void **state)
{
    const yk_policy *policy = NULL;
    assert_fails(yk_policy_find("fastest", &policy), YK_EINVAL,
                 "no policy \"fastest\"; --policy takes fcfs");
    assert_ok(yk_policy_find(NULL, &policy));
    assert_ptr_equal(policy, &yk_policy_fcfs);
    assert_ok(yk_policy_find("fcfs", &policy));
    assert_ptr_equal(policy, &yk_policy_fcfs);
}

static void fcfs_prefers_the_older_task_whatever_its_size(void **state)
{
    const yk_lane_view lane = {.device = YK_DEVICE_CPU};
    for (size_t bytes = 0; bytes <= 200; bytes += 200) {
        const yk_candidate older = {.arrival = 3, .bytes = bytes};
        const yk_candidate newer = {.arrival = 4, .bytes = 100};
        assert_true(yk_policy_fcfs.prefers(&lane, &older, &newer));
        assert_false(yk_policy_fcfs.prefers(&lane, &newer, &older));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(policies_are_found_by_name),
        cmocka_unit_test(fcfs_prefers_the_older_task_whatever_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
