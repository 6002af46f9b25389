/* Properties, keyvals and names on their way into the trace. */
#include "recorder/store_private.h"

#include "recorder/gate.h"
#include "support/notice.h"
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_WAITING = 4 << 20 };

static void log_fact(const fact *item) {
    if (store_is_writable() && !journal_fact(&store.log, item))
        store_give_up(strerror(errno));
}

/* The others have bounds of their own. */
static bool may_be_many(const fact *item) {
    return item->type == FACT_KEYVAL || item->type == FACT_NAME || item->type == FACT_ADDRESS;
}

void store_write_fact(const fact *item) {
    if (store_is_early() && (store.waiting_facts.length < MOST_WAITING || !may_be_many(item)))
        fact_encode(item, &store.waiting_facts);
    log_fact(item);
}

void store_write_waiting_facts(void) {
    cursor in = cursor_over(store.waiting_facts.bytes, store.waiting_facts.length);
    for (fact item; fact_next(&in, &item);)
        log_fact(&item);
}

void store_fact(const fact *item) {
    if (!store_lock())
        return;
    store_write_fact(item);
    store_unlock();
}

void store_fact_once(const fact *item) {
    if (!store_lock())
        return;
    uint64_t key = hash_pair(item->type, item->key);
    if (!map_get(&store.facts_seen, key)) {
        map_put(&store.facts_seen, key, &store);
        store_write_fact(item);
    }
    store_unlock();
}

void store_property(const char *name, const char *format, ...) {
    char *value = NULL;
    va_list args;
    va_start(args, format);
    if (vasprintf(&value, format, args) >= 0) {
        store_fact(&(fact){.type = FACT_PROPERTY, .name = name, .value = value});
        free(value);
    }
    va_end(args);
}

void store_add_loss(const char *reason) {
    buffer *all = &store.losses;
    if (all->failed || (all->length && strstr((char *)all->bytes, reason)))
        return;
    buffer_printf(all, "%s%s", all->length ? "; " : "", reason);
    /* A process that never starts MPI has no trace to warn about. */
    if (!store_is_early())
        notice_say("%s: %s", store.files.trace_name, reason);
    store_write_fact(&(fact){
        .type = FACT_PROPERTY, .name = PROPERTY_DROPPED, .value = all->failed ? reason : (char *)all->bytes});
}

void store_note_loss(const char *reason) {
    if (!store_lock())
        return;
    store_add_loss(reason);
    store_unlock();
}

void store_note_loss_later(const char *reason) {
    if (atomic_exchange(&store.later_loss, reason) != reason)
        gate_renew();
}

void store_add_later_loss(void) {
    const char *reason = atomic_load(&store.later_loss);
    if (reason)
        store_add_loss(reason);
}

void store_note_guesses(void) {
    char value[24];
    int64_t highest = PEEK(request_highest_guessed);
    snprintf(value, sizeof value, "%" PRId64, highest);
    if (highest)
        store_write_fact(&(fact){.type = FACT_PROPERTY, .name = PROPERTY_GUESSED_REQUESTS, .value = value});
}
