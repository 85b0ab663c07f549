/* The step that puts the columns of two sheets of the same rows side by side. A scan does that as
 * it goes, so the rows are copied only for a reader that needs them in blocks. */
#include "pipeline/internal.h"

static yk_status set_up(yk_step *step, yk_operator *definition)
{
    (void)definition;
    const yk_sheet *in = step->inputs[0], *with = step->inputs[1];
    yk_sheet *out = step->outputs;
    if (in->rows != with->rows)
        return yk_step_refuse(step, "with",
                              "'%s' has the rows of '%s', but '%s' has those of '%s'; join steps "
                              "that were made from the same rows, and select rows afterwards",
                              with->name, with->rows->maker->name, in->name, in->rows->maker->name);
    YK_TRY(yk_sheet_set_columns(out, in->width + with->width, NULL));
    out->type = in->type == YK_PORT_F32 && with->type == YK_PORT_F32 ? YK_PORT_F32 : YK_PORT_F64;
    out->named = in->named || with->named;
    for (int64_t i = 0; out->named && i < out->width; i++)
        out->columns[i] = i < in->width ? in->columns[i] : with->columns[i - in->width];
    return yk_sheet_check_names(out, "give one side other \"names\" in a select step");
}

static bool is_only_scanned(const yk_step *step)
{
    YK_EACH_STEP (reader, step->pipeline) {
        YK_EACH_WIRE (wire, reader) {
            if (wire->from == step && (reader->streams || !reader->kind->only_scans))
                return false;
        }
    }
    return true;
}

static yk_status copy_rows(void *builder, const yk_stretch *stretch)
{
    return yk_builder_add(builder, stretch->values, stretch->rows);
}

static yk_status run(yk_step *step)
{
    yk_sheet *out = step->outputs;
    if (is_only_scanned(step)) {
        YK_TRY(yk_sheet_retain(step->inputs[0], &out->data));
        return yk_sheet_retain(step->inputs[1], &out->beside);
    }
    yk_sheet both = *out;
    both.data = step->inputs[0]->data;
    both.beside = step->inputs[1]->data;
    yk_builder *copy;
    YK_TRY(yk_builder_open(out, &copy));
    YK_TRY(yk_sheet_scan(&both, step,
                         &(yk_scan){.visit = copy_rows, .context = copy, .stage = "joining"}));
    return yk_builder_finish(copy);
}

const yk_step_kind yk_join_step = {
    .type =
        {
            .size = sizeof(yk_step_type),
            .name = "join",
            .help = "put the columns of two steps with the same rows side by side",
            .inputs = YK_PORTS({"in", .help = "the first columns"},
                               {"with", .help = "the columns to add"}),
            .outputs = YK_PORTS({"out", .help = "the rows, with both", .keeps_rows = true}),
            .set_up = set_up,
        },
    .run = run,
};
