/* The OpenCL back end against drivers that differ from PoCL: its table of calls is altered here. */
#include "base/util.h"
#include "device/opencl/opencl.h"
#include "support/needs.h"
#include "support/sysroot.h"
#include "testing.h"

#include <stdlib.h>

static yk_opencl_platform pocl;
static const yk_backend *const backend = &yk_backend_opencl;

static yk_opencl_platform find_pocl(void)
{
    need_opencl();
    yk_opencl_platform platforms[YK_OPENCL_PLATFORMS];
    int count;
    assert_ok(yk_opencl_platforms(platforms, &count));
    pocl = platforms[0];
    return pocl;
}

typedef struct lie {
    unsigned about;
    const void *answer;
    size_t size;
} lie;

#define SAYS(what, text)                 \
    {                                    \
        YK_CL_##what, text, sizeof(text) \
    }
#define GIVES(what, type, ...)                                             \
    {                                                                      \
        YK_CL_##what, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) \
    }

static const lie *lies; /* ends with an empty one */

static int lying_info(yk_cl_device device, unsigned what, size_t room, void *answer, size_t *size)
{
    for (const lie *told = lies; told->about; told++) {
        if (told->about != what)
            continue;
        assert_true(!answer || room >= told->size);
        if (answer)
            memcpy(answer, told->answer, told->size);
        if (size)
            *size = told->size;
        return 0;
    }
    return pocl.cl.clGetDeviceInfo(device, what, room, answer, size);
}

static yk_card *list_with(const lie *told)
{
    yk_opencl_platform platform = find_pocl();
    platform.cl.clGetDeviceInfo = lying_info;
    lies = told;
    yk_card *cards;
    int count;
    assert_ok(yk_opencl_list_on(&platform, 1, &cards, &count));
    return cards;
}

static void unfit_devices_are_listed_with_their_problem(void **state)
{
    const struct {
        lie told[3];
        const char *problem;
    } cases[] = {
        {{SAYS(DEVICE_VERSION, "OpenCL 1.1 Mesa 22.3")}, "it has OpenCL 1.1 Mesa"},
        {{SAYS(DEVICE_VERSION, "")}, "needs 1.2"},
        {{SAYS(DEVICE_OPENCL_C_VERSION, "OpenCL C 1.1")}, "it compiles OpenCL C 1.1"},
        {{GIVES(DEVICE_ENDIAN_LITTLE, unsigned, 0)}, "big-endian"},
        {{GIVES(DEVICE_COMPILER_AVAILABLE, unsigned, 0)}, "no compiler"},
        {{GIVES(DEVICE_AVAILABLE, unsigned, 0)}, "not available"},
        {{GIVES(DEVICE_MEM_BASE_ADDR_ALIGN, unsigned, 8192)}, "to 1024 bytes"},
        {{SAYS(DEVICE_PROFILE, "EMBEDDED_PROFILE")}, "64-bit integers"},
        {{SAYS(DEVICE_PROFILE, "EMBEDDED_PROFILE"), SAYS(DEVICE_EXTENSIONS, "cles_khr_int64")},
         NULL},
        {{SAYS(DEVICE_VERSION, "OpenCL 3.0 CUDA"),
          GIVES(DEVICE_MEM_BASE_ADDR_ALIGN, unsigned, 4096)},
         NULL},
    };
    for (size_t i = 0; i < YK_COUNT(cases); i++) {
        yk_card *cards = list_with(cases[i].told);
        if (cases[i].problem)
            assert_non_null(strstr(cards->problem, cases[i].problem));
        assert_ptr_equal(cards->info.problem, cases[i].problem ? cards->problem : NULL);
        free(cards);
    }
}

