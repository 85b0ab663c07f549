/* Cutting a data set into pieces. */
#include "jobs/pieces.h"

#include "base/util.h"
#include "patterns/vacate.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    DEVICE_LANES = 2
};

/* With `pieces` NULL it only counts them. */
static int64_t cut(const yk_dataset *dataset, int64_t most_rows, yk_piece *pieces)
{
    int64_t count = 0;
    for (int64_t i = 0; i < yk_dataset_block_count(dataset); i++) {
        yk_block *block = yk_dataset_block(dataset, i);
        const yk_block_info *info = yk_block_describe(block);
        const int64_t parts = yk_ceil_div(info->rows, most_rows);
        for (int64_t part = 0; pieces && part < parts; part++) {
            const int64_t start = part * info->rows / parts;
            pieces[count + part] = (yk_piece){.block = block,
                                              .first = info->position + start,
                                              .rows = (part + 1) * info->rows / parts - start};
        }
        count += parts;
    }
    return count;
}

yk_status yk_pieces_cut(yk_runtime *runtime, const yk_dataset *dataset, int64_t most_rows,
                        yk_pieces *pieces)
{
    const int64_t named = yk_runtime_named_devices(runtime);
    const int64_t lanes = named ? yk_runtime_lanes(runtime) + DEVICE_LANES * named : 1;
    most_rows = yk_clamp(yk_dataset_rows(dataset) / lanes, 1, most_rows);
    yk_pieces made = {.count = cut(dataset, most_rows, NULL)};
    made.at = yk_calloc((size_t)made.count, sizeof *made.at);
    if (!made.at)
        return YK_ENOMEM;
    cut(dataset, most_rows, made.at);
    for (int64_t i = 0; i < made.count; i++)
        made.most_rows = yk_max(made.most_rows, made.at[i].rows);
    *pieces = made;
    return YK_OK;
}

yk_status yk_pieces_split(yk_pieces *pieces, int64_t unit_rows)
{
    const yk_piece *last = &pieces->at[pieces->count - 1];
    const int64_t cuts = (last->first + last->rows) / unit_rows;
    yk_pieces made = {.at = yk_calloc((size_t)(pieces->count + cuts), sizeof *made.at)};
    if (!made.at)
        return YK_ENOMEM;
    for (const yk_piece *piece = pieces->at; piece <= last; piece++) {
        const int64_t end = piece->first + piece->rows;
        for (int64_t first = piece->first, rows; first < end; first += rows) {
            rows = yk_min(end - first, unit_rows - first % unit_rows);
            made.at[made.count++] = (yk_piece){.block = piece->block, .first = first, .rows = rows};
            made.most_rows = yk_max(made.most_rows, rows);
        }
    }
    free(pieces->at);
    *pieces = made;
    return YK_OK;
}

/* With `made` NULL it only counts them. */
static int64_t taper(const yk_pieces *pieces, int64_t lanes, int64_t least_rows, yk_piece *made)
{
    const yk_piece *last = &pieces->at[pieces->count - 1];
    int64_t count = 0;
    for (const yk_piece *piece = pieces->at; piece <= last; piece++) {
        const int64_t end = piece->first + piece->rows;
        for (int64_t first = piece->first, rows; first < end; first += rows, count++) {
            const int64_t most = yk_max(least_rows, (last->first + last->rows - first) / lanes / 2);
            rows = (end - first) / yk_ceil_div(end - first, most);
            if (made)
                made[count] = (yk_piece){.block = piece->block, .first = first, .rows = rows};
        }
    }
    return count;
}

yk_status yk_pieces_taper(yk_pieces *pieces, int64_t lanes, int64_t least_rows)
{
    const int64_t count = taper(pieces, lanes, least_rows, NULL);
    yk_piece *made = yk_calloc((size_t)count, sizeof *made);
    if (!made)
        return YK_ENOMEM;
    taper(pieces, lanes, least_rows, made);
    free(pieces->at);
    pieces->at = made;
    pieces->count = count;
    return YK_OK;
}

int64_t yk_pieces_find(const yk_pieces *pieces, int64_t row)
{
    int64_t index = 0;
    for (int64_t span = pieces->count; span > 1; span -= span / 2)
        index += pieces->at[index + span / 2].first <= row ? span / 2 : 0;
    return index;
}

void yk_pieces_drop_packed(const yk_pieces *pieces)
{
    for (int64_t i = 0; i < pieces->count; i++)
        yk_block_release(atomic_exchange(&pieces->at[i].packed, NULL));
}

static yk_block *kept_block(const void *context, int64_t index)
{
    const yk_piece *piece = &((const yk_pieces *)context)->at[index / 2];
    return index % 2 ? piece->state : atomic_load(&piece->packed);
}

void yk_pieces_vacate(yk_runtime *runtime, const yk_pieces *pieces)
{
    yk_blocks_vacate(runtime, kept_block, pieces, 2 * pieces->count);
}

void yk_pieces_free(yk_pieces *pieces)
{
    yk_pieces_drop_packed(pieces);
    for (int64_t i = 0; i < pieces->count; i++)
        yk_block_release(pieces->at[i].state);
    free(pieces->at);
    *pieces = (yk_pieces){0};
}

yk_status yk_piece_pin_state(const yk_piece *piece, const void **state)
{
    const void *data;
    YK_TRY(yk_block_pin(piece->state, &data));
    *state = (const char *)data + piece->state_offset;
    return YK_OK;
}

yk_status yk_piece_check(const yk_dataset *dataset, const yk_piece *piece)
{
    const void *data;
    YK_TRY(yk_block_pin(piece->block, &data));
    const yk_status status =
        yk_rows_check(dataset, yk_piece_rows(piece, data), piece->first, piece->rows);
    yk_block_unpin(piece->block);
    return status;
}
