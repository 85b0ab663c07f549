/* Lists of neighbours in the order of the result: by key, and then by index. */
#ifndef YK_MATH_RANKING_H
#define YK_MATH_RANKING_H

#include <stdint.h>

typedef struct yk_ranking {
    double *keys;
    int64_t *indices;
    int64_t count;
} yk_ranking;

/* Sorts `from`, whose indices ascend, into `to`. Both have room for from->count entries, and so
 * has `buckets`, plus one. `from` is overwritten. */
void yk_ranking_sort(const yk_ranking *from, int32_t *buckets, yk_ranking *to);

/* Merges `more` into `best`, keeping the first `k`. Gives how many of `more` were kept. */
int64_t yk_ranking_merge(yk_ranking *best, const yk_ranking *more, int64_t k);

/* Drops the entries of `list` that `other` has too. */
void yk_ranking_subtract(yk_ranking *list, const yk_ranking *other);

#endif
