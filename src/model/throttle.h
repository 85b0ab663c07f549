/* How many of an operator's tasks should run at once, when they spend their time waiting for
 * something that they share, such as a disk. It tries fewer or more now and then, and keeps what
 * gets more done. */
#ifndef YK_MODEL_THROTTLE_H
#define YK_MODEL_THROTTLE_H

#include <stdbool.h>

/* One task, or the sum of several. */
typedef struct yk_stint {
    double work;
    double seconds;
    double waited; /* of those, off the CPU */
    double crowd;  /* how many of the operator's tasks ran at once, itself included */
} yk_stint;

/* Starts zeroed. */
typedef struct yk_throttle {
    int most; /* 0 for no limit */

    yk_stint window;
    int count;       /* of tasks in the window; negative while earlier ones are still ending */
    double to_beat;  /* work per second; 0 unless `most` is on trial */
    int settled;     /* what `most` was before the trial */
    bool tries_more; /* in the next trial */
    int rest;        /* windows until then */
    int last_rest;
} yk_throttle;

void yk_throttle_observe(yk_throttle *throttle, const yk_stint *task, int lanes);

#endif
