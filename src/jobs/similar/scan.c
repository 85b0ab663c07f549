/* A meeting on the CPU. Each visitor adds its products with all hosts into sums that stay in the
 * cache, column by column, and a sieve then finds the few that can enter a list. */
#include "jobs/similar/panel.h"
#include "jobs/similar/pending.h"
#include "jobs/similar/sift.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum {
    MOST_LEADS = 1024,
    GROUP = 4,                 /* postings that are added together */
    AHEAD = 8,                 /* leads whose postings are being fetched */
    FETCHED_BYTES = 320,       /* of each, without a branch */
    MOST_FETCHED_BYTES = 1280, /* after which the hardware follows on */
    NEAR_POSTING_BYTES = 1 << 18,
    SLOTS_AHEAD = 24, /* the same for columns' slots */
    /* Times, as that of sieving so many whole sums, or half as many real ones. */
    ROWS_PER_TEST = 2,  /* of whether a posting is to be listed */
    ROWS_PER_STEP = 22, /* of one that is */
    ROWS_PER_RUN = 256, /* of starting the sieve */
    CHECK_ROWS = 32
};

/* A column of the visitor that some host has too. */
typedef struct lead {
    yk_slot slot;
    int32_t entry; /* in the visitors' tile */
} lead;

typedef struct scanner {
    yk_meeting meeting;
    yk_sifter sifter;
    yk_panel panel;
    yk_pending pending;
    const char *far; /* the hosts' postings, unless they stay in the cache */
    /* All sums before the place `cut` will be sieved. Of the rest, those that the visitor touches
     * are listed. */
    int64_t cut, listed, most_listed;
    uint16_t *touched;
    int lead_count;
    lead leads[MOST_LEADS + AHEAD];
} scanner;

static size_t lay_out(scanner *s, int64_t k, void *memory)
{
    yk_arena arena = {.memory = memory};
    yk_arena_take(&arena, 1, sizeof *s);
    const int64_t padded = yk_round_up(s->meeting.hosts.rows, YK_CHUNK);
    s->sifter.sieve.sums = yk_arena_take(&arena, padded, sizeof(double));
    s->most_listed = padded / 2;
    YK_TAKE(&arena, s->touched, s->most_listed + GROUP);
    yk_meeting_lay_out(&s->meeting, k, &arena);
    yk_panel_lay_out(&s->panel, &s->meeting, &arena);
    return arena.used;
}

size_t yk_scan_scratch(const yk_meeting *meeting, int64_t k)
{
    scanner s;
    s.meeting = *meeting;
    return lay_out(&s, k, NULL);
}

INLINE void fetch_early(const char *postings, const lead *l, bool whole)
{
    const int64_t size = whole ? sizeof(yk_whole_posting) : sizeof(yk_real_posting);
    const char *start = postings + l->slot.start * size;
    const int64_t last = yk_clamp(l->slot.count * size, 1, MOST_FETCHED_BYTES) - 1;
    int64_t at = 0;
    do {
#pragma GCC unroll 8
        for (int line = 0; line < FETCHED_BYTES / 64; line++, at += 64)
            __builtin_prefetch(start + yk_min(at, last), 0, 2);
    } while (at < last + 64);
}

/* Lists the leads among the entries from `first` up to `end`, which are at most MOST_LEADS, and
 * gives their steps: their postings, where a dense column counts as a great many. */
