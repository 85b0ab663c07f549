/* What follows from a scenario's description. */
#include "sim/scenario.h"

#include <math.h>
#include <stdio.h>

yk_sim_name yk_scenario_device_name(const yk_scenario *scenario, const yk_sim_group *group,
                                    int node, int place)
{
    const int type = group->places[place].type;
    int twins = 0;
    for (int other = 0; other < place; other++)
        twins += group->places[other].type == type;
    char prefix[20] = "";
    char suffix[20] = "";
    if (scenario->group_count > 1 || group->count > 1)
        (void)snprintf(prefix, sizeof prefix, "node%d/", node);
    if (place > 0)
        (void)snprintf(suffix, sizeof suffix, ":%d", twins);
    yk_sim_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%s%s", prefix, scenario->types[type], suffix);
    return name;
}

yk_status yk_scenario_check_use(const yk_scenario *scenario, unsigned unused)
{
    for (const yk_sim_job *job = scenario->jobs; job < scenario->jobs + scenario->job_count;
         job++) {
        for (const yk_sim_operator *op = job->operators; op < job->operators + job->operator_count;
             op++) {
            for (int g = 0; yk_sim_types_of(op) && g < scenario->group_count; g++) {
                if (!yk_sim_places_of(&scenario->groups[g], op, ~unused))
                    return YK_FAIL(
                        YK_EINVAL,
                        "%s: nothing in use on nodes[%d] can run it; add its type to --devices",
                        op->name, g);
            }
        }
    }
    return YK_OK;
}

uint64_t yk_sim_places_of(const yk_sim_group *group, const yk_sim_operator *op, unsigned used)
{
    const unsigned types = yk_sim_types_of(op);
    double bytes = 0;
    for (int size = 0; size < op->size_count; size++)
        bytes = fmax(bytes, op->sizes[size].bytes);
    uint64_t able = 0;
    uint64_t wanted = 0;
    for (int place = 0; place < group->place_count; place++) {
        const yk_sim_device *device = &group->places[place];
        if (types >> device->type & 1 && (device->memory == 0 || bytes <= device->memory))
            able |= UINT64_C(1) << place;
        if (used >> device->type & 1)
            wanted |= UINT64_C(1) << place;
    }
    return able & wanted ? able & wanted : able & 1;
}
