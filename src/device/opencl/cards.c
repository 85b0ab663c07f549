/* Lists and describes the devices of OpenCL's platforms. */
#include "base/setting.h"
#include "base/util.h"
#include "device/card.h"
#include "device/opencl/opencl.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PLATFORM_DEVICES = 256 /* the most that are listed of one */
};

/* An answer that the driver refuses is left as it was. */
static bool ask(const yk_opencl_card *device, unsigned what, void *answer, size_t size)
{
    return !device->platform.cl.clGetDeviceInfo(device->id, what, size, answer, NULL);
}

static unsigned ask_32(const yk_opencl_card *device, unsigned what)
{
    unsigned answer = 0;
    return ask(device, what, &answer, sizeof answer) ? answer : 0;
}

static uint64_t ask_64(const yk_opencl_card *device, unsigned what)
{
    uint64_t answer = 0;
    return ask(device, what, &answer, sizeof answer) ? answer : 0;
}

/* NULL if there is none; free() it. */
static char *ask_text(const yk_opencl_card *device, unsigned what)
{
    size_t size = 0;
    if (device->platform.cl.clGetDeviceInfo(device->id, what, 0, NULL, &size))
        return NULL;
    char *text = yk_calloc(size + 1, 1);
    if (text)
        ask(device, what, text, size);
    return text;
}

typedef struct words {
    char text[YK_CARD_TEXT / 2];
} words;

static words ask_words(const yk_opencl_card *device, unsigned what)
{
    words answer;
    char *text = ask_text(device, what);
    snprintf(answer.text, sizeof answer.text, "%s", text ? text + strspn(text, " ") : "");
    free(text);
    return answer;
}

static bool has_extension(const yk_opencl_card *device, const char *name)
{
    char *list = ask_text(device, YK_CL_DEVICE_EXTENSIONS);
    bool found = false;
    for (char *rest = list; rest && !found;)
        found = !strcmp(strsep(&rest, " "), name);
    free(list);
    return found;
}

