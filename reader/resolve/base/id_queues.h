/* A queue for each id, such as that of a request. Items carry their own link. Start from {0}, and do
 * not copy.
 * It is no `table`: every request and message passes through here, and linking an item costs a fraction of
 * adding and removing a key. Ids tend to be small and close together, so their low bits choose the bucket. */
#ifndef DUMPI_RESOLVE_ID_QUEUES_H
#define DUMPI_RESOLVE_ID_QUEUES_H

#include "resolve/base/pool.h"
#include <stdint.h>

typedef struct id_link {
    struct id_link *next;
    struct id_link *last; /* of its bucket; only the first knows */
    int64_t id;
} id_link;

enum { FIRST_BUCKETS = 16 };

typedef struct id_queues {
    id_link **buckets;
    uint32_t count, capacity;
    id_link *first_buckets[FIRST_BUCKETS];
} id_queues;

static inline id_link **id_queues_bucket(const id_queues *all, int64_t id) {
    return &all->buckets[((uint64_t)id ^ (uint64_t)id >> 16) & (all->capacity - 1)];
}

static inline void id_link_append(id_link **first, id_link *item) {
    item->next = NULL;
    if (UNLIKELY(*first))
        (*first)->last->next = item;
    else
        *first = item;
    (*first)->last = item;
}

void id_queues_grow(memory_pool *memory, id_queues *all);

static inline void id_queues_add(memory_pool *memory, id_queues *all, int64_t id, id_link *item) {
    if (UNLIKELY(all->count == all->capacity))
        id_queues_grow(memory, all);
    all->count++;
    item->id = id;
    id_link_append(id_queues_bucket(all, id), item);
}

/* The oldest item with this id, or NULL. */
static inline id_link *id_queues_first(const id_queues *all, int64_t id) {
    id_link *item = all->count ? *id_queues_bucket(all, id) : NULL;
    while (item && item->id != id)
        item = item->next;
    return item;
}

/* For an item that is not the first of its bucket. */
void id_link_unchain(id_link *first, const id_link *item);

static inline void id_queues_remove(id_queues *all, const id_link *item) {
    id_link **bucket = id_queues_bucket(all, item->id);
    all->count--;
    if (UNLIKELY(*bucket != item))
        id_link_unchain(*bucket, item);
    else if (UNLIKELY(*bucket = item->next))
        item->next->last = item->last;
}

/* As id_queues_first(), and removes it. */
static inline id_link *id_queues_take(id_queues *all, int64_t id) {
    id_link *item = id_queues_first(all, id);
    if (item)
        id_queues_remove(all, item);
    return item;
}

/* Removes all items, and returns them as a list through `next` in which those of one id keep their order. */
id_link *id_queues_take_all(id_queues *all);

#endif
