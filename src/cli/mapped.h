/* The inputs that the command has mapped. Their pages follow the file, and a change raises a signal
 * only where whole pages are gone, so the files are looked at again before a result counts. */
#ifndef YK_CLI_MAPPED_H
#define YK_CLI_MAPPED_H

#include "io/window.h"

extern const yk_window_watcher cli_mapped;

/* The name of one that has changed, or NULL. A signal handler may call it. */
const char *cli_mapped_find_changed(void);

/* Call once no job runs. */
void cli_mapped_forget(void);

#endif
