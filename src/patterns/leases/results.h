/* The leader's results in one round: their way to `absorb`, in order if asked, and to the journal.
 */
#ifndef YK_PATTERNS_LEASES_RESULTS_H
#define YK_PATTERNS_LEASES_RESULTS_H

#include "patterns/leases/scribe.h"
#include "policy/lessor.h"
#include "yoke/checkpoint.h"
#include "yoke/leases.h"

/* What a rank hands in at once. Its bundles are not pinned, so that they may spill while it waits.
 */
typedef struct yk_result {
    yk_units *runs;
    int64_t run_count;
    yk_block **bundles;
    int64_t bundle_count;
} yk_result;

yk_status yk_result_add_run(yk_result *result, yk_units run);
yk_status yk_result_add_bundle(yk_result *result, yk_block *bundle); /* retains it */
void yk_result_clear(yk_result *result);

typedef struct yk_results {
    yk_memory *memory;
    yk_cluster *cluster; /* or NULL */
    yk_journal *parent;
    yk_journal *own;   /* keeps `absorbed` */
    uint8_t *restored; /* what that was at the last save, until its round comes */
    int64_t restored_count;
    int64_t restored_rows; /* in each of those units; 0 if it is not known */

    /* The present round, if `absorbed` is set. */
    const yk_leased_round *round;
    yk_journal *log;
    bool log_has_cut;
    yk_scribe *scribe;   /* on a cluster, if it is ordered; drain it before a save */
    uint8_t *absorbed;   /* by unit; also those that the round leaves out */
    yk_result **waiting; /* by first unit, if it is ordered */
    int64_t next;
} yk_results;

/* The last two may be NULL. Close them even if this fails. */
yk_status yk_results_open(yk_results *results, yk_memory *memory, yk_cluster *cluster,
                          yk_journal *parent);
/* After the last round, so that later saves keep no units of it. */
yk_status yk_results_finish(const yk_results *results);
void yk_results_close(yk_results *results);

/* Tells the lessor what the checkpoint has of the round, and absorbs that if it is logged. */
yk_status yk_results_begin(yk_results *results, const yk_leased_round *round, yk_lessor *lessor);

/* Takes an accepted result, and leaves it empty. */
yk_status yk_results_take(yk_results *results, yk_result *result);

/* Ends the round with its status, which it gives back. */
yk_status yk_results_end(yk_results *results, yk_status status);

#endif
