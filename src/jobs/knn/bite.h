/* A device's part in a search: a run of terms, as one list of neighbours per query. */
#ifndef YK_JOBS_KNN_BITE_H
#define YK_JOBS_KNN_BITE_H

#include "jobs/knn/batch.h"
#include "math/device/distances.h"
#include "yoke/task.h"

/* Term t is piece t / slices against slice t mod slices. */
typedef struct yk_knn_bite {
    const yk_knn_job *job;
    yk_knn_batch *batch;
    yk_device_effort *effort;
    int64_t slice; /* queries */
    int64_t slices;
    int64_t first_term;
    int64_t last_term; /* terms in between that have been merged are searched again */
} yk_knn_bite;

size_t yk_knn_bite_scratch(const yk_knn_job *job, const yk_knn_batch *batch);

/* Leaves the lists in `scratch`. A bad value is refused as on the CPU. */
yk_status yk_knn_bite_run(const yk_knn_bite *bite, yk_task *task, void *scratch);

/* Merges them into the batch. Thread-safe. */
void yk_knn_bite_merge(const yk_knn_bite *bite, void *scratch);

#endif
