/* A tile: TILE packed rows of one side, the "own", against TILE of the other. Each thread keeps the
 * sums of 8 × 8 pairs in registers: two runs of four rows of each side, half a tile apart. */

#define LANES (TILE / 8) /* threads along each side */
#define TILE_THREADS (LANES * LANES)
#define QUADS (TILE / 4)
#define STEP_QUADS (YK_DEPTH * QUADS)     /* of one side */
#define STAGED_QUADS (4 * STEP_QUADS)     /* both sides, for this step and the next */
#define LOADS (STEP_QUADS / TILE_THREADS) /* per thread, side and step */

typedef struct tile {
    float4 sums[8][2];
} tile;

/* A warp spans 8 threads of the own side and 4 of the other, so that each of its reads of local
 * memory is one run without bank conflicts. */
YK_FUNCTION int own_lane(void)
{
    return (uint)yk_thread() % 8 + (uint)yk_thread() / (8 * LANES) * 8;
}

YK_FUNCTION int other_lane(void)
{
    return (uint)yk_thread() / 8 % LANES;
}

/* The place in the tile of a lane's row i, of 8. */
YK_FUNCTION int lane_row(int lane, int i)
{
    return (i / 4 * LANES + lane) * 4 + i % 4;
}

YK_FUNCTION float one_of(const float4 *two, int i)
{
    const float4 four = two[i / 4];
    return i % 4 == 0 ? four.x : i % 4 == 1 ? four.y : i % 4 == 2 ? four.z : four.w;
}

/* A lane's eight of a tile's values. */
YK_FUNCTION void load_eight(YK_GLOBAL const float *values, int lane, float4 *two)
{
    two[0] = ((YK_GLOBAL const float4 *)values)[lane];
    two[1] = ((YK_GLOBAL const float4 *)values)[lane + LANES];
}

YK_FUNCTION float4 with_term(int term, float4 a, float4 b, float4 sum)
{
    if (term == YK_TERM_PRODUCT)
        return fma(a, b, sum);
    return term == YK_TERM_ABSOLUTE ? sum + fabs(a - b) : fmax(sum, fabs(a - b));
}

YK_FUNCTION void add_column(int term, YK_LOCAL const float4 *own, YK_LOCAL const float4 *other,
                            tile *t)
{
    const float4 a[2] = {own[0], own[LANES]};
    const float4 b[2] = {other[0], other[LANES]};
    YK_UNROLL
    for (int i = 0; i < 8; i++) {
        t->sums[i][0] = with_term(term, yk_four(one_of(a, i)), b[0], t->sums[i][0]);
        t->sums[i][1] = with_term(term, yk_four(one_of(a, i)), b[1], t->sums[i][1]);
    }
}

/* A gap takes two instructions, which hide the loop's own, so only the product is unrolled. */
YK_FUNCTION void add_step(int term, YK_LOCAL const float4 *own, YK_LOCAL const float4 *other,
                          tile *t)
{
    if (term == YK_TERM_PRODUCT) {
        YK_UNROLL
        for (int at = 0; at < STEP_QUADS; at += QUADS)
            add_column(YK_TERM_PRODUCT, own + at, other + at, t);
    } else if (term == YK_TERM_ABSOLUTE) {
        YK_ROLLED
        for (int at = 0; at < STEP_QUADS; at += QUADS)
            add_column(YK_TERM_ABSOLUTE, own + at, other + at, t);
    } else {
        YK_ROLLED
        for (int at = 0; at < STEP_QUADS; at += QUADS)
            add_column(YK_TERM_LARGEST, own + at, other + at, t);
    }
}

/* A thread's share of a panel, on its way from global to local memory. */
typedef struct feed {
    YK_GLOBAL const float4 *next;
    int quads; /* per column */
    float4 held[LOADS];
} feed;

/* A panel narrower than the tile repeats its last rows, in slots that are marked empty. */
YK_FUNCTION feed feed_of(YK_GLOBAL const float *values, int panel, int steps, int index)
{
    feed f;
    f.quads = panel / 4;
    f.next = (YK_GLOBAL const float4 *)values + (yk_i64)index * steps * STEP_QUADS +
             yk_thread() / QUADS * f.quads + min(yk_thread() % QUADS, f.quads - 1);
    return f;
}

YK_FUNCTION void fetch(feed *f)
{
    YK_UNROLL
    for (int i = 0; i < LOADS; i++) {
        f->held[i] = *f->next;
        f->next += TILE_THREADS / QUADS * f->quads;
    }
}

YK_FUNCTION void stage(const feed *f, YK_LOCAL float4 *staged)
{
    YK_UNROLL
    for (int i = 0; i < LOADS; i++)
        staged[i * TILE_THREADS + yk_thread()] = f->held[i];
}

/* Sums `steps` steps of two panels. Each is fetched while the one before is summed, and they take
 * turns in the halves of `staged`, so a step needs only one barrier. If there are `products`, in
 * rows that are `apart` floats apart, the sums are read from `corner` in them, and the one step is
 * idle. */
YK_FUNCTION void sum_tile(int term, YK_LOCAL float4 *staged, feed own, feed other, int steps,
                          YK_GLOBAL const float *products, yk_i64 corner, int apart, tile *t)
{
    fetch(&own);
    fetch(&other);
    YK_UNROLL
    for (int i = 0; i < 8; i++) {
        t->sums[i][0] = t->sums[i][1] = yk_four(0.0f);
        if (products)
            load_eight(products + corner + (yk_i64)lane_row(own_lane(), i) * apart, other_lane(),
                       t->sums[i]);
    }
    int step = 0;
    do {
        YK_LOCAL float4 *turn = staged + step % 2 * 2 * STEP_QUADS;
        stage(&own, turn);
        stage(&other, turn + STEP_QUADS);
        yk_barrier();
        if (++step < steps) {
            fetch(&own);
            fetch(&other);
        }
        if (!products)
            add_step(term, turn + own_lane(), turn + STEP_QUADS + other_lane(), t);
    } while (step < steps);
}
