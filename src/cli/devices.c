/* yoke devices */
#include "cli/run.h"
#include "yoke/kernels.h"

#include <sys/utsname.h>

/* The CPU's product name, or where the kernel gives none, its architecture. */
static cli_words cpu_model(void)
{
    cli_words model = {"unknown"};
    struct utsname system;
    if (!uname(&system))
        snprintf(model.text, sizeof model.text, "%s", system.machine);
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return model;
    char line[256];
    while (fgets(line, sizeof line, file) && sscanf(line, "model name : %95[^\n]", model.text) != 1)
        continue;
    fclose(file);
    return model;
}

static yk_status list_devices(cli_run *run)
{
    const cli_words model = cpu_model();
    const int lanes = yk_runtime_lanes(run->runtime);
    const size_t budget = yk_memory_limit(yk_runtime_memory(run->runtime));
    if (!run->settings->json) {
        cli_line(stdout, "%-8s%-7s%-12s%-10s%s", "device", "lanes", "memory", "kernels", "model");
        cli_line(stdout, "%-8s%-7d%-12s%-10s%s", "cpu", lanes, cli_bytes((double)budget).text,
                 yk_kernel_level(), model.text);
        return YK_OK;
    }
    cli_json *json = &run->json;
    cli_json_open(json, NULL, '{');
    cli_json_open(json, "devices", '[');
    cli_json_open(json, NULL, '{');
    cli_json_text(json, "name", "cpu");
    cli_json_text(json, "model", model.text);
    cli_json_integer(json, "lanes", lanes);
    cli_json_integer(json, "memory", (int64_t)budget);
    cli_json_text(json, "kernels", yk_kernel_level());
    cli_json_close(json, '}');
    cli_json_close(json, ']');
    return YK_OK;
}

const cli_command cli_devices = {
    .name = "devices",
    .bit = CLI_DEVICES,
    .usage = "",
    .summary = "list where jobs can run",
    .description = "Lists the devices that a job would use: how many tasks each runs at once, its "
                   "memory budget, and the level of its kernels.",
    .examples = "yoke devices\n"
                "# whether this CPU can run a given level of kernels\n"
                "YOKE_ISA=avx2 yoke devices\n",
    .run = list_devices,
};
