/* A time before which no schedule of a run's tasks can end: the greater of a job's chains of tasks,
 * and of the load on the hardware if tasks could be cut up freely.
 *
 * The load is bounded by duality. Give each resource a price, all adding up to 1. No schedule ends
 * before its resources' mean end, weighted by price, and that is at least what the tasks cost where
 * each is cheapest. So any prices give a true bound, and the search for better ones only tightens
 * it. */
#include "sim/world.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

enum {
    STEPS = 400,
    /* The resources: each type's compute, each type of device's links and lanes, and storage. */
    LINKS = YK_SIM_TYPES,
    LANES = 2 * YK_SIM_TYPES,
    STORAGE = 3 * YK_SIM_TYPES,
    RESOURCES
};

typedef struct market {
    double capacity[RESOURCES]; /* lanes, devices, or bytes a second */
    double opens[RESOURCES];
    double price[RESOURCES];
    double load[RESOURCES];    /* seconds, with every task where it is cheapest */
    bool free[RESOURCES];      /* some of it has no limit */
    double link[YK_SIM_TYPES]; /* the fastest */
    int lender[YK_SIM_TYPES];  /* the type of CPU whose cores a type borrows, if `borrows` */
    int borrows[YK_SIM_TYPES];
} market;

double yk_sim_quickest(const yk_scenario *scenario, const yk_sim_operator *op, int size)
{
    double least = 0;
    for (int type = 0; type < scenario->type_count; type++) {
        const double seconds = op->sizes[size].seconds[type];
        least = seconds > 0 && (least == 0 || seconds < least) ? seconds : least;
    }
    return least;
}

static void supply(market *m, int resource, double capacity, double opens)
{
    m->opens[resource] = m->capacity[resource] > 0 ? fmin(m->opens[resource], opens) : opens;
    m->capacity[resource] += capacity;
    m->free[resource] |= capacity == 0;
}

static market survey(const yk_scenario *scenario)
{
    market m = {0};
    for (const yk_sim_group *g = scenario->groups; g < scenario->groups + scenario->group_count;
         g++) {
        supply(&m, g->places->type, (double)g->count * g->places->lanes, 0);
        supply(&m, STORAGE, g->count * g->storage.speed, 0);
        for (const yk_sim_device *d = g->places + 1; d < g->places + g->place_count; d++) {
            const bool is_first = m.capacity[d->type] == 0;
            m.lender[d->type] = is_first ? g->places->type : m.lender[d->type];
            m.borrows[d->type] = m.lender[d->type] != g->places->type ? 0
                                 : is_first                           ? d->borrows
                                            : (int)yk_min(m.borrows[d->type], d->borrows);
            supply(&m, d->type, g->count, d->start_up);
            supply(&m, LINKS + d->type, g->count * d->link, d->start_up);
            supply(&m, LANES + d->type, (double)g->count * d->lanes, d->start_up);
            m.link[d->type] = fmax(m.link[d->type], d->link);
        }
    }
    return m;
}

static double share_of(const market *m, int resource, double amount)
{
    return m->capacity[resource] > 0 && !m->free[resource] ? amount / m->capacity[resource] : 0;
}

/* Tasks of one operator and size, all with the same factor of noise. */
typedef struct order {
    const yk_sim_operator *op;
    const yk_sim_size *size;
    unsigned types;
    double tasks, factor;
    double bite;
    double sent; /* bytes of each that must cross a device's link */
} order;

/* What an order takes on one type. */
typedef struct bill {
    int resources[4];
    double seconds[4];
    double cost;
} bill;

static bill bill_at(const market *m, const order *o, int type)
{
    const bool is_device = m->capacity[LANES + type] > 0;
    const double seconds =
        o->factor * o->size->seconds[type] + o->op->launch[type] / (is_device ? o->bite : 1);
    const double sending = is_device && !m->free[LINKS + type] ? o->sent / m->link[type] : 0;
    const double amounts[] = {seconds, o->sent, seconds + sending, seconds * m->borrows[type]};
    bill b = {.resources = {type, LINKS + type, LANES + type, m->lender[type]}};
    for (size_t i = 0; i < YK_COUNT(amounts); i++) {
        b.seconds[i] = share_of(m, b.resources[i], o->tasks * amounts[i]);
        b.cost += b.seconds[i] * m->price[b.resources[i]];
    }
    return b;
}

static void buy(market *m, const order *o)
{
    bill best = {.cost = INFINITY};
    for (int type = 0; o->types >> type; type++) {
        const bill b = o->types >> type & 1 ? bill_at(m, o, type) : best;
        best = b.cost < best.cost ? b : best;
    }
    for (size_t i = 0; i < YK_COUNT(best.seconds); i++)
        m->load[best.resources[i]] += best.seconds[i];
    m->load[STORAGE] += o->op->reads ? share_of(m, STORAGE, o->tasks * o->size->bytes) : 0;
}

