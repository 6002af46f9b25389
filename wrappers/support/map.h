/* A hash table from numbers to pointers that are not NULL. Start from {0}. */
#ifndef DUMPI_SUPPORT_MAP_H
#define DUMPI_SUPPORT_MAP_H

#include "support/basics.h"

typedef struct map_slot {
    uint64_t key;
    void *value;
} map_slot;

typedef struct map {
    map_slot *slots;
    size_t count;
    unsigned bits;
} map;

void *map_get(const map *table, uint64_t key);
/* Adds or replaces. False without memory, which replacing never needs. */
bool map_put(map *table, uint64_t key, void *value);
void map_remove(map *table, uint64_t key);
/* The next value from `*position`, which starts at 0, or NULL at the end. */
void *map_next(const map *table, size_t *position);

#endif
