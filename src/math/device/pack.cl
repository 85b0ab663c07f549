/* Moves rows into the frame, in float32, and gives each its terms of the bounds: see "The screen on
 * a device" in docs/exactness.md. */

#define LOW_WILD (-0x1p100f)
#define LARGEST_NORM 0x1p80f
#define WIDEST_ROW (1 << 20)
#define BATCH 4 /* values that a thread reads before it writes any, so that the reads overlap */

/* Rounds to the nearest value of 11 significant bits, which tensor cores take as it is. */
YK_FUNCTION float shortened(float value)
{
    return yk_bits_float((yk_float_bits(value) + 0x1000u) & 0xffffe000u);
}

/* A row on its way into the frame. */
typedef struct framing {
    YK_GLOBAL const float *floats; /* if it is framed in float32 */
    YK_GLOBAL const float *center; /* null for the origin */
    float float_scale;
    int columns;
    int bad;
#if YK_FLOAT64
    row_view view;
    double scale;
#endif
} framing;

/* The values of a thread's next BATCH columns, with zeros past the last. */
YK_FUNCTION void frame_batch(framing *row, int first, float *framed)
{
    float centers[BATCH];
    YK_UNROLL
    for (int i = 0, j = first; i < BATCH; i++, j += YK_TEAM) {
        centers[i] = row->center && j < row->columns ? row->center[j] : 0;
        framed[i] = row->floats && j < row->columns ? row->floats[j] : 0;
    }
    YK_UNROLL
    for (int i = 0; i < BATCH; i++) {
        row->bad |= !(fabs(framed[i]) <= YK_LARGEST_FLOAT);
        framed[i] = fma(framed[i], row->float_scale, -centers[i]);
    }
#if YK_FLOAT64
    if (row->floats)
        return;
    double given[BATCH];
    YK_UNROLL
    for (int i = 0, j = first; i < BATCH; i++, j += YK_TEAM)
        given[i] = j < row->columns ? value_at(row->view, j) : 0;
    YK_UNROLL
    for (int i = 0; i < BATCH; i++) {
        row->bad |= !(fabs(given[i]) <= 1e150);
        framed[i] = (float)(given[i] * row->scale - centers[i]);
    }
#endif
}

/* Writes a thread's columns of `depth`, `apart` floats apart, and gives the sum of their squares.
 */
YK_FUNCTION float write_part(framing *row, int part, int depth, int shorten,
                             YK_GLOBAL float *values, int apart)
{
    float square = 0;
    YK_ROLLED
    for (int first = part; first < depth; first += BATCH * YK_TEAM) {
        float framed[BATCH];
        frame_batch(row, first, framed);
        YK_UNROLL
        for (int i = 0, j = first; i < BATCH; i++, j += YK_TEAM) {
            square = fma(framed[i], framed[i], square);
            if (j < depth)
                values[(yk_i64)j * apart] = shorten ? shortened(framed[i]) : framed[i];
        }
    }
    return square;
}

/* Fills `slots` slots, of which those from `count` on are empty: in panels of `panel` slots, column
 * by column, or if that is 0, row by row and shortened. The scale is 2^shift. Values are framed in
 * float32 if `direct`, and with `norms` the rows get unit length. */
YK_KERNEL(pack, YK_ROW_THREADS)
(YK_GLOBAL const char *rows, int single, int count, int columns, int stride, int direct, int shift,
 YK_GLOBAL const float *center, float guard0, float guard1, float guard2, int with_norm, int panel,
 int slots, YK_GLOBAL float *all_values, YK_GLOBAL float *lows, YK_GLOBAL float *widths,
 YK_GLOBAL char *norms, YK_GLOBAL int *tallies)
{
    YK_SHARED float squares[YK_ROW_THREADS];
    /* A warp takes half of each of eight teams, so that it writes whole sectors of a panel. */
    const int team = yk_thread() % 8 + yk_thread() / 64 * 8;
    const int part = yk_thread() / 8 % YK_TEAM;
    const int slot = yk_group(0) * (YK_ROW_THREADS / YK_TEAM) + team;
    const int index = slot < count ? yk_slot_row(slot, stride, count) : 0;
    const int depth = slot < slots ? (columns + YK_DEPTH - 1) / YK_DEPTH * YK_DEPTH : 0;
    const int apart = panel ? panel : 1;
    const int place = panel ? slot % TILE : 0;
    YK_GLOBAL float *values = all_values + (depth ? (yk_i64)(slot - place) * depth + place : 0);
    int wild = columns > WIDEST_ROW;
    framing row;
    row.floats = direct ? (YK_GLOBAL const float *)rows + (yk_i64)index * columns : 0;
    row.center = center;
    row.float_scale = direct ? yk_bits_float((uint)(shift + 127) << 23) : 0;
    row.columns = slot < count ? columns : 0;
    row.bad = 0;
#if YK_FLOAT64
    YK_SHARED double parts[YK_ROW_THREADS];
    row.view = view_of(rows, single, columns, index);
    row.scale = two_to(shift);
    share_part(parts, team, part,
               partial_sum(YK_TERM_PRODUCT, row.view, row.view, norms ? row.columns : 0, part));
    if (norms && slot < count) {
        const double norm = folded(YK_TERM_PRODUCT, parts, team);
        wild |= !(norm > 0x1p-900 && norm < 0x1p990);
        row.scale *= unit_factor(norm);
        if (part == 0)
            ((YK_GLOBAL double *)norms)[index] = norm;
    }
#endif
    squares[team * YK_TEAM + part] = write_part(&row, part, depth, !panel, values, apart);
    if (row.bad)
        yk_atomic_add(tallies + YK_TALLY_BAD, 1);
    yk_barrier();

    YK_LOCAL const float *s = squares + team * YK_TEAM;
    const float square = ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
    wild |= !(square <= LARGEST_NORM);
    YK_ROLLED
    for (int j = part; wild && j < depth; j += YK_TEAM)
        values[(yk_i64)j * apart] = 0;
    if (part == 0) {
        const float reach = sqrt(square) * (1 + (float)(columns + 96) * 0x1p-26f) + 0x1p-50f;
        const float guard = (guard2 * reach + guard1) * reach + guard0;
        const float low = wild ? LOW_WILD : (with_norm ? square : 0) - guard;
        lows[slot] = slot < count ? low : YK_INFINITY;
        widths[slot] = wild ? YK_INFINITY : 2 * guard;
    }
}
