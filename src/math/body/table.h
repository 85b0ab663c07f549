/* Builds a level's table from the kernels here. The level's file includes it last. */
#ifndef YK_MATH_BODY_TABLE_H
#define YK_MATH_BODY_TABLE_H

#ifndef SHORT_SUMS
#define SHORT_SUMS 0
#endif

#include "math/body/across.h"
#include "math/body/boxes.h"
#include "math/body/cells.h"
#include "math/body/direct.h"
#include "math/body/duel.h"
#include "math/body/known.h"
#include "math/body/nearest.h"
#include "math/body/overlap.h"
#include "math/body/pack.h"
#include "math/body/pairs.h"
#include "math/body/product.h"
#include "math/body/select.h"
#include "math/body/settle.h"
#include "math/body/sums.h"

/* NOLINTNEXTLINE(misc-definitions-in-headers): each level names its own */
const yk_kernels LEVEL_TABLE = {
    .name = LEVEL_NAME,
    .precisions = PRECISIONS,
    .row_bias = ROW_BIAS,
    .short_sums = SHORT_SUMS,
    .squared = settle_squared,
    .absolute = settle_absolute,
    .dot = settle_dot,
    .norm = settle_norm,
    .minkowski = yk_minkowski,
    .squared_each = settle_squared_each,
    .squared_all = settle_squared_all,
    .leaf_keys = leaf_keys,
    .node_keys = node_keys,
    .across = across_distances,
    .across_products = across_products,
    .widen = settle_widen,
    .pack = pack_rows,
    .hits = product_hits,
    .bounds = product_bounds,
    .lane_ranks = select_lane_ranks,
    .stored_hits = select_stored_hits,
    .pair = product_pair,
    .duel = duel,
    .nearest_two = nearest_two,
    .nearest_direct = direct_nearest,
    .age_nearest = known_age,
    .adopt_nearest = known_adopt,
    .least_root = select_least_root,
    .least = select_least,
    .two_least = select_two_least,
    .within = select_within,
    .any_within = select_any_within,
    .exposed = select_exposed,
    .doubtful = select_doubtful,
    .age = select_age,
    .screen_pairs = pairs_screen,
    .age_pairs = pairs_age,
    .pairs_within = pairs_within,
    .least_pair = pairs_least,
    .find_pair = pairs_find,
    .keep_pairs = pairs_keep,
    .sort_cells = cells_sort,
    .sift_others = cells_sift,
    .nearest_in_cell = cells_nearest,
    .changes = cells_changes,
    .range = sums_range,
    .accumulate = sums_accumulate,
    .transfer = sums_transfer,
    .mean = sums_mean,
    .add_whole = overlap_add_whole,
    .add_real = overlap_add_real,
    .sieve_whole = overlap_sieve_whole,
    .sieve_real = overlap_sieve_real,
    .reached = overlap_reached,
    .reached_whole = overlap_reached_whole,
    .dense = &DENSE_TABLE,
    .texture = &TEXTURE_TABLE,
};

#endif
