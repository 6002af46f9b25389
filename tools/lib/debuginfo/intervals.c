#include "lib/debuginfo/intervals.h"

#include "lib/radix_sort.h"
#include <stdlib.h>

void intervals_add(intervals *all, uint64_t start, uint64_t end, size_t owner) {
    *ARRAY_ADD(*all) = (interval){.start = start, .end = end, .owner = owner};
}

/* Of those that start together, the one that was added first comes last. */
static void sort_by_start(intervals *all) {
    sort_item *order = memory_zeroed(2 * all->count, sizeof *order);
    for (size_t i = 0; i < all->count; i++)
        order[all->count - 1 - i] = (sort_item){all->items[i].start, &all->items[i]};
    const sort_item *sorted = radix_sort(order, all->count);
    intervals result = {0};
    for (size_t i = 0; i < all->count; i++)
        *ARRAY_ADD(result) = *(const interval *)sorted[i].record;
    free(order);
    free(all->items);
    *all = result;
}

void intervals_sort(intervals *all) {
    sort_by_start(all);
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
