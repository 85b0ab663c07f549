/* Keeps the books: which queue a free unit is in, who holds the others, and which are done. */
#include "policy/lessor_books.h"

#include "base/arena.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static yk_lessor *lay_out(yk_arena *arena, int ranks)
{
    yk_lessor *self = yk_arena_take(arena, 1, sizeof *self);
    yk_lessor parts = {.ranks = ranks, .working = ranks};
    YK_TAKE(arena, parts.lost, ranks);
    YK_TAKE(arena, parts.paused, ranks);
    YK_TAKE(arena, parts.tenants, ranks);
    YK_TAKE(arena, parts.queues, ranks + 1);
    for (int kind = 0; kind < YK_LESSOR_KINDS; kind++) {
        YK_TAKE(arena, parts.kinds[kind].slowness, ranks);
        YK_TAKE(arena, parts.kinds[kind].samples, ranks);
    }
    if (self)
        *self = parts;
    return self;
}

yk_status yk_lessor_create(int ranks, yk_lessor **lessor)
{
    yk_arena arena = {0};
    lay_out(&arena, ranks);
    if (!yk_arena_allocate(&arena))
        return YK_ENOMEM;
    *lessor = lay_out(&arena, ranks);
    return YK_OK;
}

void yk_lessor_destroy(yk_lessor *lessor)
{
    if (!lessor)
        return;
    yk_lessor_forget_homes(lessor);
    free(lessor->units);
    free(lessor->keepers);
    free(lessor);
}

static yk_status keep_caches(yk_lessor *lessor, int64_t units)
{
    if (lessor->keepers && lessor->keeper_count == units)
        return YK_OK;
    free(lessor->keepers);
    lessor->keepers = yk_calloc((size_t)units, sizeof *lessor->keepers);
    if (!lessor->keepers)
        return YK_ENOMEM;
    lessor->keeper_count = units;
    for (int64_t unit = 0; unit < units; unit++)
        lessor->keepers[unit] = YK_NOBODY;
    return YK_OK;
}

static void clear_round(yk_lessor *lessor)
{
    const yk_lease_terms *terms = &lessor->terms;
    const yk_unit fresh = {.queue = YK_NOBODY,
                           .home = YK_NOBODY,
                           .holders = {YK_NOBODY, YK_NOBODY},
                           .done = terms->only != NULL};
    for (int64_t unit = 0; unit < lessor->terms.units; unit++)
        lessor->units[unit] = fresh;
    for (int rank = 0; rank < lessor->ranks; rank++)
        lessor->tenants[rank] = (yk_tenant){0};
    for (int queue = 0; queue <= lessor->ranks; queue++)
        lessor->queues[queue] = (yk_unit_queue){.first = YK_NOBODY, .last = YK_NOBODY};
    memset(lessor->timed, 0, sizeof lessor->timed);
    lessor->left = terms->only ? 0 : terms->units;
    for (int64_t i = 0; terms->only && i < terms->only_count; i++) {
        lessor->left += lessor->units[terms->only[i]].done;
        lessor->units[terms->only[i]].done = false;
    }
    lessor->worked = (yk_timing){0};
    lessor->queued = 0;
    lessor->has_doubled = false;
    lessor->start = lessor->now = NAN;
}

yk_status yk_lessor_begin(yk_lessor *lessor, const yk_lease_terms *terms)
{
    if (terms->units < 0 || terms->units > INT32_MAX)
        return YK_FAIL(YK_EINVAL, "a round cannot have %" PRId64 " units; the most is %d",
                       terms->units, INT32_MAX);
    yk_lessor_turn(lessor, terms->kind % YK_LESSOR_KINDS);
    yk_lessor_forget_homes(lessor);
    if (!lessor->units || terms->units != lessor->terms.units) {
        free(lessor->units);
        lessor->units = yk_calloc((size_t)terms->units, sizeof *lessor->units);
        if (!lessor->units)
            return YK_ENOMEM;
    }
    lessor->terms = *terms;
    clear_round(lessor);
    if (terms->cached)
        YK_TRY(keep_caches(lessor, terms->units));
    YK_TRY(yk_lessor_find_homes(lessor));
    return yk_lessor_plan(lessor);
}

