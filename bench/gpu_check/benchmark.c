/* The benchmark's contenders, their timing and its table. Every answer is held to the CPU's. */
#include "benchmark.h"

#include "base/clock.h"
#include "base/util.h"
#include "parts.h"
#include "pytorch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_RUNS = 5,
    ENOUGH_SECONDS = 5,
    MAX_WORKS = 3,
    MAX_ENTRIES = 8
};

/* PyTorch's total may differ by this share: its float32 sums send k-means a slightly other way. */
#define PYTORCH_TOLERANCE 0.01

static const work full_works[MAX_WORKS] = {
    {.rows = 1000000, .columns = 128, .k = 1024, .rounds = 10},
    {.rows = 1000000, .columns = 128, .k = 10, .queries = 10000},
    {.rows = 200000, .columns = 768, .k = 100, .queries = 10000}};
static const work small_works[MAX_WORKS] = {{.rows = 4000, .columns = 32, .k = 16, .rounds = 2},
                                            {.rows = 4000, .columns = 32, .k = 10, .queries = 20}};

/* One contender at one work. */
typedef struct entry {
    char devices[TITLE_BYTES / 2];
    const work *job;
    const struct entry *reference; /* the CPU's */
    const part *outcome;
    answer warm;  /* of the median run */
    double first; /* seconds of the first run, from before the runtime was made */
} entry;

typedef struct race {
    entry entries[MAX_ENTRIES];
    int count;
    const entry *alone, *together, *peer; /* what the targets compare; `peer` may be NULL */
} race;

static race *races;
static pytorch *torch;

static int by_seconds(const void *a, const void *b)
{
    const double first = ((const answer *)a)->seconds, second = ((const answer *)b)->seconds;
    return (first > second) - (first < second);
}

static yk_status time_runs(entry *self, yk_runtime *runtime, const float *values, double opening)
{
    answer cold, runs[MOST_RUNS];
    YK_TRY(run_work(runtime, self->job, values, &cold));
    self->first = opening + cold.seconds;
    const uint64_t expected = self == self->reference ? cold.digest : self->reference->warm.digest;
    bool same = cold.digest == expected;
    int count = 0;
    for (double spent = 0; count < MOST_RUNS && spent < ENOUGH_SECONDS; count++) {
        YK_TRY(run_work(runtime, self->job, values, &runs[count]));
        same = same && runs[count].digest == expected;
        spent += runs[count].seconds;
    }
    qsort(runs, count, sizeof *runs, by_seconds);
    self->warm = runs[(count - 1) / 2];
    return same ? YK_OK : YK_FAIL(YK_EDEVICE, "the bytes are not the CPU's");
}

static yk_status time_yoke(entry *self, const float *values)
{
    const double started = yk_clock_seconds();
    yk_runtime *runtime;
    YK_TRY(open_runtime(self->devices, NULL, 0, &runtime));
    const yk_status status = time_runs(self, runtime, values, yk_clock_seconds() - started);
    yk_runtime_destroy(runtime);
    return status;
}

static yk_status time_peer(entry *self, const float *values)
{
    const answer *exact = &self->reference->warm;
    self->warm.rounds = exact->rounds;
    YK_TRY(time_pytorch(torch, self->job, values, &self->warm));
    if (fabs(self->warm.total - exact->total) <= PYTORCH_TOLERANCE * exact->total)
        return YK_OK;
    return YK_FAIL(YK_EFAILED, "PyTorch's squared distances total %g, and Yoke's %g",
                   self->warm.total, exact->total);
}

static yk_status time_entry(void *context)
{
    entry *self = context;
    if (self != self->reference && self->reference->outcome->state != PART_PASSED)
        return YK_FAIL(YK_EFAILED, "the CPU gave no answer to compare with");
    float *values;
    YK_TRY(generate_rows(self->job, &values));
    const yk_status status =
        strcmp(self->devices, "PyTorch") ? time_yoke(self, values) : time_peer(self, values);
    free(values);
    return status;
}

