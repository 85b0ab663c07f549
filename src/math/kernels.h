/* The table of CPU kernels. Each file of isa/ fills one in from the shared source in body/. */
#ifndef YK_MATH_KERNELS_H
#define YK_MATH_KERNELS_H

#include "math/boxes.h"
#include "math/cells.h"
#include "math/overlap.h"
#include "math/pairs.h"

/* Kernels that write a list may overrun its end by this many entries. */
#define YK_LIST_SLACK 16

/* The most strips that `hits` takes. */
#define YK_PANEL_STRIPS 3
#define YK_PANEL (YK_PANEL_STRIPS * YK_STRIP)

/* A hit's tag is its row times this, plus its lane. */
#define YK_TAG_LANES 64

#define YK_MOST_LANE_RANK 32

#define YK_TOGETHER 3

/* Triangle-inequality bounds are multiplied by these after each step, to cover its rounding. */
#define YK_ROUND_UP (1 + 0x1p-21f)
#define YK_ROUND_DOWN (1 - 0x1p-21f)

/* Up to this width, the tile's fixed costs outweigh what integers save. */
#define YK_FLOAT32_COLUMNS 8

/* Up to this width, int8 saves less than its doubtful rows cost. */
#define YK_NARROW_COLUMNS 64

#define YK_ACROSS 8

/* Which side of a product a row is packed for. */
typedef enum yk_side {
    YK_SIDE_ROWS, /* streamed past the strips */
    YK_SIDE_LANES /* to be put in a strip */
} yk_side;

/* Packed rows against a run of strips. */
typedef struct yk_product {
    const yk_layout *layout;
    const void *rows;
    const void *strips;
    int64_t strip_count;
    /* Optional, for `hits`: a limit for each row too, and YK_LIST_SLACK more. */
    const float *row_limits;
} yk_product;

/* The most other rows that `nearest_two` takes; a power of two. */
#define YK_NEAREST_MOST 256

/* The most that `nearest_direct` takes. */
#define YK_DIRECT_MOST YK_STRIP

/* Rows' nearest others. For `nearest_two` to fill, the arrays need room for YK_PANEL more. */
typedef struct yk_nearest {
    int32_t *winners;
    float *uppers; /* at least the distance to the winner, not squared */
    float *rivals; /* at most the distance to any other */
} yk_nearest;

/* How far the others have moved, at most. */
typedef struct yk_drifts {
    const float *each; /* with room for whole strips */
    int64_t strips;
    float farthest;
} yk_drifts;

typedef struct yk_row_list {
    int32_t *rows;
    int64_t count;
} yk_row_list;

#define YK_LIMBS_MAX 160 /* enough for any doubles up to the limit, and 2^42 rows */

/* How values are cut into limbs whose sums are exact in a double, whatever their order. */
typedef struct yk_limbs {
    int count;
    double rounder[YK_LIMBS_MAX]; /* adding and subtracting it rounds to the limb's last place */
} yk_limbs;

/* The magnitudes in some values. `largest` is not finite if one of them is not. */
typedef struct yk_range {
    double largest;
    double smallest; /* of those that are not zero; infinite if there are none */
} yk_range;

