/* Makes tiles: a counting sort by column, with a hash table where most columns are unused. */
#include "jobs/similar/tile.h"

#include "base/arena.h"

#include <string.h>

enum {
    COLUMNS_PER_ENTRY = 3, /* up to which a slot for every column takes less than hashing */
    /* A column is dense if one row in this many has it. Its cells then take at most DENSE_BYTES for
     * each entry, and adding them all is quicker than following postings. */
    WHOLE_SHARE = 32,
    REAL_SHARE = 4,
    NEAR_CELL_BYTES = 1 << 20, /* more would come from a slower cache, so it takes twice the rows */
    DENSE_BYTES = 32,
    NEAR_SUMS = 4096, /* real ones in a first-level cache, within which places do not matter */
    GRADES = 64,      /* of length: two for each power of two */
    AHEAD = 12,       /* entries whose postings are being fetched */
    TOO_LARGE = 1     /* as a slot's `start` while counting: some value does not fit a byte */
};

/* Below this, products of a row's values may round as subnormals do, which no slack covers. */
#define TINY_SQUARES 1e-290

static size_t lay_out(const yk_rule *rule, yk_tile *head, int64_t postings, int64_t cell_bytes)
{
    const size_t real = rule->whole ? sizeof(float) : sizeof(double);
    const struct {
        int64_t count;
        size_t size;
    } arrays[YK_TILE_ARRAYS] = {
        [YK_TILE_STARTS] = {head->rows + 1, sizeof(int32_t)},
        [YK_TILE_COLUMNS] = {head->entries, sizeof(int32_t)},
        [YK_TILE_VALUES] = {head->entries, rule->whole ? sizeof(uint16_t) : sizeof(double)},
        [YK_TILE_KEYS] = {head->hashed ? head->slots : 0, sizeof(int32_t)},
        [YK_TILE_SLOTS] = {head->slots, sizeof(yk_slot)},
        [YK_TILE_POSTINGS] = {postings,
                              rule->whole ? sizeof(yk_whole_posting) : sizeof(yk_real_posting)},
        [YK_TILE_CELLS] = {cell_bytes, 1},
        [YK_TILE_SCALES] = {head->padded, real},
        [YK_TILE_SHIFTS] = {head->padded, real},
        [YK_TILE_PROFILES] = {head->rows, sizeof(yk_profile)},
        [YK_TILE_PLACES] = {head->rows, sizeof(uint16_t)},
        [YK_TILE_ROWS] = {head->rows, sizeof(uint16_t)}};
    yk_arena arena = {0};
    yk_arena_take(&arena, 1, sizeof *head);
    for (int i = 0; i < YK_TILE_ARRAYS; i++) {
        head->offsets[i] = (int64_t)arena.used;
        yk_arena_take(&arena, arrays[i].count, arrays[i].size);
    }
    return arena.used;
}

size_t yk_tiler_start(yk_tiler *tiler, const yk_rule *rule, int64_t first_row, int64_t rows,
                      int64_t entries, void *scratch)
{
    const bool hashed = rule->columns > (double)(COLUMNS_PER_ENTRY * entries);
    *tiler = (yk_tiler){.rule = rule,
                        .head = {.rows = rows,
                                 .padded = yk_round_up(rows, YK_CHUNK),
                                 .slots = hashed ? 2 * entries + 1 : (int64_t)rule->columns,
                                 .hashed = hashed,
                                 .first_row = first_row,
                                 .entries = entries,
                                 .spread = 1,
                                 .by_length = !rule->whole && rows > NEAR_SUMS}};
    const int64_t slots = tiler->head.slots;
    yk_arena arena = {.memory = scratch};
    YK_TAKE(&arena, tiler->keys, hashed ? slots : 0);
    YK_TAKE(&arena, tiler->slots, slots);
    YK_TAKE(&arena, tiler->lengths, rows);
    if (scratch) {
        memset(tiler->keys, -1, (size_t)(hashed ? slots : 0) * sizeof *tiler->keys);
        memset(tiler->slots, 0, (size_t)slots * sizeof *tiler->slots);
    }
    return arena.used;
}

static int64_t column_bytes(const yk_tiler *tiler)
{
    return tiler->head.padded * (int64_t)(tiler->rule->whole ? 1 : sizeof(double));
}

/* The fewest rows that make a column dense. */
static int64_t dense_count(const yk_tiler *tiler)
{
    return yk_max(tiler->head.padded / (tiler->rule->whole ? WHOLE_SHARE : REAL_SHARE),
                  YK_CHUNK / 8);
}

size_t yk_tiler_most_bytes(const yk_tiler *tiler)
{
    yk_tile head = tiler->head;
    if (head.rows < dense_count(tiler))
        return lay_out(tiler->rule, &head, head.entries, 0);
    return lay_out(tiler->rule, &head, 1, head.entries * DENSE_BYTES + 1);
}

static inline void fetch_slot(const yk_tiler *tiler, int32_t column)
{
    const int64_t at = tiler->head.hashed ? yk_slot_home(column, tiler->head.slots) : column;
    __builtin_prefetch(&tiler->slots[at], 1);
    if (tiler->head.hashed)
        __builtin_prefetch(&tiler->keys[at]);
}

