/* A data set cut into the runs of rows that tasks work on. */
#ifndef YK_JOBS_PIECES_H
#define YK_JOBS_PIECES_H

#include "jobs/rows.h"
#include "yoke/stream.h"

/* A run of rows within one block of a data set. Only the merges of its own tasks change it. */
typedef struct yk_piece {
    yk_block *block;
    int64_t first; /* its first row's number */
    int64_t rows;
    yk_block *_Atomic packed; /* its packed rows, if the budget has room to keep them */
    /* What the present stage keeps per row: the bytes of a block from an offset on. */
    yk_block *state;
    size_t state_offset;
    bool bounded; /* k-means: the state has bounds after its labels */
} yk_piece;

typedef struct yk_pieces {
    yk_piece *at;
    int64_t count;
    int64_t most_rows;
} yk_pieces;

/* Cuts a data set into pieces of up to `most_rows`, or fewer if it takes that for each lane of the
 * devices that were named to have one. */
yk_status yk_pieces_cut(yk_runtime *runtime, const yk_dataset *dataset, int64_t most_rows,
                        yk_pieces *pieces);

/* Cuts fresh pieces again, at each multiple of `unit_rows`. */
yk_status yk_pieces_split(yk_pieces *pieces, int64_t unit_rows);

/* Cuts the last of fresh pieces ever finer, down to `least_rows`, so that lanes which take them in
 * order end together. */
yk_status yk_pieces_taper(yk_pieces *pieces, int64_t lanes, int64_t least_rows);

/* The index of the piece that has a row. */
int64_t yk_pieces_find(const yk_pieces *pieces, int64_t row);

/* Lets all lanes do most of yk_pieces_free(), which must come next. */
void yk_pieces_vacate(yk_runtime *runtime, const yk_pieces *pieces);

/* Also safe on zeroed pieces. */
void yk_pieces_free(yk_pieces *pieces);

void yk_pieces_drop_packed(const yk_pieces *pieces);

/* Whether no later piece needs the block of piece `index`. */
static inline bool yk_pieces_end_block(const yk_pieces *pieces, int64_t index)
{
    return index + 1 == pieces->count || pieces->at[index + 1].block != pieces->at[index].block;
}

/* The piece's first row, given the bytes of its block. */
static inline yk_row yk_piece_rows(const yk_piece *piece, const void *block_data)
{
    return yk_row_at(yk_rows_of(piece->block, block_data),
                     piece->first - yk_block_describe(piece->block)->position);
}

static inline yk_extent yk_piece_extent(const yk_piece *piece)
{
    const size_t row_bytes = yk_row_bytes(yk_rows_of(piece->block, NULL));
    const int64_t skipped = piece->first - yk_block_describe(piece->block)->position;
    return (yk_extent){piece->block, (size_t)skipped * row_bytes, (size_t)piece->rows * row_bytes};
}

/* Gives the piece's own part of its state. Unpin `state` afterwards. */
yk_status yk_piece_pin_state(const yk_piece *piece, const void **state);

/* yk_rows_check() for a piece whose block need not be in memory. */
yk_status yk_piece_check(const yk_dataset *dataset, const yk_piece *piece);

#endif
