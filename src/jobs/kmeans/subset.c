/* Drawing rows, and copying them into blocks. */
#include "jobs/kmeans/subset.h"

#include "base/random.h"

#include <stdlib.h>

static int64_t block_rows(const yk_points *points)
{
    return yk_dataset_block_rows(points->runtime, (size_t)points->columns * sizeof(double));
}

static yk_status add_block(yk_subset *subset, const yk_points *points, const int64_t *rows,
                           int64_t count)
{
    YK_TRY(yk_runtime_check(points->runtime));
    yk_block **blocks =
        realloc(subset->blocks, (size_t)(subset->block_count + 1) * sizeof(yk_block *));
    if (!blocks)
        return YK_FAIL(YK_ENOMEM, "out of memory while copying rows");
    subset->blocks = blocks;
    const yk_block_info info = {.type = YK_BLOCK_F64,
                                .bytes = (size_t)(count * points->columns) * sizeof(double),
                                .rows = count,
                                .columns = points->columns,
                                .position = subset->rows};
    void *values;
    YK_TRY(yk_block_create(points->memory, &info, &blocks[subset->block_count], &values));
    const yk_status status = yk_points_gather(points, rows, count, values);
    yk_block_unpin(blocks[subset->block_count++]);
    subset->rows += count;
    return status;
}

yk_status yk_subset_add(yk_subset *subset, const yk_points *points, const int64_t *rows,
                        int64_t count, bool as_clustered)
{
    yk_points source = *points;
    source.spherical &= as_clustered;
    const int64_t step = block_rows(points);
    for (int64_t at = 0; at < count; at += step)
        YK_TRY(add_block(subset, &source, rows + at, yk_min(step, count - at)));
    return YK_OK;
}

void yk_subset_close(yk_subset *subset)
{
    for (int64_t i = 0; i < subset->block_count; i++)
        yk_block_release(subset->blocks[i]);
    free(subset->blocks);
    *subset = (yk_subset){0};
}

int64_t yk_draw_rows(yk_draw *draw, int64_t most, int64_t *rows)
{
    int64_t count = 0;
    for (; count < most && draw->wanted > 0; draw->next++) {
        if (yk_random_below(draw->seed, (uint64_t)draw->next, draw->rows - draw->next) <
            draw->wanted) {
            rows[count++] = draw->next;
            draw->wanted--;
        }
    }
    return count;
}

yk_status yk_subset_sample(const yk_points *points, int64_t count, uint64_t seed,
                           yk_dataset **sample)
{
    const int64_t step = block_rows(points);
    void *rows;
    YK_TRY(yk_memory_alloc(points->memory, (size_t)step * sizeof(int64_t), "a sample", &rows));
    yk_draw draw = {.seed = seed, .rows = points->rows, .wanted = count};
    yk_subset subset = {0};
    yk_status status = YK_OK;
    while (status == YK_OK && draw.wanted > 0)
        status = yk_subset_add(&subset, points, rows, yk_draw_rows(&draw, step, rows), false);
    if (status == YK_OK)
        status = yk_dataset_from_blocks(points->runtime, subset.blocks, subset.block_count, sample);
    yk_subset_close(&subset);
    yk_memory_free(points->memory, rows);
    return status;
}
