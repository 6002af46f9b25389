/* A hash table from two numbers to a pointer or a number that is not 0. Start from {0}. */
#ifndef DUMPI_RESOLVE_LOOKUP_H
#define DUMPI_RESOLVE_LOOKUP_H

#include "resolve/base/pool.h"
#include <stdbool.h>
#include <stdint.h>

typedef struct lookup_key {
    uint64_t first, second;
} lookup_key;

#define KEY(first, second) ((lookup_key){(uint64_t)(first), (uint64_t)(second)})

static inline uint64_t key_pair(int64_t high, int64_t low) {
    return (uint64_t)high << 32 | (uint32_t)low;
}

typedef struct lookup_slot {
    lookup_key key;
    union {
        void *item;
        uint64_t number; /* 0 if the slot is empty */
    };
} lookup_slot;

typedef struct lookup {
    lookup_slot *slots;
    size_t count, capacity;
} lookup;

static inline size_t lookup_hash(lookup_key key) {
    uint64_t hash = key.first * UINT64_C(0x9e3779b97f4a7c15) + key.second;
    return (size_t)((hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 32);
}

/* The key's slot, or the empty one where it belongs. */
static inline lookup_slot *lookup_probe(const lookup *map, lookup_key key) {
    for (size_t index = lookup_hash(key);; index++) {
        lookup_slot *slot = &map->slots[index & (map->capacity - 1)];
        if (!slot->number || (slot->key.first == key.first && slot->key.second == key.second))
            return slot;
    }
}

/* NULL if the key is not there. A slot's address holds until the table is added to or removed from. */
static inline lookup_slot *lookup_find(const lookup *map, lookup_key key) {
    lookup_slot *slot = map->count ? lookup_probe(map, key) : NULL;
    return slot && slot->number ? slot : NULL;
}

static inline void *lookup_item(const lookup *map, lookup_key key) {
    return map->count ? lookup_probe(map, key)->item : NULL;
}

static inline uint64_t lookup_number(const lookup *map, lookup_key key) {
    return map->count ? lookup_probe(map, key)->number : 0;
}

void lookup_grow(memory_pool *memory, lookup *map);

/* If the key is new, the caller fills its slot before any other use of the table. */
static inline lookup_slot *lookup_place(memory_pool *memory, lookup *map, lookup_key key) {
    if (UNLIKELY(2 * map->count >= map->capacity))
        lookup_grow(memory, map);
    lookup_slot *slot = lookup_probe(map, key);
    map->count += !slot->number;
    slot->key = key;
    return slot;
}

/* The key's item, which is `size` zeroed bytes if it is new. */
void *lookup_record(memory_pool *memory, lookup *map, lookup_key key, size_t size)
    __attribute__((returns_nonnull));

void lookup_remove(lookup *map, lookup_slot *slot);
/* Removes the key and returns its item, or NULL. */
void *lookup_take(lookup *map, lookup_key key);
/* The slots in no order, then NULL. `*position` starts at 0. */
lookup_slot *lookup_next(const lookup *map, size_t *position);
/* Both leave it empty and usable. The second frees the items too. */
void lookup_free(lookup *map);
void lookup_free_all(lookup *map);

#endif
