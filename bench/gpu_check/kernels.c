/* Runs every kernel's self-test in depth, in every shape, between guard values. */
#include "checks.h"
#include "parts.h"

#include "base/util.h"
#include "data/budget.h"
#include "device/program.h"
#include "jobs/programs.h"

#include <stdlib.h>

typedef struct kernel_check {
    const char *device;
    const yk_program *program;
    int shapes, depth;
    bool float64;
} kernel_check;

static yk_status check_shapes(yk_stream *stream, const kernel_check *check)
{
    const yk_program *program = check->program;
    const yk_device_traits *traits = yk_stream_traits(stream);
    if (check->float64 && !traits->float64) {
        if (traits->info->float64)
            return YK_FAIL(YK_EDEVICE, "%s", yk_error_message());
        puts("The device has no float64, so there was nothing to run.");
        return YK_OK;
    }
    int failures = 0;
    for (int shape = 0; shape < check->shapes; shape++) {
        if (yk_program_prepare_shape(stream, program, shape) != YK_OK ||
            yk_stream_finish(stream, program->check(stream, check->depth)) != YK_OK) {
            fprintf(stderr, "shape %d: %s\n", shape, yk_error_message());
            failures++;
        }
    }
    return failures ? YK_FAIL(YK_EDEVICE, "%d of %d shapes failed", failures, check->shapes)
                    : YK_OK;
}

static yk_status check_kernels(void *context)
{
    const kernel_check *check = context;
    setenv("YOKE_DEVICE_GUARDS", "1", 1);
    if (!check->float64)
        setenv("YOKE_DEVICE_FLOAT64", "0", 1);
    yk_choice choice;
    yk_memory *memory;
    yk_device *device;
    yk_stream *stream;
    /* What a failure leaves open ends with the process. */
    YK_TRY(yk_choose_devices(check->device, &choice));
    YK_TRY(yk_memory_create(0, NULL, 1, &memory));
    YK_TRY(yk_device_open(choice.cards[0], memory, 0, &device));
    YK_TRY(yk_stream_open(device, &stream));
    YK_TRY(yk_float64_probe(stream));
    YK_TRY(check_shapes(stream, check));
    yk_stream_close(stream);
    yk_device_close(device);
    yk_memory_destroy(memory);
    yk_device_list_destroy(choice.list);
    return YK_OK;
}

static void add_check(const found_device *device, const yk_program *program, check_size size,
                      bool float64)
{
    kernel_check *check = shared_memory(sizeof *check);
    *check = (kernel_check){.device = device->name,
                            .program = program,
                            .shapes = size == QUICK ? 1 : (int)yk_max(1, program->shape_count),
                            .depth = size != QUICK,
                            .float64 = float64};
    add_part(device->card, check_kernels, check, "%s: the %s kernels in %d shape%s%s", device->name,
             program->name, check->shapes, check->shapes > 1 ? "s" : "",
             float64 ? "" : ", without float64");
}

void add_kernel_checks(const found_device *device, check_size size)
{
    for (const yk_program *const *program = yk_programs; *program; program++) {
        add_check(device, *program, size, true);
        if (!(*program)->float64 && size != QUICK)
            add_check(device, *program, size, false);
    }
}
