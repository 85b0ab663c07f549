/* Asks a device for the nearest centres of a bite's rows. */
#include "jobs/kmeans/device/bite.h"

#include <stdlib.h>

typedef struct asker {
    const yk_task *task;
    yk_nearest_call call; /* as it was given */
} asker;

static yk_status check(void *context)
{
    return yk_task_check(((const asker *)context)->task);
}

static yk_status visit(void *context, const yk_nearest_window *window)
{
    const yk_nearest_call *call = &((const asker *)context)->call;
    return call->visit(call->caller.context, window);
}

yk_status yk_bite_nearest(const yk_bite *bite, int first, int count, yk_nearest_call call)
{
    yk_visit *const *visits = bite->visits + first;
    yk_extent *extents = yk_calloc((size_t)count, sizeof *extents);
    if (!extents)
        return YK_ENOMEM;
    for (int i = 0; i < count; i++)
        extents[i] = yk_piece_extent(visits[i]->piece);
    const yk_extent centers = yk_extent_of(bite->centers);
    asker own = {.task = visits[0]->task, .call = call};
    call.caller =
        (yk_device_caller){.context = &own, .check = check, .effort = &bite->points->effort};
    call.visit = call.visit ? visit : NULL;
    call.frame = &bite->points->frame;
    call.rows = (yk_device_rows){extents, count};
    call.centers = (yk_device_rows){&centers, 1};
    const yk_status status = yk_device_nearest(bite->stream, &call);
    free(extents);
    for (int i = 0; status == YK_EINPUT && i < count; i++)
        YK_TRY(yk_piece_check(bite->points->dataset, visits[i]->piece));
    return status;
}
