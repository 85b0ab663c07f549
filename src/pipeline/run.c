/* Runs a pipeline turn by turn, and lets go of each sheet after its last reader. */
#include "pipeline/internal.h"

#include "io/csv_writer.h"
#include <string.h>

static bool is_read_after(const yk_sheet *sheet, int turn)
{
    YK_EACH_STEP (reader, sheet->step->pipeline) {
        YK_EACH_WIRE (wire, reader) {
            if (yk_wire_sheet(wire) == sheet && reader->turn > turn)
                return true;
        }
    }
    return false;
}

static void release_inputs(const yk_step *step)
{
    YK_EACH_WIRE (wire, step) {
        if (!is_read_after(yk_wire_sheet(wire), step->turn))
            yk_sheet_release(yk_wire_sheet(wire));
    }
}

static yk_status sum_up(const yk_step *step)
{
    const yk_sheet *first = step->outputs;
    if (!step->output_count || !first->rows)
        return YK_OK;
    if (first->rows->count >= 0)
        YK_TRY(yk_step_state_fact(step, "rows", (double)first->rows->count));
    return yk_step_state_fact(step, "columns", (double)first->width);
}

static bool is_on_all_ranks(const yk_step *step)
{
    return step->streams || step->kind->runs_job;
}

/* Every rank has what was read from files. */
static bool workers_lack(const yk_sheet *sheet)
{
    YK_EACH_STEP (reader, sheet->step->pipeline) {
        YK_EACH_WIRE (wire, reader) {
            if (yk_wire_sheet(wire) == sheet && reader->turn > sheet->step->turn &&
                is_on_all_ranks(reader))
                return !sheet->data || sheet->data != sheet->rows->root;
        }
    }
    return false;
}

static yk_status run_barrier(void *context)
{
    yk_step *step = context;
    return yk_blame_step(step, step->kind->run(step));
}

static yk_status work(yk_step *first)
{
    if (first->streams)
        return yk_run_phase(first->pipeline, first->turn, false);
    if (first->kind->runs_job)
        return yk_run_in_journal(first->turn, 0, run_barrier, first);
    return yk_step_leads(first) ? run_barrier(first) : YK_OK;
}

static yk_status run_turn(yk_pipeline *pipeline, int turn)
{
    yk_step *first = pipeline->steps;
    while (first->turn != turn)
        first++;
    YK_TRY(work(first));
    if (is_on_all_ranks(first))
        YK_TRY(yk_step_await_ranks(first));
    for (int i = 0; i < pipeline->step_count; i++) {
        yk_step *step = pipeline->order[i];
        if (step->turn != turn)
            continue;
        for (yk_sheet *out = step->outputs; out < step->outputs + step->output_count; out++) {
            if (workers_lack(out))
                YK_TRY(yk_sheet_share(out));
        }
        YK_TRY(sum_up(step));
        release_inputs(step);
    }
    return YK_OK;
}

/* Leaves every step as it was loaded. */
static void clear_run(yk_pipeline *pipeline)
{
    const yk_error_text cause = yk_error_save();
    YK_EACH_STEP (step, pipeline) {
        if (step->needs_tear_down)
            step->kind->type.tear_down(step->kind->type.state_bytes ? step->state : NULL);
        for (int output = 0; output < step->output_count; output++)
            yk_sheet_release(&step->outputs[output]);
        const size_t loaded = offsetof(yk_step, runtime);
        memset((char *)step + loaded, 0, sizeof *step - loaded);
    }
    yk_keep_clear(&pipeline->passing);
    yk_error_set("%s", cause.text);
}

yk_status yk_pipeline_compute(yk_pipeline *pipeline, yk_runtime *runtime,
                              const yk_pipeline_host *host)
{
    pipeline->host = host;
    pipeline->fact_count = 0;
    pipeline->cluster = yk_runtime_cluster(runtime);
    yk_status status = yk_lender_open(pipeline);
    if (status == YK_OK)
        status = yk_compare_plugins(pipeline);
    if (status == YK_OK)
        status = yk_plan_steps(pipeline, runtime);
    if (status == YK_OK && !host->only_checks)
        status = yk_expect_steps(pipeline);
    for (int turn = 1; !host->only_checks && turn <= pipeline->turns && status == YK_OK; turn++)
        status = run_turn(pipeline, turn);
    if (status != YK_OK) /* before closing waits for the other ranks */
        status = yk_cluster_fail(pipeline->cluster, status);
    yk_lender_close(pipeline);
    clear_run(pipeline);
    pipeline->host = NULL;
    return status;
}

static yk_status give_result(void *result, double lines, yk_output **file)
{
    (void)lines;
    *file = result;
    return YK_OK;
}

static yk_status run_and_publish(yk_pipeline *pipeline, yk_runtime *runtime, bool only_checks)
{
    yk_output *result = NULL, *const * outputs;
    size_t count;
    pipeline->cluster = yk_runtime_cluster(runtime);
    if (pipeline->result_step)
        YK_TRY(yk_blame(pipeline, pipeline->result_step->site,
                        yk_open_output(pipeline, pipeline->result ? pipeline->result : "-",
                                       only_checks, &result)));
    else if (pipeline->result)
        return YK_FAIL(YK_EINVAL, "%s: no write step lacks a path, so nothing would go to %s",
                       pipeline->path, pipeline->result);
    YK_TRY(yk_pipeline_open_outputs(pipeline, runtime, only_checks, &outputs, &count));
    const char *format = result ? yk_output_format(result) : NULL;
    YK_TRY(yk_output_set_format(result, format));
    const yk_pipeline_host host = {.place_result = give_result,
                                   .context = result,
                                   .result_npy = format && !strcmp(format, "npy"),
                                   .only_checks = only_checks};
    YK_TRY(yk_pipeline_compute(pipeline, runtime, &host));
    if (only_checks)
        return YK_OK;
    for (size_t i = 0; i < count; i++) {
        const size_t defused = yk_output_formulas(outputs[i])->defused;
        if (defused)
            yk_runtime_say(runtime, YK_LEVEL_WARNING, YK_DEFUSED_WARNING,
                           yk_output_name(outputs[i]), defused);
    }
    YK_TRY(yk_output_deliver(outputs, count, yk_runtime_memory(runtime)));
    return yk_output_publish(outputs, count);
}

static yk_status run_and_close(yk_pipeline *pipeline, yk_runtime *runtime, bool only_checks)
{
    const yk_status status = run_and_publish(pipeline, runtime, only_checks);
    yk_pipeline_close_outputs(pipeline);
    return status;
}

yk_status yk_pipeline_check(yk_pipeline *pipeline, yk_runtime *runtime)
{
    return run_and_close(pipeline, runtime, true);
}

yk_status yk_pipeline_run(yk_pipeline *pipeline, yk_runtime *runtime)
{
    return run_and_close(pipeline, runtime, false);
}

const yk_pipeline_fact *yk_pipeline_fact_at(const yk_pipeline *pipeline, int64_t index)
{
    return index >= 0 && index < pipeline->fact_count ? &pipeline->facts[index] : NULL;
}
