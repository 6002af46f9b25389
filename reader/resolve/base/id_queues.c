#include "resolve/base/id_queues.h"

enum { FIRST_CAPACITY = 16 };

void id_queues_grow(memory_pool *memory, id_queues *all) {
    id_queues larger = {.count = all->count, .capacity = all->capacity ? 2 * all->capacity : FIRST_CAPACITY};
    larger.buckets = pool_take(memory, larger.capacity, sizeof(id_link *));
    for (id_link *item = id_queues_take_all(all), *next; item; item = next) {
        next = item->next;
        id_link_append(id_queues_bucket(&larger, item->id), item);
    }
    *all = larger;
}

id_link *id_queues_take_behind(id_queues *all, id_link *first, int64_t id) {
    id_link *before = first;
    while (before && before->next && before->next->id != id)
        before = before->next;
    id_link *found = before ? before->next : NULL;
    if (!found)
        return NULL;
    before->next = found->next;
    if (first->last == found)
        first->last = before;
    all->count--;
    return found;
}

id_link *id_queues_take_all(id_queues *all) {
    id_link *list = NULL;
    for (size_t i = all->capacity; i-- > 0;) {
        if (!all->buckets[i])
            continue;
        all->buckets[i]->last->next = list;
        list = all->buckets[i];
    }
    pool_give(all->buckets);
    *all = (id_queues){0};
    return list;
}
