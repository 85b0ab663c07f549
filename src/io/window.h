/* Slices of plain array files, read or mapped when they are needed. No file stays open. */
#ifndef YK_IO_WINDOW_H
#define YK_IO_WINDOW_H

#include "io/reader.h"

typedef struct yk_window {
    const yk_input *input; /* one with a `real_path` */
    yk_slice slice;
} yk_window;

/* Each fails if the file has changed since it was opened. */
yk_status yk_window_read(const yk_window *window, void *output);

/* A loader for the window, which must outlive it. With `may_map`, it maps the file where that is
 * possible and worth while. */
yk_loader yk_window_loader(yk_window *window, bool may_map);

/* Mapped pages follow their file, and no read shows that it has changed. So a program that maps
 * sets a watcher, before it has threads. Any thread may call it. */
typedef struct yk_window_watcher {
    /* Is told of each file that will be mapped. If it gives false, the file is read instead. */
    bool (*watch)(const char *path, const char *name, const struct stat *status);
    /* Fails if one of those has changed. */
    yk_status (*check)(void);
} yk_window_watcher;

void yk_window_set_watcher(const yk_window_watcher *given);

/* The watcher's `check`, if there is one. */
yk_status yk_window_check_mapped(void);

#endif
