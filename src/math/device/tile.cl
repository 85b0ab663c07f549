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
    return yk_thread() % 8 + yk_thread() / (8 * LANES) * 8;
}

YK_FUNCTION int other_lane(void)
{
    return yk_thread() / 8 % LANES;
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

YK_FUNCTION void add_column(int term, YK_LOCAL const float4 *staged, int column, tile *t)
{
    YK_LOCAL const float4 *own = staged + column * QUADS + own_lane();
    YK_LOCAL const float4 *other = staged + STEP_QUADS + column * QUADS + other_lane();
    const float4 a[2] = {own[0], own[LANES]};
    const float4 b[2] = {other[0], other[LANES]};
    YK_UNROLL
    for (int i = 0; i < 8; i++) {
        t->sums[i][0] = with_term(term, yk_four(one_of(a, i)), b[0], t->sums[i][0]);
        t->sums[i][1] = with_term(term, yk_four(one_of(a, i)), b[1], t->sums[i][1]);
    }
}

YK_FUNCTION void add_step(int term, YK_LOCAL const float4 *staged, tile *t)
{
    YK_UNROLL
    for (int column = 0; column < YK_DEPTH; column++)
        add_column(term, staged, column, t);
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
 * turns in the halves of `staged`, so a step needs only one barrier. With no steps, the sums are
 * read from `products` instead, whose rows are `apart` floats apart. */
YK_FUNCTION void sum_tile(int term, YK_LOCAL float4 *staged, feed own, feed other, int steps,
                          YK_GLOBAL const float *products, int apart, tile *t)
{
    YK_UNROLL
    for (int i = 0; i < 8; i++)
        t->sums[i][0] = t->sums[i][1] = yk_four(0.0f);
    if (steps > 0) {
        fetch(&own);
        fetch(&other);
    } else {
        YK_UNROLL
        for (int i = 0; i < 8; i++)
            load_eight(products + (yk_i64)lane_row(own_lane(), i) * apart, other_lane(),
                       t->sums[i]);
    }
    for (int step = 0; step < steps; step++) {
        YK_LOCAL float4 *turn = staged + step % 2 * 2 * STEP_QUADS;
        stage(&own, turn);
        stage(&other, turn + STEP_QUADS);
        yk_barrier();
        if (step + 1 < steps) {
            fetch(&own);
            fetch(&other);
        }
        if (term == YK_TERM_PRODUCT)
            add_step(YK_TERM_PRODUCT, turn, t);
        else if (term == YK_TERM_ABSOLUTE)
            add_step(YK_TERM_ABSOLUTE, turn, t);
        else
            add_step(YK_TERM_LARGEST, turn, t);
    }
}
