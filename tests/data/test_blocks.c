/* Blocks: loading, eviction and spilling. */
#include "fixture.h"

#include "base/random.h"
#include "data/vacate.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

#define BLOCK (64 * KIB)

static void scan(yk_block **blocks, int count, int rounds)
{
    for (int i = 0; i < rounds * count; i++)
        assert_true(is_intact(blocks[i % count]));
}

static void fill(yk_block **blocks, int count, yk_memory *memory,
                 yk_block *(*make)(yk_memory *, int64_t, size_t))
{
    for (int i = 0; i < count; i++)
        blocks[i] = make(memory, i, BLOCK);
}

static void a_borrowed_block_costs_nothing(void **state)
{
    static const char text[4096] = "mine";
    yk_memory *memory = open_budget(KIB);
    yk_block *block;
    const void *data;
    assert_ok(yk_block_borrow(memory, &(yk_block_info){.bytes = sizeof text}, text, &block));
    assert_ok(yk_block_pin(block, &data));
    assert_ptr_equal(data, text);
    assert_int_equal(yk_memory_available(memory), KIB);
    yk_block_unpin(block);
    yk_block_release(block);
    close_budget(memory);
}

static void only_a_blocks_own_pages_are_vacated(void **state)
{
    yk_memory *memory = open_budget(2 * BLOCK + 4 * KIB);
    yk_block *spilled = made_block(memory, 0, BLOCK), *resident = made_block(memory, 1, BLOCK);
    yk_block *small = made_block(memory, 2, KIB), *borrowed;
    const void *data;
    assert_ok(yk_block_pin(resident, &data));
    yk_block *other = made_block(memory, 3, BLOCK);
    assert_ok(yk_block_borrow(memory, yk_block_describe(resident), data, &borrowed));
    yk_block_vacate(spilled);
    yk_block_vacate(small);
    yk_block_vacate(borrowed);
    assert_true(is_intact(resident) && is_intact(small) && is_intact(other) && is_intact(spilled));
    yk_block_vacate(resident);
    assert_false(is_intact(resident));
    yk_block_unpin(resident);
    release_all((yk_block *[]){borrowed, spilled, resident, small, other}, 5);
    close_budget(memory);
}

static void a_block_is_spilled_once_however_often_it_is_evicted(void **state)
{
    yk_memory *memory = open_budget(4 * BLOCK);
    yk_block *blocks[20];
    fill(blocks, 20, memory, made_block);
    scan(blocks, 20, 5);
    assert_in_range(yk_memory_read_totals(memory).spilled_bytes, 16 * BLOCK, 20 * BLOCK);
    assert_int_equal(yk_memory_read_totals(memory).peak, 4 * BLOCK);
    release_all(blocks, 20);
    close_budget(memory);
}

static void blocks_with_a_loader_go_before_any_is_spilled(void **state)
{
    yk_memory *memory = open_budget(8 * BLOCK);
    yk_block *blocks[26];
    fill(blocks, 10, memory, lazy_block);
    fill(blocks + 10, 10, memory, mapped_block);
    scan(blocks, 20, 1);
    fill(blocks + 20, 6, memory, made_block);
    scan(blocks, 26, 3);
    assert_int_equal(yk_memory_read_totals(memory).spilled_bytes, 0);
    assert_true(mappings <= 1);
    release_all(blocks, 26);
    close_budget(memory);
}

static void a_cyclic_scan_keeps_hitting_what_fits(void **state)
{
    yk_memory *memory = open_budget(30 * BLOCK);
    yk_block *blocks[40];
    fill(blocks, 40, memory, lazy_block);
    scan(blocks, 40, 1);
    loads = 0;
    scan(blocks, 40, 20);
    assert_in_range(loads, 20 * 10, 20 * 12); /* least-recently-used would load 20 * 40 */
    release_all(blocks, 40);
    close_budget(memory);
}

static void blocks_of_finished_work_make_way(void **state)
{
    yk_memory *memory = open_budget(12 * BLOCK);
    yk_block *blocks[22];
    fill(blocks, 22, memory, lazy_block);
    scan(blocks, 12, 3);
    scan(blocks + 12, 10, 4);
    loads = 0;
    scan(blocks + 12, 10, 4);
    assert_int_equal(loads, 0);
    release_all(blocks, 22);
    close_budget(memory);
}

static void a_block_in_constant_use_survives_a_scan(void **state)
{
    yk_memory *memory = open_budget(4 * BLOCK);
    yk_block *blocks[51];
    fill(blocks, 51, memory, lazy_block);
    for (int i = 0; i < 50; i++)
        assert_true(is_intact(blocks[50]) && is_intact(blocks[i]));
    assert_int_equal(loads, 51);
    release_all(blocks, 51);
    close_budget(memory);
}

static yk_status fail_the_first_time(void *context, const yk_block_info *info, void *data)
{
    YK_TRY(read_position(context, info, data));
    return loads == 1 ? YK_FAIL(YK_EIO, "a hiccup") : YK_OK;
}

