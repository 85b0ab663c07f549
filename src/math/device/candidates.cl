/* Each query's candidates: the rows whose lower bounds are within its limit. A list has `capacity`
 * places. One whose count is above that is flooded, and its contents mean nothing. */

#define BAND 16 /* tiles of queries that go through the base together, to share it in the cache */
#define DIGIT_BITS 4
#define DIGITS (1 << DIGIT_BITS)

/* Turns the tile's sums into lower bounds, and lists those that are within their limits. All the
 * places are claimed before any is filled, so that the atomics' delays overlap. */
YK_FUNCTION void list_hits(tile *t, const float4 *limits, int first_query, int first_slot,
                           int capacity, YK_GLOBAL int *counts, YK_GLOBAL int *slots,
                           YK_GLOBAL float *lowers)
{
    int places[8];
    YK_UNROLL
    for (int i = 0; i < 8; i++) {
        float least = YK_INFINITY;
        YK_UNROLL
        for (int j = 0; j < 8; j++)
            least = fmin(least, one_of(t->sums[i], j));
        places[i] = capacity;
        if (least <= one_of(limits, i)) {
            int hits = 0;
            YK_UNROLL
            for (int j = 0; j < 8; j++)
                hits += one_of(t->sums[i], j) <= one_of(limits, i);
            places[i] = yk_atomic_add(counts + first_query + lane_row(own_lane(), i), hits);
        }
    }
    YK_UNROLL
    for (int i = 0; i < 8; i++) {
        if (places[i] >= capacity)
            continue;
        const yk_i64 list = (yk_i64)(first_query + lane_row(own_lane(), i)) * capacity;
        YK_UNROLL
        for (int j = 0; j < 8; j++) {
            if (one_of(t->sums[i], j) <= one_of(limits, i) && places[i] < capacity) {
                slots[list + places[i]] = first_slot + lane_row(other_lane(), j);
                lowers[list + places[i]++] = one_of(t->sums[i], j);
            }
        }
    }
}

/* A group takes one tile of the queries against one of `base_tiles`, from `first_tile` on. */
YK_KERNEL(screen_base, TILE_THREADS)
(int term, YK_GLOBAL const float *queries, int query_panel, YK_GLOBAL const float *query_lows,
 int query_tiles, YK_GLOBAL const float *base, int base_panel, YK_GLOBAL const float *base_lows,
 int first_tile, int base_tiles, int steps, YK_GLOBAL const float *products,
 YK_GLOBAL const float *query_limits, int capacity, YK_GLOBAL int *counts, YK_GLOBAL int *slots,
 YK_GLOBAL float *lowers)
{
    YK_SHARED float4 staged[STAGED_QUADS];
    const int band = yk_group(0) / (BAND * base_tiles) * BAND;
    const int within = yk_group(0) - band * base_tiles;
    const int height = min(BAND, query_tiles - band);
    const int own = band + within % height;
    const int other = first_tile + within / height;
    const yk_i64 corner = ((yk_i64)own * TILE * base_tiles + within / height) * TILE;
    tile t;
    sum_tile(term, staged, feed_of(queries, query_panel, steps, own),
             feed_of(base, base_panel, steps, other), steps, products, corner, base_tiles * TILE,
             &t);

    float4 own_lows[2];
    float4 other_lows[2];
    float4 limits[2];
    load_eight(query_lows + own * TILE, own_lane(), own_lows);
    load_eight(base_lows + other * TILE, other_lane(), other_lows);
    load_eight(query_limits + own * TILE, own_lane(), limits);
    const float4 factor = yk_four(term == YK_TERM_PRODUCT ? -2.0f : 1.0f);
    YK_UNROLL
    for (int i = 0; i < 8; i++) {
        t.sums[i][0] = fma(factor, t.sums[i][0], other_lows[0]) + yk_four(one_of(own_lows, i));
        t.sums[i][1] = fma(factor, t.sums[i][1], other_lows[1]) + yk_four(one_of(own_lows, i));
    }
    list_hits(&t, limits, own * TILE, other * TILE, capacity, counts, slots, lowers);
}

/* Integers that are in the order of their floats, and back. */
YK_FUNCTION uint ordered(float value)
{
    const uint bits = yk_float_bits(value);
    return bits >> 31 ? ~bits : bits | 0x80000000u;
}

YK_FUNCTION float unordered(uint code)
{
    return yk_bits_float(code >> 31 ? code & 0x7fffffffu : ~code);
}

/* A group lowers a query's limit to its `rank`-th least upper bound, which it finds digit by digit,
 * and drops the candidates beyond that. */
YK_KERNEL(thin_lists, YK_LIST_THREADS)
(YK_GLOBAL const float *query_widths, YK_GLOBAL const float *base_widths, int rank,
 YK_GLOBAL float *limits, int capacity, YK_GLOBAL int *counts, YK_GLOBAL int *all_slots,
 YK_GLOBAL float *all_lowers)
{
    YK_SHARED int histograms[32 / DIGIT_BITS * DIGITS];
    YK_SHARED int kept;
    const int query = yk_group(0);
    YK_GLOBAL int *slots = all_slots + (yk_i64)query * capacity;
    YK_GLOBAL float *lowers = all_lowers + (yk_i64)query * capacity;
    const int count = counts[query] >= rank && counts[query] <= capacity ? counts[query] : 0;
    const float width = query_widths[query];
    const float old_limit = limits[query];
    for (int i = yk_thread(); i < 32 / DIGIT_BITS * DIGITS; i += YK_LIST_THREADS)
        histograms[i] = 0;
    if (yk_thread() == 0)
        kept = 0;
    yk_barrier();

    uint prefix = 0;
    int wanted = rank;
    YK_ROLLED
    for (int shift = count ? 32 - DIGIT_BITS : -1; shift >= 0; shift -= DIGIT_BITS) {
        YK_LOCAL int *histogram = histograms + shift / DIGIT_BITS * DIGITS;
        YK_BY_FOUR
        for (int i = yk_thread(); i < count; i += YK_LIST_THREADS) {
            const uint code = ordered(lowers[i] + (width + base_widths[slots[i]])) >> shift;
            if (code >> DIGIT_BITS == prefix)
                yk_atomic_add(histogram + code % DIGITS, 1);
        }
        yk_barrier();
        uint digit = 0;
        while (digit < DIGITS - 1 && histogram[digit] < wanted)
            wanted -= histogram[digit++];
        prefix = prefix << DIGIT_BITS | digit;
    }

    const float limit = fmin(old_limit, unordered(prefix));
    YK_ROLLED
    for (int first = 0; first < count; first += YK_LIST_THREADS) {
        const int i = first + yk_thread();
        const int slot = i < count ? slots[i] : 0;
        const float lower = i < count ? lowers[i] : YK_INFINITY;
        yk_barrier();
        if (lower <= limit) {
            const int at = yk_atomic_add(&kept, 1);
            slots[at] = slot;
            lowers[at] = lower;
        }
    }
    yk_barrier();
    if (count && yk_thread() == 0) {
        counts[query] = kept;
        limits[query] = limit;
    }
}
