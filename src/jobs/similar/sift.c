/* A visitor whose list is not full has no floor but the threshold, and would score and rank every
 * host. So it first takes one from the keys: if k hosts reach a key, the k best are within twice
 * the slack of it. */
#include "jobs/similar/sift.h"

enum {
    FIRST_CHUNKS = 6 /* after which a new visitor's floor is set again */
};

static double real_at(bool whole, const void *array, int64_t index)
{
    return whole ? ((const float *)array)[index] : ((const double *)array)[index];
}

void yk_sifter_open(yk_sifter *s, const yk_meeting *meeting)
{
    s->meeting = meeting;
    s->kernels = yk_kernels_get();
    s->sieve.form = meeting->rule->form;
    s->sieve.scales = yk_tile_at(meeting->hosts.tile, YK_TILE_SCALES);
    s->sieve.shifts = yk_tile_at(meeting->hosts.tile, YK_TILE_SHIFTS);
    s->sieve.floors = meeting->host_floors;
    for (int64_t host = 0; host < meeting->hosts.tile->padded; host++)
        ((double *)s->sieve.sums)[host] = meeting->rule->whole ? 0.0 : -0.0;
}

static void raise_floor(yk_sifter *s, double floor)
{
    s->sieve.floor = floor > s->sieve.floor ? floor : s->sieve.floor;
}

/* No place before `next` is still to come. */
static void follow_bar(yk_sifter *s, int64_t next)
{
    const yk_meeting *m = s->meeting;
    const int64_t row = m->hosts.band->first_row + (m->hosts.tile->by_length ? 0 : next);
    raise_floor(s, yk_meeting_floor(m, &m->visitors.lists, s->visitor, row));
}

static void begin(yk_sifter *s, int64_t visitor)
{
    const yk_party *visitors = &s->meeting->visitors;
    const bool whole = s->meeting->rule->whole;
    const int64_t place = yk_tile_place(visitors->tile, visitors->first + visitor);
    s->visitor = visitor;
    s->sieve.scale = real_at(whole, yk_tile_at(visitors->tile, YK_TILE_SCALES), place);
    s->sieve.shift = real_at(whole, yk_tile_at(visitors->tile, YK_TILE_SHIFTS), place);
    s->sieve.floor = -INFINITY;
    follow_bar(s, 0);
}

static bool is_new(const yk_sifter *s)
{
    return s->meeting->visitors.lists.bars[s->visitor].row == YK_NO_ROW;
}

/* How many hosts must reach a key, of which one may be the visitor; 0 if no key is sought. */
static int rank_of(const yk_sifter *s)
{
    const int64_t rank = s->meeting->visitors.lists.k + 1;
    return is_new(s) && !s->meeting->mutual && rank <= YK_MOST_RANK ? (int)rank : 0;
}

/* A key in float may have been rounded up, even from nothing or to infinity. Keys beyond 1 and -1
 * may stand for the same score. */
static void follow_key(yk_sifter *s, float reached)
{
    const bool plain = s->sieve.form == YK_SIEVE_PLAIN;
    const double most = plain ? FLT_MAX : 1;
    const double key = reached < most ? reached : most;
    const double floor =
        key - (fabs(key) * FLT_EPSILON + FLT_MIN + (plain ? 0 : 2 * s->meeting->slack));
    if (plain || floor > -1)
        raise_floor(s, floor);
}

static inline double key_of(const yk_sieve *sieve, yk_sieve_form form, bool whole, int64_t host,
                            double sum)
{
    if (form == YK_SIEVE_PLAIN)
        return sum;
    const double scale = real_at(whole, sieve->scales, host);
    if (form == YK_SIEVE_RATIO)
        return sum / (sieve->scale + scale);
    const double key = sum * sieve->scale * scale;
    return form == YK_SIEVE_SCALED ? key : key - sieve->shift * real_at(whole, sieve->shifts, host);
}

