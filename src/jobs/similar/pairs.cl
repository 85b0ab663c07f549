/* Each group takes one visitor: it adds up its products with the hosts, a column at a time and so
 * in the formula's order, and lists the sums that pass the sieve. tile.h describes the tiles. */
#define THREADS 64

/* Places in a tile's head. */
#define STARTS 0
#define COLUMNS 1
#define VALUES 2
#define KEYS 3
#define SLOTS 4
#define POSTINGS 5
#define CELLS 6
#define SCALES 7
#define SHIFTS 8
#define PLACES 10
#define ROWS 12
#define PADDED 13
#define SLOT_COUNT 14
#define HASHED 15

#define ARRAY(type, tile, array) \
    ((YK_GLOBAL const type *)((YK_GLOBAL const char *)(tile) + (tile)[array]))

YK_FUNCTION yk_i64 find_slot(YK_GLOBAL const yk_i64 *tile, int column)
{
    if (!tile[HASHED])
        return column;
    YK_GLOBAL const int *keys = ARRAY(int, tile, KEYS);
    const yk_i64 slots = tile[SLOT_COUNT];
    yk_i64 at = (yk_i64)((yk_u64)((uint)column * 0x9e3779b1u) * (yk_u64)slots >> 32);
    while (keys[at] != column && keys[at] >= 0)
        at = at + 1 < slots ? at + 1 : 0;
    return at;
}

/* A column has each host at most once, so no two threads meet at a sum. */
YK_FUNCTION void add_whole(YK_GLOBAL const yk_i64 *hosts, int start, int count, uint weight,
                           YK_GLOBAL uint *sums)
{
    YK_GLOBAL const uint *postings = ARRAY(uint, hosts, POSTINGS);
    YK_GLOBAL const unsigned char *cells = ARRAY(unsigned char, hosts, CELLS);
    YK_ROLLED
    for (int i = yk_thread(); i < count; i += THREADS)
        sums[postings[start + i] & 0xffff] += weight * (postings[start + i] >> 16);
    YK_ROLLED
    for (int row = yk_thread(); count < 0 && row < hosts[ROWS]; row += THREADS)
        sums[row] +=
            weight * cells[start * hosts[PADDED] + (row & -64) + (row & 15) * 4 + (row >> 4 & 3)];
}

YK_FUNCTION void add_real(YK_GLOBAL const yk_i64 *hosts, int start, int count, yk_u64 weight,
                          YK_GLOBAL yk_u64 *sums)
{
    const int end = count < 0 ? (int)hosts[ROWS] : count;
    YK_ROLLED
    for (int i = yk_thread(); i < end; i += THREADS) {
        int row = i;
        yk_u64 value;
        if (count < 0) {
            value = ARRAY(yk_u64, hosts, CELLS)[start * hosts[PADDED] + i];
        } else {
            YK_GLOBAL const unsigned short *parts =
                ARRAY(unsigned short, hosts, POSTINGS) + 5 * ((yk_i64)start + i);
            value =
                parts[0] | (yk_u64)parts[1] << 16 | (yk_u64)parts[2] << 32 | (yk_u64)parts[3] << 48;
            row = parts[4];
        }
        if (value) {
            const yk_u64 product = real_product(weight, value);
            sums[row] = real_sum(sums[row], product == SIGN ? 0 : product);
        }
    }
}

YK_FUNCTION int whole_passes(YK_GLOBAL const yk_i64 *visitors, int visitor,
                             YK_GLOBAL const yk_i64 *hosts, int host, int ratio, float sum,
                             float least)
{
    const float a = ARRAY(float, visitors, SCALES)[visitor];
    const float b = ARRAY(float, hosts, SCALES)[host];
    const float shift = ARRAY(float, visitors, SHIFTS)[visitor] * ARRAY(float, hosts, SHIFTS)[host];
    return ratio ? sum >= least * (a + b) : sum * a * b - shift >= least;
}

YK_FUNCTION yk_i64 real_key(YK_GLOBAL const yk_i64 *visitors, int visitor,
                            YK_GLOBAL const yk_i64 *hosts, int host, yk_u64 sum)
{
    const yk_u64 scaled = real_product(real_product(sum, ARRAY(yk_u64, visitors, SCALES)[visitor]),
                                       ARRAY(yk_u64, hosts, SCALES)[host]);
    const yk_u64 shift =
        real_product(ARRAY(yk_u64, visitors, SHIFTS)[visitor], ARRAY(yk_u64, hosts, SHIFTS)[host]);
    return real_rank(real_sum(scaled, shift ^ SIGN));
}

