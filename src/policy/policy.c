/* The table of policies. */
#include "policy/policy.h"

#include "base/util.h"

#include <string.h>

/* The first is the default. */
static const yk_policy *const policies[] = {
    &yk_policy_auto,          &yk_policy_fcfs,      &yk_policy_dwrr,   &yk_policy_flow,
    &yk_policy_flow_locality, &yk_policy_flow_fair, &yk_policy_genetic};

yk_status yk_policy_find(const char *name, const yk_policy **policy)
{
    for (size_t i = 0; i < YK_COUNT(policies); i++) {
        if (!name || strcmp(name, policies[i]->name) == 0) {
            *policy = policies[i];
            return YK_OK;
        }
    }
    yk_error_set("there is no policy \"%s\"; --policy takes", name);
    for (size_t i = 0; i < YK_COUNT(policies); i++)
        yk_error_set("%s%s %s", yk_error_message(), i ? "," : "", policies[i]->name);
    return YK_EINVAL;
}

const yk_policy *yk_policy_at(int index)
{
    return index >= 0 && (size_t)index < YK_COUNT(policies) ? policies[index] : NULL;
}
