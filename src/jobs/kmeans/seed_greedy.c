/* Greedy k-means++, as in scikit-learn: each step draws a few trial rows in proportion to their
 * squared distance from the centres so far, and keeps the one that lowers the total most.
 *
 * A row's chance is that distance rounded down to an integer, so totals are exact in any order. */
#include "jobs/kmeans/trials.h"

#include "base/random.h"
#include "math/minkowski.h"

#include <string.h>

enum {
    PRECISE_BITS = 48, /* a total below this has lost too much to rounding, and is rescaled */
    MANY_STEPS = 64
};

/* In rows × (columns + 64): a step that is over about as soon as its messages would be, and steps
 * that take a few seconds in all. */
#define BRIEF_STEP 0x1p23
#define UNSAVED_STEPS 0x1p34

/* The rounds of a step. Most steps begin with the third. */
enum {
    SETTLING,
    RECOUNTING,
    FINDING,
    TRYING,
    PHASES
};

/* What a unit's rows come to. */
typedef struct ledger {
    yk_chance total;
    yk_chance gains[YK_STRIP]; /* what each trial would take from it */
} ledger;

/* Between two rounds, it is ready for the next: a resumed run must not clear what was absorbed. */
typedef struct greedy {
    yk_station *station;
    int64_t k;
    uint64_t seed;
    const yk_journal *journal;
    int trial_count;
    yk_step step;
    int64_t phase;
    double largest;
    ledger *ledgers; /* also the allocation of the trials */
    double *trials;
} greedy;

static yk_chance total_chance(const greedy *g)
{
    yk_chance total = 0;
    for (int64_t unit = 0; unit < g->station->points.units; unit++)
        total += g->ledgers[unit].total;
    return total;
}

static yk_status absorb_tally(void *context, const void *part, size_t bytes)
{
    (void)bytes;
    greedy *g = context;
    const yk_tally *tally = part;
    ledger *own = &g->ledgers[tally->unit];
    g->largest = fmax(g->largest, tally->largest);
    if (g->phase == RECOUNTING)
        own->total += tally->chances[0];
    for (int trial = 0; g->phase == TRYING && trial < g->trial_count; trial++)
        own->gains[trial] += tally->chances[trial];
    return YK_OK;
}

static yk_status run_round(greedy *g, const yk_duty *duty)
{
    const int64_t trials = g->phase == TRYING ? g->trial_count : 0;
    const yk_order order = {.duty = duty,
                            YK_HEAD(g->step),
                            .body = g->trials,
                            .body_bytes = yk_station_bytes(g->station, trials)};
    return yk_station_round(g->station, order,
                            (yk_leased_round){.absorb = absorb_tally, .context = g});
}

/* Chooses the scale that keeps every chance just below 2^62. */
static yk_status rescale(greedy *g)
{
    const yk_station *station = g->station;
    YK_TRY(run_round(g, &yk_duty_settle));
    int64_t heaviest = 1;
    for (int64_t row = 0; station->weights && row < station->points.rows; row++)
        heaviest = yk_max(heaviest, station->weights[row]);
    g->step.scale = ldexp(1, 60 - ilogb(fmax(g->largest, 0x1p-900)) - ilogb((double)heaviest));
    g->largest = 0;
    memset(g->ledgers, 0, (size_t)station->points.units * sizeof *g->ledgers);
    return YK_OK;
}

static yk_status absorb_trial(void *context, const void *part, size_t bytes)
{
    const greedy *g = context;
    const int64_t *trial = part;
    memcpy(g->trials + *trial * g->station->points.columns, trial + 1, bytes - sizeof *trial);
    return YK_OK;
}

/* Adds a unit to those that ascend, unless it is among them. */
static void insert(int64_t unit, int64_t *units, int64_t *count)
{
    int64_t at = 0;
    while (at < *count && units[at] < unit)
        at++;
    if (at < *count && units[at] == unit)
        return;
    memmove(units + at + 1, units + at, (size_t)((*count)++ - at) * sizeof *units);
    units[at] = unit;
}

