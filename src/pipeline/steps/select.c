/* The step that keeps some columns, and the rows that meet conditions. With conditions it is a
 * barrier, since a block's place depends on how many rows were kept before it. */
#include "pipeline/step.h"

#include "base/util.h"
#include "jobs/classes.h"
#include "pipeline/convert.h"

#include <string.h>

/* Which outcomes of comparing a value with the operand meet a condition. */
enum {
    BELOW = 1,
    EQUAL = 2,
    ABOVE = 4,
    UNORDERED = 8
};

static const struct {
    const char *sign;
    unsigned outcomes;
} relations[] = {{"<=", BELOW | EQUAL}, {">=", ABOVE | EQUAL},
                 {"==", EQUAL},         {"!=", BELOW | ABOVE | UNORDERED},
                 {"<", BELOW},          {">", ABOVE}};

typedef struct condition {
    int64_t column;
    unsigned outcomes;
    const char *label; /* the operand, if the column has labels */
    bool numeric;      /* the operand is `number`, as it always is for a column of numbers */
    double number;
} condition;

typedef struct selector {
    int64_t width; /* of the input */
    yk_columns kept;
    condition *conditions;
    size_t condition_count;
    yk_builder *rows, *numbers;
    double *row;
} selector;

/* Without the spaces, and then the quotes, around it. */
static const char *trim(const yk_step *step, const char *text, const char *end, bool *quoted)
{
    text += strspn(text, " ");
    while (end > text && end[-1] == ' ')
        end--;
    *quoted = end - text > 1 && strchr("'\"", *text) && end[-1] == *text;
    return yk_step_format(step, "%.*s", (int)(end - text) - 2 * *quoted, text + *quoted);
}

/* Gives the first sign in the text and which relation it is, or NULL. */
static const char *find_sign(const char *text, size_t *relation)
{
    for (; *text; text++) {
        for (*relation = 0; *relation < YK_COUNT(relations); ++*relation) {
            if (!strncmp(text, relations[*relation].sign, strlen(relations[*relation].sign)))
                return text;
        }
    }
    return NULL;
}

/* A second sign would otherwise become part of a label, as in "kind != a and size > 2". */
static bool is_condition(const char *text)
{
    size_t relation;
    const char *sign = find_sign(text, &relation);
    if (!sign || sign == text || sign[-1] == '=')
        return false;
    const char *operand = sign + strlen(relations[relation].sign);
    operand += strspn(operand, " ");
    const char *close = *operand == '\'' || *operand == '"' ? strchr(operand + 1, *operand) : NULL;
    return !strpbrk(close ? close : operand, "<=>");
}

static yk_status check(yk_step *step)
{
    size_t count;
    const char *const *texts = yk_step_texts(step, "where", &count);
    for (size_t i = 0; i < count; i++) {
        if (!is_condition(texts[i]))
            return yk_step_refuse(step, "where",
                                  "'%.80s' is not a condition; give COLUMN < VALUE, or the same "
                                  "with <=, ==, !=, >= or >. Put several in a list, and a label "
                                  "with such signs in quotes",
                                  texts[i]);
    }
    return YK_OK;
}

static yk_status read_condition(const yk_step *step, const char *text, condition *made)
{
    const yk_sheet *in = step->inputs[0];
    size_t relation = 0;
    bool quoted;
    const char *sign = find_sign(text, &relation), *name = trim(step, text, sign, &quoted);
    const char *operand =
        trim(step, sign + strlen(relations[relation].sign), strchr(text, '\0'), &quoted);
    if (!name || !operand)
        return YK_ENOMEM;
    if (yk_sheet_find(in, name, &made->column) != YK_OK)
        return yk_step_refuse(step, "where", "%s", yk_error_message());
    made->outcomes = relations[relation].outcomes;
    made->label = yk_sheet_column(in, made->column)->labels ? operand : NULL;
    made->numeric = !(made->label && quoted) && yk_text_is_number(operand, &made->number);
    if (!made->label && !made->numeric)
        return yk_step_refuse(step, "where", "'%s' holds numbers, but '%.80s' is not one", name,
                              operand);
    if (in->type == YK_PORT_F32 && made->column < in->width) /* so that 0.1 equals 0.1 */
        made->number = (float)made->number;
    return YK_OK;
}