static int64_t look_up(scanner *s, int32_t first, int32_t end)
{
    const yk_tile *hosts = s->meeting.hosts.tile;
    const int32_t *columns = yk_tile_at(s->meeting.visitors.tile, YK_TILE_COLUMNS);
    const int32_t last = (int32_t)s->meeting.visitors.tile->entries - 1;
    const int32_t *keys = yk_tile_at(hosts, YK_TILE_KEYS);
    const yk_slot *slots = yk_tile_at(hosts, YK_TILE_SLOTS);
    const int64_t hashed = hosts->hashed ? hosts->slots : 0;
    lead *next = s->leads;
    for (int32_t i = first; i < end; i++) {
        const int32_t later = columns[yk_min((int64_t)i + SLOTS_AHEAD, last)];
        if (hashed) {
            __builtin_prefetch(&keys[yk_slot_home(later, hashed)]);
            const int64_t at = yk_slot_find(keys, hashed, columns[i]);
            if (keys[at] >= 0)
                *next++ = (lead){slots[at], i};
        } else {
            __builtin_prefetch(&slots[later]);
            *next = (lead){slots[columns[i]], i};
            next += next->slot.count != 0;
        }
    }
    s->lead_count = (int)(next - s->leads);
    for (int i = 0; s->far && i < yk_min(s->lead_count, AHEAD); i++)
        fetch_early(s->far, &s->leads[i], s->meeting.rule->whole);
    int64_t steps = 0;
    for (const lead *l = s->leads; l < next; l++)
        steps += l->slot.count < 0 ? YK_MOST_TILE_ROWS : l->slot.count;
    return steps;
}

/* The cut at which sieving and listing take the least time together. */
static int64_t best_cut(const scanner *s, double steps)
{
    const yk_tile *hosts = s->meeting.hosts.tile;
    const double weighted = s->meeting.rule->whole ? steps : steps / 2;
    double least = weighted * (ROWS_PER_TEST + ROWS_PER_STEP);
    int64_t best = 0;
    for (int64_t i = 0, cut = 0; cut < hosts->padded && (double)(cut + ROWS_PER_RUN) < least; i++) {
        cut = yk_min(YK_CHUNK << i, hosts->padded);
        const double listing =
            cut < hosts->padded ? ROWS_PER_TEST + ROWS_PER_STEP * hosts->beyond[i] : 0;
        const double time = (double)(cut + ROWS_PER_RUN) + weighted * listing;
        best = time < least ? cut : best;
        least = time < least ? time : least;
    }
    return best;
}

/* What the innermost loop keeps in registers. The first two are constants there. */
typedef struct adder {
    bool whole, listing;
    void *sums;
    uint16_t *touched; /* the next */
    int64_t cut;
    int32_t whole_weight;
    double weight;
} adder;

/* All sums are read before any is written, so a posting that is named twice counts once. */
INLINE void add_group(adder *a, const void *postings, const int64_t at[GROUP])
{
    int64_t places[GROUP];
    int32_t wholes[GROUP], *whole_sums = a->sums;
    double reals[GROUP], *real_sums = a->sums;
#pragma GCC unroll 8
    for (int i = 0; i < GROUP; i++) {
        if (a->whole) {
            const yk_whole_posting *p = (const yk_whole_posting *)postings + at[i];
            places[i] = p->place;
            wholes[i] = whole_sums[places[i]] + a->whole_weight * p->value;
        } else { /* even a product that underflows ends -0 */
            const yk_real_posting *p = (const yk_real_posting *)postings + at[i];
            places[i] = p->place;
            reals[i] = real_sums[places[i]] + (a->weight * p->value + 0.0);
        }
    }
#pragma GCC unroll 8
    for (int i = 0; i < GROUP; i++) {
        if (a->whole)
            whole_sums[places[i]] = wholes[i];
        else
            real_sums[places[i]] = reals[i];
        if (a->listing) {
            *a->touched = (uint16_t)places[i];
            a->touched += (uint64_t)(a->cut - 1 - places[i]) >> 63;
        }
    }
}

/* The last group is filled with repeats, which is quicker than a loop over what is left. */
INLINE void add_postings(adder *a, const char *postings, yk_slot slot)
{
    const int64_t size = a->whole ? sizeof(yk_whole_posting) : sizeof(yk_real_posting);
    int64_t last = slot.count - 1;
    for (postings += slot.start * size; last >= GROUP; last -= GROUP, postings += GROUP * size)
        add_group(a, postings, (int64_t[]){0, 1, 2, 3});
    add_group(a, postings, (int64_t[]){0, last > 0, last & 2, last});
}

/* Adds the leads from `l` on. While `listing`, it stops at one that is dense or might overfill the
 * list. The formula's order is that of the columns, so only dense real ones that adjoin are added
 * together. */
