/* Settings from the environment. */
#ifndef YK_BASE_SETTING_H
#define YK_BASE_SETTING_H

#include <stdlib.h>

/* NULL if the variable is unset or empty, or if the process has more rights than its user. */
static inline const char *yk_setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

/* The same for a folder. A relative one is NULL too, so that the current folder never counts. */
static inline const char *yk_folder_setting(const char *name)
{
    const char *value = yk_setting(name);
    return value && *value == '/' ? value : NULL;
}

#endif