static yk_status choose_columns(yk_step *step, yk_columns *kept)
{
    const yk_sheet *in = step->inputs[0];
    yk_columns dropped;
    YK_TRY(yk_sheet_choose(in, step, "columns", true, kept));
    YK_TRY(yk_sheet_choose(in, step, "drop", true, &dropped));
    const int64_t listed = kept->count, offered = listed ? listed : in->width;
    kept->count = 0;
    for (int64_t i = 0; i < offered; i++) {
        const int64_t column = listed ? kept->at[i] : i;
        if (!dropped.has[column])
            kept->at[kept->count++] = column;
    }
    return kept->count ? YK_OK
                       : yk_step_refuse(step, "drop", "no column is left; keep at least one");
}

static yk_status describe_columns(yk_step *step, const yk_columns *kept)
{
    const yk_sheet *in = step->inputs[0];
    yk_sheet *out = step->outputs;
    size_t count;
    const char *const *names = yk_step_texts(step, "names", &count);
    if (count && count != (size_t)kept->count)
        return yk_step_refuse(step, "names",
                              "it has %zu name%s for %zu columns; give a list with one for each",
                              count, count > 1 ? "s" : "", (size_t)kept->count);
    out->type = in->type;
    out->width = kept->count;
    out->named |= count > 0;
    for (int64_t i = 0; i < kept->count; i++) {
        out->columns[i] = in->columns[kept->at[i]];
        out->columns[i].name = count ? names[i] : out->columns[i].name;
    }
    return count ? yk_sheet_check_names(out, "change \"names\"") : YK_OK;
}

static yk_status set_up(yk_step *step, yk_operator *definition)
{
    selector *self = definition->context;
    self->width = step->inputs[0]->width;
    YK_TRY(choose_columns(step, &self->kept));
    YK_TRY(describe_columns(step, &self->kept));
    const char *const *texts = yk_step_texts(step, "where", &self->condition_count);
    self->conditions = yk_step_alloc(step, self->condition_count, sizeof *self->conditions);
    self->row = yk_step_alloc(step, (size_t)self->kept.count, sizeof *self->row);
    if (!self->conditions || !self->row)
        return YK_ENOMEM;
    for (size_t i = 0; i < self->condition_count; i++)
        YK_TRY(read_condition(step, texts[i], &self->conditions[i]));
    step->streams = !self->condition_count;
    return step->streams ? YK_OK : yk_sheet_set_rows(step->outputs, step->inputs[0], NULL);
}

static yk_status keep_columns(void *context, yk_task *task)
{
    const yk_columns *kept = &((const selector *)context)->kept;
    const yk_block_info *in = yk_block_describe(yk_task_input(task, 0));
    const yk_block_info out = yk_dense_like(in, kept->count, in->type == YK_BLOCK_F32);
    const void *from = yk_task_input_data(task, 0);
    void *to;
    YK_TRY(yk_check_dense(in, ((const selector *)context)->width));
    YK_TRY(yk_task_emit(task, 0, &out, &to));
    for (int64_t row = 0, at = 0; row < in->rows; row++) {
        for (int64_t i = 0; i < kept->count; i++, at++) {
            if (in->type == YK_BLOCK_F32)
                ((float *)to)[at] = ((const float *)from)[row * in->columns + kept->at[i]];
            else
                ((double *)to)[at] = ((const double *)from)[row * in->columns + kept->at[i]];
        }
    }
    return YK_OK;
}

static unsigned compare(double a, double b)
{
    return a == b ? EQUAL : a < b ? BELOW : a > b ? ABOVE : UNORDERED;
}

/* Long ids may differ beyond a double. */
static unsigned compare_label(const condition *test, const char *label)
{
    if (!test->numeric) {
        const int order = strcmp(label, test->label);
        return compare(order, 0);
    }
    double number;
    if (!yk_text_is_number(label, &number))
        return UNORDERED;
    return number != test->number || yk_labels_agree(label, test->label)
               ? compare(number, test->number)
               : compare(yk_label_order(label, test->label), 0);
}

