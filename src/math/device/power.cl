/* The Minkowski distance's powers and root, operation for operation as in math/minkowski.h. */
#if YK_FLOAT64

#define LN2 0x1.62e42fefa39efp-1

YK_FUNCTION double series_log2(double x)
{
    const yk_u64 bits = yk_double_bits(x);
    const yk_u64 biased =
        (bits + (yk_double_bits(1.0) - yk_double_bits(0x1.6a09e667f3bcdp-1))) >> 52;
    const double m = yk_bits_double(bits - ((biased - 1023) << 52));
    const double s = (m - 1) / (m + 1);
    double series = 1.0 / 21;
    YK_UNROLL
    for (int n = 19; n >= 1; n -= 2)
        series = series * (s * s) + 1.0 / n;
    return ((int)biased - 1023) + s * series * (2 / LN2);
}

YK_FUNCTION double series_exp2(double y)
{
    const double shifted = y + 0x1.8p52;
    const double r = (y - (shifted - 0x1.8p52)) * LN2;
    double series = 1;
    YK_UNROLL
    for (int n = 13; n >= 1; n--)
        series = series * (r * (1.0 / n)) + 1;
    return yk_bits_double(yk_double_bits(series) + (yk_double_bits(shifted) << 52));
}

YK_FUNCTION double whole_power(double base, int p)
{
    int bit = 1;
    YK_ROLLED
    while (2 * bit <= p)
        bit *= 2;
    double value = base;
    YK_ROLLED
    for (bit /= 2; bit > 0; bit /= 2)
        value = p & bit ? value * value * base : value * value;
    return value;
}

YK_FUNCTION double raised(double value, double p)
{
    if (p == (int)p)
        return whole_power(value, (int)p);
    const double y = p * series_log2(value);
    return y < -1000 ? 0 : series_exp2(y);
}

/* Of a normal value above 0. */
YK_FUNCTION int exponent_of(double value)
{
    return (int)(yk_double_bits(value) >> 52) - 1023;
}

/* The p-th root of `sum`, times 2^shift. The largest gap's term makes the sum at least 1. */
YK_FUNCTION double scaled_root(double sum, double p, int shift)
{
    const int is_whole = p == (int)p;
    const int whole = is_whole ? exponent_of(sum) / (int)p : 0;
    const double reduced = yk_bits_double(yk_double_bits(sum) - ((yk_u64)(whole * (int)p) << 52));
    double root = series_exp2(series_log2(reduced) / p);
    if (is_whole) {
        const double power = whole_power(root, (int)p);
        root -= root * ((power - reduced) / power / p);
    }
    return root * two_to(shift + whole);
}

/* The distance, given the largest gap. The whole group must call this; `columns` may be 0. */
YK_FUNCTION double team_minkowski(YK_LOCAL double *parts, row_view a, row_view b, int columns,
                                  double largest, double p)
{
    const int part = yk_thread() % YK_TEAM;
    const int summed = largest >= 0x1p-1000 ? columns : 0;
    const int shift = summed ? exponent_of(largest) : 0;
    double sum = 0;
    YK_ROLLED
    for (int j = part; j < summed; j += YK_TEAM)
        sum += raised(fabs(value_at(a, j) - value_at(b, j)) * two_to(-shift), p);
    sum = team_total(YK_TERM_SQUARE, parts, sum);
    return summed ? scaled_root(sum, p, shift) : largest;
}

#endif
