/* Each row's nearest centre: a screen that decides most rows, and exact distances for the rest.
 *
 * A "score" is a lower bound on a squared distance, less the row's own term. */

#define LEADERS YK_LEADERS(TILE)
#define LANE_STRIDE (LEADERS / LANES)

/* For each lane of centres and each row: its two least scores, and the centre with the least. They
 * are in local memory because the tile needs the registers. */
typedef struct leaders {
    float least[LEADERS];
    float second[LEADERS];
    int center[LEADERS];
} leaders;

YK_FUNCTION void rank_tile(const tile *t, YK_GLOBAL const float *center_lows, int first, int fresh,
                           YK_LOCAL leaders *lead)
{
    float4 lows[2];
    load_eight(center_lows + first, other_lane(), lows);
    YK_UNROLL
    for (int i = 0; i < 8; i++) {
        const int at = other_lane() * LANE_STRIDE + lane_row(own_lane(), i);
        const float4 scores[2] = {fma(yk_four(-2.0f), t->sums[i][0], lows[0]),
                                  fma(yk_four(-2.0f), t->sums[i][1], lows[1])};
        float least = fresh ? YK_INFINITY : lead->least[at];
        float second = fresh ? YK_INFINITY : lead->second[at];
        int winner = -1;
        YK_UNROLL
        for (int j = 0; j < 8; j++) {
            const float score = one_of(scores, j);
            winner = score < least ? lane_row(0, j) : winner;
            second = fmin(second, fmax(score, least));
            least = fmin(least, score);
        }
        lead->least[at] = least;
        lead->second[at] = second;
        if (winner >= 0)
            lead->center[at] = first + lane_row(other_lane(), 0) + winner;
    }
}

/* The least upper bound of any lane's leader, as a score. An empty lane's is never within it. */
YK_FUNCTION float tightest_limit(YK_LOCAL const leaders *lead, float width,
                                 YK_GLOBAL const float *center_widths)
{
    float limit = YK_LARGEST_FLOAT;
    YK_BY_FOUR
    for (int at = yk_thread(); at < LEADERS; at += LANE_STRIDE) {
        if (lead->least[at] < YK_INFINITY)
            limit = fmin(limit, lead->least[at] + (width + center_widths[lead->center[at]]));
    }
    return limit;
}

YK_FUNCTION void record_doubt(YK_LOCAL const leaders *lead, int row, float limit,
                              YK_GLOBAL int *doubt)
{
    int singles = 0;
    int crowded = 0;
    YK_BY_FOUR
    for (int lane = 0; lane < LANES; lane++) {
        const int at = lane * LANE_STRIDE + yk_thread();
        if (lead->second[at] <= limit)
            doubt[YK_DOUBT_HEAD + LANES - ++crowded] = lane;
        else if (lead->least[at] <= limit)
            doubt[YK_DOUBT_HEAD + singles++] = lead->center[at];
    }
    doubt[YK_DOUBT_ROW] = row;
    doubt[YK_DOUBT_SINGLES] = singles;
    doubt[YK_DOUBT_CROWDED] = crowded;
}

/* A thread picks its row's centre from the leaders, and records a doubt if another may be nearer.
 */
YK_FUNCTION void decide(YK_LOCAL const leaders *lead, YK_GLOBAL const float *row_widths, int count,
                        YK_GLOBAL const float *center_widths, YK_GLOBAL int *picks,
                        YK_GLOBAL int *doubts, YK_GLOBAL int *doubt_count)
{
    const int row = yk_group(0) * TILE + yk_thread();
    if (yk_thread() >= TILE || row >= count)
        return;
    float least = YK_INFINITY;
    float second = YK_INFINITY;
    int winner = 0;
    YK_BY_FOUR
    for (int lane = 0; lane < LANES; lane++) {
        const int at = lane * LANE_STRIDE + yk_thread();
        winner = lead->least[at] < least ? at : winner;
        second = fmin(fmin(second, lead->second[at]), fmax(lead->least[at], least));
        least = fmin(least, lead->least[at]);
    }
    const int pick = lead->center[winner];
    const float limit = least + (row_widths[row] + center_widths[pick]);
    picks[row] = pick;
    if (second <= limit) {
        const int at = yk_atomic_add(doubt_count, 1);
        record_doubt(lead, row, tightest_limit(lead, row_widths[row], center_widths),
                     doubts + (yk_i64)at * (YK_DOUBT_HEAD + LANES));
    }
}

/* A group takes a tile of rows through all the centres, and decides. If the grid has several rows,
 * each takes a part of the centres instead, and leaves its leaders in `parts`. */
YK_KERNEL(screen_centers, TILE_THREADS)
(YK_GLOBAL const float *rows, int row_panel, YK_GLOBAL const float *row_widths, int count,
 YK_GLOBAL const float *centers, int center_panel, YK_GLOBAL const float *center_lows,
 YK_GLOBAL const float *center_widths, int center_tiles, int steps, YK_GLOBAL const float *products,
 YK_GLOBAL leaders *parts, YK_GLOBAL int *picks, YK_GLOBAL int *doubts, YK_GLOBAL int *doubt_count)
{
    YK_SHARED float4 staged[STAGED_QUADS];
    YK_SHARED leaders lead;
    int index = yk_group(1);
    do {
        const yk_i64 corner = ((yk_i64)yk_group(0) * TILE * center_tiles + index) * TILE;
        tile t;
        sum_tile(YK_TERM_PRODUCT, staged, feed_of(rows, row_panel, steps, yk_group(0)),
                 feed_of(centers, center_panel, steps, index), steps, products, corner,
                 center_tiles * TILE, &t);
        rank_tile(&t, center_lows, index * TILE, index == yk_group(1), &lead);
        yk_barrier();
    } while ((index += yk_groups(1)) < center_tiles);
    if (yk_groups(1) == 1) {
        decide(&lead, row_widths, count, center_widths, picks, doubts, doubt_count);
        return;
    }
    YK_GLOBAL leaders *part = parts + yk_group(0) * yk_groups(1) + yk_group(1);
    YK_ROLLED
    for (int at = yk_thread(); at < LEADERS; at += TILE_THREADS) {
        part->least[at] = lead.least[at];
        part->second[at] = lead.second[at];
        part->center[at] = lead.center[at];
    }
}

