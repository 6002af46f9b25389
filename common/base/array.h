/* A growing array. Start from {0}, and free `items` in the allocator's way. */
#ifndef DUMPI_BASE_ARRAY_H
#define DUMPI_BASE_ARRAY_H

#include "base/allocator.h"
#include "base/compiler.h"
#include <string.h>

#define ARRAY_OF(type)                                                                                       \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

#define ARRAY_ITEM_SIZE(array) sizeof(__typeof__(*(array).items))

/* Behind the last item. C forbids adding even 0 to the null pointer of an empty array. */
#define ARRAY_END(array) ((array).count ? (array).items + (array).count : (array).items)

/* Adds a zeroed item and gives its address, which holds until the next one is added. */
#define ARRAY_ADD_WITH(memory, array)                                                                        \
    (UNLIKELY((array).count == (array).capacity)                                                             \
         ? (void)((array).items =                                                                            \
                      array_grow(memory, (void *)(array).items, &(array).capacity, ARRAY_ITEM_SIZE(array)))  \
         : (void)0,                                                                                          \
     (__typeof__((array).items))memset((void *)&(array).items[(array).count++], 0, ARRAY_ITEM_SIZE(array)))

#define ARRAY_SORT(array, compare)                                                                           \
    array_sort((void *)(array).items, (array).count, ARRAY_ITEM_SIZE(array), compare)
/* -1, 0 or 1, for such a `compare`. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

void *array_grow(allocator memory, void *items, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));
/* qsort() that accepts an empty array. */
void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#endif