void yk_tiler_count(yk_tiler *tiler, yk_csr part)
{
    const yk_rule *rule = tiler->rule;
    const double largest = rule->whole && !rule->counts ? UINT8_MAX * rule->unit : INFINITY;
    for (int64_t i = 0; i < part.rows; i++)
        tiler->lengths[tiler->counted++] = (int32_t)(part.starts[i + 1] - part.starts[i]);
    for (int64_t i = part.starts[0], end = part.starts[part.rows]; i < end; i++) {
        fetch_slot(tiler, part.columns[yk_min(i + 2 * AHEAD, end - 1)]);
        int64_t at = part.columns[i];
        if (tiler->head.hashed) {
            at = yk_slot_find(tiler->keys, tiler->head.slots, part.columns[i]);
            tiler->keys[at] = part.columns[i];
        }
        tiler->slots[at].count++;
        if (part.values[i] > largest)
            tiler->slots[at].start = TOO_LARGE;
    }
}

size_t yk_tiler_plan(yk_tiler *tiler)
{
    int64_t enough = dense_count(tiler);
    int64_t cell_bytes = 0;
    for (int64_t i = 0; i < tiler->head.slots; i++)
        cell_bytes += tiler->slots[i].count >= enough ? column_bytes(tiler) : 0;
    enough *= cell_bytes > NEAR_CELL_BYTES ? 2 : 1;
    int32_t postings = 0;
    int32_t dense = 0;
    for (yk_slot *slot = tiler->slots; slot < tiler->slots + tiler->head.slots; slot++) {
        if (slot->count >= enough && slot->start != TOO_LARGE) {
            *slot = (yk_slot){dense++, -1};
        } else {
            slot->start = postings;
            postings += slot->count;
        }
    }
    return lay_out(tiler->rule, &tiler->head, postings, dense * column_bytes(tiler));
}

static void clear(yk_tile *tile, yk_tile_array first, yk_tile_array end)
{
    memset(yk_tile_at(tile, first), 0, (size_t)(tile->offsets[end] - tile->offsets[first]));
}

/* Lower for a longer row. */
static int grade_of(const yk_tiler *tiler, int64_t row)
{
    const uint64_t length = (uint64_t)tiler->lengths[row] + 1;
    return tiler->head.by_length ? __builtin_clzll(length * length) : 0;
}

static void place_rows(const yk_tiler *tiler)
{
    yk_tile *tile = tiler->tile;
    uint16_t *places = yk_tile_at(tile, YK_TILE_PLACES), *rows = yk_tile_at(tile, YK_TILE_ROWS);
    int32_t next[GRADES + 1] = {0};
    for (int64_t row = 0; row < tile->rows; row++)
        next[grade_of(tiler, row) + 1]++;
    for (int grade = 1; grade < GRADES; grade++)
        next[grade] += next[grade - 1];
    for (int64_t row = 0; row < tile->rows; row++) {
        places[row] = (uint16_t)next[grade_of(tiler, row)]++;
        rows[places[row]] = (uint16_t)row;
    }
    for (int64_t cut = 0, place = 0, left = tile->entries; cut < YK_TILE_CUTS; cut++) {
        for (; place < yk_min(YK_CHUNK << cut, tile->rows); place++)
            left -= tiler->lengths[rows[place]];
        tile->beyond[cut] = (float)left / (float)yk_max(tile->entries, 1);
    }
}

void yk_tiler_open(yk_tiler *tiler, void *memory)
{
    yk_tile *tile = tiler->tile = memory;
    *tile = tiler->head;
    const size_t slots = (size_t)tile->slots;
    memcpy(yk_tile_at(tile, YK_TILE_KEYS), tiler->keys,
           (tile->hashed ? slots : 0) * sizeof(int32_t));
    memcpy(yk_tile_at(tile, YK_TILE_SLOTS), tiler->slots, slots * sizeof(yk_slot));
    clear(tile, YK_TILE_CELLS, YK_TILE_PROFILES);
    *(int32_t *)yk_tile_at(tile, YK_TILE_STARTS) = 0;
    place_rows(tiler);
    /* The sieve compares a sum of 0 with a floor times the sizes, so that must not be 0 too. */
    for (int64_t row = tile->rows; tiler->rule->form == YK_SIEVE_RATIO && row < tile->padded; row++)
        ((float *)yk_tile_at(tile, YK_TILE_SCALES))[row] = 1;
}

static yk_profile profile_of(const yk_rule *rule, const double *values, int64_t count)
{
    if (rule->counts)
        return (yk_profile){.squares = (double)count};
    yk_profile profile = {0};
    bool constant = (double)count == rule->columns;
    for (int64_t i = 0; i < count; i++) {
        profile.squares += values[i] * values[i];
        profile.sum += values[i];
        constant &= values[i] == values[0];
    }
    if (rule->form == YK_SIEVE_SHIFTED) {
        const double varied = rule->columns * profile.squares - profile.sum * profile.sum;
        profile.squares = constant || varied < 0 ? 0 : varied;
    }
    return profile;
}

