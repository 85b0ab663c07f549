/* What is learnt about the rows before clustering them. */
#ifndef YK_JOBS_KMEANS_SURVEY_H
#define YK_JOBS_KMEANS_SURVEY_H

#include "jobs/kmeans/station.h"

typedef struct yk_survey {
    yk_limbs limbs; /* enough for any sum of the rows to be exact */
    /* If the variance is wanted: the first row, and the mean squared distance of the rows from it.
     * As in scikit-learn, weights have no part in them. */
    double *origin;
    double spread;
    double variance; /* the columns' mean, once it is known */
} yk_survey;

/* Reads and checks every row, and packs those that the CPU keeps. Close the survey even if this
 * fails. */
yk_status yk_survey_run(yk_station *station, bool wants_variance, yk_survey *survey);

/* Also safe on a zeroed survey. */
void yk_survey_close(const yk_points *points, yk_survey *survey);

/* Sets `variance`, if it is wanted and not yet known, from sums that hold every row. */
yk_status yk_survey_complete(yk_survey *survey, const yk_cluster_sums *sums);

/* Counts the distinct rows that have a weight, up to `most`. It uses room for so many at `values`,
 * and if there are fewer, leaves them there in order. */
yk_status yk_survey_distinct(const yk_points *points, int64_t most, double *values, int64_t *count);

#endif
