#include "lib/debuginfo/intervals.h"

void intervals_add(intervals *all, uint64_t start, uint64_t end, size_t owner) {
    *ARRAY_ADD(*all) = (interval){.start = start, .end = end, .owner = owner};
}

static int by_start(const void *one, const void *other) {
    const interval *left = one, *right = other;
    return left->start != right->start ? COMPARE(left->start, right->start)
                                       : COMPARE(right->owner, left->owner);
}

void intervals_sort(intervals *all) {
    ARRAY_SORT(*all, by_start);
    uint64_t reach = 0;
    for (size_t i = 0; i < all->count; i++) {
        reach = all->items[i].end > reach ? all->items[i].end : reach;
        all->items[i].reach = reach;
    }
}

static const interval *last_around(const intervals *all, uint64_t address, size_t count) {
    while (count-- && all->items[count].reach > address)
        if (all->items[count].end > address)
            return &all->items[count];
    return NULL;
}

const interval *intervals_find(const intervals *all, uint64_t address) {
    size_t low = 0, high = all->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (all->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return last_around(all, address, low);
}

const interval *intervals_next(const intervals *all, uint64_t address, const interval *found) {
    return last_around(all, address, (size_t)(found - all->items));
}
