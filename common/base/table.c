#include "base/table.h"

#include <string.h>

table_key table_key_of_text(const char *text) {
    uint64_t first = 0, second = 0;
    int64_t length = 0;
    for (; text[length]; length++) {
        first = (first ^ (uint8_t)text[length]) * UINT64_C(0x100000001b3);
        second = (second + (uint8_t)text[length]) * UINT64_C(0xbf58476d1ce4e5b9);
        second ^= second >> 29;
    }
    return TABLE_KEY((int64_t)first, (int64_t)second, length);
}

static table_slot *empty_slot_for(const table *map, uint64_t hash) {
    size_t index = (size_t)hash;
    while (table_slot_at(map, index)->hash)
        index++;
    return table_slot_at(map, index);
}

static void free_slots(const table *map) {
    if (map->slots)
        map->memory.resize(map->memory.context, map->slots, 0, 1);
}

/* The table stays whole if the allocator does not return. */
static void grow(allocator memory, table *map, size_t value_size) {
    table larger = {value_size, map->count, map->capacity ? 2 * map->capacity : 8, .memory = memory};
    larger.slots = memory.resize(memory.context, NULL, larger.capacity, table_slot_size(&larger));
    memset(larger.slots, 0, larger.capacity * table_slot_size(&larger));
    for (size_t i = 0; i < map->capacity; i++) {
        const table_slot *from = table_slot_at(map, i);
        if (from->hash)
            memcpy(empty_slot_for(&larger, from->hash), from, table_slot_size(map));
    }
    free_slots(map);
    *map = larger;
}

void *table_add(allocator memory, table *map, table_key key, size_t value_size) {
    if (4 * map->count >= 3 * map->capacity)
        grow(memory, map, value_size);
    uint64_t hash = table_hash(key);
    table_slot *at = empty_slot_for(map, hash);
    *at = (table_slot){hash, key};
    map->count++;
    return memset(at + 1, 0, map->value_size);
}

bool table_remove(table *map, table_key key) {
    const char *value = table_find(map, key);
    if (!value)
        return false;
    size_t hole = (size_t)(value - sizeof(table_slot) - map->slots) / table_slot_size(map),
           mask = map->capacity - 1;
    /* Move back the entries that could not be found across the hole. */
    for (size_t next = hole + 1; table_slot_at(map, next)->hash; next++) {
        if (((next - (size_t)table_slot_at(map, next)->hash) & mask) >= next - hole) {
            memcpy(table_slot_at(map, hole), table_slot_at(map, next), table_slot_size(map));
            hole = next;
        }
    }
    table_slot_at(map, hole)->hash = 0;
    map->count--;
    return true;
}

void *table_take(table *map, table_key key) {
    void *item = table_get(map, key);
    table_remove(map, key);
    return item;
}

void *table_next(const table *map, size_t *position) {
    while (*position < map->capacity) {
        table_slot *at = table_slot_at(map, (*position)++);
        if (at->hash)
            return at + 1;
    }
    return NULL;
}

table_key table_key_of_value(const void *value) {
    return ((const table_slot *)value - 1)->key;
}

void table_free(table *map) {
    free_slots(map);
    *map = (table){.value_size = map->value_size};
}
