/* One rank's search: batches of queries against the base, or against a run of its rows. */
#ifndef YK_JOBS_KNN_SEARCHER_H
#define YK_JOBS_KNN_SEARCHER_H

#include "jobs/knn/bite.h"
#include "jobs/knn/mirror.h"
#include "jobs/knn/search.h"
#include "jobs/knn/tree.h"
#include "yoke/leases.h"

typedef struct yk_knn_searcher {
    yk_knn_job job; /* its pieces are those of `all` that are being searched */
    double scale;   /* of the base that this one stands for */
    double share;   /* of the base that this rank can expect to search */
    double queries; /* that this rank can expect to search, or stands for */
    yk_pieces all;
    bool foreseen;    /* it is opened only for its outlook, and runs no task */
    bool joins;       /* see join.h */
    yk_block *joined; /* NULL if it is only foreseen */
    bool tapered;     /* they are cut ever finer towards the end */
    bool resident;    /* that share is small beside the budget */
    int64_t most;     /* queries that the budget holds as a batch */
    int64_t cheapest; /* queries in a batch, at most */

    yk_knn_route route;
    size_t tree_room;
    yk_tree tree; /* the latest */

    yk_knn_batch batch;
    int64_t met; /* pieces that the batch has met */
    bool has_scanned;
    bool sampling, misguessed; /* see guess.h */
    bool keeps_packed;         /* many tasks scan a piece, so it is packed once, ahead of them */
    bool shares_packing;       /* in the present scan */
    yk_device_effort effort;
    int64_t slice; /* queries per term */
    int64_t slices;
    yk_knn_ledger ledger;
    _Atomic int64_t spared; /* pairs that it has covered */

    bool leased;
    yk_lease *lease;       /* NULL if the rank is alone */
    double pairs_wanted;   /* of the lease */
    _Atomic int64_t pairs; /* searched so far */
} yk_knn_searcher;

/* Needs `job`, but for its pieces, `scale`, `share`, `queries`, `route`, `leased` and
 * `foreseen`. Close it even if this fails. */
yk_status yk_knn_searcher_open(yk_knn_searcher *s);
void yk_knn_searcher_close(yk_knn_searcher *s);

/* For a run of all the queries. Ask before any batch is loaded. */
yk_knn_outlook yk_knn_searcher_outlook(const yk_knn_searcher *s);

/* Narrows the search to the base's rows from `first` to `end`, at which pieces of `all` start. */
void yk_knn_searcher_narrow(yk_knn_searcher *s, int64_t first, int64_t end);

/* Drops the batch, if any, and loads another, if `count` is not 0. */
yk_status yk_knn_searcher_load(yk_knn_searcher *s, int64_t first, int64_t count);

/* Merges the rows into the batch's lists. */
yk_status yk_knn_searcher_scan(yk_knn_searcher *s);

/* The same without trees. */
yk_status yk_knn_searcher_screen(yk_knn_searcher *s);

/* For a task that has merged so many pairs. Thread-safe. */
yk_status yk_knn_searcher_advance(yk_knn_searcher *s, int64_t pairs);

/* Loads, scans and delivers `count` queries, in as many batches as it takes. */
yk_status yk_knn_searcher_run(yk_knn_searcher *s, int64_t first, int64_t count,
                              const yk_match_sink *sink);

#endif
