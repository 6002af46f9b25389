#include "base/table.h"

#include "base/compiler.h"
#include <string.h>

/* The value follows. */
typedef struct slot {
    uint64_t hash; /* 0 if the slot is empty */
    table_key key;
} slot;

static size_t slot_size(const table *map) {
    return sizeof(slot) + (map->value_size + 7) / 8 * 8;
}

static slot *slot_at(const table *map, size_t index) {
    return (slot *)(void *)(map->slots + (index & (map->capacity - 1)) * slot_size(map));
}

static uint64_t hash_of(table_key key) {
    uint64_t hash = 0;
    for (size_t i = 0; i < 3; i++) {
        hash = (hash ^ (uint64_t)key.parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash | UINT64_C(1) << 63;
}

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

/* The index, before wrapping, of the key's slot or of the empty one where it belongs. */
SPECIALIZED size_t probe(const table *map, table_key key, uint64_t hash) {
    for (size_t index = (size_t)hash;; index++) {
        const slot *at = slot_at(map, index);
        if (!at->hash || (at->hash == hash && table_key_equals(&at->key, key)))
            return index;
    }
}

void *table_find(const table *map, table_key key) {
    if (!map->count)
        return NULL;
    slot *at = slot_at(map, probe(map, key, hash_of(key)));
    return at->hash ? at + 1 : NULL;
}

static void free_slots(const table *map) {
    if (map->slots)
        map->memory.resize(map->memory.context, map->slots, 0, 1);
}

/* The table stays whole if the allocator does not return. */
NOT_INLINED static void grow(allocator memory, table *map, size_t value_size) {
    table larger = {value_size, map->count, map->capacity ? 2 * map->capacity : 8, .memory = memory};
    larger.slots = memory.resize(memory.context, NULL, larger.capacity, slot_size(&larger));
    memset(larger.slots, 0, larger.capacity * slot_size(&larger));
    for (size_t i = 0; i < map->capacity; i++) {
        const slot *from = slot_at(map, i);
        if (from->hash)
            memcpy(slot_at(&larger, probe(&larger, from->key, from->hash)), from, slot_size(map));
    }
    free_slots(map);
    *map = larger;
}

void *table_at_with(allocator memory, table *map, table_key key, size_t value_size) {
    if (4 * map->count >= 3 * map->capacity)
        grow(memory, map, value_size);
    uint64_t hash = hash_of(key);
    slot *at = slot_at(map, probe(map, key, hash));
    if (!at->hash) {
        *at = (slot){hash, key};
        memset(at + 1, 0, map->value_size);
        map->count++;
    }
    return at + 1;
}

bool table_remove(table *map, table_key key) {
    if (!map->count)
        return false;
    size_t hole = probe(map, key, hash_of(key)), mask = map->capacity - 1;
    if (!slot_at(map, hole)->hash)
        return false;
    /* Move back the entries that could not be found across the hole. */
    for (size_t next = hole + 1; slot_at(map, next)->hash; next++) {
        if (((next - (size_t)slot_at(map, next)->hash) & mask) >= next - hole) {
            memcpy(slot_at(map, hole), slot_at(map, next), slot_size(map));
            hole = next;
        }
    }
    slot_at(map, hole)->hash = 0;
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
        slot *at = slot_at(map, (*position)++);
        if (at->hash)
            return at + 1;
    }
    return NULL;
}

table_key table_key_of_value(const void *value) {
    return ((const slot *)value - 1)->key;
}

void table_free(table *map) {
    free_slots(map);
    *map = (table){.value_size = map->value_size};
}
