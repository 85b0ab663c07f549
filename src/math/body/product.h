/* The product tile, and the kernels that turn its sums into lower bounds while in registers. */
#ifndef YK_MATH_BODY_PRODUCT_H
#define YK_MATH_BODY_PRODUCT_H

#define STRIP_VECTORS (YK_STRIP / LANES)
#define TILE_VECTORS (TILE_STRIPS * STRIP_VECTORS)

/* The arithmetic of a tile. Each use is compiled for one, so that its loops hold no branch. */
typedef enum tile_kind {
    TILE_INT8 = YK_INT8,
    TILE_INT16 = YK_INT16,
    TILE_FLOAT32 = YK_FLOAT32,
    TILE_ABSOLUTE,
    TILE_SHORT /* int8, in short sums */
} tile_kind;

/* One call of a kernel, narrowed to at most TILE_STRIPS strips. */
typedef struct tile_run {
    yk_layout layout;
    const void *rows;
    const char *strips;
    int64_t count;
    int32_t first_lane;
    float *lowers;
    const vi *starts; /* of the short sums of each run of words, to cancel the rows' bias */
    /* For `bounds`: */
    const int32_t *list;
    int64_t stride;
    /* For `hits`: */
    const float *limits, *row_limits;
    int32_t *tags;
    int64_t found;
} tile_run;

/* A kind uses one of the two. With casts between them instead, gcc 12 spills the tile. */
typedef struct tile_sum {
    vi whole;
    vf real;
} tile_sum;

INLINE void tile_step(tile_kind kind, tile_sum *sum, vf row, vf lanes)
{
    if (kind == TILE_INT8)
        sum->whole = dot8(sum->whole, (vi)row, (vi)lanes);
#if SHORT_SUMS
    else if (kind == TILE_SHORT)
        sum->whole = dot8_short(sum->whole, (vi)row, (vi)lanes);
#endif
    else if (kind == TILE_INT16)
        sum->whole = dot16(sum->whole, (vi)row, (vi)lanes);
    else if (kind == TILE_FLOAT32)
        sum->real = madd(row, lanes, sum->real);
    else
        sum->real += magnitude(row - lanes);
}

INLINE const yk_strip *tile_strip(const tile_run *run, int64_t vector)
{
    return (const yk_strip *)(run->strips + vector / STRIP_VECTORS * run->layout.strip_bytes);
}

INLINE vf tile_bound(tile_kind kind, const tile_sum *sum, const yk_packed *row,
                     const yk_strip *strip, int64_t lane)
{
    vf bound = load(strip->low + lane) + row->low;
    if (kind == TILE_ABSOLUTE)
        return bound + sum->real;
    if (kind == TILE_FLOAT32)
        return madd(sum->real, splat(-2), bound);
    if (kind == TILE_INT8 || kind == TILE_SHORT) {
        bound = madd(splat(row->error), load(strip->reach + lane), bound);
        bound = madd(splat(row->reach), load(strip->error + lane), bound);
    }
    return madd(__builtin_convertvector(sum->whole, vf) * row->step, load(strip->step + lane),
                bound);
}

/* Adds the words from `w` to `end`, of which there is at least one. */
INLINE void tile_words(tile_kind kind, int vectors, const yk_packed *const rows[TILE_ROWS],
                       const uint32_t *const lanes[TILE_VECTORS], int64_t w, int64_t end,
                       tile_sum sums[TILE_ROWS][TILE_VECTORS])
{
    do {
        UNROLL
        for (int r = 0; r < TILE_ROWS; r++) {
            int32_t word;
            memcpy(&word, (const char *)(rows[r] + 1) + w * 4, 4);
            UNROLL
            for (int v = 0; v < vectors; v++)
                tile_step(kind, &sums[r][v], (vf)(word + (vi){0}), load(lanes[v] + w * YK_STRIP));
        }
    } while (++w < end);
}

