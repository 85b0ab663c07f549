/* Handles: whose they are, and whether they are alive. */
#include "work.h"

static object *newest;

void *object_create(const char *kind, size_t bytes, CUcontext context)
{
    object *made = allocate(bytes);
    *made = (object){.kind = kind, .context = context, .alive = true, .older = newest};
    counts.live++;
    return newest = made;
}

void object_check(const void *handle, const char *kind, CUcontext context)
{
    const object *given = handle;
    REQUIRE(given, "the %s is null", kind);
    REQUIRE(!strcmp(given->kind, kind), "a handle to %s is in place of the %s", given->kind, kind);
    REQUIRE(given->alive, "the %s has been released", kind);
    REQUIRE(!context || given->context == context,
            "the %s belongs to device %d's context, and device %d's is current", kind,
            given->context->device, context->device);
}

void object_destroy(object *doomed)
{
    if (doomed->pending && doomed->context->shaken)
        finish_context(doomed->context);
    REQUIRE(!doomed->pending, "the %s is used by work that has not been waited for", doomed->kind);
    doomed->alive = false;
    counts.live--;
}

void check_leaks(CUcontext context)
{
    for (object *owned = newest; owned != &context->base; owned = owned->older) {
        if (!owned->alive || owned->context != context)
            continue;
        REQUIRE(context->unreachable, "device %d's context leaks its %s", context->device,
                owned->kind);
        object_destroy(owned);
    }
}
