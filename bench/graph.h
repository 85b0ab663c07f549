/* A runtime with one graph, for the benchmarks of the engine. */
#ifndef YK_BENCH_GRAPH_H
#define YK_BENCH_GRAPH_H

#include "common.h"

#include "yoke/graph.h"

typedef struct bench_graph {
    yk_runtime *runtime;
    yk_graph *graph;
} bench_graph;

/* Ends the program if it fails. */
static inline bench_graph bench_graph_open(const yk_runtime_options *options)
{
    bench_graph made;
    if (yk_runtime_create(options, &made.runtime) != YK_OK ||
        yk_graph_create(made.runtime, &made.graph) != YK_OK)
        exit(bench_fail(yk_error_message()));
    return made;
}

/* Gives the program's exit status, for work whose outcome was `status`. */
static inline int bench_graph_close(bench_graph opened, yk_status status)
{
    const int code = status == YK_OK ? 0 : bench_fail(yk_error_message());
    yk_graph_destroy(opened.graph);
    yk_runtime_destroy(opened.runtime);
    return code;
}

#endif
