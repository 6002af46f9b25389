#include "resolve/base/id_queues.h"

void id_queues_grow(memory_pool *memory, id_queues *all) {
    if (!all->capacity) {
        all->buckets = all->first_buckets;
        all->capacity = FIRST_BUCKETS;
        return;
    }
    uint32_t count = all->count, capacity = 2 * all->capacity;
    if (!capacity)
        pool_fail(memory);
    id_link **buckets = pool_take(memory, capacity, sizeof(id_link *)), *item = id_queues_take_all(all);
    *all = (id_queues){.buckets = buckets, .count = count, .capacity = capacity};
    for (id_link *next; item; item = next) {
        next = item->next;
        id_link_append(id_queues_bucket(all, item->id), item);
    }
}

void id_link_unchain(id_link *first, const id_link *item) {
    id_link *before = first;
    while (before->next != item)
        before = before->next;
    before->next = item->next;
    if (first->last == item)
        first->last = before;
}

id_link *id_queues_take_all(id_queues *all) {
    id_link *list = NULL;
    for (size_t i = all->capacity; i-- > 0;) {
        if (!all->buckets[i])
            continue;
        all->buckets[i]->last->next = list;
        list = all->buckets[i];
    }
    if (all->buckets != all->first_buckets)
        pool_give(all->buckets);
    *all = (id_queues){0};
    return list;
}
