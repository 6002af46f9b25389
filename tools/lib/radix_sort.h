/* A stable sort by 64-bit keys, for batches on which qsort() would take most of a command's time. */
#ifndef DUMPI_LIB_RADIX_SORT_H
#define DUMPI_LIB_RADIX_SORT_H

#include <stddef.h>
#include <stdint.h>

typedef struct sort_item {
    uint64_t key;
    const void *record;
} sort_item;

/* `items` has room for twice `count`. Returns the half that holds the result. */
const sort_item *radix_sort(sort_item *items, size_t count);

#endif
