/* Moves rows into the frame, in float32, and gives each its terms of the bounds: see "The screen on
 * a device" in docs/exactness.md. */

#define LOW_WILD (-0x1p100f)
#define LARGEST_NORM 0x1p80f
#define WIDEST_ROW (1 << 20)

/* Rounds to the nearest value of 11 significant bits, which tensor cores take as it is. */
YK_FUNCTION float shortened(float value)
{
    return yk_bits_float((yk_float_bits(value) + 0x1000u) & 0xffffe000u);
}

/* Slots from `count` on are empty. With `panel` 0 the values go row by row, shortened; otherwise in
 * panels of that many slots, column by column. Values are framed in float32 if `direct`. A null
 * `center` is the origin, and with `norms` the rows get unit length. */
YK_KERNEL(pack, YK_ROW_THREADS)
(YK_GLOBAL const char *rows, int single, int count, int columns, int stride, int direct, int shift,
 YK_GLOBAL const float *center, float guard0, float guard1, float guard2, int with_norm, int panel,
 int slots, YK_GLOBAL float *values, YK_GLOBAL float *lows, YK_GLOBAL float *widths,
 YK_GLOBAL char *norms, YK_GLOBAL int *tallies)
{
    YK_SHARED float squares[YK_ROW_THREADS];
    /* A warp takes half of each of eight teams, so that it writes whole sectors of a panel. */
    const int team = yk_thread() % 8 + yk_thread() / 64 * 8;
    const int part = yk_thread() / 8 % YK_TEAM;
    const int slot = yk_group(0) * (YK_ROW_THREADS / YK_TEAM) + team;
    const int row = slot < count ? yk_slot_row(slot, stride, count) : 0;
    const int filled = slot < count ? columns : 0;
    const int depth = (columns + YK_DEPTH - 1) / YK_DEPTH * YK_DEPTH;
    const int stored = slot < slots ? depth : 0;
    const int apart = panel ? panel : 1;
    const yk_i64 start = (yk_i64)(slot - slot % apart) * depth + slot % apart;
    int wild = columns > WIDEST_ROW;
    int bad = 0;
#if YK_FLOAT64
    YK_SHARED double parts[YK_ROW_THREADS];
    const row_view view = view_of(rows, single, columns, row);
    const double norm =
        team_total(YK_TERM_PRODUCT, parts, team, part,
                   partial_sum(YK_TERM_PRODUCT, view, view, norms ? filled : 0, part));
    double scale = two_to(shift);
    if (norms && slot < count) {
        wild |= !(norm > 0x1p-900 && norm < 0x1p990);
        scale *= unit_factor(norm);
        if (part == 0)
            ((YK_GLOBAL double *)norms)[row] = norm;
    }
#endif
    YK_GLOBAL const float *floats = (YK_GLOBAL const float *)rows + (yk_i64)row * columns;
    const float float_scale = yk_bits_float((uint)(shift + 127) << 23);
    float square = 0;
    for (int j = part; j < stored; j += YK_TEAM) {
        float y = 0;
        if (j < filled && direct) {
            bad |= !(fabs(floats[j]) <= YK_LARGEST_FLOAT);
            y = fma(floats[j], float_scale, center ? -center[j] : 0.0f);
        }
#if YK_FLOAT64
        if (j < filled && !direct) {
            const double x = value_at(view, j);
            bad |= !(fabs(x) <= 1e150);
            y = (float)(x * scale - center[j]);
        }
#endif
        square = fma(y, y, square);
        values[start + (yk_i64)j * apart] = panel ? y : shortened(y);
    }
    if (bad)
        yk_atomic_add(tallies + YK_TALLY_BAD, 1);

    squares[team * YK_TEAM + part] = square;
    yk_barrier();
    YK_LOCAL const float *s = squares + team * YK_TEAM;
    square = ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
    wild |= !(square <= LARGEST_NORM);
    for (int j = part; wild && j < stored; j += YK_TEAM)
        values[start + (yk_i64)j * apart] = 0;
    if (part == 0) {
        const float reach = sqrt(square) * (1 + (float)(columns + 96) * 0x1p-26f) + 0x1p-50f;
        const float guard = (guard2 * reach + guard1) * reach + guard0;
        const float low = wild ? LOW_WILD : (with_norm ? square : 0) - guard;
        lows[slot] = slot < count ? low : YK_INFINITY;
        widths[slot] = wild ? YK_INFINITY : 2 * guard;
    }
}
