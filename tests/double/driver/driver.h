/* What the double's files share. One lock guards all of it. */
#ifndef YK_TESTS_DOUBLE_DRIVER_H
#define YK_TESTS_DOUBLE_DRIVER_H

#include "double/api.h"
#include "double/controls.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum {
    MAX_DEVICES = 8,
    NO_DEVICE = -1,
    MAX_THREADS = 1024,
    MAX_SHARED_BYTES = 48 * 1024
};

/* ---- Calls ---- */

/* Begins a function of the API, and holds the lock until that returns. */
#define ENTER() __attribute__((cleanup(leave), unused)) const int entered = enter(__func__)
int enter(const char *call);
void leave(const int *entered);

/* For slow work within a call. */
void unlock(void);
void lock(void);
void await_change(void);
void announce_change(void);

/* The function of the API that this thread is in. */
const char *this_call(void);

/* Prints the call and the cause, and aborts. */
__attribute__((format(printf, 1, 2))) _Noreturn void misuse(const char *format, ...);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : misuse(__VA_ARGS__))

/* Zeroed. */
void *allocate(size_t bytes);
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);

/* ---- Settings, which README.md lists ---- */

typedef struct double_settings {
    int devices;
    size_t memory;
    int capability;
    int driver, nvrtc;
    int bus;
    int mode;
    CUresult init;
    double start, link, speed;
} double_settings;

extern double_settings settings;
extern cuda_double_counts counts;

void load_settings(void);

/* ---- Faults ---- */

void plan_faults(const char *text);

/* Counts the call, and gives the error that it is to return. Misuse is looked for before this. */
CUresult fault(int device);
#define FAIL_HERE(device) FAIL_WITH(fault(device))
#define FAIL_WITH(error)                   \
    do {                                   \
        const unsigned injected = (error); \
        if (injected)                      \
            return injected;               \
    } while (0)

bool is_lost(int device);

/* Over a list of results, this makes a chain of conditions on `error`. */
#define NAME_IF_ERROR(name, value) error == (value) ? #name:

/* ---- Contexts, and what they own ---- */

/* The start of every handle. None is ever freed, so a stale one is always recognised. */
typedef struct object {
    const char *kind;
    CUcontext context; /* NULL for NVRTC's */
    bool alive;
    int pending; /* uses by work that no wait has covered */
    struct object *older;
} object;

struct CUctx_st {
    object base;
    int device;
    int retains;
    bool shaken;      /* a call has failed, so its user may be unable to wait */
    bool unreachable; /* making it current has failed, so its user may be unable to free */
    CUstream streams;
};

void *object_create(const char *kind, size_t bytes, CUcontext context);

/* Requires a live handle of that kind, and unless `context` is NULL, of that context. */
void object_check(const void *handle, const char *kind, CUcontext context);

/* Requires that no pending work uses it. */
void object_destroy(object *doomed);

/* Requires that the context owns nothing. */
void check_leaks(CUcontext context);

void require_device(int device);
CUcontext current_context(void);

/* NULL unless it is retained. */
CUcontext primary_context(int device);

#endif
