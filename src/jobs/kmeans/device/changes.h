/* Sums, on a device with float64, what the rows that moved change in their clusters' sums. */
#ifndef YK_JOBS_KMEANS_DEVICE_CHANGES_H
#define YK_JOBS_KMEANS_DEVICE_CHANGES_H

#include "base/arena.h"
#include "math/device/distances.h"

/* The most that may be added, over all windows. */
#define YK_CHANGES_MOST_ROWS (1 << 29)

typedef struct yk_change {
    int32_t cluster;
    int32_t growth; /* in rows */
} yk_change;

/* Set the first three fields. */
typedef struct yk_changes {
    int64_t k;
    int64_t columns;
    const yk_limbs *limbs;

    /* On the host, once they are read: */
    int64_t moved; /* rows */
    int64_t count; /* of the clusters that a row joined or left */
    yk_change *clusters;
    double *sums; /* count × limbs × columns */

    struct {
        yk_span rounders, slot_of, heads, sums, counters;
    } device;
} yk_changes;

/* A variant that sums changes lists this. */
extern const yk_program yk_changes_program;

/* Gives `clusters` and `sums` their room on the host. */
void yk_changes_lay_out(yk_changes *changes, yk_arena *arena);

/* What they take of a stream's room once they are open, and the most that adding a window takes
 * beside that: so much, and so much more per row. */
size_t yk_changes_room(const yk_changes *changes);
size_t yk_changes_window_room(const yk_changes *changes);
size_t yk_changes_row_room(const yk_changes *changes);

yk_status yk_changes_open(yk_stream *stream, yk_changes *changes);

/* Adds a window's moves. `before` holds its rows' earlier labels, or -1 for a row that had none. */
yk_status yk_changes_add(yk_stream *stream, const yk_changes *changes,
                         const yk_nearest_window *window, yk_span before);

/* Brings them to the host, by the end of the stream's next wait. */
yk_status yk_changes_read(yk_stream *stream, yk_changes *changes);

/* The program's `check`. */
yk_status yk_changes_check(yk_stream *stream, int depth);

#endif