/* Takes a floor from what was found, and drops what is below it. */
static void thin(yk_sifter *s, int rank)
{
    yk_sieve *sieve = &s->sieve;
    const yk_sieve_form form = sieve->form;
    const bool whole = s->meeting->rule->whole;
    const int count = sieve->count;
    const int64_t padded = yk_round_up(count, YK_CHUNK);
    float keys[YK_MOST_FOUND];
    for (int64_t i = padded - YK_CHUNK; i < padded; i++)
        keys[i] = -INFINITY;
    for (int i = 0; i < count; i++)
        keys[i] = (float)key_of(sieve, form, whole, sieve->found[i], sieve->found_sums[i]);
    follow_key(s, s->kernels->reached(keys, padded, rank));
    int32_t kept[YK_MOST_FOUND + YK_LIST_SLACK];
    for (int i = 0; i < count; i++)
        keys[i] = -keys[i];
    sieve->count = (int)s->kernels->within(keys, count, (float)-sieve->floor, kept);
    for (int i = 0; i < sieve->count; i++) {
        sieve->found[i] = sieve->found[kept[i]];
        sieve->found_sums[i] = sieve->found_sums[kept[i]];
    }
}

static void offer(yk_sifter *s, int rank, int64_t next)
{
    if (s->sieve.count == 0)
        return;
    if (rank && s->sieve.count >= 2 * rank)
        thin(s, rank);
    yk_meeting_offer(s->meeting, s->visitor, s->visitor + 1, s->sieve.found, s->sieve.found_sums,
                     s->sieve.count);
    follow_bar(s, next);
}

static void sift_run(yk_sifter *s, int64_t cut)
{
    const bool whole = s->meeting->rule->whole;
    yk_sieve *sieve = &s->sieve;
    sieve->rows = cut;
    if (whole && rank_of(s))
        follow_key(s, s->kernels->reached_whole(sieve, rank_of(s)));
    for (int64_t at = 0; at < sieve->rows;) {
        sieve->most_chunks = is_new(s) ? FIRST_CHUNKS : YK_MOST_CHUNKS;
        at = (whole ? s->kernels->sieve_whole : s->kernels->sieve_real)(sieve, at);
        offer(s, whole ? 0 : rank_of(s), at);
    }
}

/* Lists the hosts that have a sum, each once, and clears those. */
static inline void collect(yk_sieve *sieve, bool whole, const uint16_t *hosts, int64_t count)
{
    int32_t *wholes = sieve->sums;
    double *reals = sieve->sums;
    int found = 0;
    for (int64_t i = 0; i < count; i++) {
        const int32_t host = hosts[i];
        const double sum = whole ? wholes[host] : reals[host];
        if (whole)
            wholes[host] = 0;
        else
            reals[host] = -0.0;
        sieve->found[found] = host;
        sieve->found_sums[found] = sum;
        found += whole ? sum > 0 : (sum != 0) | !signbit(sum);
    }
    sieve->count = found;
}

/* What the kernels' sieves do, for what was collected. */
static inline void filter(yk_sieve *sieve, bool whole)
{
    const yk_sieve_form form = sieve->form;
    const double own = sieve->floor;
    const double rounding = whole && form == YK_SIEVE_PLAIN ? 1 + FLT_EPSILON : 1; /* of a floor */
    const int count = sieve->count;
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const int32_t host = sieve->found[i];
        const double sum = sieve->found_sums[i];
        const double floor = real_at(whole, sieve->floors, host);
        if (key_of(sieve, form, whole, host, sum) * rounding >= (floor < own ? floor : own)) {
            sieve->found[kept] = host;
            sieve->found_sums[kept++] = sum;
        }
    }
    sieve->count = kept;
}

static void sift_list(yk_sifter *s, const uint16_t *places, int64_t count)
{
    const bool whole = s->meeting->rule->whole;
    for (int64_t at = 0; at < count; at += YK_MOST_FOUND) {
        const int rank = rank_of(s);
        collect(&s->sieve, whole, places + at, yk_min(count - at, YK_MOST_FOUND));
        if (!rank || s->sieve.count < 2 * rank)
            filter(&s->sieve, whole);
        offer(s, rank, 0);
    }
}

/* The likelier matches go first, to raise the floor: long rows have the largest sums, but short
 * ones the largest scores once those are scaled. */
void yk_sift(yk_sifter *s, int64_t visitor, int64_t cut, const uint16_t *places, int64_t count)
{
    const bool plain = s->sieve.form == YK_SIEVE_PLAIN;
    begin(s, visitor);
    if (cut > 0 && plain)
        sift_run(s, cut);
    sift_list(s, places, count);
    if (cut > 0 && !plain)
        sift_run(s, cut);
}
