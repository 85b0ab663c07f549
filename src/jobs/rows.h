/* What the distance jobs need from a data set: its rows, checked, and a frame that suits them. */
#ifndef YK_JOBS_ROWS_H
#define YK_JOBS_ROWS_H

#include "math/screen.h"
#include "yoke/dataset.h"

/* The first row of a dense block whose bytes are at `data`. */
static inline yk_row yk_rows_of(const yk_block *block, const void *data)
{
    const yk_block_info *info = yk_block_describe(block);
    return (yk_row){
        .values = data, .columns = (int32_t)info->columns, .single = info->type == YK_BLOCK_F32};
}

/* Refuses the first NaN, infinity or oversized value in `count` rows, from row `number` on. */
yk_status yk_rows_check(const yk_dataset *dataset, yk_row first, int64_t number, int64_t count);

/* Refuses a data set that is not as wide as `other`, which has `columns`. */
yk_status yk_rows_match(const yk_dataset *dataset, const char *other, int64_t columns);

/* Fits a frame to a sample of the data set. Free it with yk_rows_frame_free(). */
yk_status yk_rows_frame(yk_memory *memory, const yk_dataset *dataset, yk_form form, bool unit,
                        int64_t sample_rows, yk_frame *frame);
void yk_rows_frame_free(yk_memory *memory, yk_frame *frame);

#endif
