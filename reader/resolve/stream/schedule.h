/* A heap of ranks by a key, and then by their index in the stream. */
#ifndef DUMPI_RESOLVE_SCHEDULE_H
#define DUMPI_RESOLVE_SCHEDULE_H

#include "resolve/base/pool.h"
#include <stdint.h>

/* In a key, puts it after all times. */
#define HELD_BACK (UINT64_C(1) << 63)
#define FARTHEST_NS ((INT64_C(1) << 62) - 1)

static inline uint64_t schedule_key(int64_t ns) {
    return (uint64_t)((ns < -FARTHEST_NS ? -FARTHEST_NS : ns > FARTHEST_NS ? FARTHEST_NS : ns) + FARTHEST_NS);
}

static inline int64_t schedule_time(uint64_t key) {
    return (int64_t)(key & ~HELD_BACK) - FARTHEST_NS;
}

typedef struct turn {
    uint64_t key;
    uint32_t index;
} turn;

typedef struct schedule {
    turn *items; /* the first is the least */
    size_t count;
    uint32_t *positions; /* in `items`, by index */
} schedule;

void schedule_begin(memory_pool *memory, schedule *turns, size_t rank_count);
void schedule_add(schedule *turns, uint32_t index, uint64_t key);

/* These are for a rank that is in the heap. */
void schedule_move(schedule *turns, uint32_t index, uint64_t key);
void schedule_remove(schedule *turns, uint32_t index);

static inline uint64_t schedule_key_of(const schedule *turns, uint32_t index) {
    return turns->items[turns->positions[index]].key;
}

#endif
