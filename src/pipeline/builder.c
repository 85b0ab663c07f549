/* Gathers rows into blocks, and the blocks into a sheet's data set. */
#include "pipeline/internal.h"

#include "patterns/dataset/derived.h"
#include "pipeline/convert.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A block is this part of a data set's usual one. A job leaves its sink an eighth of the
     * budget, and a step may have three builders, each with rows waiting and a block being made. */
    BLOCK_SHARE = 8
};

struct yk_builder {
    yk_sheet *sheet;
    yk_memory *memory;
    bool of_numbers, single;
    int64_t width, block_rows;
    double *waiting; /* room for a block's rows, from the first that is added */
    int64_t waiting_rows;
    int64_t rows; /* in the blocks */
    yk_block **blocks;
    int64_t block_count;
};

static void clear(void *builder)
{
    yk_builder *self = builder;
    while (self->block_count)
        yk_block_release(self->blocks[--self->block_count]);
    free((void *)self->blocks);
    yk_memory_free(self->memory, self->waiting);
    self->blocks = NULL;
    self->waiting = NULL;
}

static yk_status open_builder(yk_sheet *sheet, bool of_numbers, yk_builder **builder)
{
    yk_runtime *runtime = sheet->step->runtime;
    const int64_t width = of_numbers ? 1 : sheet->width;
    yk_builder *made = yk_keep_alloc(&sheet->step->pipeline->passing, 1, sizeof *made, clear);
    if (!made)
        return YK_ENOMEM;
    *made = (yk_builder){
        .sheet = sheet,
        .memory = yk_runtime_memory(runtime),
        .of_numbers = of_numbers,
        .single = !of_numbers && sheet->type == YK_PORT_F32,
        .width = width,
        .block_rows = yk_dataset_block_rows(runtime, (size_t)width * sizeof(double) * BLOCK_SHARE)};
    *builder = made;
    return YK_OK;
}

yk_status yk_builder_open(yk_sheet *sheet, yk_builder **builder)
{
    return open_builder(sheet, false, builder);
}

yk_status yk_builder_open_numbers(yk_sheet *sheet, yk_builder **builder)
{
    return open_builder(sheet, true, builder);
}

static yk_status append(yk_builder *self, yk_block *block)
{
    YK_TRY(yk_list_grow((void *)&self->blocks, self->block_count, sizeof block));
    self->blocks[self->block_count++] = yk_block_retain(block);
    self->rows += yk_block_describe(block)->rows;
    return YK_OK;
}

static yk_status flush(yk_builder *self)
{
    if (!self->waiting_rows)
        return YK_OK;
    const yk_block_info waiting = {
        .type = YK_BLOCK_F64, .rows = self->waiting_rows, .position = self->rows};
    const yk_block_info info = yk_dense_like(&waiting, self->width, self->single);
    yk_block *block;
    void *data;
    YK_TRY(yk_block_create(self->memory, &info, &block, &data));
    yk_copy_values(&waiting, self->waiting, 0, info.rows * info.columns, self->single, data);
    yk_block_unpin(block);
    self->waiting_rows = 0;
    const yk_status status = append(self, block);
    yk_block_release(block);
    return status;
}

static yk_status add_rows(yk_builder *self, const yk_block_info *info, const void *data)
{
    void *room = self->waiting;
    if (!room)
        YK_TRY(yk_memory_alloc(self->memory,
                               (size_t)(self->block_rows * self->width) * sizeof(double),
                               "a step's result", &room));
    self->waiting = room;
    for (int64_t done = 0, count; done < info->rows; done += count) {
        count = yk_min(info->rows - done, self->block_rows - self->waiting_rows);
        yk_copy_values(info, data, done * self->width, count * self->width, false,
                       self->waiting + self->waiting_rows * self->width);
        self->waiting_rows += count;
        if (self->waiting_rows == self->block_rows)
            YK_TRY(flush(self));
    }
    return YK_OK;
}

yk_status yk_builder_add(yk_builder *builder, const double *values, int64_t rows)
{
    return add_rows(builder, &(yk_block_info){.type = YK_BLOCK_F64, .rows = rows}, values);
}

yk_status yk_builder_add_block(yk_builder *builder, yk_block *block)
{
    const yk_block_info *info = yk_block_describe(block);
    if (!builder->waiting_rows && info->position == builder->rows)
        return append(builder, block);
    const void *data;
    YK_TRY(yk_block_pin(block, &data));
    const yk_status status = add_rows(builder, info, data);
    yk_block_unpin(block);
    return status;
}

yk_status yk_sheet_derive(const yk_sheet *sheet, yk_block *const *blocks, int64_t count,
                          bool of_numbers, yk_dataset **data)
{
    const char **names = yk_step_alloc(sheet->step, (size_t)sheet->width, sizeof *names);
    yk_derivation derivation = {.name = yk_step_format(sheet->step, "'%s'", sheet->name),
                                .columns = of_numbers ? 1 : sheet->width};
    if (!names || !derivation.name)
        return YK_ENOMEM;
    for (int64_t i = 0; i < sheet->width; i++)
        names[i] = sheet->columns[i].name;
    if (!of_numbers) {
        derivation.feature_names = sheet->named ? names : NULL;
        derivation.root = sheet->rows->root;
        derivation.numbers = sheet->rows->numbers;
    }
    return yk_dataset_derive(sheet->step->runtime, blocks, count, &derivation, data);
}

yk_status yk_builder_finish(yk_builder *builder)
{
    YK_TRY(flush(builder));
    yk_sheet *sheet = builder->sheet;
    YK_TRY(yk_sheet_derive(sheet, builder->blocks, builder->block_count, builder->of_numbers,
                           builder->of_numbers ? &sheet->rows->numbers : &sheet->data));
    if (yk_step_leads(sheet->step))
        sheet->rows->count = builder->rows;
    clear(builder);
    return YK_OK;
}

yk_status yk_sheet_retain(const yk_sheet *sheet, yk_dataset **data)
{
    const int64_t count = yk_dataset_block_count(sheet->data);
    yk_block **blocks = (yk_block **)yk_step_alloc(sheet->step, (size_t)count, sizeof *blocks);
    if (!blocks)
        return YK_ENOMEM;
    for (int64_t i = 0; i < count; i++)
        blocks[i] = yk_dataset_block(sheet->data, i);
    return yk_sheet_derive(sheet, blocks, count, false, data);
}

/* What was read stays, since it has the ids and targets of all that is made from it. */
void yk_sheet_release(yk_sheet *sheet)
{
    if (!sheet->data || sheet->data == sheet->rows->root)
        return;
    yk_dataset_close(sheet->data);
    yk_dataset_close(sheet->beside);
    sheet->data = sheet->beside = NULL;
}
