/* A hash table from three numbers to a value of a fixed size. A value's address holds until the table is next
 * added to or removed from. */
#ifndef DUMPI_LIB_TABLE_H
#define DUMPI_LIB_TABLE_H

#include <stddef.h>
#include <stdint.h>

typedef struct table_key {
    int64_t parts[3];
} table_key;

#define TABLE_KEY(...) ((table_key){{__VA_ARGS__}})

/* Stands for the text, with 128 bits of hash and its length. */
table_key table_key_of_text(const char *text);

typedef struct table {
    size_t value_size, count, capacity;
    char *slots;
} table;

#define TABLE_OF(type) ((table){.value_size = sizeof(type)})

/* NULL if the key is not there. */
void *table_find(const table *map, table_key key);
/* Adds a zeroed value if the key is not there. */
void *table_at(table *map, table_key key) __attribute__((returns_nonnull));
void table_remove(table *map, table_key key);
/* The values in no order, then NULL. `*position` starts at 0. */
void *table_next(const table *map, size_t *position);
/* Leaves it empty and usable. */
void table_free(table *map);

#endif
