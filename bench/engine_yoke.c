/* The cost of one task: runs empty ones through the public API, each scheduled, run and committed.
 *
 *     engine_yoke TASKS THREADS */
#include "graph.h"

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
    const bench_graph own = bench_graph_open(&options);
    double seconds = 0;
    const yk_status status = time_tasks(own.graph, request.tasks, &seconds);
    if (status == YK_OK)
        bench_report("Yoke", request, seconds);
    return bench_graph_close(own, status);
}
