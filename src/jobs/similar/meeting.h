/* One task: some rows of a band, the *visitors*, meet every row of another or the same, the
 * *hosts*. What each side gains is kept in the task's scratch, and added to its band by the merge.
 */
#ifndef YK_JOBS_SIMILAR_MEETING_H
#define YK_JOBS_SIMILAR_MEETING_H

#include "jobs/similar/job.h"

typedef struct yk_party {
    yk_band *band;
    int64_t first, rows; /* within the band */
    const yk_tile *tile;
    const yk_profile *profiles;
    yk_lists lists; /* of these rows */
} yk_party;

typedef struct yk_meeting {
    const yk_rule *rule;
    yk_party visitors, hosts;
    bool mutual; /* the hosts keep matches too, so that the pair is not met again */
    double slack;
    void *host_floors; /* by place, as a sieve takes them */
} yk_meeting;

/* Takes the arrays of a meeting whose rule, bands, rows and `mutual` are set. */
void yk_meeting_lay_out(yk_meeting *meeting, int64_t k, yk_arena *arena);

/* Starts from what the bands know by now. The task's inputs are the two tiles. */
void yk_meeting_open(yk_meeting *meeting, const yk_task *task);

void yk_meeting_merge(const yk_meeting *meeting);

/* The floor of a list that will be offered no row before `next`, which then loses every tie. */
static inline double yk_meeting_floor(const yk_meeting *meeting, const yk_lists *lists, int64_t row,
                                      int64_t next)
{
    const yk_match bar = lists->bars[row];
    return yk_floor(meeting->rule, bar.score, bar.row < next, meeting->slack);
}

/* Scores one visitor's pairs with the hosts at up to YK_MOST_FOUND places, and offers them to both
 * sides. `visitor` counts from the first of the meeting, and none before `next` is still to come.
 */
void yk_meeting_offer(const yk_meeting *meeting, int64_t visitor, int64_t next,
                      const int32_t *places, const double *sums, int count);

/* scan.c and windows.c: each holds the meeting at the start of the task's scratch. They give the
 * bytes of that scratch for one that is set as above. */
size_t yk_scan_scratch(const yk_meeting *meeting, int64_t k);
yk_status yk_scan_run(const yk_meeting *meeting, int64_t k, yk_task *task);
size_t yk_windows_scratch(const yk_meeting *meeting, int64_t k);
yk_status yk_windows_run(const yk_meeting *meeting, int64_t k, yk_task *task);

#endif