INLINE const lead *add_leads(scanner *s, const lead *l, bool whole, bool listing)
{
    const yk_tile *hosts = s->meeting.hosts.tile;
    const void *weights = yk_tile_at(s->meeting.visitors.tile, YK_TILE_VALUES);
    const char *postings = yk_tile_at(hosts, YK_TILE_POSTINGS);
    const void *cells = yk_tile_at(hosts, YK_TILE_CELLS);
    const uint16_t *full = s->touched + s->most_listed;
    adder a = {whole, listing, s->sifter.sieve.sums, s->touched + s->listed, .cut = s->cut};
    for (const lead *end = s->leads + s->lead_count; l < end; l++) {
        if (listing && (l->slot.count < 0 || l->slot.count > full - a.touched))
            break;
        if (s->far)
            fetch_early(postings, l + AHEAD, whole);
        if (whole)
            a.whole_weight = ((const uint16_t *)weights)[l->entry];
        else
            a.weight = ((const double *)weights)[l->entry];
        if (l->slot.count > 0) {
            if (!whole && !listing)
                yk_pending_add(&s->pending);
            add_postings(&a, postings, l->slot);
        } else if (whole) {
            yk_pending_put_whole(&s->pending, (const char *)cells + l->slot.start * hosts->padded,
                                 a.whole_weight);
        } else {
            yk_pending_put(&s->pending, (const double *)cells + l->slot.start * hosts->padded,
                           a.weight);
        }
    }
    s->listed = a.touched - s->touched;
    return l;
}

/* If the listing stops, all sums will be sieved. */
static void add_all(scanner *s)
{
    const bool whole = s->meeting.rule->whole;
    const int64_t all = s->meeting.hosts.tile->padded;
    const lead *l = s->leads;
    if (s->cut < all)
        l = whole ? add_leads(s, l, true, true) : add_leads(s, l, false, true);
    if (l == s->leads + s->lead_count)
        return;
    s->cut = all;
    s->listed = 0;
    (void)(whole ? add_leads(s, l, true, false) : add_leads(s, l, false, false));
}

/* A long visitor's first entries stand for all of them in the choice of the cut. */
static void visit(scanner *s, int64_t visitor)
{
    const yk_meeting *m = &s->meeting;
    const int64_t row = m->visitors.first + visitor;
    const int32_t *starts = (const int32_t *)yk_tile_at(m->visitors.tile, YK_TILE_STARTS) + row;
    s->cut = s->listed = 0;
    for (int64_t first = starts[0], end; first < starts[1]; first = end) {
        end = yk_min(first + MOST_LEADS, starts[1]);
        const double steps = (double)look_up(s, (int32_t)first, (int32_t)end);
        if (first == starts[0])
            s->cut = best_cut(s, steps * (double)(starts[1] - first) / (double)(end - first));
        add_all(s);
    }
    yk_pending_add(&s->pending);
    if (s->cut > 0 || s->listed > 0)
        yk_sift(&s->sifter, visitor, s->cut, s->touched, s->listed);
}

yk_status yk_scan_run(const yk_meeting *meeting, int64_t k, yk_task *task)
{
    scanner *s = memset(yk_task_scratch(task), 0, sizeof *s);
    s->meeting = *meeting;
    lay_out(s, k, s);
    yk_meeting_open(&s->meeting, task);
    yk_sifter_open(&s->sifter, &s->meeting);
    const yk_tile *hosts = s->meeting.hosts.tile;
    if (yk_tile_posting_bytes(hosts) > NEAR_POSTING_BYTES)
        s->far = yk_tile_at(hosts, YK_TILE_POSTINGS);
    void *sums = s->sifter.sieve.sums;
    yk_pending_open(&s->pending, meeting->rule->whole, hosts->top, hosts->padded, sums);
    for (int64_t visitor = 0; visitor < meeting->visitors.rows; visitor++) {
        if (yk_panel_take(&s->panel, visitor, sums))
            yk_sift(&s->sifter, visitor, hosts->padded, NULL, 0);
        else
            visit(s, visitor);
        if (visitor % CHECK_ROWS == 0)
            YK_TRY(yk_task_check(task));
    }
    return YK_OK;
}
