/* Allocation for tools: when memory runs out, these say so and exit with STATUS_FAILURE. */
#ifndef DUMPI_LIB_MEMORY_H
#define DUMPI_LIB_MEMORY_H

#include <stddef.h>

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_copy_text(const char *text) __attribute__((returns_nonnull));
__attribute__((format(printf, 1, 2), returns_nonnull)) char *memory_printf(const char *format, ...);

/* A growing array. Start from {0}, and free `items`. */
#define ARRAY_OF(type)                                                                                       \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

/* Adds a zeroed item and gives its address, which holds until the next one is added. */
#define ARRAY_ADD(array)                                                                                     \
    ((array).items = memory_make_room((array).items, (array).count, &(array).capacity,                       \
                                      sizeof(__typeof__(*(array).items))),                                   \
     &(array).items[(array).count++])

void *memory_make_room(void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* qsort() that accepts an empty array. */
void memory_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
#define ARRAY_SORT(array, compare)                                                                           \
    memory_sort((array).items, (array).count, sizeof(__typeof__(*(array).items)), compare)
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

#endif
