/* Kernel operators in plain OpenCL C and CUDA: what their kernels get, and what is refused. */
#include "jobs/fixture.h"

#include "support/needs.h"
#include "support/ranks.h"
#include "yoke/endpoints.h"
#include "yoke/kernel_operator.h"

enum {
    ROWS = 100,
    BLOCK_ROWS = 37,
    COLUMNS = 3,
    FACTS = 9, /* the output's columns */
    THREADS = 16
};

/* Thread 0 writes down all that it was given, for each row. */
#define PROBE(head, global, thread, threads)                                                      \
    head " void probe(" global "const float *in, " global "float *out, " global "float *side,\n"  \
         "    int rows, long columns, int count, long position, int facts, int side_rows,\n"      \
         "    float side_columns, float half_, long big)\n"                                       \
         "{\n"                                                                                    \
         "    for (int r = 0; r < rows && " thread " == 0; r++, in += columns, out += facts) {\n" \
         "        out[0] = in[columns - 1]; out[1] = count; out[2] = position + r;\n"             \
         "        out[3] = side[side_rows]; out[4] = side_columns; out[5] = half_;\n"             \
         "        out[6] = big >> 40; out[7] = rows; out[8] = " threads ";\n"                     \
         "    }\n"                                                                                \
         "}\n"

static const char in_opencl[] =
    "\xEF\xBB\xBF" PROBE("__kernel", "__global ", "get_global_id(0)", "get_global_size(0)");
static const char in_cuda[] =
    PROBE("__global__", "", "blockIdx.x + threadIdx.x", "gridDim.x * blockDim.x");

static const float side_values[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};

static int64_t threads_for(yk_kernel_grid grid, int64_t rows)
{
    const int64_t per_row[] = {COLUMNS, FACTS, 1, THREADS};
    return yk_round_up(rows * per_row[grid], THREADS);
}

static yk_status probe_on_cpu(void *grid, const yk_kernel_work *work)
{
    for (int64_t r = 0; r < work->rows; r++) {
        const float facts[FACTS] = {((const float *)work->input)[(r + 1) * work->columns - 1],
                                    (float)(work->rows * work->columns),
                                    (float)(work->position + r),
                                    ((const float *)yk_task_side_data(work->task, 1))[2],
                                    4,
                                    0.5F,
                                    3,
                                    (float)work->rows,
                                    (float)threads_for(*(yk_kernel_grid *)grid, work->rows)};
        memcpy((float *)work->output + r * work->output_columns, facts, sizeof facts);
    }
    return YK_OK;
}

static const yk_kernel_operator probe = {
    .size = sizeof probe,
    .name = "probe",
    .code = {{.language = YK_LANGUAGE_OPENCL, .source = in_opencl, .file = "probe.cl"},
             {.language = YK_LANGUAGE_CUDA, .source = in_cuda, .file = "probe.cu"}},
    .threads = THREADS,
    .input_type = YK_BLOCK_F32,
    .output_type = YK_BLOCK_F32,
    .output_columns = FACTS,
    .arguments = {{.role = YK_PASS_INPUT},
                  {.role = YK_PASS_OUTPUT},
                  {.role = YK_PASS_SIDE, .side = 1},
                  {.role = YK_PASS_ROWS},
                  {.role = YK_PASS_COLUMNS, .type = YK_NUMBER_I64},
                  {.role = YK_PASS_COUNT},
                  {.role = YK_PASS_POSITION},
                  {.role = YK_PASS_OUTPUT_COLUMNS},
                  {.role = YK_PASS_SIDE_ROWS, .side = 1},
                  {.role = YK_PASS_SIDE_COLUMNS, .side = 1},
                  {.role = YK_PASS_CONSTANT, .real = 0.5},
                  {.role = YK_PASS_CONSTANT, .integer = (int64_t)3 << 40}},
    .cpu = probe_on_cpu};

static yk_status keep(void *facts, const yk_block_info *info, const void *data)
{
    memcpy((float *)facts + info->position * info->columns, data, info->bytes);
    return YK_OK;
}

typedef struct trial {
    yk_kernel_operator op;
    bool doubles; /* as input */
    bool double_side;
    float facts[ROWS][FACTS];
} trial;

static yk_status run_on(yk_graph *graph, const yk_dataset *rows, yk_block *side, trial *t)
{
    yk_node *node;
    t->op.context = &t->op.grid;
    YK_TRY(yk_graph_add_dataset(graph, rows, NULL));
    YK_TRY(yk_graph_add_kernel(graph, &t->op, &node));
    YK_TRY(yk_node_set_side(node, 1, side));
    YK_TRY(yk_graph_add_sink(graph, "keep", keep, t->facts, NULL));
    YK_TRY(yk_graph_chain(graph));
    return yk_graph_run(graph);
}

