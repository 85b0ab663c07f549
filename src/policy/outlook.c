/* Lists each class's options, and finds the earliest end by which a greedy packing fits. */
#include "policy/outlook.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_SECONDS 1e-12
#define MOST_SECONDS 1e30
#define LATEST_END 1e60
#define END_PRECISION 1.002

static double bounded(double seconds)
{
    return seconds < LEAST_SECONDS  ? LEAST_SECONDS
           : seconds < MOST_SECONDS ? seconds
                                    : MOST_SECONDS;
}

static void split_lanes(const yk_site *site, yk_shift shifts[2])
{
    const int first = site->idle > 0 ? site->idle : 1;
    const double wait = site->idle > 0 ? 0 : bounded(site->wait);
    const int others = site->lanes - first;
    shifts[0] = (yk_shift){first, wait};
    shifts[1] = (yk_shift){others, others ? fmax(wait, bounded((site->busy - wait) / others)) : 0};
}

static void pool_sites(yk_outlook *outlook, int *members)
{
    const yk_board *board = outlook->board;
    for (int site = 0; site < board->site_count; site++)
        outlook->pools[board->sites[site].type].site_count++;
    for (yk_pool *pool = outlook->pools; pool < outlook->pools + board->type_count; pool++) {
        const int count = pool->site_count;
        *pool = (yk_pool){.sites = members, .wait = INFINITY};
        members += count;
    }
    for (int site = 0; site < board->site_count; site++) {
        if (board->sites[site].lanes < 1)
            continue;
        yk_pool *pool = &outlook->pools[board->sites[site].type];
        split_lanes(&board->sites[site], outlook->shifts[site]);
        pool->sites[pool->site_count++] = site;
        pool->lanes += board->sites[site].lanes;
        pool->wait = fmin(pool->wait, outlook->shifts[site][0].wait);
    }
}

static void add_option(yk_prospect *prospect, const yk_class *tasks, int site, int type,
                       double transfer)
{
    const yk_cost *cost = &tasks->costs[type];
    const double each = cost->each + transfer;
    if (!isfinite(cost->each))
        return;
    const yk_option option = {
        .site = site,
        .type = type,
        .first = bounded(cost->fixed + each),
        .pace = bounded(cost->fixed / (double)yk_clamp(tasks->ready, 1, cost->bite) + each)};
    int at = prospect->option_count++;
    for (; at > 0 && prospect->options[at - 1].pace > option.pace; at--)
        prospect->options[at] = prospect->options[at - 1];
    prospect->options[at] = option;
}

static void list_options(const yk_outlook *outlook, double transfer_weight, yk_prospect *prospect)
{
    const yk_board *board = outlook->board;
    const yk_class *tasks = &board->classes[prospect->which];
    for (int i = 0; i < tasks->home_count; i++) {
        const int home = tasks->homes[i];
        if (board->sites[home].lanes > 0)
            add_option(prospect, tasks, home, board->sites[home].type, 0);
    }
    for (int type = 0; type < board->type_count; type++) {
        const yk_pool *pool = &outlook->pools[type];
        if (pool->site_count > 1 ||
            (pool->site_count == 1 && !yk_class_is_at_home(tasks, pool->sites[0])))
            add_option(prospect, tasks, -1, type, transfer_weight * tasks->costs[type].transfer);
    }
}

static double stake_of(const yk_prospect *prospect)
{
    const yk_option *best = prospect->options;
    for (const yk_option *other = best; other < best + prospect->option_count; other++) {
        if (other->type != best->type)
            return other->pace / best->pace;
    }
    return INFINITY;
}

static int by_stake(const void *left, const void *right)
{
    const yk_prospect *a = left;
    const yk_prospect *b = right;
    const int order = yk_order(b->stake, a->stake);
    return order ? order : a->which - b->which;
}

