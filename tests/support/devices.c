/* Opens test devices outside any runtime. */
#include "support/devices.h"

#include "data/budget.h"
#include "testing.h"

test_device test_device_open(const char *name, size_t quota)
{
    return test_device_open_within(name, quota, 0);
}

test_device test_device_open_within(const char *name, size_t quota, size_t budget)
{
    test_device opened;
    need_devices(name);
    assert_ok(yk_choose_devices(name, &opened.choice));
    assert_int_equal(opened.choice.count, 1);
    assert_ok(yk_memory_create(budget, NULL, 2, &opened.memory));
    assert_ok(yk_device_open(opened.choice.cards[0], opened.memory, quota, &opened.device));
    assert_ok(yk_stream_open(opened.device, &opened.stream));
    return opened;
}

void test_device_close(test_device *opened)
{
    yk_stream_close(opened->stream);
    yk_device_close(opened->device);
    yk_memory_destroy(opened->memory);
    yk_device_list_destroy(opened->choice.list);
}

void for_each_test_device(void (*body)(test_device *opened))
{
    static const char *const names[] = {"opencl:0", "cuda:0"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        test_device opened = test_device_open(names[i], 0);
        body(&opened);
        test_device_close(&opened);
    }
}
