/* The requests that one thread has made and that are still alive, whichever thread completes them.
 *
 * A handle does not identify a request: MPI gives one handle to all requests that are complete at birth. So a
 * request is first looked for at the address where the program keeps it, and then by its handle, oldest
 * first. Most are completed soon and where they were made, and never leave the small `recent` array.
 *
 * Such a request costs MPI nothing, so a program can leak millions. request_folding.c bounds what they cost
 * here. */
#ifndef DUMPI_RECORDER_REQUEST_TABLE_H
#define DUMPI_RECORDER_REQUEST_TABLE_H

#include "support/map.h"

/* What MPI defines in a request's status. */
enum { STATUS_OF_NOTHING, STATUS_OF_MESSAGE, STATUS_OF_TRANSFER, STATUS_OF_EXCHANGE };

typedef struct request_facts {
    uint16_t origin;
    uint8_t status_kind;
    bool persistent;
    int32_t peer, tag, comm, datatype;
    /* The call that its bytes count for. `poster` is 0 while a persistent request is idle. */
    uint16_t poster, path;
    int64_t count;
} request_facts;

enum { REQUEST_UNKNOWN_ORIGIN = UINT16_MAX };

/* Its memory only ever holds requests of the same table. */
typedef struct live_request {
    uint64_t handle;
    uintptr_t address;
    int64_t id;
    struct live_request **slot; /* in `recent`; NULL once it is in the maps */
    request_facts facts;
    bool claimed; /* by a call that may complete it */
    _Atomic bool idle, cancel_asked;
    uint32_t folded; /* further requests that it stands for, whose ids follow its own by `stride` */
    int32_t stride;
    /* Set only by a thread that keeps totals: */
    int64_t due;               /* the bytes that count once it completes, unless its status tells them */
    struct traffic_plan *plan; /* of a persistent request; NULL in all others */
    struct request_table *table;
    struct live_request *older, *newer; /* a ring of those with one handle; `newer` also links spare ones */
    /* In the oldest of a ring: the last that a search took, so that a search never walks the ring twice. */
    struct live_request *cursor;
    uint64_t cursor_search;
} live_request;

enum { RECENT_REQUESTS = 128 };

/* 0 while it is free. */
typedef _Atomic uintptr_t request_lock;

/* Start from {0}. */
typedef struct request_table {
    live_request *spare;
    int64_t next_id, id_limit;
    request_lock owner_inside, locked;
    bool has_recent;
    live_request *recent[RECENT_REQUESTS];
    map by_handle, by_address;
    uint64_t searches;
    size_t allocated, fold_at;
} request_table;

/* The requests that a call was given. */
typedef struct request_claims {
    live_request **found; /* NULL for a null request */
    const void *handles;
    int64_t count;
    bool claiming, all_recent;
} request_claims;

/* While there is one thread, its table needs no lock. */
extern INTERNAL _Atomic bool request_tables_shared;
/* The highest id among those that a search by handle has had to choose from, or 0. */
extern INTERNAL _Atomic int64_t request_highest_guessed;
/* Before a second thread uses any table. */
void request_table_share(request_table *only);
void request_table_after_fork(request_table *table);
/* Releases what this thread held when it jumped out of a signal handler. */
void request_table_let_go(request_table *table, bool is_own);

void request_table_lock(request_table *table);
static inline void request_table_unlock(request_table *table) {
    atomic_store_explicit(&table->locked, false, memory_order_release);
}

/* The same for the table's own thread. Returns the flag that request_table_leave() clears. */
SPECIALIZED request_lock *request_table_enter(request_table *table) {
    POKE(table->owner_inside, true);
    atomic_signal_fence(memory_order_seq_cst);
    if (LIKELY(!PEEK(request_tables_shared)))
        return &table->owner_inside;
    atomic_store_explicit(&table->owner_inside, false, memory_order_release);
    request_table_lock(table);
    return &table->locked;
}

SPECIALIZED void request_table_leave(request_lock *held) {
    atomic_store_explicit(held, false, memory_order_release);
}

/* All that follows needs the lock. */

/* An array of 128 requests fills it with no collision, whether a handle has four bytes or eight. */
SPECIALIZED live_request **request_table_slot(request_table *table, uintptr_t address) {
    return &table->recent[(address >> 2 ^ address >> 9) % RECENT_REQUESTS];
}

/* Empties the slot, and provides a spare request and an id. False without memory. */
bool request_table_prepare(request_table *table, live_request **slot);

/* NULL without memory. */
SPECIALIZED live_request *request_table_add(request_table *table, uint64_t handle, uintptr_t address,
                                            request_facts facts) {
    live_request **slot = request_table_slot(table, address);
    if (UNLIKELY(*slot || !table->spare || table->next_id == table->id_limit) &&
        !request_table_prepare(table, slot))
        return NULL;
    live_request *added = *slot = table->spare;
    table->spare = added->newer;
    table->has_recent = true;
    added->handle = handle;
    added->address = address;
    added->id = table->next_id++;
    added->facts = facts;
    added->slot = slot;
    added->claimed = false;
    POKE(added->idle, facts.persistent);
    POKE(added->cancel_asked, false);
    return added;
}

SPECIALIZED bool request_fits(const live_request *known, uint64_t handle, uintptr_t address, bool claiming) {
    return known && known->address == address && known->handle == handle && !(claiming && known->claimed);
}

/* These two return NULL if there is none. A search is any number of lookups by handle, under one lock. */
live_request *request_table_at(request_table *table, uint64_t handle, uintptr_t address, bool claiming);
void request_table_begin_search(request_table *table);
live_request *request_table_with(request_table *table, uint64_t handle, bool claiming);

void request_table_unindex(request_table *table, live_request *ended);
void request_drop_plan(live_request *ended);

SPECIALIZED void request_table_remove(request_table *table, live_request *ended) {
    if (LIKELY(ended->slot))
        *ended->slot = NULL;
    else
        request_table_unindex(table, ended);
    if (UNLIKELY(ended->plan))
        request_drop_plan(ended);
    ended->newer = table->spare;
    table->spare = ended;
}

/* In request_folding.c. The first makes spare requests, if it can. */
void request_table_fold(request_table *table);
/* Makes a request stand for itself alone. The rest follow it as `rest`, which was spare. */
void request_table_unfold(live_request *run, live_request *rest);

void request_table_each(request_table *table, void (*visit)(const live_request *, void *context),
                        void *context);

/* Leaves the requests alive, for a call that never returned. It takes the locks. */
void request_claims_drop(request_claims *claims);

#endif
