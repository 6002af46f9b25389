#include "resolve/base/lookup.h"

void lookup_grow(memory_pool *memory, lookup *map) {
    lookup larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 8};
    larger.slots = pool_take(memory, larger.capacity, sizeof *larger.slots);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].number)
            *lookup_probe(&larger, map->slots[i].key) = map->slots[i];
    pool_give(map->slots);
    *map = larger;
}

void *lookup_record(memory_pool *memory, lookup *map, lookup_key key, size_t size) {
    void *record = lookup_item(map, key);
    if (!record) {
        record = pool_take(memory, 1, size);
        lookup_place(memory, map, key)->item = record;
    }
    return record;
}

void lookup_remove(lookup *map, lookup_slot *slot) {
    size_t hole = (size_t)(slot - map->slots), mask = map->capacity - 1;
    /* Move back the entries that could not be found across the hole. */
    for (size_t next = hole + 1; map->slots[next & mask].number; next++) {
        if (((next - lookup_hash(map->slots[next & mask].key)) & mask) >= next - hole) {
            map->slots[hole & mask] = map->slots[next & mask];
            hole = next;
        }
    }
    map->slots[hole & mask].number = 0;
    map->count--;
}

void *lookup_take(lookup *map, lookup_key key) {
    lookup_slot *slot = lookup_find(map, key);
    if (!slot)
        return NULL;
    void *item = slot->item;
    lookup_remove(map, slot);
    return item;
}

lookup_slot *lookup_next(const lookup *map, size_t *position) {
    while (*position < map->capacity)
        if (map->slots[(*position)++].number)
            return &map->slots[*position - 1];
    return NULL;
}

void lookup_free(lookup *map) {
    pool_give(map->slots);
    *map = (lookup){0};
}

void lookup_free_all(lookup *map) {
    size_t position = 0;
    for (lookup_slot *slot; (slot = lookup_next(map, &position));)
        pool_give(slot->item);
    lookup_free(map);
}
