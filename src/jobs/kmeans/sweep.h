/* A sweep visits every piece of the points, on the lanes. */
#ifndef YK_JOBS_KMEANS_SWEEP_H
#define YK_JOBS_KMEANS_SWEEP_H

#include "jobs/kmeans/centers.h"

typedef struct yk_sweep {
    const char *name;
    void *context;
    yk_merge_mode merge_mode;
    /* Those that it screens the rows against, or NULL. Their strips are the tasks' side input, and
     * they are packed again if a task gives up. */
    yk_centers *centers;
    bool reads_rows;
    bool packs;           /* the rows that are kept, even without centres */
    bool last;            /* the rows will not be needed again */
    size_t state_bytes;   /* per row of the state that it makes, if any */
    yk_progress progress; /* reported in rows, if it has a stage */
    /* Any of these but `map` may be NULL. */
    size_t (*scratch)(void *context, const yk_piece *piece);
    yk_status (*map)(void *context, yk_visit *visit);
    yk_status (*merge)(void *context, yk_visit *visit);
} yk_sweep;

/* Maps and merges each piece once. A piece's new state replaces its old one after its merge. */
yk_status yk_sweep_run(yk_points *points, const yk_sweep *sweep);

#endif
