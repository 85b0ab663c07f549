/* A tile: consecutive rows in one block, both by row and by column. A column that many of the rows
 * have is *dense*, with a cell for each row; any other has a *posting* for each row that has it.
 *
 * Postings, cells, scales and shifts go by a row's *place*. In a large tile of real values the long
 * rows have the first places, so that the sums that take most of the products lie together. Whole
 * values keep their order: they often tie, and a sieve that goes by rows can drop the later ones.
 */
#ifndef YK_JOBS_SIMILAR_TILE_H
#define YK_JOBS_SIMILAR_TILE_H

#include "jobs/similar/score.h"

#define YK_MOST_TILE_ROWS 65536
#define YK_TILE_CUTS 11 /* YK_CHUNK places, twice that, and so on up to all */
#define YK_HASH_FACTOR 0x9e3779b1U

/* The arrays of a tile. pairs.cl has the same numbers. */
typedef enum yk_tile_array {
    YK_TILE_STARTS,   /* int32_t: of each row's entries, and their end */
    YK_TILE_COLUMNS,  /* int32_t */
    YK_TILE_VALUES,   /* uint16_t if whole, and otherwise double */
    YK_TILE_KEYS,     /* int32_t: if `hashed`, the column of each slot, or -1 */
    YK_TILE_SLOTS,    /* yk_slot */
    YK_TILE_POSTINGS, /* yk_whole_posting or yk_real_posting, in the order of their rows */
    YK_TILE_CELLS,    /* `padded` bytes or doubles for each dense column */
    YK_TILE_SCALES,   /* float if whole, and otherwise double: see yk_sieve */
    YK_TILE_SHIFTS,
    YK_TILE_PROFILES, /* yk_profile */
    YK_TILE_PLACES,   /* uint16_t: of each row */
    YK_TILE_ROWS,     /* uint16_t: at each place */
    YK_TILE_ARRAYS
} yk_tile_array;

/* The start of a tile's bytes. */
typedef struct yk_tile {
    int64_t offsets[YK_TILE_ARRAYS];
    int64_t rows, padded;
    int64_t slots;
    int64_t hashed; /* or else a column is its own slot */
    int64_t first_row, entries;
    int64_t top;                /* the largest whole cell */
    double spread;              /* the largest of its rows' */
    bool by_length;             /* or else each row is its own place */
    float beyond[YK_TILE_CUTS]; /* the share of the entries that is past each cut */
} yk_tile;

/* Where a column's postings are. With a count of -1, `start` numbers a dense column. */
typedef struct yk_slot {
    int32_t start, count;
} yk_slot;

typedef struct yk_whole_posting {
    uint16_t place, value;
} yk_whole_posting;

typedef struct __attribute__((packed, aligned(2))) yk_real_posting {
    double value;
    uint16_t place;
} yk_real_posting;

static inline void *yk_tile_at(const yk_tile *tile, yk_tile_array array)
{
    return (char *)tile + tile->offsets[array];
}

static inline int64_t yk_tile_place(const yk_tile *tile, int64_t row)
{
    return ((const uint16_t *)yk_tile_at(tile, YK_TILE_PLACES))[row];
}

static inline int32_t yk_tile_row(const yk_tile *tile, int64_t place)
{
    return ((const uint16_t *)yk_tile_at(tile, YK_TILE_ROWS))[place];
}

static inline int64_t yk_tile_posting_bytes(const yk_tile *tile)
{
    return tile->offsets[YK_TILE_CELLS] - tile->offsets[YK_TILE_POSTINGS];
}

static inline int64_t yk_slot_home(int32_t column, int64_t slots)
{
    return (int64_t)((uint64_t)((uint32_t)column * YK_HASH_FACTOR) * (uint64_t)slots >> 32);
}

/* The slot of a column in a hashed table, or the free one where it belongs. */
static inline int64_t yk_slot_find(const int32_t *keys, int64_t slots, int32_t column)
{
    int64_t at = yk_slot_home(column, slots);
    while (keys[at] != column && keys[at] >= 0)
        at = at + 1 < slots ? at + 1 : 0;
    return at;
}

/* Makes a tile from its rows, which it sees twice, in any number of parts:
 * start, count each part, plan, open, fill each part. */
typedef struct yk_tiler {
    const yk_rule *rule;
    yk_tile head;
    int32_t *keys;
    yk_slot *slots;
    int32_t *lengths; /* of the rows */
    yk_tile *tile;
    int64_t counted, filled; /* rows */
} yk_tiler;

/* Gives the bytes of scratch. With `scratch` NULL, it does no more. */
size_t yk_tiler_start(yk_tiler *tiler, const yk_rule *rule, int64_t first_row, int64_t rows,
                      int64_t entries, void *scratch);
/* A bound on what yk_tiler_plan() will give. */
size_t yk_tiler_most_bytes(const yk_tiler *tiler);
void yk_tiler_count(yk_tiler *tiler, yk_csr part);
/* Gives the bytes of the tile. */
size_t yk_tiler_plan(yk_tiler *tiler);
void yk_tiler_open(yk_tiler *tiler, void *memory);
void yk_tiler_fill(yk_tiler *tiler, yk_csr part);

#endif