/* The same for all words, a run at a time. */
INLINE void tile_runs(const tile_run *run, const yk_packed *const rows[TILE_ROWS],
                      const uint32_t *const lanes[TILE_VECTORS],
                      tile_sum sums[TILE_ROWS][TILE_VECTORS])
{
    const vi *starts = run->starts;
    vi wholes[TILE_ROWS * TILE_VECTORS];
    UNROLL
    for (int i = 0; i < TILE_ROWS * TILE_VECTORS; i++)
        wholes[i] = (vi){0};
    for (int64_t w = 0; w < run->layout.words; w += YK_SHORT_SUM_WORDS, starts += TILE_VECTORS) {
        tile_sum halves[TILE_ROWS][TILE_VECTORS];
        UNROLL
        for (int i = 0; i < TILE_ROWS * TILE_VECTORS; i++)
            halves[i / TILE_VECTORS][i % TILE_VECTORS].whole = starts[i % TILE_VECTORS];
        if (w + YK_SHORT_SUM_WORDS <= run->layout.words) {
            _Pragma("GCC unroll 4") for (int64_t i = w; i < w + YK_SHORT_SUM_WORDS; i++)
                tile_words(TILE_SHORT, TILE_VECTORS, rows, lanes, i, i + 1, halves);
        } else {
            tile_words(TILE_SHORT, TILE_VECTORS, rows, lanes, w, run->layout.words, halves);
        }
        UNROLL
        for (int i = 0; i < TILE_ROWS * TILE_VECTORS; i++) {
            const vi pairs = halves[i / TILE_VECTORS][i % TILE_VECTORS].whole;
            wholes[i] = dot16(wholes[i], pairs, 0x10001 + (vi){0});
            __asm__("" : "+m"(wholes[i])); /* the registers are for the halves */
        }
    }
    UNROLL
    for (int i = 0; i < TILE_ROWS * TILE_VECTORS; i++)
        sums[i / TILE_VECTORS][i % TILE_VECTORS].whole = wholes[i];
}

INLINE void tile(tile_kind kind, int vectors, const tile_run *run,
                 const yk_packed *const rows[TILE_ROWS], vf bounds[TILE_ROWS][TILE_VECTORS])
{
    tile_sum sums[TILE_ROWS][TILE_VECTORS];
    const uint32_t *lanes[TILE_VECTORS];
    UNROLL
    for (int64_t v = 0; v < vectors; v++) {
        const int64_t lane = v % STRIP_VECTORS * LANES;
        lanes[v] = (const uint32_t *)(tile_strip(run, v) + 1) + lane;
        UNROLL
        for (int r = 0; r < TILE_ROWS; r++)
            sums[r][v] = (tile_sum){
                .whole = kind == TILE_INT8 ? (vi)load(tile_strip(run, v)->start + lane) : (vi){0}};
    }
    if (kind == TILE_SHORT)
        tile_runs(run, rows, lanes, sums);
    else
        tile_words(kind, vectors, rows, lanes, 0, run->layout.words, sums);
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++) {
        UNROLL
        for (int64_t v = 0; v < vectors; v++)
            bounds[r][v] = tile_bound(kind, &sums[r][v], rows[r], tile_strip(run, v),
                                      v % STRIP_VECTORS * LANES);
    }
}

/* The tile of the rows from `at` on. Past the last row, row `at` is repeated. */
INLINE void tile_from(tile_kind kind, int vectors, const tile_run *run, int64_t at,
                      vf bounds[TILE_ROWS][TILE_VECTORS])
{
    const yk_packed *rows[TILE_ROWS];
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++)
        rows[r] = yk_packed_at(&run->layout, run->rows, at + r);
    if (__builtin_expect(at + TILE_ROWS > run->count, 0)) {
        UNROLL
        for (int r = 1; r < TILE_ROWS; r++)
            rows[r] = at + r < run->count ? rows[r] : rows[0];
    }
    tile(kind, vectors, run, rows, bounds);
}

INLINE void tiles_to_bounds(tile_kind kind, int vectors, const tile_run *run)
{
    for (int64_t at = 0; at < run->count; at += TILE_ROWS) {
        const yk_packed *rows[TILE_ROWS];
        vf bounds[TILE_ROWS][TILE_VECTORS];
        /* The last tile is filled by repeating its last row. */
        int32_t numbers[TILE_ROWS];
        UNROLL
        for (int r = 0; r < TILE_ROWS; r++) {
            numbers[r] = run->list[at + r < run->count ? at + r : run->count - 1];
            rows[r] = yk_packed_at(&run->layout, run->rows, numbers[r]);
        }
        tile(kind, vectors, run, rows, bounds);
        UNROLL
        for (int r = 0; r < TILE_ROWS; r++) {
            float *lowers = run->lowers + numbers[r] * run->stride + run->first_lane;
            UNROLL
            for (int64_t v = 0; v < vectors; v++)
                store(lowers + v * LANES, bounds[r][v]);
        }
    }
}

#define WAITING_VECTORS 64

/* Vectors of bounds with a hit. Noting them takes no branch, which a tile with a few hits could not
 * predict; their lanes are listed later, many at a time. */
typedef struct waiting_hits {
    vf bounds[WAITING_VECTORS + TILE_ROWS * TILE_VECTORS];
    uint32_t notes[WAITING_VECTORS + TILE_ROWS * TILE_VECTORS]; /* lane 0's tag << 16 | hit bits */
} waiting_hits;

