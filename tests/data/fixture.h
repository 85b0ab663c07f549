/* Budgets, and blocks whose every byte is their position. */
#ifndef YK_TESTS_DATA_FIXTURE_H
#define YK_TESTS_DATA_FIXTURE_H

#include "testing.h"

#include "data/budget.h"

#include <stdatomic.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* Counted by the loaders, and zeroed by open_budget(). */
extern atomic_int loads;
extern atomic_int mappings; /* now in place */

yk_memory *open_budget(size_t limit);

/* Asserts that nothing is still claimed. */
void close_budget(yk_memory *memory);

yk_status read_position(void *context, const yk_block_info *info, void *data);

/* All three are unpinned. */
yk_block *made_block(yk_memory *memory, int64_t position, size_t bytes);
yk_block *lazy_block(yk_memory *memory, int64_t position, size_t bytes);
yk_block *mapped_block(yk_memory *memory, int64_t position, size_t bytes);

/* Pins the block for a moment. Safe on any thread. */
bool is_intact(yk_block *block);

void release_all(yk_block **blocks, int count);

#endif
