/* Parts of the check. Each runs in a process of its own, so a crash or a hang costs only that part,
 * and the parent never loads a driver. */
#ifndef YK_BENCH_GPU_CHECK_PARTS_H
#define YK_BENCH_GPU_CHECK_PARTS_H

#include "yoke/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum {
    TITLE_BYTES = 256,
    LOG_BYTES = 4096
};

typedef enum part_state {
    PART_WAITING,
    PART_RUNNING,
    PART_PASSED,
    PART_FAILED
} part_state;

typedef struct part {
    char title[TITLE_BYTES];
    const char *card; /* parts run at once only if both have one, and they differ */
    yk_status (*run)(void *context);
    void *context; /* from shared_memory(), if `run` leaves results in it */

    part_state state;
    double seconds;
    char log[LOG_BYTES]; /* the end of what it printed, and why it failed */

    pid_t process;
    int output;
    double started;
} part;

/* Zeroed, and seen by the parts that start later. It is never freed. */
void *shared_memory(size_t bytes);

/* Adds a part to those that run_parts() will start, in order. */
__attribute__((format(printf, 4, 5))) part *add_part(const char *card, yk_status (*run)(void *),
                                                     void *context, const char *title, ...);

/* Runs the waiting parts. One fails after `patience` seconds, and all that are left at `deadline`,
 * by yk_clock_seconds(). */
void run_parts(double deadline, double patience);

/* NULL past the last. */
const part *part_at(int index);

#endif