static void a_gpu_is_described_by_whichever_extension_it_has(void **state)
{
    const lie nvidia[] = {GIVES(DEVICE_TYPE, uint64_t, YK_CL_DEVICE_TYPE_GPU),
                          SAYS(DEVICE_EXTENSIONS, "cl_khr_fp64_not cl_nv_device_attribute_query "),
                          GIVES(DEVICE_PCI_DOMAIN_ID_NV, unsigned, 2),
                          GIVES(DEVICE_PCI_BUS_ID_NV, unsigned, 0x3b),
                          GIVES(DEVICE_PCI_SLOT_ID_NV, unsigned, 4 << 3 | 1),
                          GIVES(DEVICE_MAX_WORK_ITEM_SIZES, size_t, 128, 128, 64),
                          {0}};
    yk_card *cards = list_with(nvidia);
    assert_true(cards->info.gpu && !cards->info.float64);
    assert_string_equal(cards->place, "0002:3b:04.1");
    assert_int_equal(cards->group_threads, 128);
    free(cards);

    const lie emulator[] = {
        GIVES(DEVICE_TYPE, uint64_t, YK_CL_DEVICE_TYPE_GPU | YK_CL_DEVICE_TYPE_CPU),
        SAYS(DEVICE_EXTENSIONS, "cl_khr_device_uuid cl_khr_pci_bus_info cl_khr_fp64"),
        GIVES(DEVICE_PCI_BUS_INFO_KHR, unsigned, 0, 0xc1, 0, 0),
        SAYS(DEVICE_UUID_KHR, "0123456789abcde"),
        {0}};
    cards = list_with(emulator);
    assert_true(!cards->info.gpu && cards->info.float64);
    assert_string_equal(cards->place, "0000:c1:00.0");
    assert_string_equal((const char *)cards->uuid, "0123456789abcde");
    free(cards);
}

static void an_amd_card_is_placed_unless_its_address_is_in_two_domains(void **state)
{
    const unsigned char topology[24] = {1, [21] = 0x83};
    const lie rocm[] = {GIVES(DEVICE_TYPE, uint64_t, YK_CL_DEVICE_TYPE_GPU),
                        SAYS(DEVICE_EXTENSIONS, "cl_amd_device_attribute_query"),
                        {YK_CL_DEVICE_TOPOLOGY_AMD, topology, sizeof topology},
                        {0}};
    static const char *const steps[][2] = {
        {"0000:03:00.0", ""}, {"0001:83:00.0", "0001:83:00.0"}, {"0002:83:00.0", ""}};
    for (size_t i = 0; i < YK_COUNT(steps); i++) {
        sysroot_write(yk_path_of("sys/bus/pci/drivers/amdgpu/%s/vendor", steps[i][0]).text,
                      "0x1002");
        yk_card *cards = list_with(rocm);
        assert_string_equal(cards->place, steps[i][1]);
        free(cards);
    }
}

static void kernels_are_told_if_floats_are_flushed(void **state)
{
    for (uint64_t keeps = 0; keeps <= YK_CL_FP_DENORM; keeps++) {
        yk_card *cards = list_with((lie[]){GIVES(DEVICE_SINGLE_FP_CONFIG, uint64_t, keeps), {0}});
        assert_int_equal(!strstr(cards->options, " -D YK_FLUSHES"), keeps);
        free(cards);
    }
}

static int no_devices(yk_cl_platform platform, uint64_t type, unsigned room, yk_cl_device *ids,
                      unsigned *count)
{
    return YK_CL_OUT_OF_HOST_MEMORY;
}

static void a_platform_without_devices_is_listed_last(void **state)
{
    yk_opencl_platform platforms[] = {find_pocl(), pocl};
    platforms[0].cl.clGetDeviceIDs = no_devices;
    yk_card *cards;
    int count;
    assert_ok(yk_opencl_list_on(platforms, 2, &cards, &count));
    assert_int_equal(count, 3);
    assert_null(cards[0].info.problem);
    assert_non_null(strstr(cards[2].problem, "Portable Computing Language offers no device"));
    assert_non_null(strstr(cards[2].problem, "CL_OUT_OF_HOST_MEMORY"));
    free(cards);
}

typedef struct rig {
    yk_card *cards;
    yk_opencl_card *device;
    yk_opencl_api *cl;
    void *context, *queue, *event, *buffer;
} rig;

static rig open_rig(void)
{
    static const lie truth[] = {{0}};
    rig made = {.cards = list_with(truth)};
    made.device = made.cards->handle;
    made.cl = &made.device->platform.cl;
    size_t free_bytes;
    assert_ok(backend->open(made.cards, &made.context, &free_bytes));
    assert_ok(backend->queue_create(made.context, &made.queue));
    assert_ok(backend->event_create(made.context, &made.event));
    assert_ok(backend->buffer_create(made.context, 64, &made.buffer));
    return made;
}

