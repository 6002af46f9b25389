/* Tables in the tools' memory. Start from TABLE_OF(). */
#ifndef DUMPI_LIB_TABLE_H
#define DUMPI_LIB_TABLE_H

#include "base/table.h"
#include "lib/memory.h"

#define TABLE_OF(type) ((table){.value_size = sizeof(type)})

/* Adds a zeroed value if the key is not there. */
SPECIALIZED void *table_at(table *map, table_key key) {
    return table_at_with(MEMORY_OR_EXIT, map, key, map->value_size);
}

#endif
