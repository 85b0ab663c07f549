/* Hands a whole sheet's rows to one function, in order. */
#include "pipeline/internal.h"

#include "jobs/rows.h"
#include "pipeline/convert.h"
#include "yoke/endpoints.h"

#include <string.h>

enum {
    STRETCH_VALUES = 8192 /* so that a stretch stays in the cache */
};

typedef struct scanner {
    const yk_sheet *sheet;
    const yk_scan *scan;
    yk_runtime *runtime;
    double *values; /* a stretch, and for a sheet with two sides, room for them after it */
    int64_t rows[YK_STRETCH_ROWS], numbers[YK_STRETCH_ROWS];
    double targets[YK_STRETCH_ROWS];
} scanner;

static int64_t stretch_rows(const yk_sheet *sheet)
{
    return yk_clamp(STRETCH_VALUES / sheet->width, 1, YK_STRETCH_ROWS);
}

/* Many of these run at once, and so load the blocks to come. */
static yk_status check_block(void *context, yk_task *task)
{
    const scanner *self = context;
    yk_block *block = yk_task_input(task, 0);
    const yk_block_info *info = yk_block_describe(block);
    if (self->scan->finite && !self->sheet->beside)
        YK_TRY(yk_rows_check(self->sheet->data, yk_rows_of(block, yk_task_input_data(task, 0)),
                             info->position, info->rows));
    return yk_task_forward(task, 0, block);
}

static yk_status fetch_targets(scanner *self, int64_t count)
{
    const yk_dataset *data = self->sheet->data;
    yk_dictionary *labels = self->sheet->rows->target.labels;
    if (!labels)
        return yk_dataset_gather_targets(data, self->rows, count, self->targets);
    const char **texts;
    YK_TRY(yk_dataset_gather_text(data, YK_FIELD_TARGET, self->rows, count, &texts));
    yk_status status = YK_OK;
    for (int64_t i = 0; i < count && status == YK_OK; i++)
        status = yk_dictionary_code(labels, texts[i], &self->targets[i]);
    yk_memory_free(labels->memory, texts);
    return status;
}

/* Names the first bad value in the order of the joined rows, however those are cut into blocks. */
static yk_status check_sides(const yk_sheet *sheet, yk_row left, yk_row right, int64_t first,
                             int64_t count)
{
    if (yk_rows_check(sheet->data, left, first, count) == YK_OK &&
        yk_rows_check(sheet->beside, right, first, count) == YK_OK)
        return YK_OK;
    for (int64_t i = 0; i < count; i++) {
        YK_TRY(yk_rows_check(sheet->data, yk_row_at(left, i), first + i, 1));
        YK_TRY(yk_rows_check(sheet->beside, yk_row_at(right, i), first + i, 1));
    }
    return YK_OK;
}

/* Fills the stretch with `count` rows, from the row `done` of the task's block on. */
static yk_status fetch_values(const scanner *self, const yk_task *task, int64_t done, int64_t count)
{
    const yk_sheet *sheet = self->sheet;
    const yk_block_info *info = yk_block_describe(yk_task_input(task, 0));
    const int64_t width = sheet->width, own = info->columns, other = width - own;
    double *left = self->values + (sheet->beside ? count * width : 0), *right = left + count * own;
    yk_copy_values(info, yk_task_input_data(task, 0), done * own, count * own, false, left);
    if (!sheet->beside)
        return YK_OK;
    YK_TRY(yk_dataset_gather(sheet->beside, self->rows, count, right));
    if (self->scan->finite)
        YK_TRY(check_sides(sheet, yk_row_of_doubles(left, own), yk_row_of_doubles(right, other),
                           self->rows[0], count));
    for (int64_t i = 0; i < count; i++) {
        memcpy(self->values + i * width, left + i * own, (size_t)own * sizeof *left);
        memcpy(self->values + i * width + own, right + i * other, (size_t)other * sizeof *right);
    }
    return YK_OK;
}

static yk_status visit_block(void *context, yk_task *task)
{
    scanner *self = context;
    const yk_sheet *sheet = self->sheet;
    const yk_block_info *info = yk_block_describe(yk_task_input(task, 0));
    yk_stretch stretch = {.sheet = sheet,
                          .values = self->values,
                          .numbers = self->numbers,
                          .targets = self->scan->with_targets ? self->targets : NULL};
    for (int64_t done = 0; done < info->rows; done += stretch.rows) {
        stretch.first = info->position + done;
        stretch.rows = yk_min(stretch_rows(sheet), info->rows - done);
        for (int64_t i = 0; i < stretch.rows; i++)
            self->rows[i] = stretch.first + i;
        YK_TRY(fetch_values(self, task, done, stretch.rows));
        YK_TRY(yk_dataset_source_rows(sheet->data, self->rows, stretch.rows, self->numbers));
        if (stretch.targets)
            YK_TRY(fetch_targets(self, stretch.rows));
        YK_TRY(yk_task_check(task));
        YK_TRY(self->scan->visit(self->scan->context, &stretch));
    }
    yk_runtime_report(self->runtime, &(yk_progress){.stage = self->scan->stage,
                                                    .unit = "rows",
                                                    .done = info->position + info->rows,
                                                    .total = yk_dataset_rows(sheet->data)});
    return YK_OK;
}

static yk_status run_graph(scanner *self, const yk_step *reader, yk_graph *graph)
{
    const yk_operator load = {.size = sizeof load,
                              .name = yk_step_format(reader, "%s (loading)", reader->name),
                              .context = self,
                              .variants = {YK_CPU_VARIANT(.run = check_block)},
                              .inputs = 1,
                              .outputs = 1,
                              .locates_faults = true};
    const yk_operator visit = {.size = sizeof visit,
                               .name = reader->name,
                               .context = self,
                               .variants = {YK_CPU_VARIANT(.run = visit_block)},
                               .inputs = 1,
                               .ordered = 1,
                               .copies = 1,
                               .profile = self->scan->stage,
                               .locates_faults = true};
    YK_TRY(load.name ? yk_graph_add_dataset(graph, self->sheet->data, NULL) : YK_ENOMEM);
    YK_TRY(yk_graph_add(graph, &load, NULL));
    YK_TRY(yk_graph_add(graph, &visit, NULL));
    YK_TRY(yk_graph_chain(graph));
    return yk_graph_run(graph);
}

yk_status yk_sheet_scan(const yk_sheet *sheet, const yk_step *reader, const yk_scan *scan)
{
    scanner self = {.sheet = sheet, .scan = scan, .runtime = reader->runtime};
    yk_memory *memory = yk_runtime_memory(reader->runtime);
    void *values;
    const int64_t count = stretch_rows(sheet) * sheet->width * (sheet->beside ? 2 : 1);
    YK_TRY(yk_memory_alloc(memory, (size_t)count * sizeof(double), "a stretch of rows", &values));
    self.values = values;
    yk_graph *graph = NULL;
    yk_status status = yk_graph_create_local(reader->runtime, &graph);
    if (status == YK_OK)
        status = run_graph(&self, reader, graph);
    yk_graph_destroy(graph);
    yk_memory_free(memory, values);
    return status;
}
