/* The pieces that a device maps together, and their rows' nearest centres. */
#ifndef YK_JOBS_KMEANS_DEVICE_BITE_H
#define YK_JOBS_KMEANS_DEVICE_BITE_H

#include "jobs/kmeans/sweep.h"

struct yk_bite {
    yk_points *points;
    yk_block *centers; /* their values */
    yk_stream *stream;
    yk_visit **visits; /* in the order of their rows; there may be gaps between them */
    int count;
    int64_t rows;
    void *scratch; /* it lasts until the first visit has merged */
};

/* Completes and makes a call for the rows of `count` visits from `first` on. A bad value is refused
 * as on the CPU. */
yk_status yk_bite_nearest(const yk_bite *bite, int first, int count, yk_nearest_call call);

#endif
