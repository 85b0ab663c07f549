/* What the distance kernels and their host code must agree on. C includes it through pass.h. */

#define YK_DEPTH 8         /* columns per step of a tile; packed rows are padded to it */
#define YK_TEAM 8          /* threads that share a row: one for each of the reference's sums */
#define YK_ROW_THREADS 128 /* of a kernel with a team per row */
#define YK_LIST_THREADS 64 /* of a kernel with a group per list of candidates */

/* How a tile or a team combines two rows. The last is for teams only. */
enum {
    YK_TERM_PRODUCT,
    YK_TERM_ABSOLUTE,
    YK_TERM_LARGEST,
    YK_TERM_SQUARE
};

/* The counters that a window's kernels leave for the host. */
enum {
    YK_TALLY_BAD,     /* not 0 if a value is NaN, infinite or too large */
    YK_TALLY_FLOODED, /* queries whose candidates did not fit their list */
    YK_TALLY_WASTED,  /* exact distances that a perfect screen would have spared */
    YK_TALLIES
};

/* The row that is packed in a slot. `stride` has no factor in common with `count`. */
YK_FUNCTION int yk_slot_row(int slot, int stride, int count)
{
    return stride == 1 ? slot : (int)((yk_u64)slot * (yk_u64)stride % (yk_u64)count);
}

/* A tile deals the centres, four at a time, to lanes. It has a leader for each lane and row, and a
 * spare one per lane so that a warp's lanes fall in different banks. Each takes three words. */
#define YK_LEADERS(tile) ((tile) / 8 * ((tile) + 1))

/* A row that a tile leaves in doubt gets a record of this head and a place per lane. Those hold,
 * from the front, the one centre of each lane that has one in the running, and from the back, each
 * lane that may have several. */
enum {
    YK_DOUBT_ROW,
    YK_DOUBT_SINGLES,
    YK_DOUBT_CROWDED,
    YK_DOUBT_HEAD
};

YK_FUNCTION int yk_lane_members(int lanes, int centers)
{
    return (centers + 4 * lanes - 1) / (4 * lanes) * 4;
}

YK_FUNCTION int yk_doubt_count(YK_GLOBAL const int *doubt, int lanes, int centers)
{
    return doubt[YK_DOUBT_SINGLES] + doubt[YK_DOUBT_CROWDED] * yk_lane_members(lanes, centers);
}

/* Candidate `at` of a doubt. One past the last centre is given as the last. */
YK_FUNCTION int yk_doubt_center(YK_GLOBAL const int *doubt, int lanes, int centers, int at)
{
    if (at < doubt[YK_DOUBT_SINGLES])
        return doubt[YK_DOUBT_HEAD + at];
    const int members = yk_lane_members(lanes, centers);
    const int rest = at - doubt[YK_DOUBT_SINGLES];
    const int lane = doubt[YK_DOUBT_HEAD + lanes - 1 - rest / members];
    const int center = (rest % members / 4 * lanes + lane) * 4 + rest % 4;
    return center < centers ? center : centers - 1;
}
