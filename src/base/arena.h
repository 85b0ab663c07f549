/* Cuts one allocation into arrays. Running the same code on an arena without memory sizes it. */
#ifndef YK_BASE_ARENA_H
#define YK_BASE_ARENA_H

#include "base/util.h"

#include <stdbool.h>

typedef struct yk_arena {
    char *memory; /* NULL while sizing */
    size_t used;  /* SIZE_MAX after an overflow */
} yk_arena;

/* The next array, aligned to 64 bytes. */
static inline void *yk_arena_take(yk_arena *arena, int64_t count, size_t size)
{
    void *array = arena->memory ? arena->memory + arena->used : NULL;
    const size_t bytes = yk_size_mul((size_t)count, size);
    const bool fits = bytes < SIZE_MAX / 4 && arena->used < SIZE_MAX / 4;
    arena->used = fits ? arena->used + (bytes + 63) / 64 * 64 : SIZE_MAX;
    return array;
}

/* Gives an arena that has been sized its memory, from yk_calloc(), and starts it again. */
static inline bool yk_arena_allocate(yk_arena *arena)
{
    *arena = (yk_arena){.memory = yk_calloc(1, arena->used)};
    return arena->memory != NULL;
}

/* Points `array` at the arena's next `count` elements. */
#define YK_TAKE(arena, array, count) ((array) = yk_arena_take(arena, count, sizeof *(array)))

#endif