static yk_status draw_trials(greedy *g, uint64_t seed)
{
    const yk_points *points = &g->station->points;
    const yk_chance total = total_chance(g);
    int64_t chosen[YK_STRIP], count = 0;
    if (total == 0) { /* the distances have all underflowed */
        for (int trial = 0; trial < g->trial_count; trial++)
            chosen[trial] = yk_weights_draw(points->weights, points->rows, seed, trial);
        return yk_points_gather(points, chosen, g->trial_count, g->trials);
    }
    yk_quest quests[YK_STRIP];
    for (int trial = 0; trial < g->trial_count; trial++) {
        const yk_chance draw =
            (yk_chance)yk_random(seed, trial) << 64 | yk_random(seed, YK_STRIP + trial);
        yk_quest quest = {.target = draw % total};
        for (; quest.target >= g->ledgers[quest.unit].total; quest.unit++)
            quest.target -= g->ledgers[quest.unit].total;
        quests[trial] = quest;
        insert(quest.unit, chosen, &count);
    }
    const yk_order order = {.duty = &yk_duty_find,
                            YK_HEAD(g->step),
                            .body = quests,
                            .body_bytes = (size_t)g->trial_count * sizeof *quests};
    const yk_leased_round round = {.only = chosen,
                                   .only_count = count,
                                   .absorb = absorb_trial,
                                   .context = g,
                                   .indivisible = true};
    return yk_station_round(g->station, order, round);
}

static yk_status tell_seeds(yk_station *station, int64_t first, int64_t count, const double *values)
{
    return yk_station_tell(station, (yk_order){.duty = &yk_duty_seeds,
                                               YK_HEAD(first),
                                               .body = values,
                                               .body_bytes = yk_station_bytes(station, count)});
}

static yk_status keep_best_trial(greedy *g)
{
    const yk_points *points = &g->station->points;
    yk_chance gains[YK_STRIP] = {0};
    int winner = 0;
    for (int trial = 0; trial < g->trial_count; trial++) {
        for (int64_t unit = 0; unit < points->units; unit++)
            gains[trial] += g->ledgers[unit].gains[trial];
        winner = gains[trial] > gains[winner] ? trial : winner;
    }
    for (ledger *own = g->ledgers; own < g->ledgers + points->units; own++)
        *own = (ledger){.total = own->total - own->gains[winner]};
    g->step.newest_mark = 1 << winner;
    return tell_seeds(g->station, g->step.center++, 1, g->trials + winner * points->columns);
}

/* Chooses one more centre. */
static yk_status step(greedy *g, uint64_t seed)
{
    if (g->phase == SETTLING) {
        YK_TRY(rescale(g));
        g->phase = RECOUNTING;
    }
    if (g->phase == RECOUNTING) {
        YK_TRY(run_round(g, &yk_duty_recount));
        g->phase = FINDING;
    }
    if (g->phase == FINDING) {
        YK_TRY(draw_trials(g, seed));
        g->phase = TRYING;
    }
    YK_TRY(run_round(g, &yk_duty_try));
    YK_TRY(keep_best_trial(g));
    g->phase = total_chance(g) >> PRECISE_BITS ? FINDING : SETTLING;
    return YK_OK;
}

static int64_t first_row(const yk_station *station, uint64_t seed)
{
    const int64_t *weights = station->weights, rows = station->points.rows;
    if (!weights)
        return yk_weights_draw(station->points.weights, rows, seed, 0);
    int64_t total = 0;
    for (int64_t row = 0; row < rows; row++)
        total += weights[row];
    int64_t row = 0;
    for (int64_t target = yk_random_below(seed, 0, total); target >= weights[row]; row++)
        target -= weights[row];
    return row;
}

static int64_t ledger_bytes(const greedy *g)
{
    return g->station->points.units * (int64_t)sizeof(ledger);
}

