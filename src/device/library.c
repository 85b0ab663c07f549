/* Libraries opened at run time. */
#include "device/library.h"

#include <dlfcn.h>
#include <string.h>

yk_status yk_library_open(const char *name, void **library)
{
    void *opened = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!opened)
        return YK_FAIL(YK_EDEVICE, "%s", dlerror());
    *library = opened;
    return YK_OK;
}

yk_status yk_library_bind(void *library, const char *const *symbols, void *table)
{
    for (size_t i = 0; symbols[i]; i++) {
        void *function = dlsym(library, symbols[i]);
        if (!function)
            return YK_FAIL(YK_EDEVICE, "it lacks %s", symbols[i]);
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
    }
    return YK_OK;
}