YK_FUNCTION YK_GLOBAL yk_u64 *sums_of(YK_GLOBAL yk_u64 *all, YK_GLOBAL const yk_i64 *hosts,
                                      int whole)
{
    return all + yk_group(0) * (whole ? hosts[PADDED] / 2 : hosts[PADDED]);
}

YK_KERNEL(add_products, THREADS)
(YK_GLOBAL const yk_i64 *visitors, YK_GLOBAL const yk_i64 *hosts, int first, int whole,
 YK_GLOBAL yk_u64 *all_sums)
{
    YK_SHARED int starts[THREADS];
    YK_SHARED int counts[THREADS];
    const int visitor = first + yk_group(0);
    const int rows = (int)hosts[ROWS];
    YK_GLOBAL yk_u64 *sums = sums_of(all_sums, hosts, whole);
    YK_ROLLED
    for (int i = yk_thread(); i < (whole ? hosts[PADDED] / 2 : rows); i += THREADS)
        sums[i] = whole ? 0 : SIGN;

    const yk_i64 end = ARRAY(int, visitors, STARTS)[visitor + 1];
    for (yk_i64 entry = ARRAY(int, visitors, STARTS)[visitor]; entry < end; entry += THREADS) {
        const int found = end - entry < THREADS ? (int)(end - entry) : THREADS;
        if (yk_thread() < found) {
            const yk_i64 slot =
                find_slot(hosts, ARRAY(int, visitors, COLUMNS)[entry + yk_thread()]);
            starts[yk_thread()] = ARRAY(int, hosts, SLOTS)[2 * slot];
            counts[yk_thread()] = ARRAY(int, hosts, SLOTS)[2 * slot + 1];
        }
        yk_barrier();
        for (int i = 0; i < found; i++) {
            if (whole)
                add_whole(hosts, starts[i], counts[i],
                          ARRAY(unsigned short, visitors, VALUES)[entry + i],
                          (YK_GLOBAL uint *)sums);
            else
                add_real(hosts, starts[i], counts[i], ARRAY(yk_u64, visitors, VALUES)[entry + i],
                         sums);
            yk_barrier();
        }
    }
}

/* Here both visitors and hosts go by their places. */
YK_KERNEL(sieve_sums, THREADS)
(YK_GLOBAL const yk_i64 *visitors, YK_GLOBAL const yk_i64 *hosts, int first, int whole, int ratio,
 YK_GLOBAL yk_u64 *all_sums, YK_GLOBAL const yk_u64 *visitor_floors,
 YK_GLOBAL const yk_u64 *host_floors, YK_GLOBAL yk_u64 *hits, uint most_hits, YK_GLOBAL uint *count)
{
    const int visitor = ARRAY(unsigned short, visitors, PLACES)[first + yk_group(0)];
    const int rows = (int)hosts[ROWS];
    YK_GLOBAL yk_u64 *sums = sums_of(all_sums, hosts, whole);
    YK_ROLLED
    for (int host = yk_thread(); host < rows; host += THREADS) {
        const yk_u64 sum = whole ? ((YK_GLOBAL uint *)sums)[host] : sums[host];
        int passes = sum != (whole ? 0 : SIGN);
        if (passes && whole) {
            passes = whole_passes(visitors, visitor, hosts, host, ratio, (float)(uint)sum,
                                  fmin(((YK_GLOBAL const float *)visitor_floors)[yk_group(0)],
                                       ((YK_GLOBAL const float *)host_floors)[host]));
        } else if (passes) {
            const yk_i64 key = real_key(visitors, visitor, hosts, host, sum);
            passes = key >= real_rank(visitor_floors[yk_group(0)]) ||
                     key >= real_rank(host_floors[host]);
        }
        const uint at = passes ? yk_atomic_add(count, 1u) : most_hits;
        if (at < most_hits) {
            hits[2 * at] = (yk_u64)yk_group(0) | (yk_u64)host << 32;
            hits[2 * at + 1] = sum;
        }
    }
}
