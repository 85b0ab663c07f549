/* The cost of one task in StarPU, for comparison with engine_yoke.c.
 *
 *     engine_starpu TASKS THREADS
 *
 * The tasks have no data, dependencies, callbacks or performance model, and start-up is not timed.
 * StarPU's own variables, such as STARPU_SCHED, override the set-up chosen here. */
#include "common.h"

#include <ftw.h>
#include <starpu.h>

typedef struct counter {
    _Alignas(64) long tasks;
} counter;

static counter done[STARPU_NMAXWORKERS];

static void count(void *buffers[], void *argument)
{
    (void)buffers;
    (void)argument;
    done[starpu_worker_get_id()].tasks++;
}

static int submit_and_wait(long tasks)
{
    static struct starpu_codelet empty = {.where = STARPU_CPU, .cpu_funcs = {count}};
    for (long i = 0; i < tasks; i++) {
        struct starpu_task *task = starpu_task_create();
        task->cl = &empty;
        if (starpu_task_submit(task) != 0)
            return -1;
    }
    return starpu_task_wait_for_all();
}

static int time_tasks(bench_request request)
{
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.ncpus = request.threads;
    conf.ncuda = 0;
    conf.nopencl = 0;
    if (!conf.sched_policy_name)
        conf.sched_policy_name = "lws"; /* its default; eager, ws and prio are no faster */
    if (starpu_init(&conf) != 0)
        return bench_fail("StarPU did not start");
    request.threads = (int)starpu_cpu_worker_get_count(); /* its build caps them */

    const double start = yk_clock_seconds();
    const int failed = submit_and_wait(request.tasks);
    const double seconds = yk_clock_seconds() - start;
    starpu_shutdown();

    long total = 0;
    for (int worker = 0; worker < STARPU_NMAXWORKERS; worker++)
        total += done[worker].tasks;
    if (failed || total != request.tasks)
        return bench_fail("StarPU did not run every task");
    bench_report("StarPU", request, seconds);
    return 0;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info;
    (void)kind;
    (void)walk;
    return remove(path);
}

int main(int argc, char **argv)
{
    const bench_request request = bench_parse(argc, argv);
    char home[] = "/tmp/yoke-starpu-XXXXXX"; /* where it keeps its calibration */
    if (!mkdtemp(home))
        return bench_fail("cannot make a folder in /tmp for StarPU's state");
    setenv("STARPU_HOME", home, 1);
    unsetenv("STARPU_PERF_MODEL_DIR");
    unsetenv("XDG_CACHE_HOME");
    setenv("STARPU_SILENT", "1", 0);
    const int status = time_tasks(request);
    nftw(home, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return status;
}
