/* A runtime with one graph, for the engine's tests. */
#include "rig.h"

rig open_rig(int threads, size_t memory)
{
    yk_runtime_options options = YK_RUNTIME_OPTIONS;
    options.threads = threads;
    options.memory = memory;
    rig r = {0};
    assert_ok(yk_runtime_create(&options, &r.runtime));
    assert_ok(yk_graph_create(r.runtime, &r.graph));
    return r;
}

void close_rig(rig r)
{
    yk_graph_destroy(r.graph);
    yk_memory *memory = yk_runtime_memory(r.runtime);
    assert_int_equal(yk_memory_available(memory), yk_memory_limit(memory));
    yk_runtime_destroy(r.runtime);
}

yk_runtime_stats stats_of(rig r)
{
    yk_runtime_stats stats = {.size = sizeof stats};
    yk_runtime_read_stats(r.runtime, &stats);
    return stats;
}

yk_status try_add(rig r, yk_status (*run)(void *, yk_task *), yk_operator op, yk_node **node)
{
    const yk_variant *variant = YK_CPU_VARIANT(.run = run);
    op.size = sizeof op;
    if (run)
        op.variants[0] = variant;
    return yk_graph_add(r.graph, &op, node);
}

yk_node *add(rig r, yk_status (*run)(void *, yk_task *), yk_operator op)
{
    yk_node *node = NULL;
    assert_ok(try_add(r, run, op, &node));
    return node;
}

yk_status emit_number(yk_task *task, int port, uint64_t number, size_t bytes)
{
    void *data;
    YK_TRY(yk_task_emit(task, port, &(yk_block_info){.bytes = bytes, .key = number}, &data));
    memset(data, 0, bytes);
    memcpy(data, &number, sizeof number);
    return YK_OK;
}

uint64_t input_number(const yk_task *task, int index)
{
    return *(const uint64_t *)yk_task_input_data(task, index);
}