static const entry *enter(race *field, const work *job, const char *prefix, const char *devices)
{
    entry *added = &field->entries[field->count++];
    *added = (entry){.job = job, .reference = field->entries};
    snprintf(added->devices, sizeof added->devices, "%s%.100s", prefix, devices);
    added->outcome =
        add_part(NULL, time_entry, added, "Timing %s: %s", added->devices, describe_work(job).text);
    return added;
}

/* The first that was chosen, under the name by which its card is preferred if there is one. */
static const found_device *first_card(const survey *found)
{
    const found_device *first = NULL;
    for (const found_device *device = found->devices; device < found->devices + found->count;
         device++)
        if (device->chosen && (!first || !strcmp(first->card, device->name)))
            first = device;
    return first;
}

static void add_race(race *field, const work *job, const survey *found)
{
    const found_device *first = first_card(found);
    enter(field, job, "", "cpu");
    field->alone = enter(field, job, "", first->name);
    field->together = enter(field, job, "cpu,", first->name);
    if (torch->usable)
        field->peer = enter(field, job, "", "PyTorch");
    for (const found_device *device = found->devices; device < found->devices + found->count;
         device++)
        if (device->chosen && device != first && !strcmp(device->card, first->card) &&
            field->count < MAX_ENTRIES)
            enter(field, job, "", device->name);
}

void run_benchmark(const survey *found, double deadline, double patience)
{
    torch = shared_memory(sizeof *torch);
    torch->device = found->real ? "cuda" : "cpu";
    add_part(NULL, find_pytorch, torch, "Looking for PyTorch");
    run_parts(deadline, patience);
    races = shared_memory(MAX_WORKS * sizeof *races);
    const work *works = found->real ? full_works : small_works;
    for (int i = 0; i < MAX_WORKS && works[i].rows; i++)
        add_race(&races[i], &works[i], found);
    run_parts(deadline, patience);
}

static bool was_timed(const entry *one)
{
    return one && one->outcome->state == PART_PASSED;
}

static void write_entry(FILE *report, const entry *one)
{
    if (!was_timed(one))
        fprintf(report, "| %s | failed | |\n", one->devices);
    else if (one->first > 0)
        fprintf(report, "| %s%s | %.3f s | %.3f s |\n", one->devices,
                one->warm.idle ? " (the device got no task)" : "", one->warm.seconds,
                fmax(0, one->first - one->warm.seconds));
    else
        fprintf(report, "| %s | %.3f s | not timed |\n", one->devices, one->warm.seconds);
}

static void write_target(FILE *report, const entry *ours, const entry *rival)
{
    if (!was_timed(ours) || !was_timed(rival))
        return;
    const double ratio = ours->warm.seconds / rival->warm.seconds;
    fprintf(report, "\n%s takes %.2f of the time of %s (target at most 1: %s).\n", ours->devices,
            ratio, rival->devices, ratio <= 1 ? "met" : "MISSED");
}

void write_benchmark(FILE *report)
{
    if (!races)
        return;
    fprintf(report,
            "\n## Benchmark\n\nA warm run is the median of up to %d, from rows in host memory to "
            "results in host memory. "
            "Start-up is what the first run took beyond that, with kernels already on disk. "
            "The peer is float32 brute force without TF32: %s.\n",
            MOST_RUNS, *torch->about ? torch->about : "not found");
    for (const race *field = races; field < races + MAX_WORKS && field->count; field++) {
        fprintf(report, "\n### %s\n\n| On | Warm | Start-up |\n|---|---:|---:|\n",
                describe_work(field->entries->job).text);
        for (int i = 0; i < field->count; i++)
            write_entry(report, &field->entries[i]);
        write_target(report, field->alone, field->peer);
        write_target(report, field->together, field->alone);
    }
}
