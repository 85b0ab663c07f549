/* Anthill's workload, live, on one CPU lane and the CUDA double with emulated compute. Every tile
 * is looked at small, and 12% come back large. Prints the seconds of one round, and how many small
 * and large tiles the CPU took.
 *
 *     tiles POLICY TILES
 *
 * The costs are in the proportions of examples/anthill.json. Both devices sleep for theirs. Only
 * `dwrr` is told them, as in the paper. */
#include "graph.h"

#include "base/random.h"

#include <string.h>
#include <time.h>

enum {
    SMALL_BYTES = 16,
    LARGE_BYTES = 256 * SMALL_BYTES,
    IN_FLIGHT_BYTES = 16 << 10,
    THREADS_PER_SMALL_TILE = 20
};

#define SMALL_SECONDS 2e-3
#define LARGE_ON_CPU 175.84 /* times a small tile */
#define LARGE_ON_GPU 5.35

static const char *const sources[] = {"YK_KERNEL(look, 1)(int unused) {}", NULL};
static const yk_program program = {.size = sizeof program, .name = "tiles", .sources = sources};

static bool is_large(const yk_task *task)
{
    return yk_block_describe(yk_task_input(task, 0))->bytes == LARGE_BYTES;
}

static double true_seconds(void *context, const yk_task *task, yk_device_kind kind)
{
    (void)context;
    return SMALL_SECONDS * (!is_large(task)         ? 1
                            : kind == YK_DEVICE_CPU ? LARGE_ON_CPU
                                                    : LARGE_ON_GPU);
}

static yk_status emit_tile(yk_task *task, size_t bytes, uint64_t key)
{
    void *data;
    return yk_task_emit(task, 0, &(yk_block_info){.bytes = bytes, .key = key}, &data);
}

static yk_status start(void *context, yk_task *task)
{
    (void)context;
    return emit_tile(task, SMALL_BYTES, (uint64_t)yk_task_index(task));
}

static yk_status send_back_if_unsure(yk_task *task)
{
    const uint64_t tile = yk_block_describe(yk_task_input(task, 0))->key;
    return is_large(task) || yk_random_below(1, tile, 100) >= 12
               ? YK_OK
               : emit_tile(task, LARGE_BYTES, tile);
}

static yk_status look_on_cpu(void *context, yk_task *task)
{
    ((long *)context)[is_large(task)]++;
    nanosleep(&(struct timespec){.tv_nsec = (long)(true_seconds(NULL, task, YK_DEVICE_CPU) * 1e9)},
              NULL);
    return send_back_if_unsure(task);
}

static yk_status look_on_device(void *context, yk_task *task)
{
    const double tiles = true_seconds(context, task, YK_DEVICE_ANY) / SMALL_SECONDS;
    YK_TRY(YK_LAUNCH(yk_task_stream(task), &program, "look",
                     yk_grid_over((int64_t)(tiles * THREADS_PER_SMALL_TILE + 0.5), 1),
                     YK_VALUE(int32_t, 0)));
    return send_back_if_unsure(task);
}

/* Either device may start tiles, so that a CPU busy with a large one does not starve the GPU. */
static yk_status time_round(yk_graph *graph, bool told, long tiles)
{
    long on_cpu[2] = {0};
    const yk_operator starter = {
        .size = sizeof starter,
        .name = "start",
        .outputs = 1,
        .splits = tiles / 10,
        .output_bytes = SMALL_BYTES,
        .variants = {YK_CPU_VARIANT(.run = start), YK_DEVICE_VARIANT(.run = start)}};
    const yk_operator looker = {
        .size = sizeof looker,
        .name = "look",
        .context = on_cpu,
        .inputs = 1,
        .outputs = 1,
        .queue_bytes = IN_FLIGHT_BYTES,
        .output_bytes = LARGE_BYTES,
        .estimate = told ? true_seconds : NULL,
        .variants = {YK_CPU_VARIANT(.run = look_on_cpu),
                     YK_DEVICE_VARIANT(.run = look_on_device, .programs = {&program})}};
    yk_node *from, *to;
    YK_TRY(yk_graph_add(graph, &starter, &from));
    YK_TRY(yk_graph_add(graph, &looker, &to));
    YK_TRY(yk_graph_connect(from, 0, YK_ROUTE_ANY, to, 0));
    YK_TRY(yk_graph_feed_back(to, 0, YK_ROUTE_ANY, to, 0));
    /* A short first round opens the device and builds the kernel. */
    YK_TRY(yk_graph_run(graph));
    YK_TRY(yk_node_set_splits(from, tiles));
    on_cpu[0] = on_cpu[1] = 0;
    const double started = yk_clock_seconds();
    YK_TRY(yk_graph_run(graph));
    printf("%.6f %ld %ld\n", yk_clock_seconds() - started, on_cpu[0], on_cpu[1]);
    return YK_OK;
}

int main(int argc, char **argv)
{
    const long tiles = argc == 3 ? bench_count(argv[2], 1000000) : 0;
    if (!tiles)
        return bench_fail("usage: tiles POLICY TILES, with YOKE_CUDA_PATH at the double");
    char speed[32];
    snprintf(speed, sizeof speed, "%.0f", THREADS_PER_SMALL_TILE / SMALL_SECONDS);
    setenv("CUDA_DOUBLE_SPEED", speed, 1);
    setenv("YOKE_DEVICE_FLOAT64", "0", 1); /* its test would be slow at that speed */
    yk_runtime_options options = YK_RUNTIME_OPTIONS;
    options.devices = "cpu,cuda:0";
    options.threads = 1;
    options.policy = argv[1];
    const bench_graph own = bench_graph_open(&options);
    return bench_graph_close(own, time_round(own.graph, strcmp(argv[1], "dwrr") == 0, tiles));
}
