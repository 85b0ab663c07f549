/* The costings as a list, and on disk as an array of records in this build's own layout. */
#include "model/ledger.h"

#include "base/util.h"
#include "io/disk_cache.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEY_BYTES = 248,
    STORED_MOST = 256
};

#define CACHE_KIND "costs"
#define CACHE_KEY "costs of Yoke " YK_VERSION

typedef struct yk_ledger_entry {
    struct yk_ledger_entry *next;
    char key[KEY_BYTES];
    yk_costing costing;
} entry;

typedef struct record {
    char key[KEY_BYTES];
    double starved;
    yk_line line;
} record;

static entry **link_to(yk_ledger *ledger, const char *key)
{
    entry **link = &ledger->entries;
    while (*link && strcmp((*link)->key, key) != 0)
        link = &(*link)->next;
    return link;
}

static entry *find(yk_ledger *ledger, const char key[KEY_BYTES])
{
    entry **link = link_to(ledger, key);
    entry *found = *link ? *link : yk_calloc(1, sizeof *found);
    if (!found)
        return NULL;
    memcpy(found->key, key, KEY_BYTES);
    *link = found->next;
    found->next = ledger->entries;
    ledger->entries = found;
    return found;
}

yk_costing *yk_ledger_find(yk_ledger *ledger, const char *device, const char *what,
                           const char *detail)
{
    char key[KEY_BYTES] = {0};
    (void)snprintf(key, sizeof key, "%.96s\n%.72s\n%.72s", device, what, detail ? detail : "");
    entry *found = find(ledger, key);
    return found ? &found->costing : NULL;
}

static bool is_sound(const record *stored)
{
    return stored->key[KEY_BYTES - 1] == '\0' && stored->starved >= 0 &&
           isfinite(stored->starved) && yk_line_is_sound(&stored->line);
}

yk_ledger yk_ledger_load(void)
{
    yk_ledger ledger = {.loaded = true};
    size_t bytes = 0;
    char *file = yk_disk_cache_load(CACHE_KIND, CACHE_KEY, &bytes);
    const size_t count = file && bytes % sizeof(record) == 0 ? bytes / sizeof(record) : 0;
    for (size_t i = count < STORED_MOST ? count : STORED_MOST; i-- > 0;) {
        record stored;
        memcpy(&stored, file + i * sizeof stored, sizeof stored);
        entry *made = is_sound(&stored) ? find(&ledger, stored.key) : NULL;
        if (made)
            made->costing = (yk_costing){.line = stored.line, .starved = stored.starved};
    }
    free(file);
    return ledger;
}

void yk_ledger_absorb(yk_ledger *ledger, yk_ledger *stored)
{
    ledger->loaded = true;
    for (entry *old; (old = stored->entries);) {
        entry **link = link_to(ledger, old->key);
        stored->entries = old->next;
        old->next = NULL;
        if (!*link) {
            *link = old;
            continue;
        }
        if ((*link)->costing.line.samples == 0) {
            (*link)->costing.line = old->costing.line;
            (*link)->costing.starved += old->costing.starved;
        }
        free(old);
    }
}

static void store(const yk_ledger *ledger)
{
    record *records = yk_calloc(STORED_MOST, sizeof *records);
    size_t count = 0;
    for (const entry *e = ledger->entries; records && e && count < STORED_MOST; e = e->next) {
        if (e->costing.line.samples == 0 && e->costing.starved == 0)
            continue;
        records[count] = (record){.starved = e->costing.starved, .line = e->costing.line};
        memcpy(records[count++].key, e->key, KEY_BYTES);
    }
    if (count > 0)
        yk_disk_cache_store(CACHE_KIND, CACHE_KEY, records, count * sizeof *records);
    free(records);
}

void yk_ledger_close(yk_ledger *ledger)
{
    if (ledger->loaded)
        store(ledger);
    for (entry *e = ledger->entries, *next; e; e = next) {
        next = e->next;
        free(e);
    }
    *ledger = (yk_ledger){0};
}
