#include "recorder/request_table.h"

#include "support/fence.h"
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum { FIRST_ID = 2, IDS_AT_ONCE = 1024, REQUESTS_AT_ONCE = 64, SPINS_BEFORE_YIELD = 200 };

_Atomic bool request_tables_shared;
_Atomic int64_t request_highest_guessed;

void request_table_share(request_table *only) {
    atomic_store(&request_tables_shared, true);
    fence_all_threads();
    while (atomic_load(&only->owner_inside))
        sched_yield();
}

void request_table_after_fork(request_table *table) {
    POKE(table->locked, false);
    POKE(table->owner_inside, false);
}

void request_table_let_go(request_table *table, bool is_own) {
    if (is_own)
        request_table_leave(&table->owner_inside);
    if (PEEK(table->locked) == (uintptr_t)pthread_self())
        request_table_unlock(table);
}

void request_table_lock(request_table *table) {
    for (uintptr_t holder = 0; !atomic_compare_exchange_strong_explicit(
             &table->locked, &holder, (uintptr_t)pthread_self(), memory_order_acquire, memory_order_relaxed);
         holder = 0)
        for (int spins = 0; PEEK(table->locked); spins++)
            if (spins > SPINS_BEFORE_YIELD)
                sched_yield();
}

/* Keeps the ring in the order of the ids. */
static bool link_by_handle(request_table *table, live_request *added) {
    live_request *oldest = map_get(&table->by_handle, added->handle);
    if (!oldest) {
        added->older = added->newer = added;
        return map_put(&table->by_handle, added->handle, added);
    }
    live_request *before = oldest->older;
    if (added->id < oldest->id)
        map_put(&table->by_handle, added->handle, added);
    else
        while (before->id > added->id)
            before = before->older;
    added->older = before;
    added->newer = before->newer;
    before->newer = added->newer->older = added;
    return true;
}

static bool move_to_maps(request_table *table, live_request **slot) {
    live_request *moved = *slot;
    if (!link_by_handle(table, moved))
        return false;
    map_put(&table->by_address, moved->address, moved);
    moved->slot = NULL;
    *slot = NULL;
    return true;
}

static bool provide_spare(request_table *table) {
    live_request *more = table->spare ? NULL : calloc(REQUESTS_AT_ONCE, sizeof *more);
    for (size_t i = 0; more && i < REQUESTS_AT_ONCE; i++) {
        more[i].table = table;
        more[i].newer = table->spare;
        table->spare = &more[i];
        table->allocated++;
    }
    return table->spare != NULL;
}

bool request_table_prepare(request_table *table, live_request **slot) {
    static _Atomic int64_t ids_given = FIRST_ID;
    if (table->next_id == table->id_limit) {
        table->next_id = atomic_fetch_add(&ids_given, IDS_AT_ONCE);
        table->id_limit = table->next_id + IDS_AT_ONCE;
    }
    if (!table->spare && table->allocated >= table->fold_at)
        request_table_fold(table);
    return provide_spare(table) && (!*slot || move_to_maps(table, slot));
}

live_request *request_table_at(request_table *table, uint64_t handle, uintptr_t address, bool claiming) {
    live_request *known = *request_table_slot(table, address);
    if (!request_fits(known, handle, address, claiming))
        known = map_get(&table->by_address, address);
    return request_fits(known, handle, address, claiming) ? known : NULL;
}

void request_table_begin_search(request_table *table) {
    table->searches++;
    if (!table->has_recent)
        return;
    table->has_recent = false;
    for (size_t i = 0; i < RECENT_REQUESTS; i++)
        if (table->recent[i] && !move_to_maps(table, &table->recent[i]))
            table->has_recent = true;
}

static void note_guess(const live_request *newest) {
    int64_t id = newest->id + (int64_t)newest->stride * newest->folded,
            highest = PEEK(request_highest_guessed);
    while (id > highest && !atomic_compare_exchange_weak(&request_highest_guessed, &highest, id))
        continue;
}

live_request *request_table_with(request_table *table, uint64_t handle, bool claiming) {
    live_request *oldest = map_get(&table->by_handle, handle);
    if (!oldest)
        return NULL;
    if (oldest->newer != oldest || oldest->folded)
        note_guess(oldest->older);
    live_request *tried = oldest->cursor_search == table->searches ? oldest->cursor : NULL;
    oldest->cursor_search = table->searches;
    while (tried != oldest->older) {
        oldest->cursor = tried = tried ? tried->newer : oldest;
        if (UNLIKELY(tried->folded)) {
            if (!provide_spare(table))
                return NULL;
            live_request *rest = table->spare;
            table->spare = rest->newer;
            request_table_unfold(tried, rest);
        }
        if (!tried->claimed)
            return tried;
    }
    /* One thread may cancel or complete a request while another waits for it. */
    return claiming ? NULL : tried;
}

void request_table_unindex(request_table *table, live_request *ended) {
    if (map_get(&table->by_address, ended->address) == ended)
        map_remove(&table->by_address, ended->address);
    if (ended->newer == ended)
        map_remove(&table->by_handle, ended->handle);
    else if (map_get(&table->by_handle, ended->handle) == ended)
        map_put(&table->by_handle, ended->handle, ended->newer);
    ended->older->newer = ended->newer;
    ended->newer->older = ended->older;
}

void request_drop_plan(live_request *ended) {
    struct traffic_plan *plan = ended->plan;
    ended->plan = NULL;
    free(plan);
}

void request_table_each(request_table *table, void (*visit)(const live_request *, void *context),
                        void *context) {
    size_t position = 0;
    for (const live_request *oldest; (oldest = map_next(&table->by_handle, &position));) {
        visit(oldest, context);
        for (const live_request *each = oldest->newer; each != oldest; each = each->newer)
            visit(each, context);
    }
    for (size_t i = 0; i < RECENT_REQUESTS; i++)
        if (table->recent[i])
            visit(table->recent[i], context);
}

void request_claims_drop(request_claims *claims) {
    for (int64_t i = 0; claims->claiming && i < claims->count; i++) {
        live_request *claimed = claims->found[i];
        if (!claimed)
            continue;
        request_table_lock(claimed->table);
        claimed->claimed = false;
        request_table_unlock(claimed->table);
    }
    claims->count = 0;
}