static bool meets(const condition *test, const yk_stretch *stretch, int64_t row)
{
    const double value = yk_stretch_value(stretch, row, test->column);
    const yk_dictionary *labels =
        test->label ? yk_sheet_column(stretch->sheet, test->column)->labels : NULL;
    return test->outcomes & (labels ? compare_label(test, yk_dictionary_text(labels, value))
                                    : compare(value, test->number));
}

/* A misspelt label keeps no row, or every row. */
static void warn_of_absent_label(const yk_step *step, const condition *test)
{
    const yk_column *column = yk_sheet_column(step->inputs[0], test->column);
    const bool orders = !(test->outcomes & BELOW) != !(test->outcomes & ABOVE);
    if (!test->label || orders || !column->labels->count)
        return;
    for (int64_t code = 0; code < column->labels->count; code++) {
        if (compare_label(test, yk_dictionary_text(column->labels, (double)code)) == EQUAL)
            return;
    }
    yk_runtime_say(step->runtime, YK_LEVEL_WARNING,
                   "%s: no row has the label '%.80s' in '%s'; one that occurs is '%.80s'",
                   yk_json_locate(yk_json_member(step->site, "where")).text, test->label,
                   column->name, yk_dictionary_text(column->labels, 0));
}

static yk_status keep_rows(void *context, const yk_stretch *stretch)
{
    const selector *self = context;
    for (int64_t row = 0; row < stretch->rows; row++) {
        size_t met = 0;
        while (met < self->condition_count && meets(&self->conditions[met], stretch, row))
            met++;
        if (met < self->condition_count)
            continue;
        for (int64_t i = 0; i < self->kept.count; i++)
            self->row[i] = yk_stretch_value(stretch, row, self->kept.at[i]);
        YK_TRY(yk_builder_add(self->rows, self->row, 1));
        YK_TRY(yk_builder_add(self->numbers, &(double){(double)stretch->numbers[row]}, 1));
    }
    return YK_OK;
}

static yk_status run(yk_step *step)
{
    selector *self = step->state;
    yk_scan scan = {.visit = keep_rows, .context = self, .stage = "selecting"};
    for (size_t i = 0; i < self->condition_count; i++)
        scan.with_targets |= self->conditions[i].column == YK_TARGET_COLUMN(step->inputs[0]);
    YK_TRY(yk_builder_open(step->outputs, &self->rows));
    YK_TRY(yk_builder_open_numbers(step->outputs, &self->numbers));
    YK_TRY(yk_sheet_scan(step->inputs[0], step, &scan));
    for (size_t i = 0; i < self->condition_count; i++)
        warn_of_absent_label(step, &self->conditions[i]);
    YK_TRY(yk_builder_finish(self->numbers));
    return yk_builder_finish(self->rows);
}

const yk_step_kind yk_select_step = {
    .type =
        {
            .size = sizeof(yk_step_type),
            .name = "select",
            .help = "keep some columns, and the rows that meet conditions",
            .parameters = YK_PARAMETERS(
                {"columns", YK_PARAMETER_TEXTS,
                 .help = "the columns to keep, in this order; by default all"},
                {"drop", YK_PARAMETER_TEXTS, .help = "columns to leave out"},
                {"names", YK_PARAMETER_TEXTS, .help = "a new name for each column that is kept"},
                {"where", YK_PARAMETER_TEXTS,
                 .help = "conditions that a row must all meet, as in age >= 18"}),
            .inputs = YK_PORTS({"in", .help = "the rows"}),
            .outputs = YK_PORTS({"out", .help = "what is kept", .keeps_rows = true}),
            .definition = &(const yk_operator){.size = sizeof(yk_operator),
                                               .variants = {YK_CPU_VARIANT(.run = keep_columns)},
                                               .output_ratio = 1},
            .state_bytes = sizeof(selector),
            .set_up = set_up,
        },
    .check = check,
    .run = run,
    .only_scans = true,
};
