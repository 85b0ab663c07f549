/* The cost of one task: runs empty ones through the public API, each scheduled, run and committed.
 *
 *     engine_yoke TASKS THREADS */
#include "common.h"

#include "yoke/graph.h"

static yk_status do_nothing(void *context, yk_task *task)
{
    (void)context;
    (void)task;
    return YK_OK;
}

static yk_status count(void *context, yk_task *task)
{
    (void)task;
    ++*(long *)context;
    return YK_OK;
}

static yk_status time_tasks(yk_graph *graph, long tasks, double *seconds)
{
    long committed = 0;
    const yk_operator empty = {
        .size = sizeof empty,
        .name = "empty",
        .context = &committed,
        .variants = {YK_CPU_VARIANT(.run = do_nothing)},
        .splits = tasks,
        .commit = count,
    };
    const double start = yk_clock_seconds();
    yk_node *node;
    YK_TRY(yk_graph_add(graph, &empty, &node));
    YK_TRY(yk_graph_run(graph));
    *seconds = yk_clock_seconds() - start;
    return committed == tasks ? YK_OK : YK_FAIL(YK_EFAILED, "%ld tasks committed", committed);
}

int main(int argc, char **argv)
{
    const bench_request request = bench_parse(argc, argv);
    yk_runtime_options options = YK_RUNTIME_OPTIONS;
    options.threads = request.threads;
    yk_runtime *runtime = NULL;
    yk_graph *graph = NULL;
    double seconds = 0;
    yk_status status = yk_runtime_create(&options, &runtime);
    if (status == YK_OK)
        status = yk_graph_create(runtime, &graph);
    if (status == YK_OK)
        status = time_tasks(graph, request.tasks, &seconds);
    yk_graph_destroy(graph);
    yk_runtime_destroy(runtime);
    if (status != YK_OK)
        return bench_fail(yk_error_message());
    bench_report("Yoke", request, seconds);
    return 0;
}
