/* A meeting's lists: started from its bands' bars, and merged into their lists. */
#include "jobs/similar/meeting.h"

#include <string.h>

void yk_meeting_lay_out(yk_meeting *meeting, int64_t k, yk_arena *arena)
{
    yk_party *visitors = &meeting->visitors;
    yk_party *hosts = &meeting->hosts;
    yk_lists_lay_out(&visitors->lists, arena, visitors->rows, k, hosts->rows);
    yk_lists_lay_out(&hosts->lists, arena, meeting->mutual ? hosts->rows : 0, k, visitors->rows);
    meeting->host_floors = yk_arena_take(arena, yk_round_up(hosts->rows, YK_CHUNK), sizeof(double));
}

static void open_party(yk_party *party, const yk_tile *tile, bool keeps)
{
    party->tile = tile;
    party->profiles = (const yk_profile *)yk_tile_at(tile, YK_TILE_PROFILES) + party->first;
    if (!keeps)
        return;
    memset(party->lists.counts, 0, (size_t)party->rows * sizeof *party->lists.counts);
    pthread_mutex_lock(&party->band->lock);
    memcpy(party->lists.bars, party->band->lists.bars + party->first,
           (size_t)party->rows * sizeof *party->lists.bars);
    pthread_mutex_unlock(&party->band->lock);
}

static void raise_host_floor(const yk_meeting *m, int64_t host, int64_t next_row)
{
    yk_sieve_set(m->rule, m->host_floors, yk_tile_place(m->hosts.tile, host),
                 yk_meeting_floor(m, &m->hosts.lists, host, next_row));
}

void yk_meeting_open(yk_meeting *m, const yk_task *task)
{
    open_party(&m->visitors, yk_task_input_data(task, 0), true);
    open_party(&m->hosts, yk_task_input_data(task, m->hosts.band != m->visitors.band), m->mutual);
    m->slack = yk_slack(m->rule, fmax(m->visitors.tile->spread, m->hosts.tile->spread));
    const int64_t next = m->visitors.band->first_row + m->visitors.first;
    const int64_t keepers = m->mutual ? m->hosts.rows : 0;
    for (int64_t host = 0; host < keepers; host++)
        raise_host_floor(m, host, next);
    for (int64_t place = keepers; place < m->hosts.tile->padded; place++)
        yk_sieve_set(m->rule, m->host_floors, place, INFINITY);
}

/* The loops below list what passes a test by counting it, since a branch would be mispredicted. */

static void offer_to_hosts(const yk_meeting *m, int64_t visitor_row, int64_t next_row,
                           const int32_t *hosts, const double *scores, int count)
{
    const yk_lists *lists = &m->hosts.lists;
    int32_t picks[YK_MOST_FOUND];
    int better = 0;
    for (int i = 0; i < count; i++) {
        picks[better] = i;
        better += yk_beats((yk_match){scores[i], visitor_row}, lists->bars[hosts[i]]);
    }
    for (int i = 0; i < better; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): each was set above */
        const int64_t host = hosts[picks[i]];
        if (yk_lists_offer(lists, host, (yk_match){scores[picks[i]], visitor_row}))
            raise_host_floor(m, host, next_row);
    }
}

static void offer_to_visitor(const yk_meeting *m, int64_t visitor, int64_t visitor_row,
                             const int32_t *hosts, const double *scores, int count)
{
    const yk_lists *lists = &m->visitors.lists;
    const yk_match bar = lists->bars[visitor];
    const int64_t first_host = m->hosts.band->first_row;
    yk_match matches[YK_MOST_FOUND];
    int better = 0;
    for (int i = 0; i < count; i++) {
        const yk_match match = matches[better] = (yk_match){scores[i], first_host + hosts[i]};
        better += yk_beats(match, bar) & (match.row != visitor_row);
    }
    for (int i = 0; i < better; i++)
        yk_lists_offer(lists, visitor, matches[i]);
}

static void score_all(const yk_meeting *m, int64_t visitor, const int32_t *hosts,
                      const double *sums, int count, double *restrict scores)
{
    const yk_rule rule = *m->rule;
    const yk_profile own = m->visitors.profiles[visitor];
    const yk_profile *others = m->hosts.profiles;
    if (!rule.whole || rule.form != YK_SIEVE_SCALED) {
        for (int i = 0; i < count; i++)
            scores[i] = yk_pair_score(&rule, sums[i], own, others[hosts[i]]);
        return;
    }
    /* The cosine of whole rows has none of the formula's special cases, so it runs on vectors. */
    for (int i = 0; i < count; i++) {
        const double score =
            sums[i] * (rule.unit * rule.unit) / sqrt(own.squares * others[hosts[i]].squares);
        scores[i] = score < 1 ? score : 1;
    }
}

void yk_meeting_offer(const yk_meeting *m, int64_t visitor, int64_t next, const int32_t *places,
                      const double *sums, int count)
{
    const int64_t first_visitor = m->visitors.band->first_row + m->visitors.first;
    int32_t hosts[YK_MOST_FOUND];
    for (int i = 0; i < count; i++)
        hosts[i] = yk_tile_row(m->hosts.tile, places[i]);
    double scores[YK_MOST_FOUND];
    score_all(m, visitor, hosts, sums, count, scores);
    if (m->mutual)
        offer_to_hosts(m, first_visitor + visitor, first_visitor + next, hosts, scores, count);
    offer_to_visitor(m, visitor, first_visitor + visitor, hosts, scores, count);
}

static void merge_party(const yk_party *party)
{
    const yk_lists *own = &party->lists;
    const yk_lists *all = &party->band->lists;
    pthread_mutex_lock(&party->band->lock);
    for (int64_t row = 0; row < party->rows; row++) {
        const yk_match *found = own->heaps + row * own->room;
        const int64_t to = party->first + row;
        if (all->counts[to] == 0 && own->counts[row] == own->k) {
            memcpy(all->heaps + to * all->room, found, (size_t)own->k * sizeof *found);
            all->counts[to] = own->counts[row];
            all->bars[to] = found[0];
            continue;
        }
        for (int64_t i = own->counts[row] - 1; i >= 0; i--) /* the better ones first */
            yk_lists_offer(all, to, found[i]);
    }
    pthread_mutex_unlock(&party->band->lock);
}

void yk_meeting_merge(const yk_meeting *meeting)
{
    merge_party(&meeting->visitors);
    if (meeting->mutual)
        merge_party(&meeting->hosts);
}
