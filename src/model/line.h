/* A linear model of time against work, learned from timings of which some are wild. */
#ifndef YK_MODEL_LINE_H
#define YK_MODEL_LINE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    YK_LINE_BINS = 8,
    YK_BIN_SAMPLES = 5,
    YK_LINE_REACH = 8 /* it is trusted up to this many times the largest work timed */
};

/* The latest timings of work within a factor of two. */
typedef struct yk_line_bin {
    int32_t binade;
    int32_t count; /* of all it has had, up to twice its size */
    int64_t touched;
    float work[YK_BIN_SAMPLES];
    float seconds[YK_BIN_SAMPLES];
} yk_line_bin;

/* Starts zeroed. */
typedef struct yk_line {
    double fixed; /* seconds; neither this nor the slope is negative */
    double slope;
    double largest; /* work */
    int64_t samples;
    yk_line_bin bins[YK_LINE_BINS];
} yk_line;

/* Timings that are not positive and finite are passed over. */
void yk_line_observe(yk_line *line, double work, double seconds);

static inline double yk_line_predict(const yk_line *line, double work)
{
    return line->fixed + line->slope * work;
}

static inline bool yk_line_covers(const yk_line *line, double work)
{
    return line->samples > 0 && work <= YK_LINE_REACH * line->largest;
}

/* Whether a line from outside this process is one that yk_line_observe() could have made. */
bool yk_line_is_sound(const yk_line *line);

#endif