static yk_status save(void *context, yk_journal *journal)
{
    const greedy *g = context;
    const int64_t columns = g->station->points.columns;
    const int64_t place[] = {g->step.center, g->phase};
    const double scales[] = {g->step.scale, g->largest};
    YK_TRY(yk_journal_put(journal, "place", YK_ARRAY_I64, place, YK_COUNT(place)));
    YK_TRY(yk_journal_put(journal, "scales", YK_ARRAY_F64, scales, YK_COUNT(scales)));
    YK_TRY(yk_journal_put(journal, "chances", YK_ARRAY_BYTES, g->ledgers, ledger_bytes(g)));
    YK_TRY(yk_journal_put(journal, "trials", YK_ARRAY_F64, g->trials, g->trial_count * columns));
    return yk_journal_put(journal, "seeds", YK_ARRAY_F64, g->station->seeds, place[0] * columns);
}

static yk_status restore(greedy *g, const yk_journal *journal, int64_t k)
{
    const int64_t columns = g->station->points.columns;
    int64_t place[2];
    double scales[2];
    YK_TRY(yk_journal_get(journal, "place", YK_ARRAY_I64, place, YK_COUNT(place)));
    YK_TRY(yk_journal_get(journal, "scales", YK_ARRAY_F64, scales, YK_COUNT(scales)));
    YK_TRY(yk_station_check_part(place[0] > 0 && place[0] < k && (uint64_t)place[1] < PHASES));
    g->step = (yk_step){.center = place[0], .scale = scales[0]};
    g->phase = place[1];
    g->largest = scales[1];
    YK_TRY(yk_journal_get(journal, "chances", YK_ARRAY_BYTES, g->ledgers, ledger_bytes(g)));
    YK_TRY(yk_journal_get(journal, "trials", YK_ARRAY_F64, g->trials, g->trial_count * columns));
    return yk_journal_get(journal, "seeds", YK_ARRAY_F64, g->station->seeds, place[0] * columns);
}

static yk_status choose(void *context)
{
    greedy *g = context;
    const int64_t k = g->k;
    const uint64_t seed = g->seed;
    yk_station *station = g->station;
    const yk_points *points = &station->points;
    YK_TRY(yk_seed_begin(station, g->trial_count, true));
    if (yk_journal_resumed(g->journal))
        YK_TRY(restore(g, g->journal, k));
    else
        YK_TRY(yk_points_gather(points, &(int64_t){first_row(station, seed)}, 1, station->seeds));
    YK_TRY(tell_seeds(station, 0, g->step.center, station->seeds));
    while (g->step.center < k) {
        YK_TRY(step(g, yk_random(seed, (uint64_t)g->step.center)));
        yk_runtime_report(points->runtime, &(yk_progress){.stage = "seeding",
                                                          .unit = "centres",
                                                          .done = g->step.center,
                                                          .total = k});
    }
    return YK_OK;
}

/* A run that resumes among the steps must first end the round that was under way. */
static bool is_quicker_alone(const greedy *g)
{
    const yk_points *points = &g->station->points;
    const double step = (double)points->rows * (double)(points->columns + 64);
    return g->station->ranks > 1 && g->k >= MANY_STEPS && step <= BRIEF_STEP &&
           (!g->journal ||
            (step * (double)g->k <= UNSAVED_STEPS && !yk_journal_resumed(g->journal)));
}

yk_status yk_seed_greedy(yk_station *station, int64_t k, uint64_t seed)
{
    /* Weighted rows are few, so a full strip of trials costs little and chooses better. */
    const int64_t trials = station->weights ? YK_STRIP : 2 + (int64_t)(yk_log2((double)k) * YK_LN2);
    greedy g = {.station = station,
                .k = k,
                .seed = seed,
                .trial_count = (int)yk_min(YK_STRIP, trials),
                .step.center = 1};
    const size_t bytes = (size_t)ledger_bytes(&g) + yk_station_bytes(station, g.trial_count);
    void *memory;
    YK_TRY(yk_memory_alloc(station->points.memory, bytes, "seeding", &memory));
    g.ledgers = memset(memory, 0, bytes);
    g.trials = (double *)(g.ledgers + station->points.units);
    yk_journal *journal;
    yk_status status = yk_kmeans_journal(station->journal, "greedy", save, &g, &journal);
    g.journal = journal;
    if (status == YK_OK)
        status = yk_kmeans_conclude(
            journal, is_quicker_alone(&g) ? yk_station_withdraw(station, choose, &g) : choose(&g));
    yk_memory_free(station->points.memory, memory);
    return status;
}
