/* The inside of a dumpi_operation, and its life. */
#ifndef DUMPI_RESOLVE_OPERATION_H
#define DUMPI_RESOLVE_OPERATION_H

#include "resolve/atlas/scope.h"
#include "resolve/base/id_queues.h"
#include "rules/shares.h"
#include <string.h>

/* A series is a sequence of collectives that match by their order. The starts of a persistent collective form
 * their own, which has the sequence number of the call that made it. */
enum { SERIES_USUAL = -1, SERIES_FOUNDING = -2, SERIES_UNKNOWN = -3 };

typedef struct operation {
    dumpi_operation shown;
    struct rank_reader *owner;
    id_link link;           /* among the requests, the transfers or the spares */
    struct operation *twin; /* the receive of a request that also sends */

    /* While it waits for a partner, it is in a queue of the rank that it needs. */
    id_link in_route;
    struct rank_reader *needed;

    int64_t series;  /* of a partitioned message, the ordinal of its request plus 1 */
    int64_t ordinal; /* among all that wait; later, of a send, among those of unknown match on its route */
    uint32_t holds;
    uint8_t reduction; /* a predefined operator, or 0 */
    bool is_foreseen;
    bool is_settled;  /* `match` is final */
    bool is_retired;  /* the event that completes it has been given */
    bool is_blocking; /* its rank is held back for it */
    bool is_dense;    /* a collective that cannot return before all members have entered */
    bool is_inexact;  /* its shares may not be the true ones */
    bool has_shares;
    bool may_overtake;    /* by a hint on its communicator */
    share_list shares[2]; /* last, and cleared only for those that have them */
} operation;

static inline operation *operation_of(const dumpi_operation *shown) {
    return (operation *)shown;
}

/* Stands for one communicator, window or file, together with a tag. */
static inline uint64_t context_of(const scope_data *scope, uint64_t instance, int32_t tag) {
    return key_pair(scope->serial, tag) ^ instance;
}

/* For an operation that has a scope. */
static inline uint64_t operation_context(const dumpi_operation *op, int32_t tag) {
    return context_of(scope_data_of(op->scope), op->instance, tag);
}

/* Identifies the series of a collective. */
static inline table_key operation_series(const operation *op) {
    return TABLE_KEY((int64_t)operation_context(&op->shown, 0), op->series);
}

/* NULL for NULL. */
static inline operation *operation_of_link(id_link *link) {
    return link ? (operation *)(void *)((char *)link - offsetof(operation, link)) : NULL;
}

static inline operation *operation_in_route(id_link *link) {
    return (operation *)(void *)((char *)link - offsetof(operation, in_route));
}

static inline void operation_prefetch(const operation *op) {
    prefetch(op, offsetof(operation, shares));
}

/* A free list of operations. */
typedef struct spares {
    id_link *first;
} spares;

static inline operation *operation_new(memory_pool *memory, spares *unused) {
#ifdef DUMPI_SANITIZED
    (void)unused;
    operation *fresh = POOL_NEW(memory, operation);
#else
    operation *fresh = operation_of_link(unused->first);
    if (LIKELY(fresh))
        unused->first = fresh->link.next;
    else
        fresh = pool_take_lasting(memory, 1, sizeof *fresh);
    operation_prefetch(operation_of_link(unused->first));
#endif
    /* One memset() of this size compiles to `rep stos`, which is slow to start. */
    enum { PIECE = 64 };
    UNROLLED
    for (size_t at = 0; at < offsetof(operation, shares); at += PIECE) {
        memset((char *)fresh + at, 0, PIECE);
        __asm__("" : : "r"(fresh) : "memory");
    }
    fresh->holds = 1;
    return fresh;
}

void operation_add_shares(operation *op);
/* Makes it independent of the call and of the topology. */
void operation_keep_shares(memory_pool *memory, operation *op);
/* After copying an operation: the shares stay the original's. */
void operation_disown_shares(operation *op);
void operation_free_parts(spares *unused, operation *op);

static inline void operation_release(spares *unused, operation *op) {
    if (--op->holds)
        return;
    if (UNLIKELY(op->has_shares || op->shown.kind == DUMPI_OPERATION_PROBE))
        operation_free_parts(unused, op);
#ifdef DUMPI_SANITIZED
    pool_give(op);
#else
    op->link.next = unused->first;
    unused->first = &op->link;
#endif
}

static inline bool operation_is_message(const operation *op) {
    return op->shown.kind <= DUMPI_OPERATION_PROBE;
}

static inline dumpi_direction operation_direction(const operation *op) {
    return op->shown.kind == DUMPI_OPERATION_SEND ? DUMPI_OUTWARD : DUMPI_INWARD;
}

typedef ARRAY_OF(dumpi_operation *) operation_list;

/* By rank, then in the order of posting. */
void operations_sort(operation_list *list);

#endif