static words platform_name(const yk_opencl_platform *platform)
{
    char name[4 * YK_CARD_TEXT] = "";
    platform->cl.clGetPlatformInfo(platform->id, YK_CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    words answer;
    snprintf(answer.text, sizeof answer.text, "%.*s", (int)sizeof answer.text - 1,
             *name ? name : "unnamed platform");
    return answer;
}

/* Of "OpenCL 1.1 Mesa" or "OpenCL C 3.0". */
static bool is_at_least_1_2(const char *version)
{
    char *end;
    const long major = strtol(version + strcspn(version, "0123456789"), &end, 10);
    return major > 1 || (major == 1 && *end == '.' && strtol(end + 1, NULL, 10) >= 2);
}

static void find_problem(const yk_opencl_card *device, yk_card *card)
{
    const words version = ask_words(device, YK_CL_DEVICE_VERSION);
    const words language = ask_words(device, YK_CL_DEVICE_OPENCL_C_VERSION);
    const unsigned alignment = ask_32(device, YK_CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    if (!ask_32(device, YK_CL_DEVICE_AVAILABLE))
        yk_card_refuse(
            card, "its driver says that it is not available; see whether another program holds it");
    else if (!is_at_least_1_2(version.text))
        yk_card_refuse(card, "it has %s, and Yoke needs 1.2; install a newer driver", version.text);
    else if (!ask_32(device, YK_CL_DEVICE_COMPILER_AVAILABLE))
        yk_card_refuse(card, "its driver has no compiler; install the maker's full OpenCL driver");
    else if (!is_at_least_1_2(language.text))
        yk_card_refuse(card, "it compiles %s, and Yoke needs 1.2; install a newer driver",
                       language.text);
    else if (!ask_32(device, YK_CL_DEVICE_ENDIAN_LITTLE))
        yk_card_refuse(card, "it is big-endian, and Yoke needs little-endian; use another device");
    else if (!strcmp(ask_words(device, YK_CL_DEVICE_PROFILE).text, "EMBEDDED_PROFILE") &&
             !has_extension(device, "cles_khr_int64"))
        yk_card_refuse(card, "it has no 64-bit integers; install a driver with the full profile");
    else if (alignment > YK_SPAN_ALIGNMENT)
        yk_card_refuse(card, "it aligns buffers to %u bytes, and Yoke to %d; use another device",
                       alignment, YK_SPAN_ALIGNMENT);
}

/* AMD's driver leaves out the domain, so the address counts only if just one of amdgpu's cards fits
 * it. Otherwise a power cap could land on another card. */
static void find_amd_place(const yk_opencl_card *device, yk_card *card)
{
    yk_cl_topology at = {0};
    if (!ask(device, YK_CL_DEVICE_TOPOLOGY_AMD, &at, sizeof at) || at.type != 1)
        return;
    const char *root = yk_setting("YOKE_SYSROOT");
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/sys/bus/pci/drivers/amdgpu/*:%02x:%02x.%x",
             root ? root : "", at.bus, at.device, at.function);
    glob_t found;
    if (!glob(pattern, GLOB_NOSORT, NULL, &found) && found.gl_pathc == 1)
        snprintf(card->place, sizeof card->place, "%s", strrchr(found.gl_pathv[0], '/') + 1);
    globfree(&found);
}

static void find_place(const yk_opencl_card *device, yk_card *card)
{
    if (has_extension(device, "cl_khr_device_uuid"))
        ask(device, YK_CL_DEVICE_UUID_KHR, card->uuid, sizeof card->uuid);
    yk_cl_pci_address at;
    unsigned slot;
    if (has_extension(device, "cl_khr_pci_bus_info") &&
        ask(device, YK_CL_DEVICE_PCI_BUS_INFO_KHR, &at, sizeof at))
        yk_card_place(card, at.domain, at.bus, at.device, at.function);
    else if (has_extension(device, "cl_nv_device_attribute_query") &&
             ask(device, YK_CL_DEVICE_PCI_BUS_ID_NV, &at.bus, sizeof at.bus) &&
             ask(device, YK_CL_DEVICE_PCI_SLOT_ID_NV, &slot, sizeof slot))
        yk_card_place(card, ask_32(device, YK_CL_DEVICE_PCI_DOMAIN_ID_NV), at.bus, slot >> 3,
                      slot & 7);
    else if (has_extension(device, "cl_amd_device_attribute_query"))
        find_amd_place(device, card);
}

/* Groups have one dimension, whose limit may be below the group's. */
static int group_threads(const yk_opencl_card *device)
{
    size_t group = 0, axes[16] = {0};
    ask(device, YK_CL_DEVICE_MAX_WORK_GROUP_SIZE, &group, sizeof group);
    ask(device, YK_CL_DEVICE_MAX_WORK_ITEM_SIZES, axes, sizeof axes);
    return (int)yk_min(yk_min(group, axes[0]), INT32_MAX);
}

/* With the names and types of arguments, a driver for CPUs is of more use in debugging. */
static void choose_options(const yk_opencl_card *device, yk_card *card)
{
    const uint64_t floats = ask_64(device, YK_CL_DEVICE_SINGLE_FP_CONFIG);
    const bool rounds = floats & YK_CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    snprintf(card->options, sizeof card->options, "-cl-std=CL1.2 -w%s%s%s",
             rounds ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
             floats & YK_CL_FP_DENORM ? "" : " -D YK_FLUSHES",
             card->info.gpu ? "" : " -cl-kernel-arg-info");
}

static bool is_remote(const yk_opencl_platform *platform)
{
    return !strcmp(platform_name(platform).text, "Yoke");
}

/* Another machine's PCI address means nothing here, and its memory is not this host's. A program
 * that is built from source can be moved to another model. */
static void describe_remote(yk_opencl_card *device, yk_card *card)
{
    char *server = ask_text(device, YK_CL_DEVICE_SERVER_YOKE);
    if (server && strchr(server, ':')) {
        memset(card->uuid, 0, sizeof card->uuid);
        for (size_t i = 0; server[i]; i++) {
            unsigned char *byte = &card->uuid[i % sizeof card->uuid];
            *byte = (unsigned char)(*byte * 131 + server[i]);
        }
        card->place[0] = '\0';
        card->integrated = false;
        device->caches_builds = true;
        snprintf(card->driver, sizeof card->driver, "Yoke at %s", server);
    }
    free(server);
}

static void describe(yk_opencl_card *device, yk_card *card)
{
    const words platform = platform_name(&device->platform);
    snprintf(card->model, sizeof card->model, "%s", ask_words(device, YK_CL_DEVICE_NAME).text);
    snprintf(card->driver, sizeof card->driver, "%s %s", platform.text,
             ask_words(device, YK_CL_DRIVER_VERSION).text);
    snprintf(card->compiler, sizeof card->compiler, "%s",
             ask_words(device, YK_CL_DEVICE_VERSION).text);

    /* Emulators claim every type. */
    const uint64_t type = ask_64(device, YK_CL_DEVICE_TYPE);
    card->info.gpu = type & YK_CL_DEVICE_TYPE_GPU && !(type & YK_CL_DEVICE_TYPE_CPU);
    card->info.float64 = has_extension(device, "cl_khr_fp64");
    card->info.units = (int)ask_32(device, YK_CL_DEVICE_MAX_COMPUTE_UNITS);
    card->info.memory = ask_64(device, YK_CL_DEVICE_GLOBAL_MEM_SIZE);
    card->integrated = ask_32(device, YK_CL_DEVICE_HOST_UNIFIED_MEMORY);
    card->group_threads = group_threads(device);
    card->group_bytes = ask_64(device, YK_CL_DEVICE_LOCAL_MEM_SIZE);
    card->span_bytes = ask_64(device, YK_CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    device->caches_builds = !strcmp(platform.text, "Portable Computing Language");
    device->tells_free = has_extension(device, "cl_amd_device_attribute_query");
    if (!strcmp(platform.text, "Oclgrind"))
        card->backend = &yk_backend_opencl_serial;
    choose_options(device, card);
    find_place(device, card);
    if (is_remote(&device->platform))
        describe_remote(device, card);
    find_problem(device, card);
}

typedef struct roll {
    yk_cl_device ids[PLATFORM_DEVICES];
    int count;
    int code;
} roll;

static void call_roll(const yk_opencl_platform *platform, roll *devices)
{
    unsigned count = 0;
    devices->code = platform->cl.clGetDeviceIDs(platform->id, YK_CL_DEVICE_TYPE_ALL,
                                                PLATFORM_DEVICES, devices->ids, &count);
    devices->count = devices->code ? 0 : (int)yk_min(count, PLATFORM_DEVICES);
}

/* A platform without a device gets a line too, so that nobody wonders where it went. */
static void describe_empty(const yk_opencl_platform *platform, int code, yk_card *card)
{
    snprintf(card->model, sizeof card->model, "no device");
    snprintf(card->driver, sizeof card->driver, "%s", platform_name(platform).text);
    yk_opencl_check("clGetDeviceIDs", code ? code : YK_CL_DEVICE_NOT_FOUND);
    yk_card_refuse(card,
                   "%s offers no device (%s); if it should, check its kernel driver, and your "
                   "right to open the GPU's files in /dev",
                   card->driver, yk_error_message());
}

/* Empty platforms come last, so that they do not shift the devices' numbers. */
static void describe_all(const yk_opencl_platform *platforms, const roll *rolls, int count,
                         yk_card *card)
{
    for (int p = 0; p < count; p++) {
        for (int i = 0; i < rolls[p].count; i++, card++) {
            yk_opencl_card *device = card->handle;
            device->platform = platforms[p];
            device->id = rolls[p].ids[i];
            describe(device, card);
        }
    }
    for (int p = 0; p < count; p++) {
        if (!rolls[p].count)
            describe_empty(&platforms[p], rolls[p].code, card++);
    }
}

yk_status yk_opencl_list_on(const yk_opencl_platform *platforms, int platform_count,
                            yk_card **cards, int *count)
{
    roll *rolls = yk_calloc(platform_count, sizeof *rolls);
    if (!rolls)
        return YK_ENOMEM;
    int total = 0;
    for (int p = 0; p < platform_count; p++) {
        call_roll(&platforms[p], &rolls[p]);
        total += (int)yk_max(rolls[p].count, 1);
    }
    const yk_status status =
        yk_cards_create(&yk_backend_opencl, total, sizeof(yk_opencl_card), cards);
    if (status == YK_OK) {
        describe_all(platforms, rolls, platform_count, *cards);
        *count = total;
    }
    free(rolls);
    return status;
}

yk_status yk_opencl_list(yk_card **cards, int *count)
{
    yk_opencl_platform platforms[YK_OPENCL_PLATFORMS];
    int platform_count;
    YK_TRY(yk_opencl_platforms(platforms, &platform_count));
    /* Yoke's driver has its own back end, and must not shift the numbers of this machine's own. */
    int own = 0;
    for (int p = 0; p < platform_count; p++) {
        if (!is_remote(&platforms[p]))
            platforms[own++] = platforms[p];
    }
    return yk_opencl_list_on(platforms, own ? own : platform_count, cards, count);
}
