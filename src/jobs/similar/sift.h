/* Finds, among one visitor's sums, the few that can enter a list, and offers them. */
#ifndef YK_JOBS_SIMILAR_SIFT_H
#define YK_JOBS_SIMILAR_SIFT_H

#include "jobs/similar/meeting.h"
#include "math/kernels.h"

typedef struct yk_sifter {
    const yk_meeting *meeting;
    const yk_kernels *kernels;
    yk_sieve sieve;
    int64_t visitor;
} yk_sifter;

/* The sieve's `sums` is set already. This clears the sums, as yk_sift() does. */
void yk_sifter_open(yk_sifter *sifter, const yk_meeting *meeting);

/* Sifts every sum before the place `cut`, which is a multiple of YK_CHUNK. Of the others, only
 * those at `places` are set. These may come in any order, and repeat. */
void yk_sift(yk_sifter *sifter, int64_t visitor, int64_t cut, const uint16_t *places,
             int64_t count);

#endif
