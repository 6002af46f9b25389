#include "base/array.h"

#include <stdlib.h>

void *array_grow(allocator memory, void *items, size_t *capacity, size_t size) {
    size_t larger = *capacity ? 2 * *capacity : 4;
    items = memory.resize(memory.context, items, larger, size);
    *capacity = larger;
    return items;
}

void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, size, compare);
}