static unsigned types_for(const yk_sim_world *world, const yk_sim_operator *op)
{
    const yk_scenario *scenario = world->scenario;
    unsigned types = 0;
    for (const yk_sim_group *g = scenario->groups; g < scenario->groups + scenario->group_count;
         g++) {
        const uint64_t places = yk_sim_places_of(g, op, ~world->options.unused_types);
        for (int place = 0; place < g->place_count; place++)
            types |= (unsigned)(places >> place & 1) << g->places[place].type;
    }
    return types;
}

/* A task's least cost is concave in its noise. So moving each task to one end of the noise's range
 * or the other, with the mean kept, can only lower the sum. `kept` is the rounds that one transfer
 * serves. */
static order *list_size(order like, const yk_sim_tally *tally, double kept, order *next)
{
    const double noise = like.op->noise;
    for (int from_host = 0; from_host < 2; from_host++) {
        const double tasks = (double)tally->counts[from_host];
        const double high =
            noise > 0 ? (tasks + (tally->weights[from_host] - tasks) / noise) / 2 : 0;
        like.sent = from_host ? like.size->bytes / kept : 0;
        for (int end = -1; end <= 1 && tasks > 0; end += 2) {
            like.tasks = end > 0 ? high : tasks - high;
            like.factor = 1 + end * noise;
            *next++ = like;
        }
    }
    return next;
}

static order *list_job(const yk_sim_world *world, int job, order *next)
{
    const yk_sim_job *described = &world->scenario->jobs[job];
    for (int index = 0; index < described->operator_count; index++) {
        const yk_sim_operator *op = &described->operators[index];
        const int64_t bite = index > 0 ? op->bite : yk_min(op->bite, described->splits);
        const int64_t kept = index == 0 && described->resident ? described->rounds : 1;
        for (int size = 0; size < op->size_count; size++) {
            const order like = {.op = op,
                                .size = &op->sizes[size],
                                .types = types_for(world, op),
                                .bite = (double)bite};
            next = list_size(like, &world->outcome->jobs[job].tallies[index][size], (double)kept,
                             next);
        }
    }
    return next;
}

/* For the jobs that arrive at `from` or later, given a bound that is known to hold. Prices rise
 * where the load is above the mean, by ever smaller steps. */
static double load_bound(const yk_sim_world *world, order *orders, double from, double bound)
{
    const yk_scenario *scenario = world->scenario;
    order *end = orders;
    for (int job = 0; job < scenario->job_count; job++)
        end = scenario->jobs[job].arrival >= from ? list_job(world, job, end) : end;
    market m = survey(scenario);
    for (int r = 0; r < RESOURCES; r++)
        m.price[r] = m.capacity[r] > 0 && !m.free[r];
    double stride = 0.5;
    for (int step = 0; step < STEPS; step++) {
        memset(m.load, 0, sizeof m.load);
        for (const order *o = orders; o < end; o++)
            buy(&m, o);
        double total = 0;
        double mean = 0;
        double latest = 0;
        for (int r = 0; r < RESOURCES; r++) {
            if (m.price[r] == 0)
                continue;
            m.load[r] += fmax(from, fmin(m.opens[r], bound));
            total += m.price[r];
            mean += m.price[r] * m.load[r];
            latest = fmax(latest, m.load[r]);
        }
        bound = fmax(bound, mean / total);
        for (int r = 0; r < RESOURCES; r++)
            m.price[r] *= (1 + stride * (m.load[r] - mean / total) / latest) / total;
        stride *= 0.992;
    }
    return bound;
}

yk_status yk_sim_lower_bound(const yk_sim_world *world, double *seconds)
{
    const yk_scenario *scenario = world->scenario;
    order *orders = yk_calloc((size_t)world->op_count * YK_SIM_SIZES * 4, sizeof *orders);
    if (!orders)
        return YK_ENOMEM;
    double bound = 0;
    for (int job = 0; job < scenario->job_count; job++)
        bound = fmax(bound, scenario->jobs[job].arrival + world->outcome->jobs[job].chain);
    for (int job = 0; job < scenario->job_count; job++) {
        if (job == 0 || scenario->jobs[job].arrival != scenario->jobs[job - 1].arrival)
            bound = load_bound(world, orders, scenario->jobs[job].arrival, bound);
    }
    free(orders);
    *seconds = bound;
    return YK_OK;
}
