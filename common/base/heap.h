/* A binary min-heap of indices, ordered by a key and then by the index. It allocates nothing: the caller
 * provides `items`, with room for as many as it will hold. */
#ifndef DUMPI_BASE_HEAP_H
#define DUMPI_BASE_HEAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct heap_item {
    uint64_t key;
    uint32_t index;
} heap_item;

typedef struct heap {
    heap_item *items; /* the first is the least */
    size_t count;
    uint32_t *positions; /* optional: for each index in the heap, where it is in `items` */
} heap;

/* Keeps the order of signed numbers. */
static inline uint64_t heap_key_of_signed(int64_t number) {
    return (uint64_t)number ^ UINT64_C(1) << 63;
}

void heap_add(heap *all, uint32_t index, uint64_t key);
/* Both are for the item at `position`, which is 0 for the least. */
void heap_set_key(heap *all, size_t position, uint64_t key);
void heap_remove(heap *all, size_t position);

#endif
