/* Settles each query's candidates: their exact keys, and the k best in order. */
#if YK_FLOAT64

/* A query's entries. The first k of every query come first, so that the host reads just those. */
typedef struct entries {
    YK_GLOBAL double *keys;
    YK_GLOBAL yk_i64 *indices;
    int k;
    yk_i64 kept, spare; /* where entry 0 would be in each part */
} entries;

YK_FUNCTION yk_i64 place_of(entries list, int i)
{
    return (i < list.k ? list.kept : list.spare) + i;
}

YK_FUNCTION void put_in_order(entries list, int first, int second)
{
    const yk_i64 a = place_of(list, first);
    const yk_i64 b = place_of(list, second);
    const double key = list.keys[a];
    const yk_i64 index = list.indices[a];
    if (precedes(list.keys[b], list.indices[b], key, index)) {
        list.keys[a] = list.keys[b];
        list.indices[a] = list.indices[b];
        list.keys[b] = key;
        list.indices[b] = index;
    }
}

/* A bitonic network whose comparisons all point one way, so that any count is a power of two with
 * absent entries last. Each merge of two runs starts by mirroring the second. */
YK_FUNCTION void sort_entries(entries list, int count)
{
    int run = 1;
    int gap = 1;
    do {
        for (int pair = yk_thread(); pair < count; pair += YK_LIST_THREADS) {
            const int first = 2 * pair - (pair & (gap - 1));
            const int second = first ^ (gap == run ? 2 * gap - 1 : gap);
            if (first >= count)
                break;
            if (second < count)
                put_in_order(list, first, second);
        }
        yk_barrier();
        run = gap == 1 ? 2 * run : run;
        gap = gap == 1 ? run : gap / 2;
    } while (run < count);
}

YK_FUNCTION double cosine_distance(double dot, double norm_a, double norm_b)
{
    if (norm_a == 0 || norm_b == 0)
        return 1;
    const double product = norm_a * norm_b;
    const int normal = product >= 0x1p-1022 && product < YK_INFINITY;
    const double distance = 1 - dot / (normal ? sqrt(product) : sqrt(norm_a) * sqrt(norm_b));
    return distance < 0 ? 0 : distance > 2 ? 2 : distance;
}

/* A limit that the lower bound of every pair with at most this key is within. */
YK_FUNCTION float limit_of(double key, double units, int squared)
{
    const double scaled = key * units;
    const double value = fmax(squared ? scaled * scaled : scaled, -0x1p90);
    return value > 0x1p120 ? YK_LARGEST_FLOAT : (float)(value + fabs(value) * 0x1p-22 + 0x1p-100);
}

/* A group empties a query's list of candidates into its best, of which it has found[query], and
 * lowers its limit, or with `retire` ends its search. A flooded list is only emptied and tallied.
 * The key is the sum of `term`, but a Minkowski distance if `p` is not 0, a cosine distance if
 * there are norms, and otherwise negated for a product. A row numbered first_own + query is left
 * out. */
YK_KERNEL(settle_lists, YK_LIST_THREADS)
(int term, double p, double units, int columns, YK_GLOBAL const char *queries, int query_single,
 YK_GLOBAL const double *query_norms, YK_GLOBAL const char *base, int base_single,
 YK_GLOBAL const double *base_norms, int base_count, int stride, yk_i64 first_row, yk_i64 first_own,
 YK_GLOBAL float *limits, int retire, int capacity, YK_GLOBAL int *counts,
 YK_GLOBAL const int *slots, int k, int spare, YK_GLOBAL double *worsts, YK_GLOBAL int *found,
 YK_GLOBAL double *keys, YK_GLOBAL yk_i64 *indices, YK_GLOBAL int *tallies)
{
    YK_SHARED double parts[YK_LIST_THREADS];
    YK_SHARED int total;
    const int query = yk_group(0);
    const row_view own = view_of(queries, query_single, columns, query);
    const entries list = {keys, indices, k, (yk_i64)query * k,
                          (yk_i64)yk_groups(0) * k + (yk_i64)query * spare - k};
    const int flooded = counts[query] > capacity;
    const int count = flooded ? 0 : counts[query];
    int held = found[query];
    double worst = worsts[query];
    int done = 0;
    do {
        const int end = min(count, done + k + spare - held);
        const yk_i64 last = held == k ? indices[place_of(list, k - 1)] : first_row + base_count;
        if (yk_thread() == 0)
            total = held;
        do {
            const int at = done + yk_thread() / YK_TEAM;
            const int slot = at < end ? slots[(yk_i64)query * capacity + at] : 0;
            const int row = yk_slot_row(slot, stride, base_count);
            const int width = at < end && first_row + row != first_own + query ? columns : 0;
            const row_view other = view_of(base, base_single, columns, row);
            double key = team_sum(term, parts, own, other, width);
            key = team_minkowski(parts, own, other, p != 0 ? width : 0, key, p);
            if (width && yk_thread() % YK_TEAM == 0) {
                if (term == YK_TERM_PRODUCT)
                    key = base_norms ? cosine_distance(key, query_norms[query], base_norms[row])
                                     : 0 - key;
                if (precedes(key, first_row + row, worst, last)) {
                    const yk_i64 place = place_of(list, yk_atomic_add(&total, 1));
                    keys[place] = key;
                    indices[place] = first_row + row;
                }
            }
        } while ((done += YK_LIST_THREADS / YK_TEAM) < end);
        yk_barrier();
        const int gathered = total;
        sort_entries(list, gathered > held ? gathered : 0);
        held = min(gathered, k);
        worst = held == k ? keys[place_of(list, k - 1)] : worst;
        done = end;
        yk_barrier();
    } while (done < count);
    if (yk_thread() != 0)
        return;
    counts[query] = 0;
    found[query] = held;
    worsts[query] = worst;
    limits[query] =
        retire && !flooded ? -YK_INFINITY : fmin(limits[query], limit_of(worst, units, p != 0));
    if (flooded)
        yk_atomic_add(tallies + YK_TALLY_FLOODED, 1);
    if (count > k)
        yk_atomic_add(tallies + YK_TALLY_WASTED, count - k);
}

#endif
