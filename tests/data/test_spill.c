/* The spill file: its folder, and the reuse of its extents. */
#include "testing.h"

#include "base/random.h"
#include "data/spill.h"

#include <linux/magic.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    SLOTS = 24,
    MOST_BYTES = 5 * PAGE
};

static void a_bad_folder_is_named_at_once(void **state)
{
    yk_spill *spill;
    assert_fails(yk_spill_create("/no/such/folder", &spill), YK_EINVAL,
                 "/no/such/folder: cannot spill there: No such file");
    assert_fails(yk_spill_create("/dev/null", &spill), YK_EINVAL, "--spill-dir");
}

static void the_file_has_no_name(void **state)
{
    char folder[] = "/tmp/yoke-spill-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    yk_spill *spill;
    int64_t offset;
    assert_ok(yk_spill_create(folder, &spill));
    assert_ok(yk_spill_write(spill, "abc", 3, &offset));
    assert_int_equal(rmdir(folder), 0);
    yk_spill_destroy(spill);
}

static void a_folder_in_memory_or_short_of_space_is_no_default(void **state)
{
    struct statfs disk;
    if (statfs("/dev/shm", &disk) != 0 || disk.f_type != TMPFS_MAGIC ||
        !yk_spill_folder_suits("/var/tmp", 1))
        skip();
    assert_false(yk_spill_folder_suits("/dev/shm", 1));
    assert_false(yk_spill_folder_suits("/var/tmp", SIZE_MAX / 4));
    assert_false(yk_spill_folder_suits("/no/such/folder", 1));
}

static void freed_extents_are_joined_and_used_again(void **state)
{
    static unsigned char data[MOST_BYTES];
    static unsigned char expected[MOST_BYTES];
    size_t bytes[SLOTS] = {0};
    int64_t offsets[SLOTS];
    yk_spill *spill;
    assert_ok(yk_spill_create(NULL, &spill));
    for (uint64_t step = 0; step < 3000 + SLOTS; step++) {
        const int slot = step < 3000 ? (int)yk_random_below(1, step, SLOTS) : (int)step - 3000;
        memset(expected, slot, sizeof expected);
        if (bytes[slot]) {
            assert_ok(yk_spill_read(spill, data, bytes[slot], offsets[slot]));
            assert_memory_equal(data, expected, bytes[slot]);
            yk_spill_discard(spill, bytes[slot], offsets[slot]);
            bytes[slot] = 0;
        } else if (step < 3000) {
            bytes[slot] = 1 + (size_t)yk_random_below(2, step, MOST_BYTES);
            assert_ok(yk_spill_write(spill, expected, bytes[slot], &offsets[slot]));
        }
        assert_true(yk_spill_extent(spill) <= SLOTS * MOST_BYTES);
    }
    assert_int_equal(yk_spill_extent(spill), 0);
    yk_spill_destroy(spill);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_folder_is_named_at_once),
        cmocka_unit_test(the_file_has_no_name),
        cmocka_unit_test(a_folder_in_memory_or_short_of_space_is_no_default),
        cmocka_unit_test(freed_extents_are_joined_and_used_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
