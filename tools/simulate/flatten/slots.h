/* Slots: small numbers for the messages in flight, reused like request handles, so that arrays can stand for
 * tables. */
#ifndef DUMPI_SIMULATE_FLATTEN_SLOTS_H
#define DUMPI_SIMULATE_FLATTEN_SLOTS_H

#include "lib/memory.h"
#include <stdint.h>

/* Start from {0}, and free `spare.items`. */
typedef struct slots {
    uint32_t count;
    ARRAY_OF(uint32_t) spare;
} slots;

static inline uint32_t slots_take(slots *pool) {
    return pool->spare.count ? pool->spare.items[--pool->spare.count] : pool->count++;
}

static inline void slots_give_back(slots *pool, uint32_t slot) {
    *ARRAY_ADD(pool->spare) = slot;
}

/* Adds zeroed items to a growing array until it has one for the slot. */
#define ARRAY_REACH(array, slot)                                                                             \
    while ((array).count <= (slot))                                                                          \
    (void)ARRAY_ADD(array)

#endif
