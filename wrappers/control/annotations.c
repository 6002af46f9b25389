#include "control/annotations.h"

#include "objects/object_tracker.h"
#include "recorder/process.h"
#include "recorder/recording.h"
#include "recorder/site.h"
#include "recorder/store.h"
#include "support/secret.h"
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static _Atomic uint64_t next_key = FIRST_AUTOMATIC_KEY;

/* After recording_enter(). */
static void record_and_leave(recording *self, unsigned label, uint64_t key) {
    if (self->call.muted) {
        recording_skip(self, label);
        return;
    }
    self->call.frame->args[0].number = (int64_t)key;
    recording_start(self, label, 1);
    recording_stop(self, 0);
    recording_commit(self, 1);
    recording_leave(self);
}

/* Totals have no names, and must not grow with each new one. */
static bool needs_name(const recording *self) {
    return !self->call.muted && !(self->mode & MODE_NO_RECORDS);
}

static uint64_t key_of_region(const char *name) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static map keys;
    uint64_t hash = hash_text(0, name);
    pthread_mutex_lock(&lock);
    uintptr_t key = (uintptr_t)map_get(&keys, hash);
    if (!key) {
        key = (uintptr_t)atomic_fetch_add(&next_key, 1);
        map_put(&keys, hash, (void *)key);
        store_fact(&(fact){.type = FACT_NAME, .key = key, .name = name});
    }
    pthread_mutex_unlock(&lock);
    return key;
}

void annotations_add_region(unsigned label, const char *name, const call_origin *origin) {
    recording *self = name ? recording_enter(label, origin, &object_tracker) : NULL;
    if (self)
        record_and_leave(self, label, needs_name(self) ? key_of_region(name) : 0);
}

bool annotations_are_recorded(void) {
    return filter_admits(DUMPI_CALL_Function_enter) || filter_admits(DUMPI_CALL_Function_exit);
}

void annotations_add_text(const uint64_t *key, const char *text, const call_origin *origin) {
    fact named = {.type = FACT_NAME, .key = key ? *key : atomic_fetch_add(&next_key, 1)};
    char *name = NULL;
    if (asprintf(&name, "ANNOTATION: %s", text) < 0)
        return;
    named.name = name;
    if (store_keeps_records())
        (key ? store_fact_once : store_fact)(&named);
    free(name);
    for (unsigned label = DUMPI_CALL_Function_enter; label <= DUMPI_CALL_Function_exit; label++) {
        recording *self = recording_enter(label, origin, &object_tracker);
        if (self)
            record_and_leave(self, label, named.key);
    }
}

void annotations_add_keyval(const char *key, const char *value) {
    process_start(&object_tracker);
    if (!key)
        return;
    char *masked = secret_masked_copy(value ? value : "", secret_is_named(key));
    if (masked && strlen(key) <= LIMIT_TEXT && strlen(masked) <= LIMIT_TEXT)
        store_fact(&(fact){.type = FACT_KEYVAL, .name = key, .value = masked});
    else
        store_note_loss("a keyval too large to store was left out");
    free(masked);
}

void annotations_add_function(unsigned label, void *function, const void *site, const call_origin *origin) {
    int program_errno = errno;
    recording *self = recording_enter(label, origin, &object_tracker);
    if (self && needs_name(self))
        site_name_function(self, function);
    if (self) {
        self->call.innermost = site;
        record_and_leave(self, label, (uintptr_t)function);
    }
    errno = program_errno;
}
