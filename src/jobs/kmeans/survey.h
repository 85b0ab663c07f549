/* What is learnt about the rows before clustering them. */
#ifndef YK_JOBS_KMEANS_SURVEY_H
#define YK_JOBS_KMEANS_SURVEY_H

#include "jobs/kmeans/points.h"

typedef struct yk_survey {
    yk_limbs limbs; /* enough for any sum of the rows to be exact */
    /* If asked for: the mean squared distance of the rows from row 0. */
    double spread;
} yk_survey;

/* Reads and checks every row, and packs those that are kept. */
yk_status yk_survey_run(yk_points *points, bool wants_spread, yk_survey *survey);

/* Writes the first distinct rows, up to `most` of them, and their number. */
yk_status yk_survey_distinct(const yk_points *points, int64_t most, double *values, int64_t *count);

#endif
