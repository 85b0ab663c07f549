/* A sum whose tasks may give up because their screen is too coarse. The rest of that round is
 * skipped, and the terms that are left get another, in a finer precision. */
#ifndef YK_JOBS_ROUNDS_H
#define YK_JOBS_ROUNDS_H

#include "yoke/sum.h"

/* Goes to the next precision, and gives the side input that goes with it. */
typedef yk_status yk_refiner(void *context, yk_block **side);

/* Merges each of the first round's terms once. The sum has no `advance`, and its functions use
 * those below in place of yk_task_scratch() and yk_task_index(). A device part must have its own
 * `describe`. A bite's terms ascend, with gaps where terms have been merged already. */
yk_status yk_rounds_run(yk_runtime *runtime, const yk_sum *sum, yk_refiner *refine);

void *yk_rounds_scratch(const yk_task *task);
int64_t yk_rounds_term(const yk_task *task);

/* For `map`: the task has no result. */
void yk_rounds_give_up(const yk_task *task);

#endif
