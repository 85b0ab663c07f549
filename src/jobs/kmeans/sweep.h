/* A sweep visits the pieces of the points' present run, on the lanes. */
#ifndef YK_JOBS_KMEANS_SWEEP_H
#define YK_JOBS_KMEANS_SWEEP_H

#include "jobs/kmeans/centers.h"

typedef struct yk_bite yk_bite;

/* How a device maps a bite of pieces. The sweep's own `merge` then gets each of them. */
typedef struct yk_sweep_device {
    yk_status (*map)(void *context, const yk_bite *bite);
    const yk_program *program; /* beside that of the nearest centre; may be NULL */
    size_t bite_scratch;
    size_t piece_scratch; /* in place of the sweep's own */
    size_t state_bytes;
} yk_sweep_device;

typedef struct yk_sweep {
    const char *name;
    void *context;
    yk_merge_mode merge_mode;
    /* Those that it screens the rows against, or NULL. Their strips are the tasks' side input, and
     * they are packed again if a task gives up. */
    yk_centers *centers;
    bool reads_rows;
    bool packs;         /* the rows that are kept, even without centres */
    bool improves;      /* a state starts with its rows' `ceilings`: see yk_assigned */
    bool last;          /* the rows will not be needed again */
    size_t state_bytes; /* per row of the state that it makes, if any */
    int64_t stamp;      /* of that state */

    /* It needs `map` or `measured`; the others may be NULL. */
    size_t (*scratch)(void *context, const yk_piece *piece);
    yk_status (*map)(void *context, yk_visit *visit);
    yk_status (*merge)(void *context, yk_visit *visit);
    /* Does the rest of a map once each row's nearest centre and exact squared distance are found,
     * which a device may do. It has the piece's state only if it makes one. With `map` too, it is
     * for devices alone. */
    yk_status (*measured)(void *context, yk_visit *visit, const int32_t *labels,
                          const double *distances);
    yk_sweep_device device; /* for a sweep that does more on a device than measure */
} yk_sweep;

/* Maps and merges each piece once. A piece's new state replaces its old one after its merge. */
yk_status yk_sweep_run(yk_points *points, const yk_sweep *sweep);

/* The same for only the pieces with this stamp. It does not count as progress of the lease. */
yk_status yk_sweep_stamped(yk_points *points, const yk_sweep *sweep, int64_t stamp);

#endif
