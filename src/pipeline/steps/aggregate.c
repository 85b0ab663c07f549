/* The step that sums up the rows of each group. */
#include "pipeline/step.h"

#include "pipeline/groups.h"

#include <math.h>

#define FUNCTIONS "count sum mean min max variance std"

typedef enum function {
    COUNT,
    SUM,
    MEAN,
    MIN,
    MAX,
    VARIANCE,
    STD
} function;

/* One column of the result, after the keys. */
typedef struct statistic {
    function function;
    int64_t of; /* among `values` */
} statistic;

typedef struct aggregator {
    yk_columns keys, values;
    statistic *statistics;
    int64_t statistic_count;
    yk_groups groups;
    double *row; /* of the result; it starts with the key */
} aggregator;

static yk_status choose_values(yk_step *step, aggregator *self, bool needed)
{
    const yk_sheet *in = step->inputs[0];
    yk_columns *values = &self->values;
    YK_TRY(yk_sheet_choose(in, step, "columns", false, values));
    for (int64_t i = 0; i < values->count; i++) {
        if (yk_sheet_column(in, values->at[i])->labels)
            return yk_step_refuse(step, "columns", "'%s' holds labels; it can go in \"by\"",
                                  yk_sheet_column(in, values->at[i])->name);
    }
    for (int64_t i = 0; needed && !yk_step_has(step, "columns") && i < in->width; i++) {
        if (!self->keys.has[i] && !in->columns[i].labels)
            values->at[values->count++] = i;
    }
    if (needed && !values->count)
        return yk_step_refuse(step, "functions",
                              "'%s' has no other column of numbers; give only count", in->name);
    return YK_OK;
}

/* The count comes first, and then each column's other statistics. */
static yk_status choose_statistics(yk_step *step, aggregator *self)
{
    size_t count;
    const char *const *words = yk_step_texts(step, "functions", &count);
    size_t counts = 0;
    for (size_t i = 0; i < count; i++)
        counts += yk_json_find_word(words[i], FUNCTIONS) == COUNT;
    YK_TRY(choose_values(step, self, counts < count));
    self->statistics =
        yk_step_alloc(step, counts + (size_t)self->values.count * count, sizeof(statistic));
    if (!self->statistics)
        return YK_ENOMEM;
    self->statistic_count = (int64_t)counts;
    for (int64_t of = 0; of < self->values.count; of++) {
        for (size_t i = 0; i < count; i++) {
            const function chosen = (function)yk_json_find_word(words[i], FUNCTIONS);
            if (chosen != COUNT)
                self->statistics[self->statistic_count++] = (statistic){chosen, of};
        }
    }
    return YK_OK;
}

static const char *name_of(const yk_step *step, const aggregator *self, statistic which)
{
    static const char *const words[] = {[SUM] = "sum", [MEAN] = "mean",         [MIN] = "min",
                                        [MAX] = "max", [VARIANCE] = "variance", [STD] = "std"};
    if (which.function == COUNT)
        return "count";
    return yk_step_format(step, "%s_%s",
                          yk_sheet_column(step->inputs[0], self->values.at[which.of])->name,
                          words[which.function]);
}

/* A group of one row of the input goes by that row's id. */
static yk_column key_column(const yk_sheet *in, int64_t column)
{
    yk_column key = *yk_sheet_column(in, column);
    if (column == YK_NUMBER_COLUMN(in)) {
        key.kind = YK_COLUMN_ROW;
        key.rows_of = in->rows->root;
    }
    return key;
}

static yk_status set_up(yk_step *step, yk_operator *definition)
{
    aggregator *self = definition->context;
    yk_sheet *out = step->outputs;
    YK_TRY(yk_sheet_choose(step->inputs[0], step, "by", false, &self->keys));
    YK_TRY(choose_statistics(step, self));
    YK_TRY(yk_sheet_set_columns(out, self->keys.count + self->statistic_count, NULL));
    out->named = true;
    for (int64_t i = 0; i < self->keys.count; i++)
        out->columns[i] = key_column(step->inputs[0], self->keys.at[i]);
    for (int64_t i = 0; i < self->statistic_count; i++) {
        yk_column *column = &out->columns[self->keys.count + i];
        column->kind = self->statistics[i].function == COUNT ? YK_COLUMN_WHOLE : YK_COLUMN_REAL;
        if (!(column->name = name_of(step, self, self->statistics[i])))
            return YK_ENOMEM;
    }
    self->row = yk_step_alloc(step, (size_t)out->width, sizeof(double));
    return self->row ? yk_sheet_check_names(
                           out, "list each function once, or rename the column in a select step")
                     : YK_ENOMEM;
}