INLINE int64_t list_hits(const tile_run *run, const waiting_hits *waiting, int64_t count,
                         int64_t found)
{
    for (int64_t i = 0; i < count; i++) {
        const int32_t first_tag = (int32_t)(waiting->notes[i] >> 16);
        if (first_tag / YK_TAG_LANES >= run->count)
            continue; /* a row that only filled the last tile */
        unsigned bits = waiting->notes[i] & 0xffff;
        do {
            const int lane = __builtin_ctz(bits);
            run->lowers[found] = waiting->bounds[i][lane];
            run->tags[found++] = first_tag + lane;
            bits &= bits - 1;
        } while (bits);
    }
    return found;
}

INLINE bool has_hit(int vectors, vf bounds[TILE_ROWS][TILE_VECTORS], const float *limits)
{
    unsigned bits = 0;
    UNROLL
    for (int64_t v = 0; v < vectors; v++) {
        vf least = bounds[0][v];
        UNROLL
        for (int r = 1; r < TILE_ROWS; r++)
            least = lesser(least, bounds[r][v]);
        bits |= at_most(least, load(limits + v * LANES));
    }
    return bits != 0;
}

INLINE bool has_row_hit(int vectors, vf bounds[TILE_ROWS][TILE_VECTORS], const float *limits)
{
    unsigned bits = 0;
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++) {
        vf least = bounds[r][0];
        UNROLL
        for (int64_t v = 1; v < vectors; v++)
            least = lesser(least, bounds[r][v]);
        bits |= at_most(least, splat(limits[r]));
    }
    return bits != 0;
}

INLINE int64_t tiles_to_hits(tile_kind kind, int vectors, const tile_run *run)
{
    const float *limits = run->limits + run->first_lane;
    int64_t found = run->found;
    waiting_hits waiting;
    int64_t count = 0;
    for (int64_t at = 0; at < run->count; at += TILE_ROWS) {
        vf bounds[TILE_ROWS][TILE_VECTORS];
        tile_from(kind, vectors, run, at, bounds);
        if (!has_hit(vectors, bounds, limits) &&
            !(run->row_limits && has_row_hit(vectors, bounds, run->row_limits + at)))
            continue;
        const uint32_t corner = (uint32_t)(at * YK_TAG_LANES + run->first_lane) << 16;
        UNROLL
        for (int r = 0; r < TILE_ROWS; r++) {
            const vf own = splat(run->row_limits ? run->row_limits[at + r] : -INFINITY);
            UNROLL
            for (int64_t v = 0; v < vectors; v++) {
                const unsigned bits = at_most(bounds[r][v], greater(own, load(limits + v * LANES)));
                waiting.bounds[count] = bounds[r][v];
                waiting.notes[count] =
                    corner + ((uint32_t)(r * YK_TAG_LANES + v * LANES) << 16) + bits;
                count += bits != 0;
            }
        }
        if (count >= WAITING_VECTORS) {
            found = list_hits(run, &waiting, count, found);
            count = 0;
        }
    }
    return list_hits(run, &waiting, count, found);
}

INLINE void run_tiles(bool hits, tile_kind kind, int strips, tile_run *run)
{
    const tile_run own = *run; /* a copy, which the tiles' stores cannot alias */
    if (hits)
        run->found = tiles_to_hits(kind, strips * STRIP_VECTORS, &own);
    else
        tiles_to_bounds(kind, strips * STRIP_VECTORS, &own);
}

INLINE void run_strips(bool hits, tile_kind kind, int64_t strips, tile_run *run)
{
    for (; strips >= TILE_STRIPS; strips -= TILE_STRIPS) {
        run_tiles(hits, kind, TILE_STRIPS, run);
        run->strips += TILE_STRIPS * run->layout.strip_bytes;
        run->first_lane += TILE_STRIPS * YK_STRIP;
    }
#if TILE_STRIPS == 3
    if (strips == 2)
        run_tiles(hits, kind, 2, run);
    else if (strips == 1)
        run_tiles(hits, kind, 1, run);
#endif
}