/* Options are stored in the prospects' final order, which is the order they are read in. */
static void list_prospects(yk_outlook *outlook, yk_outlook_terms terms, yk_option *unsorted,
                           yk_option *options)
{
    const yk_board *board = outlook->board;
    for (int which = 0; which < board->class_count; which++) {
        const yk_class *tasks = &board->classes[which];
        yk_prospect prospect = {.which = which,
                                .options = unsorted,
                                .tasks =
                                    ((double)tasks->ready + (terms.coming ? tasks->coming : 0)) *
                                    yk_class_typical(tasks)};
        list_options(outlook, terms.transfer_weight, &prospect);
        unsorted += prospect.option_count;
        prospect.stake = stake_of(&prospect);
        if (tasks->ready > 0 && prospect.option_count > 0)
            outlook->prospects[outlook->prospect_count++] = prospect;
    }
    qsort(outlook->prospects, outlook->prospect_count, sizeof *outlook->prospects, by_stake);
    for (int i = 0; i < outlook->prospect_count; i++) {
        yk_prospect *prospect = &outlook->prospects[i];
        prospect->options = memcpy(options + outlook->option_count, prospect->options,
                                   (size_t)prospect->option_count * sizeof *options);
        outlook->option_count += prospect->option_count;
    }
}

/* Takes lane time for a class from its fastest options, as if tasks could be divided. */
static bool pack(yk_outlook *outlook, const yk_prospect *prospect, double end)
{
    double left = prospect->tasks;
    for (int i = 0; i < prospect->option_count; i++) {
        const yk_option *option = &prospect->options[i];
        if (!yk_option_is_in_time(outlook, option, end))
            continue;
        double *pooled = &outlook->pools[option->type].room;
        double room = *pooled;
        if (option->site >= 0 && outlook->room[option->site] < room)
            room = outlook->room[option->site];
        const double needed = left * option->pace;
        const double taken = needed < room ? needed : room;
        *pooled -= taken;
        if (option->site >= 0)
            outlook->room[option->site] -= taken;
        if (needed <= room)
            return true;
        left -= taken / option->pace;
    }
    return false;
}

static bool fits(yk_outlook *outlook, double end)
{
    const yk_board *board = outlook->board;
    for (int type = 0; type < board->type_count; type++)
        outlook->pools[type].room = 0;
    for (int site = 0; site < board->site_count; site++) {
        double room = 0;
        for (const yk_shift *shift = outlook->shifts[site]; shift < outlook->shifts[site] + 2;
             shift++)
            room += shift->wait < end ? shift->lanes * (end - shift->wait) : 0;
        outlook->room[site] = room;
        outlook->pools[board->sites[site].type].room += room;
    }
    for (int i = 0; i < outlook->prospect_count; i++) {
        if (!pack(outlook, &outlook->prospects[i], end))
            return false;
    }
    return true;
}

static double find_end(yk_outlook *outlook)
{
    double early = LEAST_SECONDS;
    double late = LATEST_END;
    while (late > early * END_PRECISION) {
        const double middle = sqrt(early * late);
        *(fits(outlook, middle) ? &late : &early) = middle;
    }
    return late;
}

typedef struct backing {
    int64_t option_count;
    yk_option *unsorted;
    yk_option *options;
    int *members;
} backing;

static void lay_out(yk_outlook *outlook, backing *arrays, yk_arena *arena)
{
    const yk_board *board = outlook->board;
    YK_TAKE(arena, outlook->prospects, board->class_count);
    YK_TAKE(arena, outlook->pools, board->type_count);
    YK_TAKE(arena, outlook->shifts, board->site_count);
    YK_TAKE(arena, outlook->room, board->site_count);
    YK_TAKE(arena, arrays->unsorted, arrays->option_count);
    YK_TAKE(arena, arrays->options, arrays->option_count);
    YK_TAKE(arena, arrays->members, board->site_count);
}

bool yk_outlook_make(const yk_board *board, yk_outlook_terms terms, yk_outlook *outlook)
{
    *outlook = (yk_outlook){.board = board};
    backing arrays = {0};
    for (int which = 0; which < board->class_count; which++)
        arrays.option_count += board->classes[which].home_count + board->type_count;
    yk_arena arena = {0};
    lay_out(outlook, &arrays, &arena);
    if (!yk_arena_allocate(&arena))
        return false;
    lay_out(outlook, &arrays, &arena);
    outlook->memory = arena.memory;
    pool_sites(outlook, arrays.members);
    list_prospects(outlook, terms, arrays.unsorted, arrays.options);
    outlook->end = find_end(outlook);
    return true;
}
