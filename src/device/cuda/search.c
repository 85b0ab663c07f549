/* Looks for the CUDA toolkit's libraries where a system, conda and pip put them. */
#include "base/setting.h"
#include "base/util.h"
#include "device/cuda/cuda.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct search {
    const char *name;
    bool (*visit)(const char *path, void *user);
    void *user;
} search;

/* Of a library's numbered names, only the one that programs link by is a copy worth a look. */
static bool is_link_name(const char *path)
{
    const char *version = strrchr(path, '/');
    version = strstr(version, ".so.") + strlen(".so.");
    return !version[strspn(version, "0123456789")] || !strcmp(version, "11.2");
}

static int newest_first(const void *a, const void *b)
{
    return strverscmp(*(char *const *)b, *(char *const *)a);
}

/* `root` is taken as it is, and `below` is a pattern for folders in it. */
static bool search_in(const search *query, const char *root, const char *below)
{
    if (!root || strlen(root) >= PATH_MAX)
        return false;
    char pattern[3 * PATH_MAX], *end = pattern;
    for (; *root; root++) {
        if (strchr("*?[]{}\\", *root))
            *end++ = '\\';
        *end++ = *root;
    }
    snprintf(end, PATH_MAX, "%s/lib%s.so.[0-9]*", below, query->name);
    glob_t found;
    bool done = false;
    if (!glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found)) {
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, newest_first);
        for (size_t i = 0; i < found.gl_pathc && !done; i++)
            done = is_link_name(found.gl_pathv[i]) && query->visit(found.gl_pathv[i], query->user);
    }
    globfree(&found);
    return done;
}

static bool search_toolkit(const search *query, const char *root)
{
    return search_in(query, root, "/{lib64,lib,targets/*/lib}");
}

/* pip has a folder for each library up to CUDA 12, and one for all of them from 13. */
static bool search_python(const search *query, const char *prefix)
{
    return search_in(query, prefix,
                     "/{lib,lib64,local/lib}/python3*/{site,dist}-packages/nvidia/"
                     "{cuda_nvrtc,cublas,cu[0-9]*}/lib") ||
           search_toolkit(query, prefix);
}

/* The first python3 on PATH is the user's, and its prefix is the folder above its own. */
static bool search_python_on_path(const search *query)
{
    const char *folders = yk_setting("PATH");
    for (const char *at = folders; at && *at; at += strcspn(at, ":"), at += *at == ':') {
        char path[PATH_MAX];
        const int length = (int)strcspn(at, ":");
        if (*at != '/' || snprintf(path, sizeof path, "%.*s/python3", length, at) >= PATH_MAX ||
            access(path, X_OK))
            continue;
        snprintf(path, sizeof path, "%.*s/..", length, at);
        return search_python(query, path);
    }
    return false;
}

static bool search_user_site(const search *query)
{
    const char *base = yk_folder_setting("PYTHONUSERBASE"), *home = yk_folder_setting("HOME");
    char path[PATH_MAX];
    if (!base && home && snprintf(path, sizeof path, "%s/.local", home) < PATH_MAX)
        base = path;
    return search_python(query, base);
}

static bool search_loader(const search *query)
{
    /* The development link stands for versions to come. NVRTC 11 has the number 11.2. */
    static const char *const endings[] = {".13", ".12", ".11.2", ".11", ""};
    for (size_t i = 0; i < YK_COUNT(endings); i++) {
        char name[64];
        snprintf(name, sizeof name, "lib%s.so%s", query->name, endings[i]);
        if (query->visit(name, query->user))
            return true;
    }
    return false;
}

bool yk_cuda_search(const char *name, bool (*visit)(const char *path, void *user), void *user)
{
    const search query = {name, visit, user};
    const char *only = yk_setting("YOKE_CUDA_PATH");
    if (only)
        return search_in(&query, only, "");
    return search_toolkit(&query, yk_folder_setting("CUDA_HOME")) ||
           search_toolkit(&query, yk_folder_setting("CUDA_PATH")) || search_loader(&query) ||
           search_python(&query, yk_folder_setting("VIRTUAL_ENV")) ||
           search_python(&query, yk_folder_setting("CONDA_PREFIX")) ||
           search_python_on_path(&query) || search_user_site(&query) ||
           search_toolkit(&query, "/usr/local/cuda") || search_toolkit(&query, "/opt/cuda") ||
           search_in(&query, "/usr/local", "/cuda-[0-9]*/lib64");
}

bool yk_cuda_open_beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    char beside[PATH_MAX];
    snprintf(beside, sizeof beside, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
    void *library;
    return yk_library_open(beside, &library) == YK_OK;
}
