/* Seeded k-NN problems, and their answers by brute force on the float64 reference. */
#ifndef YK_TESTS_KNN_PROBLEM_H
#define YK_TESTS_KNN_PROBLEM_H

#include "jobs/fixture.h"

#include "jobs/knn/search.h"

typedef struct problem {
    yk_row base;
    yk_row queries;
    int64_t rows;
    int64_t query_count;
    bool self;
    yk_knn_options options;
    yk_knn_route route;
} problem;

problem random_problem(int number, dice *d);

/* One of few columns, for which a tree is used whether or not it pays. */
problem tree_problem(int number, dice *d);

/* A self-search that mirrors whether or not it pays. */
problem mirror_problem(int number, dice *d);
void free_problem(problem *p);

results brute_force(const problem *p);

/* Free the results even if this fails. */
yk_status search_on(yk_runtime *runtime, const problem *p, int64_t block_rows, results *found);

/* `number` names the case in a failure. */
void assert_finds_all(const problem *p, const results *found, const results *expected, int number);

#endif