/* A group joins the leaders of a tile's parts, and decides. A centre's lane is the same in each. */
YK_KERNEL(join_parts, TILE_THREADS)
(YK_GLOBAL const leaders *parts, int part_count, YK_GLOBAL const float *row_widths, int count,
 YK_GLOBAL const float *center_widths, YK_GLOBAL int *picks, YK_GLOBAL int *doubts,
 YK_GLOBAL int *doubt_count)
{
    YK_SHARED leaders lead;
    YK_GLOBAL const leaders *own = parts + yk_group(0) * part_count;
    YK_ROLLED
    for (int at = yk_thread(); at < LEADERS; at += TILE_THREADS) {
        float least = YK_INFINITY;
        float second = YK_INFINITY;
        int winner = 0;
        YK_BY_FOUR
        for (int i = 0; i < part_count; i++) {
            winner = own[i].least[at] < least ? i : winner;
            second = fmin(fmin(second, own[i].second[at]), fmax(own[i].least[at], least));
            least = fmin(least, own[i].least[at]);
        }
        lead.least[at] = least;
        lead.second[at] = second;
        lead.center[at] = own[winner].center[at];
    }
    yk_barrier();
    decide(&lead, row_widths, count, center_widths, picks, doubts, doubt_count);
}

#if YK_FLOAT64

#define TEAMS (YK_LIST_THREADS / YK_TEAM)

YK_FUNCTION row_view point_of(YK_GLOBAL const char *rows, int single, int columns, int row,
                              YK_GLOBAL const double *norms)
{
    row_view view = view_of(rows, single, columns, row);
    if (norms)
        view.factor = unit_factor(norms[row]);
    return view;
}

/* The groups share out the doubts from `start` to `end`, as far as there are any, which the host
 * does not know. A team takes a centre. */
YK_KERNEL(settle_doubts, YK_LIST_THREADS)
(YK_GLOBAL const char *rows, int row_single, YK_GLOBAL const double *norms,
 YK_GLOBAL const char *centers, int center_single, int center_count, int columns,
 YK_GLOBAL const int *doubts, YK_GLOBAL const int *doubt_count, int start, int end,
 YK_GLOBAL int *picks, YK_GLOBAL int *tallies)
{
    YK_SHARED double parts[YK_LIST_THREADS];
    YK_SHARED double distances[TEAMS];
    YK_SHARED int winners[TEAMS];
    const int team = yk_thread() / YK_TEAM;
    uint wasted = 0;
    for (int index = start + yk_group(0); index < min(end, *doubt_count); index += yk_groups(0)) {
        YK_GLOBAL const int *doubt = doubts + (yk_i64)index * (YK_DOUBT_HEAD + LANES);
        const row_view row = point_of(rows, row_single, columns, doubt[YK_DOUBT_ROW], norms);
        const int count = yk_doubt_count(doubt, LANES, center_count);
        double least = YK_INFINITY;
        int winner = 0;
        int first = 0;
        do {
            const int busy = first + team < count;
            const int center = busy ? yk_doubt_center(doubt, LANES, center_count, first + team) : 0;
            const double distance =
                team_sum(YK_TERM_SQUARE, parts, view_of(centers, center_single, columns, center),
                         row, busy ? columns : 0);
            if (busy && precedes(distance, center, least, winner)) {
                least = distance;
                winner = center;
            }
        } while ((first += TEAMS) < count);
        if (yk_thread() % YK_TEAM == 0) {
            distances[team] = least;
            winners[team] = winner;
        }
        yk_barrier();
        if (yk_thread() == 0) {
            int best = 0;
            for (int i = 1; i < TEAMS; i++)
                best =
                    precedes(distances[i], winners[i], distances[best], winners[best]) ? i : best;
            picks[doubt[YK_DOUBT_ROW]] = winners[best];
        }
        wasted += (uint)count;
        yk_barrier();
    }
    if (yk_thread() == 0 && wasted)
        yk_atomic_add(tallies + YK_TALLY_WASTED, (int)wasted);
}

/* Makes each row's pick its label, unless an earlier window of the centres had one as near. */
YK_KERNEL(measure_picks, YK_ROW_THREADS)
(YK_GLOBAL const char *rows, int row_single, YK_GLOBAL const double *norms, int count,
 YK_GLOBAL const char *centers, int center_single, int first_center, int columns,
 YK_GLOBAL const int *picks, YK_GLOBAL int *labels, YK_GLOBAL double *distances)
{
    YK_SHARED double parts[YK_ROW_THREADS];
    const int wanted = (int)(yk_item() / YK_TEAM);
    const int row = min(wanted, count - 1);
    const double distance =
        team_sum(YK_TERM_SQUARE, parts, view_of(centers, center_single, columns, picks[row]),
                 point_of(rows, row_single, columns, row, norms), columns);
    if (wanted == row && yk_thread() % YK_TEAM == 0 &&
        (first_center == 0 || distance < distances[row])) {
        labels[row] = first_center + picks[row];
        distances[row] = distance;
    }
}

#endif
