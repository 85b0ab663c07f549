/* The self-test of pairs.cl: a tile of random rows meets itself, and each hit is worked out again.
 */
#include "jobs/similar/pairs.h"

#include "base/random.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROWS = 70,
    COLUMNS = 80,
    POPULAR = 3, /* columns that most rows have */
    FIRST = 2,
    MOST_VISITORS = 24,
    QUICK_VISITORS = 3,
    QUICK_TRIALS = 2,
    MEMORY_BYTES = 1 << 17 /* for a tile, and for its scratch */
};

typedef struct trial {
    yk_rule rule;
    int stride;  /* between the columns that are used */
    int binades; /* that real values span, downwards */
    double floor;
} trial;

static const trial trials[] = {
    {{.form = YK_SIEVE_SCALED, .whole = true}, 1, 0, 0.3},
    {{.form = YK_SIEVE_SHIFTED}, 1 << 20, 8, 0.01},
    {{.form = YK_SIEVE_RATIO, .whole = true, .counts = true}, 1 << 20, 0, 0.2137},
    {{.form = YK_SIEVE_PLAIN}, 1, 600, -INFINITY}};

typedef struct bench {
    _Alignas(64) char tile[MEMORY_BYTES], scratch[MEMORY_BYTES];
    yk_rule rule;
    double dense[ROWS][COLUMNS];
    int64_t starts[ROWS + 1];
    int32_t columns[ROWS * COLUMNS];
    double values[ROWS * COLUMNS];
    double floors[2 * YK_CHUNK];
    yk_hit hits[MOST_VISITORS * ROWS];
    bool seen[MOST_VISITORS][ROWS];
} bench;

/* The first visitor has every column, which is more than a group has threads. */
static size_t make_tile(bench *b, const trial *t)
{
    int64_t count = 0;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            const uint64_t bits = yk_mix((uint64_t)row * COLUMNS + (uint64_t)column + 1);
            const bool popular = column % (COLUMNS / POPULAR + 1) == 0;
            if (row != FIRST && bits % 16 >= (popular ? 11U : 1U))
                continue;
            const double real =
                ldexp((double)(int64_t)bits, -63 - (int)(bits >> 8 & 0xffff) % (t->binades + 1));
            b->dense[row][column] = t->rule.counts  ? 1
                                    : t->rule.whole ? (double)(1 + (bits >> 8) % 200)
                                                    : real;
            b->columns[count] = column * t->stride;
            b->values[count++] = b->dense[row][column];
        }
        b->starts[row + 1] = count;
    }
    const yk_csr rows = {ROWS, b->starts, b->columns, b->values};
    yk_tiler tiler;
    yk_tiler_start(&tiler, &b->rule, 0, ROWS, count, b->scratch);
    tiler.head.by_length = !b->rule.whole; /* as if it were large */
    yk_tiler_count(&tiler, rows);
    const size_t bytes = yk_tiler_plan(&tiler);
    yk_tiler_open(&tiler, b->tile);
    yk_tiler_fill(&tiler, rows);
    return bytes;
}

/* Gives the pair's sum, and whether its score reaches `least`. No score is close to that. */
static bool expect(const bench *b, int visitor, int host, double least, double *sum)
{
    const yk_profile *profiles = yk_tile_at((const yk_tile *)b->tile, YK_TILE_PROFILES);
    bool shared = false;
    *sum = 0;
    for (int column = 0; column < COLUMNS; column++) {
        shared |= b->dense[visitor][column] != 0 && b->dense[host][column] != 0;
        *sum += b->dense[visitor][column] * b->dense[host][column];
    }
    return shared && yk_pair_score(&b->rule, *sum, profiles[visitor], profiles[host]) >= least;
}

static bool is_expected(bench *b, const trial *t, int visitors, int64_t found)
{
    int64_t expected = 0;
    double sum;
    for (int i = 0; i < visitors * ROWS; i++)
        expected += expect(b, FIRST + i / ROWS, i % ROWS, t->floor, &sum);
    for (const yk_hit *hit = b->hits; found == expected && hit < b->hits + found; hit++) {
        if (hit->visitor < 0 || hit->visitor >= visitors || hit->host < 0 || hit->host >= ROWS ||
            b->seen[hit->visitor][hit->host] ||
            !expect(b, FIRST + hit->visitor, yk_tile_row((const yk_tile *)b->tile, hit->host),
                    t->floor, &sum) ||
            sum != (t->rule.whole ? (double)hit->sum.whole : hit->sum.real))
            return false;
        b->seen[hit->visitor][hit->host] = true;
    }
    return found == expected;
}

static yk_status compare(yk_stream *stream, bench *b, const trial *t, int visitors)
{
    b->rule = t->rule;
    b->rule.unit = 1;
    b->rule.columns = (double)COLUMNS * t->stride;
    const size_t bytes = make_tile(b, t);
    yk_pairs pairs = {.rule = &b->rule,
                      .padded = YK_COUNT(b->floors),
                      .most_visitors = visitors,
                      .most_hits = YK_COUNT(b->hits)};
    for (int64_t i = 0; i < pairs.padded; i++)
        yk_sieve_set(&b->rule, b->floors, i, yk_floor(&b->rule, t->floor, false, 0));
    const int mark = yk_stream_mark(stream);
    YK_TRY(yk_stream_alloc(stream, bytes, &pairs.hosts));
    YK_TRY(yk_stream_write(stream, pairs.hosts, b->tile));
    pairs.visitors = pairs.hosts;
    YK_TRY(yk_pairs_open(stream, &pairs));
    int64_t found;
    YK_TRY(yk_pairs_find(stream, &pairs, FIRST, visitors, b->floors, b->floors, b->hits, &found));
    yk_stream_release(stream, mark);
    if (!is_expected(b, t, visitors, found))
        return YK_FAIL(YK_EDEVICE, "its %s products of sparse rows are wrong",
                       t->rule.whole ? "whole" : "real");
    return YK_OK;
}

yk_status yk_pairs_check(yk_stream *stream, int depth)
{
    bench *b = aligned_alloc(_Alignof(bench), sizeof *b);
    yk_status status = b ? YK_OK : YK_FAIL(YK_ENOMEM, "out of memory for a self-test");
    for (size_t i = 0; status == YK_OK && i < (depth ? YK_COUNT(trials) : QUICK_TRIALS); i++)
        status = compare(stream, memset(b, 0, sizeof *b), &trials[i],
                         depth ? MOST_VISITORS : QUICK_VISITORS);
    free(b);
    return status;
}