/* A short sum starts from minus the bias times its lane's values, and so ends as the true one. */
INLINE void run_short_strips(bool hits, int64_t strips, tile_run *run)
{
    _Static_assert(!SHORT_SUMS || TILE_STRIPS == 1, "there are starts for one strip");
    const vf biases = (vf)(ROW_BIAS * 0x01010101U + (vu){0});
    typedef uint16_t vh __attribute__((vector_size(LANES * 4)));
    vi starts[YK_SHORT_SUM_MOST_WORDS / YK_SHORT_SUM_WORDS * STRIP_VECTORS];
    run->starts = starts;
    for (; strips > 0; strips--) {
        const uint32_t *words = (const uint32_t *)(tile_strip(run, 0) + 1);
        vi *start = starts;
        for (int64_t first = 0; first < run->layout.words; first += YK_SHORT_SUM_WORDS) {
            for (int64_t lane = 0; lane < YK_STRIP; lane += LANES) {
                tile_sum sum = {.whole = {0}};
                for (int64_t w = first; w < first + YK_SHORT_SUM_WORDS && w < run->layout.words;
                     w++)
                    tile_step(TILE_SHORT, &sum, biases, load(words + w * YK_STRIP + lane));
                *start++ = (vi)(-(vh)sum.whole);
            }
        }
        run_strips(hits, TILE_SHORT, 1, run);
    }
    run->starts = NULL;
}

INLINE void run_product(bool hits, const yk_product *product, tile_run *run)
{
    run->layout = *product->layout;
    run->rows = product->rows;
    run->strips = product->strips;
    if (run->layout.form == YK_FORM_ABSOLUTE)
        run_strips(hits, TILE_ABSOLUTE, product->strip_count, run);
    else if (SHORT_SUMS && run->layout.short_sums)
        run_short_strips(hits, product->strip_count, run);
    else if (run->layout.precision == YK_INT8)
        run_strips(hits, TILE_INT8, product->strip_count, run);
    else if (run->layout.precision == YK_INT16)
        run_strips(hits, TILE_INT16, product->strip_count, run);
    else
        run_strips(hits, TILE_FLOAT32, product->strip_count, run);
}

static int64_t product_hits(const yk_product *product, int64_t count, const float *limits,
                            float *lowers, int32_t *tags)
{
    tile_run run = {.count = count, .limits = limits, .row_limits = product->row_limits};
    run.lowers = lowers;
    run.tags = tags;
    run_product(true, product, &run);
    return run.found;
}

static void product_bounds(const yk_product *product, const int32_t *list, int64_t count,
                           float *lowers, int64_t stride)
{
    tile_run run = {.count = count, .list = list, .stride = stride};
    run.lowers = lowers;
    run_product(false, product, &run);
}

#define PAIR_CHAINS ((int64_t)4) /* sums in flight, so that each need not wait for the last */

INLINE void pair_step(tile_kind kind, tile_sum *sum, vf row, vf other)
{
    const vi biases = (vi)(ROW_BIAS * 0x01010101U + (vu){0});
    if (kind == TILE_INT8 && ROW_BIAS)
        sum->whole = (vi)((vu)sum->whole - (vu)dot8((vi){0}, biases, (vi)other));
    tile_step(kind, sum, row, other);
}

/* The lower bound of one pair, with its words across the lanes. */
INLINE float pair_bound(tile_kind kind, int64_t words, const yk_packed *row, const yk_packed *other)
{
    const float *a = (const float *)(row + 1);
    const float *b = (const float *)(other + 1);
    tile_sum parts[PAIR_CHAINS] = {{.real = {0}}};
    int64_t w = 0;
    for (; w + PAIR_CHAINS * LANES <= words; w += PAIR_CHAINS * LANES) {
        UNROLL
        for (int64_t i = 0; i < PAIR_CHAINS; i++)
            pair_step(kind, &parts[i], load(a + w + i * LANES), load(b + w + i * LANES));
    }
    for (; w + LANES <= words; w += LANES)
        pair_step(kind, &parts[0], load(a + w), load(b + w));
    if (w < words)
        pair_step(kind, &parts[1], load_part(a + w, words - w), load_part(b + w, words - w));
    const float low = row->low + other->low;
    if (kind == TILE_FLOAT32)
        return low -
               2 * sum_lanes((parts[0].real + parts[1].real) + (parts[2].real + parts[3].real));
    const vu sums =
        ((vu)parts[0].whole + (vu)parts[1].whole) + ((vu)parts[2].whole + (vu)parts[3].whole);
    uint32_t product = 0;
    for (int lane = 0; lane < LANES; lane++)
        product += sums[lane];
    return low - 2 * (row->error * other->reach + row->reach * other->error) -
           2 * other->step * (row->step * (float)(int32_t)product);
}

static float product_pair(const yk_layout *layout, const yk_packed *row, const yk_packed *other)
{
    switch (layout->precision) {
    case YK_INT8:
        return pair_bound(TILE_INT8, layout->words, row, other);
    case YK_INT16:
        return pair_bound(TILE_INT16, layout->words, row, other);
    default:
        return pair_bound(TILE_FLOAT32, layout->words, row, other);
    }
}

#endif