static void close_rig(rig *r)
{
    *r->cl = pocl.cl;
    backend->queue_destroy(r->context, r->queue);
    backend->event_destroy(r->context, r->event);
    backend->buffer_destroy(r->context, r->buffer);
    backend->close(r->context);
    free(r->cards);
}

/* The driver below has every fill fail, and is slow to admit that other commands have ended. */
static yk_cl_event doomed;
static int polls_left;

static int doomed_fill(yk_cl_queue queue, yk_cl_memory memory, const void *pattern, size_t size,
                       size_t offset, size_t bytes, unsigned count, const yk_cl_event *after,
                       yk_cl_event *command)
{
    const int code = pocl.cl.clEnqueueFillBuffer(queue, memory, pattern, size, offset, bytes, count,
                                                 after, command);
    doomed = *command;
    return code;
}

static int slow_state(yk_cl_event command, unsigned what, size_t room, void *state, size_t *size)
{
    if (command != doomed && !polls_left)
        return pocl.cl.clGetEventInfo(command, what, room, state, size);
    polls_left -= command != doomed;
    *(int *)state = command == doomed ? YK_CL_MEM_OBJECT_ALLOCATION_FAILURE : 1;
    return 0;
}

static int never_call_back(yk_cl_event command, int state,
                           void (*callback)(yk_cl_event, int, void *), void *user)
{
    return 0;
}

static int wait_without_spinning(unsigned count, const yk_cl_event *commands)
{
    assert_int_equal(polls_left, 0);
    return pocl.cl.clWaitForEvents(count, commands);
}

static rig open_failing_rig(int polls)
{
    rig made = open_rig();
    made.cl->clEnqueueFillBuffer = doomed_fill;
    made.cl->clGetEventInfo = slow_state;
    made.cl->clSetEventCallback = never_call_back;
    made.cl->clWaitForEvents = wait_without_spinning;
    doomed = NULL;
    polls_left = polls;
    return made;
}

static void a_wait_ends_without_a_callback(void **state)
{
    rig r = open_failing_rig(20);
    assert_ok(backend->record(r.context, r.queue, r.event));
    assert_ok(backend->wait(r.context, r.event));
    assert_int_equal(polls_left, 0);
    close_rig(&r);
}

static void a_wait_notices_a_failure_whether_or_not_its_marker_ends(void **state)
{
    for (int hangs = 0; hangs < 2; hangs++) {
        rig r = open_failing_rig(hangs ? INT32_MAX : 0);
        assert_ok(backend->fill(r.context, r.queue, (yk_address){r.buffer, 0}, 0, 64));
        assert_ok(backend->record(r.context, r.queue, r.event));
        assert_fails(backend->wait(r.context, r.event), YK_EDEVICE, "ALLOCATION_FAILURE");
        close_rig(&r);
    }
}

static void a_buffer_that_fails_at_first_use_is_only_a_full_device(void **state)
{
    rig r = open_failing_rig(0);
    void *buffer;
    assert_fails(backend->buffer_create(r.context, 64, &buffer), YK_ENOMEM, "first use");
    doomed = NULL;
    assert_ok(backend->record(r.context, r.queue, r.event));
    assert_ok(backend->wait(r.context, r.event));
    close_rig(&r);
}

static void a_driver_without_a_cache_gives_a_binary_that_loads(void **state)
{
    rig r = open_rig();
    r.device->caches_builds = false;
    void *module, *kernel;
    yk_binary binary;
    assert_ok(backend->module_build(r.context, "kernel void k(global int *a) { *a = 1; }", &module,
                                    &binary));
    backend->module_destroy(r.context, module);
    assert_ok(backend->module_load(r.context, &binary, &module));
    assert_ok(backend->kernel_find(r.context, module, "k", &kernel));
    backend->module_destroy(r.context, module);
    memset(binary.data, 0, binary.bytes);
    assert_fails(backend->module_load(r.context, &binary, &module), YK_EDEVICE, "INVALID_BINARY");
    free(binary.data);
    close_rig(&r);
}