static yk_status run(yk_runtime *runtime, trial *t)
{
    float floats[ROWS * COLUMNS];
    double doubles[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        floats[i] = (float)(doubles[i] = i / 7.0);
    const yk_row first = {.values = t->doubles ? (void *)doubles : (void *)floats,
                          .single = !t->doubles,
                          .columns = COLUMNS};
    yk_dataset *rows = open_rows(runtime, first, ROWS, BLOCK_ROWS);
    const yk_block_info info = {.type = t->double_side ? YK_BLOCK_F64 : YK_BLOCK_F32,
                                .bytes = sizeof side_values,
                                .rows = 2,
                                .columns = 4};
    yk_block *side;
    yk_graph *graph;
    assert_ok(yk_block_borrow(yk_runtime_memory(runtime), &info, side_values, &side));
    assert_ok(yk_graph_create(runtime, &graph));
    const yk_status status = run_on(graph, rows, side, t);
    yk_graph_destroy(graph);
    yk_block_release(side);
    yk_dataset_close(rows);
    return status;
}

static yk_runtime *open_on(const char *devices)
{
    need_devices(devices);
    return open_runtime_with((yk_runtime_options){.threads = 1, .devices = devices}, NULL);
}

static void every_role_and_grid_is_the_same_in_both_languages_and_on_the_cpu(void **state)
{
    yk_runtime *cpu = open_on("cpu"), *devices[] = {open_on("opencl:0"), open_on("cuda:0")};
    for (yk_kernel_grid grid = YK_THREAD_PER_VALUE; grid <= YK_GROUP_PER_ROW; grid++) {
        trial expected = {.op = probe, .doubles = grid / 2};
        expected.op.grid = grid;
        assert_ok(run(cpu, &expected));
        assert_true(expected.facts[ROWS - 1][0] == (float)((ROWS * COLUMNS - 1) / 7.0));
        for (size_t d = 0; d < YK_COUNT(devices); d++) {
            trial t = {.op = expected.op, .doubles = grid % 2};
            t.op.cpu = NULL;
            assert_ok(run(devices[d], &t));
            assert_memory_equal(t.facts, expected.facts, sizeof t.facts);
        }
    }
    yk_runtime_destroy(cpu);
    for (size_t d = 0; d < YK_COUNT(devices); d++)
        yk_runtime_destroy(devices[d]);
}

#define assert_refused(change, status, words)          \
    do {                                               \
        trial t = {.op = probe};                       \
        change;                                        \
        assert_fails(run(runtime, &t), status, words); \
    } while (0)

static void what_does_not_match_the_kernel_is_refused_without_a_device(void **state)
{
    yk_runtime *runtime = open_on("cpu");
    assert_refused(t.op.code[0].kernel = "probed", YK_EINVAL,
                   "probe: probe.cl has no kernel called probed");
    assert_refused(t.op.arguments[11].role = YK_PASS_NOTHING, YK_EINVAL,
                   "12 arguments, but gets 11");
    assert_refused(t.op.arguments[5].role = YK_PASS_NOTHING, YK_EINVAL, "argument 5 has no role");
    assert_refused(t.op.arguments[1].role = YK_PASS_INPUT, YK_EINVAL, "is the output");
    assert_refused(t.op.arguments[3].role = YK_PASS_INPUT, YK_EINVAL,
                   "argument 3, int rows: it is a number");
    assert_refused(t.op.arguments[0].role = YK_PASS_ROWS, YK_EINVAL, "it is a pointer");
    assert_refused(t.op.arguments[3].type = YK_NUMBER_F32, YK_EINVAL, "passed as float32");
    assert_refused(t.op.arguments[2].side = YK_MAX_SIDES, YK_EINVAL, "there is no side input");
    assert_refused(t.op.arguments[2].side = 0, YK_EINVAL, "needs side input 0");
    assert_refused(t.op.arguments[11].real = 0.5, YK_EINVAL, "does not fit an integer");
    assert_refused(t.op.arguments[10].real = 1e300, YK_EINVAL, "does not fit a float32");
    assert_refused(t.op.arguments[3] = t.op.arguments[11], YK_EINVAL, "does not fit an int32");
    assert_refused(t.op.output_type = YK_BLOCK_F64, YK_EINVAL, "the output is float64");
    assert_refused((t.op.output_type = YK_BLOCK_BYTES, t.op.output_columns = 0), YK_EINVAL,
                   "out: the output has only a byte for each value");
    assert_refused((t.op.arguments[0] = probe.arguments[1], t.op.arguments[1] = probe.arguments[0]),
                   YK_EINVAL, "*in: it is read-only, but gets the output");
    assert_refused(t.op.name = "my probe", YK_EINVAL, "called my probe; give its name as `kernel`");
    assert_refused(t.op.code[1] = t.op.code[0], YK_EINVAL, "two sources in one language");
    assert_refused(t.op.code[0].source = "void probe(ALL) {}", YK_EINVAL, "cannot be told");
    assert_refused(t.op.cpu = NULL, YK_EINVAL, "probe has no variant for the devices in use");
    assert_refused(t.double_side = true, YK_EINPUT, "side input 1 holds float64");
    assert_refused(t.op.output_columns = INT64_MAX, YK_EBUDGET, "one task of probe");
    yk_runtime_destroy(runtime);
}

static yk_kernel_operator with_source(const char *source)
{
    return (yk_kernel_operator){
        .size = sizeof(yk_kernel_operator),
        .name = "mine",
        .code = {{.language = YK_LANGUAGE_OPENCL, .source = source, .file = "a \"b\".cl"}},
        .arguments = {{.role = YK_PASS_OUTPUT}},
        .cpu = probe_on_cpu};
}

static void a_faulty_kernel_fails_the_run_though_the_cpu_could_do_the_work(void **state)
{
    yk_runtime *runtime = open_on("cpu,opencl:0");
    assert_refused(
        t.op = with_source("__kernel void mine(__global char *const out)\n{\n    *out = x;\n"
                           "    *out = y;\n}"),
        YK_EINVAL, "mine, on opencl:0: the mine kernels do not build");
    assert_non_null(strstr(yk_error_message(), "a _b_.cl:3:12"));
    assert_non_null(strstr(yk_error_message(), "a _b_.cl:4:12"));
    yk_runtime_destroy(runtime);
}

static void a_launch_that_the_driver_refuses_is_no_fault_of_the_device(void **state)
{
    yk_runtime *runtime = open_on("opencl:0");
    const char *hidden = "#define ALL __global char *out, int more\n__kernel void mine(ALL) {}";
    assert_refused(t.op = with_source(hidden), YK_EINVAL,
                   "mine, task 0 (port 0, position 0, key 0): kernel mine: it takes 2 arguments, "
                   "and was given 1");
    assert_refused((t.op = with_source(hidden), t.op.output_type = YK_BLOCK_F64), YK_EINVAL,
                   "mine needs exact float64, which opencl:0 lacks");
    yk_device_stats stats = {.size = sizeof stats};
    assert_true(yk_runtime_read_device(runtime, 0, &stats));
    assert_false(stats.failed);
    yk_runtime_destroy(runtime);
}

static yk_status run_with_a_constant(void *constants, yk_runtime *runtime)
{
    static const float row[COLUMNS];
    trial t = {.op = probe};
    t.op.context = &t.op.grid;
    t.op.arguments[10].real = ((double *)constants)[yk_cluster_rank(yk_runtime_cluster(runtime))];
    const yk_block_info info = {YK_BLOCK_F32, sizeof side_values, .rows = 2, .columns = 4};
    yk_dataset *rows;
    yk_block *side;
    yk_graph *graph;
    YK_TRY(yk_dataset_borrow(runtime, row, YK_BLOCK_F32, 1, COLUMNS, &rows));
    YK_TRY(yk_block_borrow(yk_runtime_memory(runtime), &info, side_values, &side));
    YK_TRY(yk_graph_create(runtime, &graph));
    const yk_status status = run_on(graph, rows, side, &t);
    yk_graph_destroy(graph);
    yk_block_release(side);
    yk_dataset_close(rows);
    return status;
}

/* A checkpoint knows it by the same identity. */
static void ranks_that_differ_in_a_constant_are_refused(void **state)
{
    double constants[] = {0.5, 0.5};
    const test_ranks ranks = {.size = 2, .run = run_with_a_constant, .context = constants};
    assert_ok(run_ranks(&ranks));
    constants[1] = 0.25;
    assert_fails(run_ranks(&ranks), YK_EINVAL, "probe is not as on rank 0");
}

int main(void)
{
    setenv("YOKE_DEVICE_FLOAT64", "0", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_does_not_match_the_kernel_is_refused_without_a_device),
        cmocka_unit_test(every_role_and_grid_is_the_same_in_both_languages_and_on_the_cpu),
        cmocka_unit_test(a_faulty_kernel_fails_the_run_though_the_cpu_could_do_the_work),
        cmocka_unit_test(a_launch_that_the_driver_refuses_is_no_fault_of_the_device),
        cmocka_unit_test(ranks_that_differ_in_a_constant_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