static void a_failed_load_leaves_the_block_absent(void **state)
{
    yk_memory *memory = open_budget(BLOCK);
    const yk_block_info info = {.bytes = BLOCK};
    yk_block *block;
    const void *data;
    assert_fails(yk_block_create_lazy(memory, &info, &(yk_loader){0}, &block), YK_EINVAL, "`read`");
    assert_ok(
        yk_block_create_lazy(memory, &info, &(yk_loader){.read = fail_the_first_time}, &block));
    assert_fails(yk_block_pin(block, &data), YK_EIO, "a hiccup");
    assert_int_equal(yk_memory_available(memory), BLOCK);
    assert_true(is_intact(block));
    assert_int_equal(yk_memory_read_totals(memory).peak, BLOCK);
    yk_block_release(block);
    close_budget(memory);
}

static void a_failed_spill_loses_nothing(void **state)
{
    yk_memory *memory = open_budget(2 * BLOCK);
    yk_block *blocks[3];
    fill(blocks, 2, memory, made_block);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = KIB, .rlim_max = usual.rlim_max});
    blocks[2] = made_block(memory, 2, BLOCK);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_null(blocks[2]);
    assert_non_null(strstr(yk_error_message(), "cannot write: File too large; give --spill-dir"));
    blocks[2] = made_block(memory, 2, BLOCK);
    scan(blocks, 3, 2);
    release_all(blocks, 3);
    close_budget(memory);
}

static atomic_int pinners;

/* Takes the budget's lock, which therefore must be free, and lingers until the others want it. */
static yk_status read_slowly(void *context, const yk_block_info *info, void *data)
{
    for (int i = 0; pinners < 4 || i < 200; i++) {
        yk_memory_available(context);
        sched_yield();
    }
    return read_position(context, info, data);
}

static void *pin_once(void *block)
{
    pinners++;
    return is_intact(block) ? block : NULL;
}

static void run_four(void *(*body)(void *), void *argument)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, body, argument), 0);
    for (int i = 0; i < 4; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

static void threads_that_pin_one_block_load_it_once(void **state)
{
    yk_memory *memory = open_budget(BLOCK);
    const yk_loader loader = {.read = read_slowly, .context = memory};
    yk_block *block;
    assert_ok(yk_block_create_lazy(memory, &(yk_block_info){.bytes = BLOCK}, &loader, &block));
    run_four(pin_once, block);
    assert_int_equal(loads, 1);
    yk_block_release(block);
    close_budget(memory);
}

typedef struct playground {
    yk_memory *memory;
    yk_block *shared[12];
    atomic_uint seed;
} playground;

static yk_block *random_block(yk_memory *memory, uint64_t seed)
{
    yk_block *(*const makers[])(yk_memory *, int64_t, size_t) = {made_block, made_block, lazy_block,
                                                                 mapped_block};
    const size_t bytes = (size_t)yk_random_below(seed, 1, BLOCK) + 1;
    return makers[yk_random_below(seed, 0, 4)](memory, (int64_t)(seed % 251), bytes);
}

static void *churn(void *argument)
{
    playground *ground = argument;
    const uint64_t seed = ground->seed++;
    yk_block *own[4] = {0};
    bool intact = true;
    for (uint64_t step = 0; step < 1500 && intact; step++) {
        const uint64_t dice = yk_random(seed, step);
        yk_block **slot = &own[dice % 4];
        intact = (!*slot || is_intact(*slot)) && is_intact(ground->shared[dice / 4 % 12]);
        yk_block_release(*slot);
        *slot = random_block(ground->memory, dice);
        intact = intact && *slot;
    }
    release_all(own, 4);
    return intact ? ground : NULL;
}

static void threads_share_a_small_budget_without_loss(void **state)
{
    playground ground = {.memory = open_budget(5 * BLOCK)};
    for (uint64_t i = 0; i < 12; i++)
        ground.shared[i] = random_block(ground.memory, i);
    run_four(churn, &ground);
    assert_true(yk_memory_read_totals(ground.memory).peak <= 5 * BLOCK);
    assert_true(yk_memory_read_totals(ground.memory).spilled_bytes > 0);
    release_all(ground.shared, 12);
    close_budget(ground.memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_borrowed_block_costs_nothing),
        cmocka_unit_test(only_a_blocks_own_pages_are_vacated),
        cmocka_unit_test(a_block_is_spilled_once_however_often_it_is_evicted),
        cmocka_unit_test(blocks_with_a_loader_go_before_any_is_spilled),
        cmocka_unit_test(a_cyclic_scan_keeps_hitting_what_fits),
        cmocka_unit_test(blocks_of_finished_work_make_way),
        cmocka_unit_test(a_block_in_constant_use_survives_a_scan),
        cmocka_unit_test(a_failed_load_leaves_the_block_absent),
        cmocka_unit_test(a_failed_spill_loses_nothing),
        cmocka_unit_test(threads_that_pin_one_block_load_it_once),
        cmocka_unit_test(threads_share_a_small_budget_without_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