static int by_rank(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

yk_warmth yk_lessor_warmth(const yk_lessor *lessor, int32_t unit, int rank)
{
    if (lessor->terms.cached && lessor->keepers[unit] == rank)
        return YK_WARM;
    if (lessor->units[unit].home == YK_NOBODY)
        return YK_COLD;
    const yk_home_set *set = &lessor->homes[lessor->units[unit].home];
    return bsearch(&rank, set->ranks, (size_t)set->count, sizeof rank, by_rank) ? YK_COLD
                                                                                : YK_REMOTE;
}

static void dequeue(yk_lessor *lessor, int32_t unit)
{
    yk_unit *u = &lessor->units[unit];
    if (u->queue == YK_NOBODY)
        return;
    yk_unit_queue *queue = &lessor->queues[u->queue];
    *(u->before == YK_NOBODY ? &queue->first : &lessor->units[u->before].after) = u->after;
    *(u->after == YK_NOBODY ? &queue->last : &lessor->units[u->after].before) = u->before;
    lessor->queued--;
    queue->count--;
    queue->by_warmth[u->warmth]--;
    u->queue = YK_NOBODY;
}

void yk_lessor_enqueue(yk_lessor *lessor, int32_t unit, int queue, int32_t anchor)
{
    dequeue(lessor, unit);
    yk_unit *u = &lessor->units[unit];
    yk_unit_queue *to = &lessor->queues[queue];
    int32_t *link_back = anchor == YK_NOBODY ? &to->last : &lessor->units[anchor].before;
    u->before = *link_back;
    u->after = anchor;
    *(u->before == YK_NOBODY ? &to->first : &lessor->units[u->before].after) = unit;
    *link_back = unit;
    u->queue = queue;
    u->warmth = (uint8_t)yk_lessor_warmth(lessor, unit, queue);
    lessor->queued++;
    to->count++;
    to->by_warmth[u->warmth]++;
}

static int slot_of(const yk_unit *unit, int rank)
{
    return unit->holders[0] != rank;
}

static int32_t next_held(const yk_lessor *lessor, int32_t unit, int rank)
{
    return lessor->units[unit].next_held[slot_of(&lessor->units[unit], rank)];
}

void yk_lessor_hold(yk_lessor *lessor, int32_t unit, int rank)
{
    yk_tenant *tenant = &lessor->tenants[rank];
    yk_unit *u = &lessor->units[unit];
    dequeue(lessor, unit);
    u->holders[slot_of(u, YK_NOBODY)] = rank;
    if (tenant->held++ == 0) {
        tenant->first_held = unit;
    } else {
        yk_unit *last = &lessor->units[tenant->last_held];
        last->next_held[slot_of(last, rank)] = unit;
    }
    tenant->last_held = unit;
}

int yk_lessor_living_home(const yk_lessor *lessor, int32_t unit, int other_than)
{
    const int32_t home = lessor->units[unit].home;
    for (int i = 0; home != YK_NOBODY && i < lessor->homes[home].count; i++) {
        const int rank = lessor->homes[home].ranks[i];
        if (rank != other_than && !lessor->lost[rank])
            return rank;
    }
    return YK_NOBODY;
}

bool yk_lessor_is_irreplaceable(const yk_lessor *lessor, int rank)
{
    const yk_tenant *tenant = &lessor->tenants[rank];
    int32_t unit = tenant->first_held;
    for (int64_t i = 0; lessor->terms.bound && i < tenant->held; i++) {
        if (lessor->units[unit].home != YK_NOBODY &&
            yk_lessor_living_home(lessor, unit, rank) == YK_NOBODY)
            return true;
        unit = next_held(lessor, unit, rank);
    }
    return false;
}

void yk_lessor_double(yk_lessor *lessor, int rank)
{
    yk_tenant *tenant = &lessor->tenants[rank];
    int32_t unit = tenant->first_held;
    for (int64_t i = 0; i < tenant->held; i++, unit = next_held(lessor, unit, rank)) {
        const yk_unit *u = &lessor->units[unit];
        if (!u->done && u->holders[!slot_of(u, rank)] == YK_NOBODY)
            yk_lessor_enqueue(lessor, unit, lessor->ranks, YK_NOBODY);
    }
    tenant->doubled = lessor->has_doubled = true;
}

static void finish(yk_lessor *lessor, int32_t unit)
{
    dequeue(lessor, unit);
    lessor->left -= !lessor->units[unit].done;
    lessor->units[unit].done = true;
}

void yk_lessor_skip(yk_lessor *lessor, yk_units run)
{
    for (int64_t unit = run.first; unit < run.first + run.count; unit++)
        finish(lessor, (int32_t)unit);
}

/* A unit that has lost its rank goes to a home that lives, or else first in the common queue. */
static void set_free(yk_lessor *lessor, int32_t unit, int32_t anchor)
{
    const int home = yk_lessor_living_home(lessor, unit, YK_NOBODY);
    if (home != YK_NOBODY)
        yk_lessor_enqueue(lessor, unit, home, YK_NOBODY);
    else
        yk_lessor_enqueue(lessor, unit, lessor->ranks, anchor);
}

/* Takes a rank's oldest units from it, as done or not. */
static void release(yk_lessor *lessor, int rank, int64_t count, bool done)
{
    yk_tenant *tenant = &lessor->tenants[rank];
    const int32_t anchor = lessor->queues[lessor->ranks].first;
    for (int64_t i = 0; i < count; i++) {
        const int32_t unit = tenant->first_held;
        yk_unit *u = &lessor->units[unit];
        const int slot = slot_of(u, rank);
        tenant->first_held = u->next_held[slot];
        u->holders[slot] = YK_NOBODY;
        if (done && lessor->terms.cached)
            lessor->keepers[unit] = rank;
        if (done)
            finish(lessor, unit);
        else if (!u->done && u->queue == YK_NOBODY && u->holders[!slot] == YK_NOBODY)
            set_free(lessor, unit, anchor);
        else if (u->holders[!slot] != YK_NOBODY)
            lessor->tenants[u->holders[!slot]].doubled = false;
    }
    tenant->held -= count;
    tenant->worked = 0;
}

void yk_lessor_worked(yk_lessor *lessor, int rank, double now, double seconds)
{
    yk_tenant *tenant = &lessor->tenants[rank];
    lessor->now = now;
    yk_lessor_time(lessor, rank, tenant->leases[0], seconds);
    tenant->worked += tenant->leases[0].count;
    tenant->lease_count--;
    memmove(tenant->leases, tenant->leases + 1,
            (size_t)tenant->lease_count * sizeof *tenant->leases);
    tenant->since = lessor->heard_at = now;
}

static bool is_fresh(const yk_lessor *lessor, int rank)
{
    const yk_tenant *tenant = &lessor->tenants[rank];
    bool fresh = true;
    int32_t unit = tenant->first_held;
    for (int64_t i = 0; i < tenant->worked; i++, unit = next_held(lessor, unit, rank))
        fresh &= !lessor->units[unit].done;
    return fresh;
}

bool yk_lessor_accept(yk_lessor *lessor, int rank)
{
    bool fresh = true;
    int member = rank;
    do {
        fresh &= is_fresh(lessor, member);
        member = lessor->tenants[member].next_in_pool;
    } while (member);
    do {
        yk_tenant *tenant = &lessor->tenants[rank];
        release(lessor, rank, tenant->worked, fresh);
        rank = tenant->next_in_pool;
        tenant->next_in_pool = 0;
        tenant->passed = false;
    } while (rank);
    return fresh;
}

void yk_lessor_pause(yk_lessor *lessor, int rank, bool paused)
{
    lessor->working -= yk_lessor_is_at_work(lessor, rank);
    lessor->paused[rank] = paused;
    lessor->working += yk_lessor_is_at_work(lessor, rank);
}

void yk_lessor_lose(yk_lessor *lessor, int rank)
{
    lessor->working -= yk_lessor_is_at_work(lessor, rank);
    lessor->lost[rank] = true;
    if (!lessor->units)
        return;
    while (lessor->queues[rank].count > 0)
        set_free(lessor, lessor->queues[rank].first, YK_NOBODY);
    release(lessor, rank, lessor->tenants[rank].held, false);
    lessor->tenants[rank].lease_count = 0;
}

int64_t yk_lessor_left(const yk_lessor *lessor)
{
    return lessor->left;
}

yk_lease_counts yk_lessor_counts(const yk_lessor *lessor)
{
    return lessor->counts;
}