typedef struct yk_kernels {
    const char *name;
    unsigned precisions; /* bit p: precision p is faster here than the next */
    int row_bias;        /* added to int8 values on the rows' side */
    bool short_sums;     /* see yk_layout_shortened() */

    /* The reference's bits: see reference.h. */
    double (*squared)(const double *a, yk_row b);
    double (*absolute)(const double *a, yk_row b);
    double (*dot)(const double *a, yk_row b);
    double (*norm)(yk_row row);
    double (*minkowski)(const double *a, yk_row b, double p);

    /* `squared` for each of the listed rows from `first` on. */
    void (*squared_each)(const double *a, yk_row first, const int32_t *list, int64_t count,
                         double *keys);

    /* `squared` for each of YK_TOGETHER rows `a`, which lie end to end, and `count` others. */
    void (*squared_all)(const double *a, yk_row first, int64_t count,
                        double *const keys[YK_TOGETHER]);

    /* The reference's keys of YK_LEAF_ROWS rows that are stored column by column. Bit i of the
     * result tells that key i is within the query's limit. */
    unsigned (*leaf_keys)(const yk_box_query *query, const double *rows, double *keys);

    /* The same for the least key in each of YK_NODE_BOXES boxes: their lows, and then their highs.
     */
    unsigned (*node_keys)(const yk_box_query *query, const double *boxes, double *keys);

    /* Writes the roots of `squared` for each of `count` rows and each of YK_ACROSS others, which
     * are given column by column. Zeros fill both up to `columns`, a multiple of 8. */
    void (*across)(const double *others, const double *rows, int64_t columns, int64_t count,
                   double *distances);

    /* The same for their products, summed in any order, fused or not. */
    void (*across_products)(const double *others, const double *rows, int64_t columns,
                            int64_t count, double *products);

    /* Copies a row as doubles, scaled to unit length if `unit`. */
    void (*widen)(yk_row row, bool unit, double *values);

    /* Packs `count` rows, and tells whether any is wild, as one with a bad value always is.
     * `work` holds yk_pack_work(columns) floats. */
    bool (*pack)(const yk_frame *frame, const yk_layout *layout, yk_side side, yk_row first,
                 int64_t count, float *work, void *packed);

    /* Lists the lower bounds, of rows 0 to count - 1, that are at most their lane's limit, or
     * their row's. `count` is at most 1,000. */
    int64_t (*hits)(const yk_product *product, int64_t count, const float *limits, float *lowers,
                    int32_t *tags);

    /* Writes the lower bounds of each listed row r at lowers[r × stride]. */
    void (*bounds)(const yk_product *product, const int32_t *list, int64_t count, float *lowers,
                   int64_t stride);

    /* For `count` rows of YK_PANEL bounds: a value for each lane that at least `rank` of its bounds
     * are within, and not many more. `rank` is at most YK_MOST_LANE_RANK, and `count` / 2. */
    void (*lane_ranks)(const float *bounds, int64_t count, int64_t rank, float *values);

    /* Like `hits`, for bounds that are stored so. */
    int64_t (*stored_hits)(const float *bounds, int64_t count, const float *limits, float *lowers,
                           int32_t *tags);

    /* The lower bound of a row and another that is packed for lanes. Not in the absolute form. */
    float (*pair)(const yk_layout *layout, const yk_packed *row, const yk_packed *other);

    /* 1 if `a` is certainly nearer to `row` than `b` is, -1 if `b` is, and otherwise 0. `row` is in
     * int8, and the others in int16. */
    int (*duel)(const yk_frame *frame, const yk_packed *row, const yk_packed *a,
                const yk_packed *b);

    /* Finds which of the strips' first `other_count` lanes has the least lower bound, for each of
     * an ascending list of rows. Not in int8, and for up to YK_NARROW_COLUMNS. */
    void (*nearest_two)(const yk_frame *frame, const yk_product *product, int64_t other_count,
                        const int32_t *list, int64_t count, const yk_nearest *found);

    /* The same for rows of floats that are not packed, in a frame that is not `unit` and whose
     * scale is within 2^±100. There are at least two others, packed in float32, and the last one is
     * repeated up to YK_DIRECT_MOST. */
    void (*nearest_direct)(const yk_frame *frame, yk_row first, const yk_packed *const *others,
                           int64_t other_count, const int32_t *list, int64_t count,
                           const yk_nearest *found);

    /* Ages what is known of `count` rows, and lists those now in doubt: a rival may be as near. */
    int64_t (*age_nearest)(const yk_nearest *before, const yk_drifts *drifts, int64_t count,
                           const yk_nearest *after, int32_t *list);

    /* Gives the rows that are in doubt what was `found` for them, where that ends the doubt. Lists
     * those whose winner changed, and those still in doubt. */
    void (*adopt_nearest)(const yk_nearest *found, const yk_nearest *known, int64_t count,
                          yk_row_list *changed, yk_row_list *doubtful);

    /* Lists, for each listed row r, the root of the least of `width` values at lowers[r × stride],
     * rounded down. `width` is a multiple of YK_STRIP. */
    void (*least_root)(const float *lowers, int64_t stride, int64_t width, const int32_t *list,
                       int64_t count, float *roots);

    /* The least of values[0..count), where `count` is a multiple of YK_STRIP. */
    float (*least)(const float *values, int64_t count);

    /* A place of that least value, and in `second` the least of the others. */
    int64_t (*two_least)(const float *values, int64_t count, float *second);

    /* Counts the values that are at most `limit`, and lists them unless `list` is NULL. */
    int64_t (*within)(const float *values, int64_t count, float limit, int32_t *list);

    /* Lists the i for which one of the YK_STRIP values at lowers[i × YK_STRIP] is at most
     * limits[i]. */
    int64_t (*any_within)(const float *lowers, const float *limits, int64_t count, int32_t *list);

    /* Lists the i for which bounds[i], aged by `far`, is at most uppers[i], but aged by `near` is
     * not. See yk_aged(). */
    int64_t (*exposed)(const float *bounds, const float *uppers, int64_t count, float far,
                       float near, int32_t *list);

    /* Lists the i for which bounds[g × count + i] is at most uppers[i] for some g. */
    int64_t (*doubtful)(const float *bounds, int64_t groups, const float *uppers, int64_t count,
                        int32_t *list);

    void (*age)(const float *bounds, int64_t count, float drift, float *aged);

    /* Writes each pair's lower bound, and its root rounded down. Not in the absolute form. */
    void (*screen_pairs)(yk_pairing *pairing, const yk_couple *pairs, int64_t count, float *lowers,
                         float *roots);

    /* Makes `count` rows' bounds from those `before`, less the drifts: YK_UNITS × stride of them.
     * Lists the rows with a bound within their upper bound; only such bounds can be negative. */
    int64_t (*age_pairs)(const yk_pair_bounds *bounds, const int16_t *before, const int16_t *drifts,
                         int64_t count, int32_t *list);

    /* Lists a row's bounds that are within its upper bound. Unless `strips` is NULL, the row joins
     * a strip's list instead where screening all of that is the quicker. */
    int64_t (*pairs_within)(const yk_pair_bounds *bounds, int32_t row, yk_row_list *strips,
                            yk_couple *pairs);

    /* A row's least bound, and the place of one that is at most `limit`. */
    int16_t (*least_pair)(const yk_pair_bounds *bounds, int32_t row);
    int64_t (*find_pair)(const yk_pair_bounds *bounds, int32_t row, int16_t limit);

    /* Renews `width` bounds from `first` on, for each listed row r, from lowers[r × width]. */
    void (*keep_pairs)(const yk_pair_bounds *bounds, const float *lowers, int64_t first,
                       int64_t width, const int32_t *list, int64_t count);

    /* Sorts at least YK_STRIP rows into yk_cells_for() of them. `spare` has room for YK_STRIP more
     * than those rows. */
    void (*sort_cells)(const yk_frame *frame, const yk_turned *rows, float *spare, yk_cell *cells);

    /* Keeps, in order, the others that may be the nearest to a row of the cell. */
    void (*sift_others)(const yk_cell *cell, const yk_turned *others, yk_turned *kept);

    /* Writes the number of the nearest other for each row of a leaf, and lists the rows for which
     * that is in doubt, some of them twice. */
    int64_t (*nearest_in_cell)(const yk_cell *cell, const yk_turned *rows, const yk_turned *others,
                               int32_t *winners, int32_t *doubtful);

    /* Lists the places at which two arrays differ. */
    int64_t (*changes)(const int32_t *before, const int32_t *after, int64_t count, int32_t *list);

    yk_range (*range)(yk_row first, int64_t count);

    /* Adds the listed rows, scaled to unit length if `unit`, to sums of limbs->count ×
     * yk_padded(columns) doubles. An entry ~r takes row r out. */
    void (*accumulate)(const yk_limbs *limbs, yk_row first, bool unit, const int32_t *entries,
                       int64_t count, double *sums);

    /* Moves the listed rows, which are floats, from the sums of cluster before[r], unless that is
     * NULL, to those of after[r]. There are at most two limbs. */
    void (*transfer)(const yk_limbs *limbs, yk_row first, const yk_row_list *list,
                     const int32_t *before, const int32_t *after, double *sums);

    /* The means of such sums of `count` rows. */
    void (*mean)(const yk_limbs *limbs, const double *sums, int64_t columns, int64_t count,
                 double *means);

    /* Each adds up to YK_CHUNK columns to the sums of `rows` rows: see overlap.h. Whole cells are
     * bytes, and what one call adds to a sum must fit 16 bits. Real ones are added in order. */
    void (*add_whole)(const yk_weighted *columns, int count, int64_t rows, void *sums);
    void (*add_real)(const yk_weighted *columns, int count, int64_t rows, void *sums);

    /* Each clears the sums from row `at` on until rows have passed in `most_chunks` chunks, and
     * gives where to go on. Rows that share no column never pass, provided that whole sums' floors
     * are above 0 unless they are shifted. */
    int64_t (*sieve_whole)(yk_sieve *sieve, int64_t at);
    int64_t (*sieve_real)(yk_sieve *sieve, int64_t at);

    /* A key that `rank` of the keys reach, and not many more. `count` is a multiple of YK_CHUNK,
     * and `rank` at most YK_MOST_RANK. */
    float (*reached)(const float *keys, int64_t count, int rank);

    /* The same for the keys of a sieve's whole sums, or -INFINITY if too few rows share a column.
     */
    float (*reached_whole)(const yk_sieve *sieve, int rank);

    const struct yk_dense_kernels *dense;     /* see dense.h */
    const struct yk_texture_kernels *texture; /* see texture.h */
} yk_kernels;

static inline int64_t yk_pack_work(int64_t columns)
{
    return columns < 2048 ? 2048 : yk_padded(columns);
}

/* A lower bound on a distance, from one on its square. */
static inline float yk_root_below(float square)
{
    return sqrtf(square > 0 ? square : 0) * YK_ROUND_DOWN;
}

/* What is left of a lower bound on a distance after one end has moved by at most `drift`. */
static inline float yk_aged(float bound, float drift)
{
    return (bound - drift) * YK_ROUND_DOWN;
}

/* The level in use: see yk_isa_name(). */
const yk_kernels *yk_kernels_get(void);

/* The levels this CPU has, the best first; NULL past the last. */
const yk_kernels *yk_kernels_available(int index);

/* The next precision above `precision` that is worth using; YK_FLOAT32 is the last. */
yk_precision yk_precision_after(const yk_kernels *kernels, yk_precision precision);

/* The layout, with `short_sums` if it is in int8 and that is faster here. */
yk_layout yk_layout_shortened(const yk_kernels *kernels, yk_layout layout);

/* The first precision, from `wanted` on, that is worth using. */
yk_precision yk_precision_from(const yk_kernels *kernels, yk_precision wanted);

#endif
