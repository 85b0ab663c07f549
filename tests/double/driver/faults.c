/* Makes the calls fail that CUDA_DOUBLE_FAIL names. */
#include "driver.h"

typedef struct fault_plan {
    const char *call; /* NULL for any */
    int device;       /* NO_DEVICE for any */
    int64_t at;       /* from 1; 0 only counts */
    bool onwards;
    CUresult error;
} fault_plan;

static fault_plan plan;
static bool lost[MAX_DEVICES];

static const char *find_call(const char *name)
{
#define NAME(result, name, ...) #name,
    static const char *const calls[] = {DOUBLE_FUNCTIONS(NAME)};
    const size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (!strncmp(calls[i], name, length) && (!calls[i][length] || calls[i][length] == '_'))
            return calls[i];
    misuse("CUDA_DOUBLE_FAIL names %s, which the double does not have", name);
}

static CUresult find_error(const char *kind)
{
    if (!strcmp(kind, "memory"))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (!strcmp(kind, "lost"))
        return CUDA_ERROR_LAUNCH_FAILED;
    REQUIRE(!strcmp(kind, "error"), "CUDA_DOUBLE_FAIL's kind is error, memory or lost, not %s",
            kind);
    return CUDA_ERROR_UNKNOWN;
}

static int64_t whole_number(const char *text, const char *suffix)
{
    char *end;
    const int64_t value = strtoll(text, &end, 10);
    REQUIRE(end != text && value >= 0 && (!*end || !strcmp(end, suffix)),
            "CUDA_DOUBLE_FAIL has %s in place of a number", text);
    return value;
}

static void set_field(const char *key, const char *value)
{
    if (!strcmp(key, "call")) {
        plan.call = strcmp(value, "any") ? find_call(value) : NULL;
    } else if (!strcmp(key, "device")) {
        plan.device = (int)whole_number(value, "");
    } else if (!strcmp(key, "at")) {
        plan.at = whole_number(value, "+");
        plan.onwards = strchr(value, '+');
    } else {
        REQUIRE(!strcmp(key, "kind"), "CUDA_DOUBLE_FAIL has no field %s", key);
        plan.error = find_error(value);
    }
}

void plan_faults(const char *text)
{
    memset(lost, 0, sizeof lost);
    plan = (fault_plan){.device = NO_DEVICE, .at = text && *text, .error = CUDA_ERROR_UNKNOWN};
    if (!plan.at)
        return;
    char *fields = text_of("%s", text);
    for (char *rest = fields, *value; (value = strsep(&rest, ","));) {
        const char *key = strsep(&value, "=");
        set_field(key, value ? value : "");
    }
    free(fields);
}

bool is_lost(int device)
{
    return device != NO_DEVICE && lost[device];
}

static bool is_due(int device)
{
    if ((plan.call && strcmp(plan.call, this_call()) != 0) ||
        (plan.device != NO_DEVICE && plan.device != device))
        return false;
    counts.calls++;
    return plan.at && (plan.onwards ? counts.calls >= plan.at : counts.calls == plan.at);
}

CUresult fault(int device)
{
    if (!is_due(device) || is_lost(device))
        return is_lost(device) ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
    counts.faults++;
    if (device == NO_DEVICE)
        return plan.error;
    lost[device] = plan.error == CUDA_ERROR_LAUNCH_FAILED;
    /* A full device is still sound, so it excuses nothing. */
    const bool full = plan.error == CUDA_ERROR_OUT_OF_MEMORY && strstr(this_call(), "Alloc");
    if (primary_context(device) && !full)
        primary_context(device)->shaken = true;
    return plan.error;
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
    *name = DOUBLE_RESULTS(NAME_IF_ERROR) NULL;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
