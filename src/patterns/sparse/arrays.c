/* Sparse matrices made from memory: from the caller's compressed rows, or from a data set. */
#include "patterns/sparse/internal.h"

#include "base/arena.h"
#include "base/util.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Whether the arrays are as a block's must be. The loops over the entries run on vectors. */
static bool is_tidy(const yk_csr *arrays, int64_t columns)
{
    const int64_t *starts = arrays->starts, first = starts[0], end = starts[arrays->rows];
    for (int64_t row = 0; row < arrays->rows; row++) {
        if (starts[row] < 0 || starts[row] > starts[row + 1])
            return false;
    }
    const int32_t *at = arrays->columns;
    uint32_t outside = first < end && (uint32_t)at[first] >= (uint32_t)columns;
    int64_t descents = 0;
    for (int64_t i = first + 1; i < end; i++) {
        outside |= (uint32_t)at[i] >= (uint32_t)columns;
        descents += at[i - 1] >= at[i];
    }
    for (const int64_t *start = starts; start < starts + arrays->rows; start++)
        descents -= *start > first && *start < start[1] && at[*start - 1] >= at[*start];
    uint64_t most, bits, signs = 0; /* a difference is negative for a zero, or too large a value */
    memcpy(&most, &(double){YK_SPARSE_MAX_VALUE}, sizeof most);
    for (int64_t i = first; i < end; i++) {
        memcpy(&bits, &arrays->values[i], sizeof bits);
        signs |= ((bits & INT64_MAX) - 1) | (most - (bits & INT64_MAX));
    }
    return !outside && !descents && !(signs >> 63);
}

static yk_status check_arrays(const yk_csr *arrays, int64_t columns)
{
    for (int64_t row = 0; row < arrays->rows; row++) {
        const int64_t start = arrays->starts[row];
        if (start < 0 || start > arrays->starts[row + 1])
            return YK_FAIL(YK_EINPUT, "the array: row %" PRId64 " ends before it starts", row);
        for (int64_t i = start; i < arrays->starts[row + 1]; i++) {
            if (arrays->columns[i] < 0 || arrays->columns[i] >= columns)
                return YK_FAIL(YK_EINPUT,
                               "the array: row %" PRId64 " has an entry in column %d of %" PRId64,
                               row, arrays->columns[i], columns);
        }
    }
    return YK_OK;
}

/* Writes some of the rows as a block has them. */
static void lay_rows(const yk_csr *arrays, int64_t first, int64_t rows, void *data)
{
    const int64_t *from = arrays->starts + first;
    int64_t *starts = data;
    for (int64_t row = 0; row <= rows; row++)
        starts[row] = from[row] - from[0];
    const size_t count = (size_t)starts[rows];
    double *values = (double *)(starts + rows + 1);
    if (count) {
        memcpy(values, arrays->values + from[0], count * sizeof *values);
        memcpy(values + count, arrays->columns + from[0], count * sizeof *arrays->columns);
    }
}

static yk_status read_borrowed(void *context, const yk_block_info *info, void *data)
{
    lay_rows(context, info->position, info->rows, data);
    return YK_OK;
}

static int64_t most_block_rows(const yk_sparse *matrix)
{
    return yk_dataset_block_rows(matrix->runtime, 4 * sizeof(int64_t));
}

static yk_status wrap(yk_sparse *matrix)
{
    const int64_t *starts = matrix->borrowed.starts;
    const int64_t rows = matrix->info.rows;
    const int64_t most = yk_sparse_block_entries(matrix->runtime);
    const int64_t most_rows = most_block_rows(matrix);
    const yk_loader loader = {.read = read_borrowed, .context = &matrix->borrowed};
    for (int64_t first = 0, end = 0; first < rows; first = end) {
        for (end++;
             end < rows && end - first < most_rows && starts[end + 1] - starts[first] <= most;)
            end++;
        const yk_block_info info =
            yk_sparse_block_info(matrix, first, end - first, starts[end] - starts[first]);
        yk_block *block;
        YK_TRY(yk_block_create_lazy(yk_runtime_memory(matrix->runtime), &info, &loader, &block));
        YK_TRY(yk_sparse_add_block(matrix, block));
    }
    matrix->info.entries = starts[rows] - starts[0];
    return YK_OK;
}

/* Builds the matrix from what `fill` adds. */
static yk_status copy(yk_sparse *matrix, yk_status (*fill)(const void *, yk_filler *),
                      const void *source, bool transpose)
{
    yk_pile pile = {0};
    yk_filler filler = {.pile = &pile,
                        .memory = yk_runtime_memory(matrix->runtime),
                        .block_entries = yk_sparse_block_entries(matrix->runtime)};
    yk_status status = fill(source, &filler);
    const yk_status closed = yk_filler_turn(&filler, false);
    if (status == YK_OK)
        status = closed == YK_OK ? yk_sparse_build(matrix, &pile, transpose) : closed;
    yk_pile_free(&pile);
    return status;
}

static yk_status fill_from_arrays(const void *source, yk_filler *filler)
{
    const yk_csr *arrays = source;
    for (int64_t row = 0; row < arrays->rows; row++) {
        for (int64_t i = arrays->starts[row]; i < arrays->starts[row + 1]; i++)
            YK_TRY(yk_filler_add(filler, row, arrays->columns[i], arrays->values[i]));
    }
    return YK_OK;
}

static yk_status borrow(yk_sparse *matrix, int64_t columns)
{
    YK_TRY(yk_sparse_set_shape(matrix, matrix->borrowed.rows, columns));
    if (is_tidy(&matrix->borrowed, columns))
        return wrap(matrix);
    YK_TRY(check_arrays(&matrix->borrowed, columns));
    return copy(matrix, fill_from_arrays, &matrix->borrowed, false);
}

