/* What the host lets this process use. `root` is put before /proc and /sys: "" for the real ones.
 */
#ifndef YK_DATA_HOST_H
#define YK_DATA_HOST_H

#include <stddef.h>

/* The CPUs in the calling thread's affinity mask. */
int yk_host_affinity(void);

/* `cpus`, or fewer if a cgroup's CPU quota, rounded up, allows fewer. */
int yk_host_cpus(const char *root, int cpus);

/* The bytes that can be taken without swapping or reaching a cgroup's limit. */
size_t yk_host_memory(const char *root);

#endif
