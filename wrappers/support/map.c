#include "support/map.h"

#include <stdlib.h>

enum { FIRST_BITS = 6 };

static size_t capacity_of(const map *table) {
    return table->slots ? (size_t)1 << table->bits : 0;
}

/* The key's slot, or the empty one where it belongs. */
static map_slot *slot_of(const map *table, uint64_t key) {
    size_t at = hash_slot(key, table->bits);
    while (table->slots[at].value && table->slots[at].key != key)
        at = (at + 1) & (capacity_of(table) - 1);
    return &table->slots[at];
}

static bool grow(map *table) {
    map larger = {.count = table->count, .bits = table->slots ? table->bits + 1 : FIRST_BITS};
    larger.slots = calloc((size_t)1 << larger.bits, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < capacity_of(table); i++)
        if (table->slots[i].value)
            *slot_of(&larger, table->slots[i].key) = table->slots[i];
    free(table->slots);
    *table = larger;
    return true;
}

void *map_get(const map *table, uint64_t key) {
    return table->slots ? slot_of(table, key)->value : NULL;
}

bool map_put(map *table, uint64_t key, void *value) {
    map_slot *slot = table->slots ? slot_of(table, key) : NULL;
    if (!slot || (!slot->value && 2 * table->count >= capacity_of(table))) {
        if (!grow(table))
            return false;
        slot = slot_of(table, key);
    }
    table->count += !slot->value;
    *slot = (map_slot){key, value};
    return true;
}

/* Closes the gap at once, so that a table that is much used stays as quick as a new one. */
void map_remove(map *table, uint64_t key) {
    map_slot *slot = table->slots ? slot_of(table, key) : NULL;
    if (!slot || !slot->value)
        return;
    size_t mask = capacity_of(table) - 1, gap = (size_t)(slot - table->slots);
    for (size_t at = (gap + 1) & mask; table->slots[at].value; at = (at + 1) & mask) {
        size_t home = hash_slot(table->slots[at].key, table->bits);
        if (((at - home) & mask) >= ((at - gap) & mask)) {
            table->slots[gap] = table->slots[at];
            gap = at;
        }
    }
    table->slots[gap].value = NULL;
    table->count--;
}

void *map_next(const map *table, size_t *position) {
    while (*position < capacity_of(table)) {
        void *value = table->slots[(*position)++].value;
        if (value)
            return value;
    }
    return NULL;
}
