/* Each stream's queue of deferred work. */
#include "work.h"

#include <math.h>

void work_use(work *piece, object *used)
{
    REQUIRE(piece->use_count < MAX_USES, "the double takes only %d pointers", MAX_USES - 1);
    piece->uses[piece->use_count++] = used;
}

CUresult work_submit(CUstream stream, work *piece, engine which, double amount)
{
    const int device = stream->base.context->device;
    const CUresult result = fault(device);
    if (result) {
        free(piece);
        return result;
    }
    for (int i = 0; i < piece->use_count; i++)
        piece->uses[i]->pending++;
    *stream->last = piece;
    stream->last = &piece->next;
    stream->end.position++;
    const double ready = fmax(stream->end.moment, piece->after.moment);
    stream->end.moment = engine_book(device, which, ready, amount);
    return CUDA_SUCCESS;
}

static void do_first(CUstream stream)
{
    work *piece = stream->first;
    stream->busy = true;
    work_reach(piece->after);
    void (*act)(work *) = is_lost(stream->base.context->device) ? piece->spoil : piece->run;
    if (act) {
        unlock();
        act(piece);
        lock();
    }
    for (int i = 0; i < piece->use_count; i++)
        piece->uses[i]->pending--;
    if (!(stream->first = piece->next))
        stream->last = &stream->first;
    free(piece);
    stream->done++;
    stream->busy = false;
    announce_change();
}

void work_reach(marker goal)
{
    while (goal.stream && goal.stream->done < goal.position) {
        if (goal.stream->busy)
            await_change();
        else
            do_first(goal.stream);
    }
}

void finish_context(CUcontext context)
{
    for (CUstream stream = context->streams; stream; stream = stream->sibling)
        work_reach(stream->end);
}
