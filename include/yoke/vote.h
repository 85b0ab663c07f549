/* Predictions from the targets of each query's nearest neighbours. */
#ifndef YOKE_VOTE_H
#define YOKE_VOTE_H

#include "yoke/knn.h"

/* The predictions for `rows` consecutive queries. */
typedef struct yk_predictions {
    int64_t first_row;
    int64_t rows;
    const char *const *labels; /* from yk_knn_classify(); otherwise NULL */
    const double *values;      /* from yk_knn_regress(); otherwise NULL */
} yk_predictions;

/* Called as a yk_match_sink is, with half of its room. */
typedef struct yk_prediction_sink {
    yk_status (*write)(void *context, const yk_predictions *predictions);
    void *context;
} yk_prediction_sink;

/* How the predictions compare with the queries' own targets. */
typedef struct yk_score {
    int64_t rows;    /* the queries that have a target; if none, the rest means nothing */
    int64_t correct; /* classes: labels that spell one number, as 1 and 1.0 do, agree */
    double rmse;     /* regression: the root of the mean squared error */
    double r2;       /* regression: the share of the variance explained; NaN if there is none */
} yk_score;

/* Gives each query the commonest label among its k nearest rows of `train`, which must have a text
 * target. A tie goes to the class with the nearest member. `sink` and `score` may be NULL. */
YK_API yk_status yk_knn_classify(yk_runtime *runtime, const yk_dataset *train,
                                 const yk_dataset *queries, const yk_knn_options *options,
                                 const yk_prediction_sink *sink, yk_score *score);

/* Gives each query the mean of its neighbours' targets, summed nearest first. Targets must have
 * been opened with `numeric_target`. `sink` and `score` may be NULL. */
YK_API yk_status yk_knn_regress(yk_runtime *runtime, const yk_dataset *train,
                                const yk_dataset *queries, const yk_knn_options *options,
                                const yk_prediction_sink *sink, yk_score *score);

#endif