yk_status yk_sparse_borrow(yk_runtime *runtime, const yk_csr *arrays, int64_t columns,
                           yk_sparse **matrix)
{
    yk_sparse *made;
    YK_TRY(yk_sparse_new(runtime, "the array", &made));
    made->borrowed = *arrays;
    return yk_sparse_hand_over(borrow(made, columns), made, matrix);
}

static double value_at(const yk_block_info *info, const void *data, int64_t index)
{
    return info->type == YK_BLOCK_F32 ? ((const float *)data)[index]
                                      : ((const double *)data)[index];
}

static yk_status fill_from_block(const yk_block_info *info, const void *data, void *filler)
{
    for (int64_t row = 0, i = 0; row < info->rows; row++) {
        for (int64_t column = 0; column < info->columns; column++, i++) {
            const double value = value_at(info, data, i);
            if (value != 0)
                YK_TRY(yk_filler_add(filler, info->position + row, column, value));
        }
    }
    return YK_OK;
}

static yk_status visit_blocks(const yk_dataset *dataset,
                              yk_status (*visit)(const yk_block_info *, const void *, void *),
                              void *context)
{
    for (int64_t i = 0; i < yk_dataset_block_count(dataset); i++) {
        yk_block *block = yk_dataset_block(dataset, i);
        const void *data;
        YK_TRY(yk_runtime_check(dataset->runtime));
        YK_TRY(yk_block_pin(block, &data));
        const yk_status status = visit(yk_block_describe(block), data, context);
        yk_block_unpin(block);
        YK_TRY(status);
    }
    return YK_OK;
}

static yk_status fill_from_dataset(const void *dataset, yk_filler *filler)
{
    return visit_blocks(dataset, fill_from_block, filler);
}

/* Dense rows come in order, so without a transpose they need no sorting. They gather here, without
 * their zeros, until they fill a block. */
typedef struct packer {
    yk_sparse *matrix;
    int64_t first_row, rows, most_rows, most_entries;
    int64_t *starts;
    double *values;
    int32_t *columns;
} packer;

static size_t lay_out(packer *self, void *memory)
{
    yk_arena arena = {.memory = memory};
    YK_TAKE(&arena, self->starts, self->most_rows + 1);
    YK_TAKE(&arena, self->values, self->most_entries);
    YK_TAKE(&arena, self->columns, self->most_entries);
    return arena.used;
}

static yk_status close_block(packer *self)
{
    yk_sparse *matrix = self->matrix;
    const int64_t entries = self->starts[self->rows];
    const yk_block_info info = yk_sparse_block_info(matrix, self->first_row, self->rows, entries);
    yk_block *block;
    void *data;
    YK_TRY(yk_block_create(yk_runtime_memory(matrix->runtime), &info, &block, &data));
    lay_rows(&(yk_csr){self->rows, self->starts, self->columns, self->values}, 0, self->rows, data);
    yk_block_unpin(block);
    matrix->info.entries += entries;
    self->first_row += self->rows;
    self->rows = 0;
    return yk_sparse_add_block(matrix, block);
}

static yk_status pack_block(const yk_block_info *info, const void *data, void *context)
{
    packer *self = context;
    const int64_t width = info->columns;
    for (int64_t row = 0; row < info->rows; row++) {
        if (self->rows == self->most_rows || self->starts[self->rows] + width > self->most_entries)
            YK_TRY(close_block(self));
        int64_t end = self->starts[self->rows];
        for (int64_t column = 0; column < width; column++) {
            const double value = value_at(info, data, row * width + column);
            if (!(fabs(value) <= YK_SPARSE_MAX_VALUE))
                return yk_sparse_refuse(self->matrix, info->position + row, column, value);
            self->values[end] = value;
            self->columns[end] = (int32_t)column;
            end += fabs(value) > 0;
        }
        self->starts[++self->rows] = end;
    }
    return YK_OK;
}

static yk_status pack(yk_sparse *matrix, const yk_dataset *dataset)
{
    yk_memory *memory = yk_runtime_memory(matrix->runtime);
    const int64_t rows = matrix->info.rows, columns = matrix->info.columns;
    packer self = {.matrix = matrix,
                   .most_rows = yk_min(rows, most_block_rows(matrix)),
                   .most_entries =
                       yk_min(rows * columns, yk_sparse_block_entries(matrix->runtime))};
    void *room;
    YK_TRY(yk_memory_alloc(memory, lay_out(&self, NULL), "a block of sparse rows", &room));
    lay_out(&self, room);
    self.starts[0] = 0;
    yk_status status = visit_blocks(dataset, pack_block, &self);
    if (status == YK_OK && self.rows)
        status = close_block(&self);
    yk_memory_free(memory, room);
    return status;
}

yk_status yk_sparse_from_dataset(yk_runtime *runtime, const yk_dataset *dataset, bool transpose,
                                 yk_sparse **matrix)
{
    const int64_t shape[] = {yk_dataset_rows(dataset), yk_dataset_columns(dataset)};
    yk_sparse *made;
    YK_TRY(yk_sparse_new(runtime, yk_dataset_name(dataset), &made));
    yk_status status = yk_sparse_set_shape(made, shape[transpose], shape[!transpose]);
    const bool packs = !transpose && 4 * shape[1] <= yk_sparse_block_entries(runtime);
    if (status == YK_OK)
        status = packs ? pack(made, dataset) : copy(made, fill_from_dataset, dataset, transpose);
    return yk_sparse_hand_over(status, made, matrix);
}
