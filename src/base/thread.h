/* Starting the library's own threads. */
#ifndef YK_BASE_THREAD_H
#define YK_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* False if the system has no more to give. */
bool yk_thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);

#endif
