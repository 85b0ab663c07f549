/* Policies: which ready task a free lane takes. They are pure: no locks, no clock, no I/O. */
#ifndef YK_POLICY_POLICY_H
#define YK_POLICY_POLICY_H

#include "yoke/graph.h"

#include <stdbool.h>
#include <stdint.h>

/* What a policy knows of the task at the head of a queue. */
typedef struct yk_candidate {
    uint64_t arrival; /* counts the tasks that the runtime queued before it */
    size_t bytes;     /* of the blocks routed to it */
} yk_candidate;

#define YK_PLACE_CPU 0

/* What it knows of the lane that is asking. */
typedef struct yk_lane_view {
    yk_device_kind device;
    int place; /* YK_PLACE_CPU, or its device's number from 1 */
} yk_lane_view;

typedef struct yk_policy {
    const char *name;
    /* Whether the lane should take `a` before `b`. */
    bool (*prefers)(const yk_lane_view *lane, const yk_candidate *a, const yk_candidate *b);
    /* Optional, true by default. False leaves the task for a better lane, unless nothing runs. */
    bool (*accepts)(const yk_lane_view *lane, const yk_candidate *task);
} yk_policy;

extern const yk_policy yk_policy_fcfs;

/* NULL names the default. */
yk_status yk_policy_find(const char *name, const yk_policy **policy);

#endif