static void describe_row(const yk_rule *rule, yk_tile *tile, int64_t row, yk_profile profile)
{
    double scale = rule->form == YK_SIEVE_RATIO ? fmax(profile.squares, 1) : 1;
    double shift = 0;
    if (rule->form == YK_SIEVE_SCALED || rule->form == YK_SIEVE_SHIFTED) {
        const bool shifted = rule->form == YK_SIEVE_SHIFTED;
        const double inverse = profile.squares > 0 ? 1 / sqrt(profile.squares) : 0;
        scale = rule->unit * inverse * (shifted ? sqrt(rule->columns) : 1);
        shift = shifted ? profile.sum * inverse : 0;
        const bool tiny = profile.squares > 0 && profile.squares < TINY_SQUARES;
        tile->spread = fmax(tile->spread, tiny ? INFINITY : 1 + shift * shift);
    }
    ((yk_profile *)yk_tile_at(tile, YK_TILE_PROFILES))[row] = profile;
    yk_sieve_set(rule, yk_tile_at(tile, YK_TILE_SCALES), yk_tile_place(tile, row), scale);
    yk_sieve_set(rule, yk_tile_at(tile, YK_TILE_SHIFTS), yk_tile_place(tile, row), shift);
}

/* The scratch's copy of the slot, whose `start` moves on with each posting. */
static yk_slot *cursor_of(const yk_tiler *tiler, int32_t column)
{
    const yk_tile *head = &tiler->head;
    return &tiler->slots[head->hashed ? yk_slot_find(tiler->keys, head->slots, column) : column];
}

/* Fetches the slot of a later one of `count` columns, and the next posting of a nearer one. */
static inline void fetch_early(const yk_tiler *tiler, const int32_t *columns, int64_t count,
                               const void *postings, size_t size)
{
    fetch_slot(tiler, columns[yk_min(2 * AHEAD, count - 1)]);
    const yk_slot *slot = cursor_of(tiler, columns[yk_min(AHEAD, count - 1)]);
    __builtin_prefetch((const char *)postings + (size_t)slot->start * size, 1);
}

static void post_whole(const yk_tiler *tiler, int64_t start, const int32_t *columns,
                       const double *values, int64_t count)
{
    yk_tile *tile = tiler->tile;
    const int64_t place = yk_tile_place(tile, tiler->filled);
    const double inverse = 1 / tiler->rule->unit;
    uint16_t *own = (uint16_t *)yk_tile_at(tile, YK_TILE_VALUES) + start;
    uint8_t *cells = (uint8_t *)yk_tile_at(tile, YK_TILE_CELLS) + yk_cell_place(place);
    yk_whole_posting *postings = yk_tile_at(tile, YK_TILE_POSTINGS);
    int64_t top = tile->top;
    for (int64_t i = 0; i < count; i++) {
        const uint16_t value = own[i] = tiler->rule->counts ? 1 : (uint16_t)(values[i] * inverse);
        fetch_early(tiler, columns + i, count - i, postings, sizeof *postings);
        yk_slot *slot = cursor_of(tiler, columns[i]);
        if (slot->count >= 0) {
            postings[slot->start++] = (yk_whole_posting){(uint16_t)place, value};
        } else {
            cells[slot->start * tiler->head.padded] = (uint8_t)value;
            top = yk_max(top, value);
        }
    }
    tile->top = top;
}

static void post_real(const yk_tiler *tiler, int64_t start, const int32_t *columns,
                      const double *values, int64_t count)
{
    const yk_tile *tile = tiler->tile;
    const int64_t place = yk_tile_place(tile, tiler->filled);
    double *cells = (double *)yk_tile_at(tile, YK_TILE_CELLS) + place;
    yk_real_posting *postings = yk_tile_at(tile, YK_TILE_POSTINGS);
    memcpy((double *)yk_tile_at(tile, YK_TILE_VALUES) + start, values,
           (size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++) {
        fetch_early(tiler, columns + i, count - i, postings, sizeof *postings);
        yk_slot *slot = cursor_of(tiler, columns[i]);
        if (slot->count >= 0)
            postings[slot->start++] = (yk_real_posting){values[i], (uint16_t)place};
        else
            cells[slot->start * tile->padded] = values[i];
    }
}

void yk_tiler_fill(yk_tiler *tiler, yk_csr part)
{
    yk_tile *tile = tiler->tile;
    int32_t *starts = yk_tile_at(tile, YK_TILE_STARTS);
    for (int64_t i = 0; i < part.rows; i++, tiler->filled++) {
        const int64_t start = starts[tiler->filled];
        const int64_t count = part.starts[i + 1] - part.starts[i];
        const int32_t *columns = part.columns + part.starts[i];
        const double *values = part.values + part.starts[i];
        starts[tiler->filled + 1] = (int32_t)(start + count);
        memcpy((int32_t *)yk_tile_at(tile, YK_TILE_COLUMNS) + start, columns,
               (size_t)count * sizeof *columns);
        (tiler->rule->whole ? post_whole : post_real)(tiler, start, columns, values, count);
        describe_row(tiler->rule, tile, tiler->filled, profile_of(tiler->rule, values, count));
    }
}