static void a_kernel_with_too_much_local_memory_is_refused_before_it_runs(void **state)
{
    rig r = open_rig();
    void *module, *kernel;
    yk_binary binary;
    assert_ok(backend->module_build(
        r.context,
        "kernel void k(global int *a) { local int s[1024]; s[a[0]] = 1; a[0] = s[a[1]]; }", &module,
        &binary));
    r.cards->group_bytes = 4096;
    assert_ok(backend->kernel_find(r.context, module, "k", &kernel));
    r.cards->group_bytes--;
    assert_fails(backend->kernel_find(r.context, module, "k", &kernel), YK_EDEVICE, "4096 bytes");
    backend->module_destroy(r.context, module);
    close_rig(&r);
}

static yk_cl_memory passed[2];

static int note_argument(yk_cl_kernel kernel, unsigned index, size_t size, const void *value)
{
    memcpy(&passed[index], value, size);
    return pocl.cl.clSetKernelArg(kernel, index, size, value);
}

static void arguments_neither_overlap_nor_come_from_an_earlier_launch(void **state)
{
    rig r = open_rig();
    void *module, *kernel, *buffer;
    yk_binary binary;
    assert_ok(backend->module_build(
        r.context, "kernel void k(global int *a, global int *b) { *a += *b; }", &module, &binary));
    assert_ok(backend->kernel_find(r.context, module, "k", &kernel));
    assert_ok(backend->buffer_create(r.context, 2 * YK_SPAN_ALIGNMENT, &buffer));
    const yk_parameter low = {.address = {buffer, 0}, .size = 4};
    const yk_parameter high = {.address = {buffer, YK_SPAN_ALIGNMENT}, .size = 4};
    const yk_grid grid = yk_grid_over(1, 1);
    r.cl->clSetKernelArg = note_argument;
    assert_ok(backend->launch(r.context, r.queue, kernel, &grid, (yk_parameter[]){low, high}, 2));
    assert_ptr_not_equal(passed[0], passed[1]);
    assert_ok(backend->launch(r.context, r.queue, kernel, &grid, (yk_parameter[]){high, high}, 2));
    assert_ptr_equal(passed[0], passed[1]);
    assert_fails(backend->launch(r.context, r.queue, kernel, &grid, &high, 1), YK_EINVAL,
                 "takes 2 arguments");
    assert_ok(backend->record(r.context, r.queue, r.event));
    assert_ok(backend->wait(r.context, r.event));
    backend->buffer_destroy(r.context, buffer);
    backend->module_destroy(r.context, module);
    close_rig(&r);
}

static void a_driver_is_called_without_a_loader(void **state)
{
    find_pocl();
    setenv("YOKE_OPENCL_LIBRARY", "libpocl.so.2", 1);
    rig r = open_rig();
    unsetenv("YOKE_OPENCL_LIBRARY");
    assert_ptr_equal(r.cl->clFlush, ((void *const *const *)pocl.id)[0][46]);
    assert_ok(backend->fill(r.context, r.queue, (yk_address){r.buffer, 0}, 0, 64));
    assert_ok(backend->record(r.context, r.queue, r.event));
    assert_ok(backend->wait(r.context, r.event));
    close_rig(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unfit_devices_are_listed_with_their_problem),
        cmocka_unit_test(a_gpu_is_described_by_whichever_extension_it_has),
        cmocka_unit_test_setup_teardown(an_amd_card_is_placed_unless_its_address_is_in_two_domains,
                                        sysroot_create, sysroot_remove),
        cmocka_unit_test(kernels_are_told_if_floats_are_flushed),
        cmocka_unit_test(a_platform_without_devices_is_listed_last),
        cmocka_unit_test(a_wait_ends_without_a_callback),
        cmocka_unit_test(a_wait_notices_a_failure_whether_or_not_its_marker_ends),
        cmocka_unit_test(a_buffer_that_fails_at_first_use_is_only_a_full_device),
        cmocka_unit_test(a_driver_without_a_cache_gives_a_binary_that_loads),
        cmocka_unit_test(a_kernel_with_too_much_local_memory_is_refused_before_it_runs),
        cmocka_unit_test(arguments_neither_overlap_nor_come_from_an_earlier_launch),
        cmocka_unit_test(a_driver_is_called_without_a_loader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
