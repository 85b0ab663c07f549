/* Fits the line through each bin's median timing, by least squares of relative errors. So a slow
 * outlier is outvoted in its own bin, and counts for little if it is alone there. */
#include "model/line.h"

#include <math.h>

enum {
    HALF_LIFE = 32 /* samples, after which an unvisited bin counts half */
};

static bool is_timing(double work, double seconds)
{
    return work >= 1e-30 && work <= 1e30 && seconds >= 1e-30 && seconds <= 1e30;
}

static int held(const yk_line_bin *bin)
{
    return bin->count < YK_BIN_SAMPLES ? bin->count : YK_BIN_SAMPLES;
}

/* The lower one of an even number, since timings go wrong by being slow. */
static int median(const yk_line_bin *bin)
{
    const int count = held(bin);
    for (int i = 0; i < count; i++) {
        int faster = 0;
        for (int j = 0; j < count; j++) {
            const double order =
                (double)bin->seconds[j] * bin->work[i] - (double)bin->seconds[i] * bin->work[j];
            faster += order < 0 || (order == 0 && j < i);
        }
        if (faster == (count - 1) / 2)
            return i;
    }
    return 0;
}

static void fit(yk_line *line)
{
    struct {
        double one, x, y, xx, xy;
    } sum = {0};
    double smallest = INFINITY;
    line->largest = 0;
    for (const yk_line_bin *bin = line->bins; bin < line->bins + YK_LINE_BINS; bin++) {
        if (bin->count == 0)
            continue;
        const int at = median(bin);
        const double x = bin->work[at];
        const double y = bin->seconds[at];
        const double age = (double)(line->samples - bin->touched) / HALF_LIFE;
        const double weight = held(bin) / (1 + fmin(age * age, 1e4)) / (y * y);
        sum.one += weight;
        sum.x += weight * x;
        sum.y += weight * y;
        sum.xx += weight * x * x;
        sum.xy += weight * x * y;
        smallest = fmin(smallest, x);
        line->largest = fmax(line->largest, x);
    }
    /* Works that are much alike tell nothing about the fixed part. */
    const double spread = sum.one * sum.xx - sum.x * sum.x;
    line->fixed = 0;
    if (line->largest >= 2 * smallest && spread > 0) {
        line->slope = fmax(0, (sum.one * sum.xy - sum.x * sum.y) / spread);
        line->fixed = fmax(0, (sum.y - line->slope * sum.x) / sum.one);
    }
    if (line->fixed == 0)
        line->slope = sum.xy / sum.xx;
}

void yk_line_observe(yk_line *line, double work, double seconds)
{
    if (!is_timing(work, seconds))
        return;
    const int binade = ilogb(work);
    yk_line_bin *bin = line->bins;
    for (yk_line_bin *other = line->bins; other < line->bins + YK_LINE_BINS; other++) {
        const bool matches = other->count > 0 && other->binade == binade;
        if (matches || other->touched < bin->touched)
            bin = other;
        if (matches)
            break;
    }
    if (bin->binade != binade)
        *bin = (yk_line_bin){.binade = binade};
    bin->work[bin->count % YK_BIN_SAMPLES] = (float)work;
    bin->seconds[bin->count % YK_BIN_SAMPLES] = (float)seconds;
    bin->count = bin->count + 1 < 2 * YK_BIN_SAMPLES ? bin->count + 1 : YK_BIN_SAMPLES;
    bin->touched = ++line->samples;
    fit(line);
}

bool yk_line_is_sound(const yk_line *line)
{
    bool sound = line->samples >= 0 && line->samples < INT64_MAX / 2 && line->fixed >= 0 &&
                 line->slope >= 0 && line->largest >= 0 &&
                 isfinite(line->fixed + line->slope + line->largest);
    for (const yk_line_bin *bin = line->bins; sound && bin < line->bins + YK_LINE_BINS; bin++) {
        sound = bin->count >= 0 && bin->count < 2 * YK_BIN_SAMPLES && bin->touched >= 0 &&
                bin->touched <= line->samples;
        for (int i = 0; sound && i < held(bin); i++)
            sound = is_timing(bin->work[i], bin->seconds[i]);
    }
    return sound;
}
