/* What the checks of the distance kernels share: seeded cases, and their rows in blocks. */
#ifndef YK_MATH_DEVICE_CHECK_H
#define YK_MATH_DEVICE_CHECK_H

#include "math/device/pass.h"
#include "math/samples.h"

/* Rows of one side, the "own", against the other's. */
typedef struct yk_case {
    sample_kind kind;
    uint64_t seed;
    int64_t columns;
    int64_t rows[2];
    int64_t floats[2]; /* how many of a side's first rows are floats */
    size_t room;       /* 0 for the stream's */
    int64_t ties;      /* how many of the other side's last rows equal the first own row */
    bool tensor;       /* the job claims to be worth the maker's matrix product */
    double bad;        /* unless 0, the last value of side `seed` mod 2 */
    /* For a search: */
    yk_metric metric; /* the cosine makes a case of centres spherical */
    double p;
    int64_t k;
    bool self;    /* the other side starts with the own rows */
    bool limited; /* by a row's key; a case of centres then asks for no distances */
} yk_case;

typedef struct yk_sample {
    double *values; /* every row, as doubles; also the allocation of the frame's centre */
    yk_extent extents[2];
    yk_device_rows rows;
    yk_frame frame;
} yk_sample;

typedef struct yk_fixture {
    const yk_case *given;
    yk_stream *stream;
    yk_memory *memory;
    yk_sample sides[2];
    yk_device_effort effort;
    yk_device_caller caller;
    void *results; /* the case's `result_bytes` */
} yk_fixture;

static inline yk_row yk_fixture_row(const yk_fixture *fixture, int side, int64_t row)
{
    const int64_t columns = fixture->given->columns;
    return yk_row_of_doubles(fixture->sides[side].values + row * columns, columns);
}

typedef struct yk_check {
    const yk_case *quick; /* depth 0: they launch every kernel */
    int quick_count;
    size_t (*result_bytes)(const yk_case *given);
    /* Gives YK_EDEVICE for a wrong result. */
    yk_status (*run)(yk_fixture *fixture);
    bool squares_only; /* its metric is the Euclidean or the cosine */
} yk_check;

/* Runs the quick cases, or else a number of seeded ones that grows with the depth. */
yk_status yk_check_run(yk_stream *stream, const yk_check *check, int depth);

/* The sizes of a trial of a tile, and zeros for it to read: the rows of either side. */
typedef struct yk_trial {
    yk_pass pass;
    int64_t tiles[2];
    int64_t steps;
    yk_span zeros;
    yk_span negatives; /* a float for each row of either side */
} yk_trial;

yk_status yk_trial_open(yk_stream *stream, const yk_program *program, yk_trial *trial);

/* The values of TILE. The last needs 64 threads and under 16 KB of local memory. */
#define YK_TILE_SHAPES 2
extern const yk_shape yk_tile_shapes[YK_TILE_SHAPES];

extern const char yk_cl_math_device_shared[], yk_cl_math_device_exact[], yk_cl_math_device_pack[],
    yk_cl_math_device_tile[];

#define YK_TILE_SOURCES                                                        \
    yk_cl_math_device_shared, yk_cl_math_device_exact, yk_cl_math_device_pack, \
        yk_cl_math_device_tile

#endif
