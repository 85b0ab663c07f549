/* The lock around each call, and the end that a misuse meets. */
#include "driver.h"

#include <pthread.h>
#include <stdarg.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static _Thread_local const char *current_call;

void lock(void)
{
    pthread_mutex_lock(&mutex);
}

void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

void await_change(void)
{
    pthread_cond_wait(&changed,
                      &mutex); /* NOLINT(*-spuriously-wake-up-*,cert-con*): callers loop */
}

void announce_change(void)
{
    pthread_cond_broadcast(&changed);
}

int enter(const char *call)
{
    static bool loaded;
    current_call = call;
    lock();
    if (!loaded)
        load_settings();
    loaded = true;
    return 0;
}

void leave(const int *entered)
{
    (void)entered;
    unlock();
}

const char *this_call(void)
{
    return current_call;
}

void misuse(const char *format, ...)
{
    char cause[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fprintf(stderr, "CUDA double: %s: %s\n", current_call, cause);
    abort();
}

void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes ? bytes : 1);
    REQUIRE(memory, "the host has no room for %zu bytes", bytes);
    return memory;
}

char *text_of(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    REQUIRE(length >= 0, "the host has no room for a text");
    return text;
}
