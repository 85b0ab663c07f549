/* The system takes about 0.1 ms to free a megabyte, which would be serial time at a job's end. */
#include "patterns/vacate.h"

#include "base/util.h"
#include "data/vacate.h"
#include "yoke/sum.h"

enum {
    LEAST_BYTES = 16 << 20,
    TERMS_PER_LANE = 8
};

typedef struct vacating {
    yk_block *(*block)(const void *context, int64_t index);
    const void *context;
    int64_t count, terms;
} vacating;

static void describe(void *context, int64_t term, yk_term *needs)
{
    (void)context, (void)term, (void)needs;
}

static yk_status merge(void *context, yk_task *task, int64_t term)
{
    (void)context, (void)task, (void)term;
    return YK_OK;
}

static yk_status map(void *context, yk_task *task, int64_t term)
{
    (void)task;
    const vacating *v = context;
    for (int64_t i = term * v->count / v->terms; i < (term + 1) * v->count / v->terms; i++) {
        yk_block *block = v->block(v->context, i);
        if (block)
            yk_block_vacate(block);
    }
    return YK_OK;
}

void yk_blocks_vacate(yk_runtime *runtime, yk_block *(*block)(const void *context, int64_t index),
                      const void *context, int64_t count)
{
    const int64_t lanes = yk_runtime_lanes(runtime);
    size_t bytes = 0;
    for (int64_t i = 0; i < count; i++)
        bytes += block(context, i) ? yk_block_describe(block(context, i))->bytes : 0;
    if (lanes < 2 || bytes < LEAST_BYTES)
        return;
    vacating v = {block, context, count, yk_min(count, lanes * TERMS_PER_LANE)};
    const yk_sum sum = {.size = sizeof sum,
                        .name = "free memory",
                        .context = &v,
                        .first.terms = v.terms,
                        .merge_mode = YK_MERGE_CONCURRENT,
                        .describe = describe,
                        .map = map,
                        .merge = merge};
    const yk_error_text callers = yk_error_save();
    if (yk_sum_run_local(runtime, &sum) != YK_OK) /* then the release does it all */
        yk_error_set("%s", callers.text);
}
