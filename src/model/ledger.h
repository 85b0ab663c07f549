/* A runtime's costings by name, and their file in the user's cache. Not thread-safe. */
#ifndef YK_MODEL_LEDGER_H
#define YK_MODEL_LEDGER_H

#include "model/costing.h"

#include <stddef.h>

/* Starts zeroed. */
typedef struct yk_ledger {
    struct yk_ledger_entry *entries; /* the most recently wanted first */
    bool loaded;
} yk_ledger;

/* The costing of `what` on `device`, which is made if it is new and lasts as long as the ledger.
 * `detail` may be NULL. Gives NULL if there is no memory. */
yk_costing *yk_ledger_find(yk_ledger *ledger, const char *device, const char *what,
                           const char *detail);

/* Reads what earlier runs stored, into a ledger of its own. Whatever is damaged is left out. */
yk_ledger yk_ledger_load(void);

/* Takes over those entries of a loaded ledger for which this one has no timing, and frees it. */
void yk_ledger_absorb(yk_ledger *ledger, yk_ledger *stored);

/* Stores a ledger that has absorbed the stored one, and frees any. */
void yk_ledger_close(yk_ledger *ledger);

#endif
