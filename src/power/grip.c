/* The process's grips, and the ways in which they end. NVML cannot be called from a signal handler,
 * so the handler wakes a thread that restores for it. */
#include "base/clock.h"
#include "base/thread.h"
#include "base/util.h"
#include "power/knobs.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double patience = 3; /* seconds for which a process that is ending waits */

/* The lock guards every grip. Its holder has signals blocked, so no handler waits on top of it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static yk_grip *_Atomic grips;
static bool has_keeper, has_hooks;
static sem_t summons;
static atomic_bool abandoned, restored;

static sigset_t enter(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_mutex_lock(&lock);
    return before;
}

static yk_status leave(const sigset_t *before, yk_status status)
{
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, before, NULL);
    return status;
}

static void *keep(void *unused)
{
    pthread_setname_np(pthread_self(), "yoke-restore");
    while (sem_wait(&summons))
        continue;
    pthread_mutex_lock(&lock);
    for (yk_grip *grip = grips; grip; grip = grip->next)
        (void)yk_knobs_restore(grip);
    pthread_mutex_unlock(&lock);
    restored = true;
    return unused;
}

void yk_grips_abandon(void)
{
    const int error = errno;
    abandoned = true;
    if (!grips)
        return;
    sem_post(&summons);
    for (const double end = yk_clock_seconds() + patience; !restored && yk_clock_seconds() < end;)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    errno = error;
}

/* A child must neither restore its parent's settings nor keep its locks alive. */
static void forget_in_child(void)
{
    for (yk_grip *grip = grips; grip; grip = grip->next) {
        yk_claim_forget(&grip->claim);
        grip->changes.count = 0;
        grip->yielded[YK_KNOB_CLOCK] = grip->yielded[YK_KNOB_POWER] = true;
    }
    grips = NULL;
    has_keeper = false;
    pthread_mutex_init(&lock, NULL);
}

/* The exit handler is registered after NVML has started, so it runs before NVML's own. */
static yk_status prepare_for_the_end(void)
{
    pthread_t thread;
    if (!has_hooks)
        has_hooks = !atexit(yk_grips_abandon) && !pthread_atfork(NULL, NULL, forget_in_child);
    if (has_hooks && !has_keeper && !sem_init(&summons, 0, 0) &&
        yk_thread_start(&thread, keep, NULL))
        has_keeper = !pthread_detach(thread);
    return has_keeper ? YK_OK : YK_FAIL(YK_ENOMEM, "could not start the thread that restores it");
}

static yk_status take(yk_grip *grip)
{
    yk_part *part = grip->part;
    YK_TRY(yk_claim_take(part->root, part->name, &grip->claim));
    yk_status status = yk_knobs_recover(grip, &(yk_restoration){0});
    if (status == YK_OK || status == YK_EINPUT) /* that journal is out of the way */
        status = yk_knobs_survey(grip);
    if (status == YK_OK)
        status = prepare_for_the_end();
    if (status != YK_OK) {
        yk_claim_drop(&grip->claim);
        return status;
    }
    grip->next = grips;
    grips = grip;
    return YK_OK;
}

yk_status yk_grip_take(yk_part *part, yk_grip **grip)
{
    yk_grip *made = yk_calloc(1, sizeof *made);
    if (!made)
        return YK_ENOMEM;
    made->part = part;
    const sigset_t signals = enter();
    const yk_status status =
        leave(&signals, part->source->list && part->source->list(part, made->dials)
                            ? take(made)
                            : YK_FAIL(YK_EUNSUPPORTED, "it has no clock or power cap to set"));
    if (status == YK_OK)
        *grip = made;
    else
        free(made);
    return status;
}

const yk_notches *yk_grip_notches(const yk_grip *grip, yk_knob knob)
{
    return &grip->notches[knob];
}

yk_status yk_grip_set(yk_grip *grip, yk_knob knob, double value)
{
    const sigset_t signals = enter();
    return leave(&signals, abandoned ? YK_FAIL(YK_ECANCELLED, "the process is ending")
                                     : yk_knobs_set(grip, knob, value));
}

yk_status yk_grip_restore(yk_grip *grip)
{
    const sigset_t signals = enter();
    return leave(&signals, yk_knobs_restore(grip));
}

yk_status yk_grip_release(yk_grip *grip)
{
    if (!grip)
        return YK_OK;
    const sigset_t signals = enter();
    const yk_status status = yk_knobs_restore(grip);
    if (grips == grip)
        grips = grip->next;
    for (yk_grip *other = grips; other; other = other->next) {
        if (other->next == grip)
            other->next = grip->next;
    }
    yk_claim_drop(&grip->claim);
    free(grip);
    return leave(&signals, status);
}

/* The part is looked for only once the lock shows that the journal's writer is dead. */
static yk_status recover(const char *root, const char *name, yk_restoration *outcome)
{
    yk_machine *machine;
    YK_TRY(yk_machine_open(&machine));
    yk_grip *grip = yk_calloc(1, sizeof *grip);
    yk_status status = grip ? yk_claim_take(root, name, &grip->claim) : YK_ENOMEM;
    if (status == YK_OK) {
        grip->part = strcmp(name, "cpu") != 0 ? yk_machine_gpu(machine, name, NULL)
                                              : yk_machine_cpu(machine);
        status = yk_knobs_recover(grip, outcome);
        yk_claim_drop(&grip->claim);
    }
    free(grip);
    yk_machine_close(machine);
    return status;
}

void yk_grips_recover(void (*say)(void *context, bool well, const char *text), void *context)
{
    const char *root = yk_sysroot();
    yk_paths journals = yk_sysfs_find(yk_claim_folder(root).text, "*" YK_JOURNAL_ENDING);
    for (int i = 0; i < journals.count; i++) {
        char *name = strrchr(journals.items[i], '/') + 1;
        *strrchr(name, '.') = '\0';
        yk_restoration outcome = {0};
        const yk_status status =
            strlen(name) < YK_NAME_BYTES ? recover(root, name, &outcome) : YK_ERETRY;
        const yk_path part =
            yk_path_of("%s%s", strcmp(name, "cpu") != 0 ? "the GPU at " : "", name);
        if (status != YK_OK && status != YK_ERETRY)
            say(context, false, yk_path_of("%s: %s", part.text, yk_error_message()).text);
        if (outcome.restored)
            say(context, true,
                yk_path_of("%s: restored the settings that an earlier run had left", part.text)
                    .text);
        if (outcome.left)
            say(context, false,
                yk_path_of(
                    "%s: an earlier run did not restore a setting, which stays, since it was "
                    "changed again: %s",
                    part.text, outcome.note)
                    .text);
    }
    yk_paths_free(&journals);
}
