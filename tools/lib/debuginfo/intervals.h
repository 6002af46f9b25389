/* Ranges of addresses that may nest, sorted for searching. Start from {0}. */
#ifndef DUMPI_LIB_DEBUGINFO_INTERVALS_H
#define DUMPI_LIB_DEBUGINFO_INTERVALS_H

#include "lib/memory.h"
#include <stdint.h>

typedef struct interval {
    uint64_t start, end; /* the end is outside */
    size_t owner;
    uint64_t reach; /* the highest end up to this one */
} interval;

typedef ARRAY_OF(interval) intervals;

void intervals_add(intervals *all, uint64_t start, uint64_t end, size_t owner);
/* After the last one is added. */
void intervals_sort(intervals *all);

/* The interval around the address that starts last, or NULL. */
const interval *intervals_find(const intervals *all, uint64_t address);
/* The next one around the address, after `found`; or NULL. */
const interval *intervals_next(const intervals *all, uint64_t address, const interval *found);

#endif