static yk_status add_rows(void *context, const yk_stretch *stretch)
{
    aggregator *self = context;
    for (int64_t row = 0; row < stretch->rows; row++) {
        for (int64_t i = 0; i < self->keys.count; i++)
            self->row[i] = yk_stretch_value(stretch, row, self->keys.at[i]);
        yk_group *group = yk_groups_find(&self->groups, self->row);
        if (!group)
            continue;
        yk_moments *moments = yk_group_moments(&self->groups, group);
        const double share = 1 / (double)++group->count;
        for (int64_t i = 0; i < self->values.count; i++) {
            const double value = yk_stretch_value(stretch, row, self->values.at[i]);
            if (group->count == 1)
                moments[i] = yk_moments_of(value);
            else
                yk_moments_add(&moments[i], value, share);
        }
    }
    return YK_OK;
}

static double evaluate(function which, const yk_moments *moments, int64_t count)
{
    switch (which) {
    case COUNT:
        return (double)count;
    case SUM:
        return yk_moments_sum(moments);
    case MEAN:
        return yk_moments_mean(moments, count);
    case MIN:
        return moments->least;
    case MAX:
        return moments->most;
    case VARIANCE:
        return moments->spread / (double)count;
    default:
        return sqrt(moments->spread / (double)count);
    }
}

static yk_status put_groups(aggregator *self, yk_builder *out)
{
    yk_groups_sort(&self->groups);
    for (int64_t at = 0; at < self->groups.count; at++) {
        yk_group *group = yk_groups_at(&self->groups, at);
        const yk_moments *moments = yk_group_moments(&self->groups, group);
        for (int64_t i = 0; i < self->keys.count; i++)
            self->row[i] = group->key[i];
        for (int64_t i = 0; i < self->statistic_count; i++)
            self->row[self->keys.count + i] = evaluate(
                self->statistics[i].function, &moments[self->statistics[i].of], group->count);
        YK_TRY(yk_builder_add(out, self->row, 1));
    }
    return YK_OK;
}

static yk_status make_passes(yk_step *step, aggregator *self)
{
    const yk_sheet *in = step->inputs[0];
    const int64_t target = YK_TARGET_COLUMN(in);
    const yk_scan scan = {.visit = add_rows,
                          .context = self,
                          .with_targets = self->keys.has[target] || self->values.has[target],
                          .finite = true,
                          .stage = "aggregating"};
    yk_builder *out;
    YK_TRY(yk_builder_open(step->outputs, &out));
    int passes = 0;
    do {
        YK_TRY(yk_sheet_scan(in, step, &scan));
        YK_TRY(put_groups(self, out));
        passes++;
    } while (yk_groups_advance(&self->groups));
    YK_TRY(yk_builder_finish(out));
    return passes > 1 ? yk_step_state_fact(step, "passes", passes) : YK_OK;
}

static yk_status run(yk_step *step)
{
    aggregator *self = step->state;
    self->groups = (yk_groups){
        .sheet = step->inputs[0], .keys = &self->keys, .moment_count = self->values.count};
    YK_TRY(yk_groups_open(&self->groups, yk_runtime_memory(step->runtime)));
    const yk_status status = make_passes(step, self);
    yk_groups_close(&self->groups);
    return status;
}

const yk_step_kind yk_aggregate_step = {
    .type =
        {
            .size = sizeof(yk_step_type),
            .name = "aggregate",
            .help = "count, sum or average the rows of each group",
            .parameters = YK_PARAMETERS(
                {"by", YK_PARAMETER_TEXTS,
                 .help = "the columns whose values make a group; by default all rows are one"},
                {"functions", YK_PARAMETER_TEXTS, .help = "what to give for each group",
                 .fallback = "count", .choices = FUNCTIONS},
                {"columns", YK_PARAMETER_TEXTS,
                 .help = "what they apply to; by default all other columns of numbers"}),
            .inputs = YK_PORTS({"in", .help = "the rows"}),
            .outputs = YK_PORTS(
                {"out", YK_PORT_F64, .help = "a row for each group, in the order of their keys"}),
            .state_bytes = sizeof(aggregator),
            .set_up = set_up,
        },
    .run = run,
    .only_scans = true,
};
