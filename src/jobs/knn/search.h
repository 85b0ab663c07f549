/* The search as `yoke plan` runs it. */
#ifndef YK_JOBS_KNN_SEARCH_H
#define YK_JOBS_KNN_SEARCH_H

#include "math/screen.h"
#include "yoke/knn.h"

/* How the base is searched. No result shows it. */
typedef enum yk_knn_route {
    YK_KNN_CHOOSE, /* by the shape, and then by a probe */
    YK_KNN_TREE,   /* wherever one is possible */
    YK_KNN_SCREEN,
    YK_KNN_SHORTCUTS /* the screen, with sketches and mirroring wherever they are possible */
} yk_knn_route;

/* What the searches of one sample share. Starts zeroed, but for the first three. */
typedef struct yk_knn_rehearsal {
    double scale;    /* the whole base's rows over the sample's */
    int64_t queries; /* of the whole; 0 if there are no more */
    yk_knn_route route;
    yk_precision precision; /* in which the last ended, and the next starts */
    bool refined;           /* the last gave a screen up, which the whole would do only once */
    int64_t spared;         /* pairs that the last had from their mirror images */
} yk_knn_rehearsal;

/* Like yk_knn_search(), but chooses its screen as it would at the start of the whole base. A coarse
 * screen wastes most on the first rows, which only a large base makes up for. */
yk_status yk_knn_search_sample(yk_runtime *runtime, const yk_dataset *base,
                               yk_knn_rehearsal *rehearsal, const yk_dataset *queries,
                               const yk_knn_options *options, const yk_match_sink *neighbors);

/* What yk_knn_search() would do on a runtime's lanes, that a sample does not show. The datasets may
 * be another runtime's. */
typedef struct yk_knn_outlook {
    int64_t packings; /* of each row of the base */
    double screened;  /* the share of the pairs */
} yk_knn_outlook;

yk_status yk_knn_foresee(yk_runtime *runtime, const yk_dataset *base, const yk_dataset *queries,
                         const yk_knn_options *options, yk_knn_outlook *outlook);

#endif
