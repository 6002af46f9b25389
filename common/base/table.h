/* A hash table from up to three numbers to a value of a fixed size, aligned to 8 bytes. Start from {0}. A
 * value's address holds until the table is next added to or removed from. */
#ifndef DUMPI_BASE_TABLE_H
#define DUMPI_BASE_TABLE_H

#include "base/allocator.h"
#include "base/compiler.h"
#include <stdbool.h>
#include <stdint.h>

typedef struct table_key {
    int64_t parts[3];
} table_key;

#define TABLE_KEY(...) ((table_key){{__VA_ARGS__}})

/* Stands for the text, with 128 bits of hash and its length. */
table_key table_key_of_text(const char *text);

static inline bool table_key_equals(const table_key *one, table_key other) {
    return one->parts[0] == other.parts[0] && one->parts[1] == other.parts[1] &&
           one->parts[2] == other.parts[2];
}

typedef struct table {
    size_t value_size, count, capacity;
    char *slots;
    allocator memory; /* of the slots */
} table;

/* The value follows. */
typedef struct table_slot {
    uint64_t hash; /* 0 if the slot is empty */
    table_key key;
} table_slot;

static inline size_t table_slot_size(const table *map) {
    return sizeof(table_slot) + (map->value_size + 7) / 8 * 8;
}

static inline table_slot *table_slot_at(const table *map, size_t index) {
    return (table_slot *)(void *)(map->slots + (index & (map->capacity - 1)) * table_slot_size(map));
}

static inline uint64_t table_hash(table_key key) {
    uint64_t hash = 0;
    UNROLLED
    for (size_t i = 0; i < 3; i++) {
        hash = (hash ^ (uint64_t)key.parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash | UINT64_C(1) << 63;
}

/* NULL if the key is not there. It is inline because a key that is passed in memory stalls the processor. */
SPECIALIZED void *table_find(const table *map, table_key key) {
    if (!map->count)
        return NULL;
    uint64_t hash = table_hash(key);
    table_slot *at;
    for (size_t index = (size_t)hash; (at = table_slot_at(map, index))->hash; index++)
        if (at->hash == hash && table_key_equals(&at->key, key))
            return at + 1;
    return NULL;
}

/* For a key that is not there. */
void *table_add(allocator memory, table *map, table_key key, size_t value_size)
    __attribute__((returns_nonnull));

/* Adds a zeroed value if the key is not there. `memory` and `value_size` are the same in each call. */
SPECIALIZED void *table_at_with(allocator memory, table *map, table_key key, size_t value_size) {
    void *value = table_find(map, key);
    return value ? value : table_add(memory, map, key, value_size);
}

/* Returns whether the key was there. */
bool table_remove(table *map, table_key key);
/* The values in no order, then NULL. `*position` starts at 0. */
void *table_next(const table *map, size_t *position);
/* For a value that lies in a table. */
table_key table_key_of_value(const void *value);
/* Leaves it empty and usable. */
void table_free(table *map);

/* ---- For a table whose values are pointers ---- */

/* NULL if the key is not there. */
SPECIALIZED void *table_get(const table *map, table_key key) {
    void *const *value = (void *const *)table_find(map, key);
    return value ? *value : NULL;
}

/* The same, and removes the key. */
void *table_take(table *map, table_key key);

#endif
