/* Asynchronous work, none of which is done until a wait needs it. */
#ifndef YK_TESTS_DOUBLE_WORK_H
#define YK_TESTS_DOUBLE_WORK_H

#include "engines.h"

enum {
    MAX_USES = 64
};

/* A point in a stream. */
typedef struct marker {
    CUstream stream;
    int64_t position; /* the pieces of work before it */
    double moment;    /* when a card would reach it */
} marker;

/* The start of a piece of work, which comes from allocate(). Its functions run without the lock. */
typedef struct work {
    void (*run)(struct work *self);
    void (*spoil)(struct work *self); /* optional; in place of `run` on a lost device */
    marker after;
    object *uses[MAX_USES];
    int use_count;
    struct work *next;
} work;

struct CUstream_st {
    object base;
    CUstream sibling; /* in its context's list */
    marker end;
    int64_t done;
    bool busy; /* a thread is doing `first` */
    work *first, **last;
};

/* Requires a stream of the current context, and gives that context. */
CUcontext check_stream(CUstream stream);

void work_use(work *piece, object *used);

/* Takes the piece, even if the call is to fail. */
CUresult work_submit(CUstream stream, work *piece, engine which, double amount);

/* These do the work that comes before, and let go of the lock meanwhile. */
void work_reach(marker goal);
void finish_context(CUcontext context);

#endif
