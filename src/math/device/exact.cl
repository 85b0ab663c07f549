/* The reference's sums, each by a team of threads: thread i of a team adds the columns i mod 8, so
 * its reads are coalesced and its sum is the reference's partial sum i. */
#if YK_FLOAT64

/* One row of floats or doubles, and a factor for its values. */
typedef struct row_view {
    YK_GLOBAL const char *bytes;
    int single;
    double factor;
} row_view;

YK_FUNCTION row_view view_of(YK_GLOBAL const char *rows, int single, int columns, int row)
{
    const row_view view = {rows + (yk_i64)row * columns * (single ? 4 : 8), single, 1};
    return view;
}

YK_FUNCTION double value_at(row_view row, int column)
{
    return row.factor * (row.single ? (double)((YK_GLOBAL const float *)row.bytes)[column]
                                    : ((YK_GLOBAL const double *)row.bytes)[column]);
}

YK_FUNCTION double two_to(int exponent)
{
    return yk_bits_double((yk_u64)(exponent + 1023) << 52);
}

YK_FUNCTION double unit_factor(double norm)
{
    return norm > 0 ? 1 / sqrt(norm) : 0;
}

/* The order of every result: by key, and then by index. */
YK_FUNCTION int precedes(double key, yk_i64 index, double other_key, yk_i64 other_index)
{
    return key < other_key || (key == other_key && index < other_index);
}

YK_FUNCTION double combined(int term, double a, double b)
{
    return term != YK_TERM_LARGEST ? a + b : a > b ? a : b;
}

YK_FUNCTION double partial_sum(int term, row_view a, row_view b, int columns, int part)
{
    double sum = 0;
    for (int j = part; j < columns; j += YK_TEAM) {
        const double x = value_at(a, j);
        const double y = value_at(b, j);
        const double gap = fabs(x - y);
        sum = combined(term, sum,
                       term == YK_TERM_PRODUCT  ? x * y
                       : term == YK_TERM_SQUARE ? gap * gap
                                                : gap);
    }
    return sum;
}

/* Gives each thread the total of its team's partial sums. `parts` has a place per thread, and the
 * whole group must call this. */
YK_FUNCTION double team_total(int term, YK_LOCAL double *parts, int team, int part, double sum)
{
    YK_LOCAL double *s = parts + team * YK_TEAM;
    s[part] = sum;
    yk_barrier();
    const double even = combined(term, combined(term, s[0], s[4]), combined(term, s[2], s[6]));
    const double odd = combined(term, combined(term, s[1], s[5]), combined(term, s[3], s[7]));
    yk_barrier();
    return combined(term, even, odd);
}

/* The same from the rows, for teams of neighbouring threads. */
YK_FUNCTION double team_sum(int term, YK_LOCAL double *parts, row_view a, row_view b, int columns)
{
    const int part = yk_thread() % YK_TEAM;
    return team_total(term, parts, yk_thread() / YK_TEAM, part,
                      partial_sum(term, a, b, columns, part));
}

#endif
