/* Books work on the engines, so that a wait can sleep for as long as a card would take. */
#include "engines.h"

#include <errno.h>
#include <math.h>
#include <time.h>

typedef struct booking {
    double start, end;
    struct booking *later;
} booking;

static booking *bookings[MAX_DEVICES][ENGINES];

void sleep_until(double moment)
{
    if (moment <= yk_clock_seconds())
        return;
    const struct timespec time = {(time_t)moment, (long)(1e9 * (moment - floor(moment)))};
    unlock();
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
        ;
    lock();
}

double engine_book(int device, engine which, double ready, double amount)
{
    const double rate = which == ENGINE_COMPUTE ? settings.speed : settings.link;
    if (rate == 0 || amount == 0)
        return ready;
    const double present = yk_clock_seconds(), length = amount / rate;
    booking **place = &bookings[device][which];
    while (*place && (*place)->end < present) {
        booking *past = *place;
        *place = past->later;
        free(past);
    }
    double start = fmax(ready, present);
    for (; *place && start + length > (*place)->start; place = &(*place)->later)
        start = fmax(start, (*place)->end);
    booking *added = allocate(sizeof *added);
    *added = (booking){.start = start, .end = start + length, .later = *place};
    *place = added;
    return added->end;
}
