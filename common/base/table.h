/* A hash table from up to three numbers to a value of a fixed size, aligned to 8 bytes. Start from {0}. A
 * value's address holds until the table is next added to or removed from. */
#ifndef DUMPI_BASE_TABLE_H
#define DUMPI_BASE_TABLE_H

#include "base/allocator.h"
#include <stdbool.h>
#include <stdint.h>

typedef struct table_key {
    int64_t parts[3];
} table_key;

#define TABLE_KEY(...) ((table_key){{__VA_ARGS__}})

/* Stands for the text, with 128 bits of hash and its length. */
table_key table_key_of_text(const char *text);

/* By parts: the caller has just stored them one by one, and a wider load would have to wait for that. */
static inline bool table_key_equals(const table_key *one, table_key other) {
    return one->parts[0] == other.parts[0] && one->parts[1] == other.parts[1] &&
           one->parts[2] == other.parts[2];
}

typedef struct table {
    size_t value_size, count, capacity;
    char *slots;
    allocator memory; /* of the slots */
} table;

/* NULL if the key is not there. */
void *table_find(const table *map, table_key key);
/* Adds a zeroed value if the key is not there. `memory` and `value_size` are the same in each call. */
void *table_at_with(allocator memory, table *map, table_key key, size_t value_size)
    __attribute__((returns_nonnull));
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
static inline void *table_get(const table *map, table_key key) {
    void *const *value = map->count ? (void *const *)table_find(map, key) : NULL;
    return value ? *value : NULL;
}

/* The same, and removes the key. */
void *table_take(table *map, table_key key);

#endif
