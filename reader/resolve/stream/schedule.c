#include "resolve/stream/schedule.h"

#include <stdbool.h>

static bool precedes(turn one, turn other) {
    return (one.key < other.key) | ((one.key == other.key) & (one.index < other.index));
}

static void put(schedule *turns, size_t at, turn moved) {
    turns->items[at] = moved;
    turns->positions[moved.index] = (uint32_t)at;
}

/* Fills the place `at` with `moved`, which then rises or sinks. */
static void settle(schedule *turns, size_t at, turn moved) {
    const turn *items = turns->items;
    size_t start = at, count = turns->count;
    for (; at && precedes(moved, items[(at - 1) / 2]); at = (at - 1) / 2)
        put(turns, at, items[(at - 1) / 2]);
    for (size_t child; at >= start && (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && precedes(items[child + 1], items[child]);
        if (!precedes(items[child], moved))
            break;
        put(turns, at, items[child]);
    }
    put(turns, at, moved);
}

void schedule_begin(memory_pool *memory, schedule *turns, size_t rank_count) {
    turns->items = pool_take(memory, rank_count, sizeof *turns->items);
    turns->positions = pool_take(memory, rank_count, sizeof *turns->positions);
}

void schedule_add(schedule *turns, uint32_t index, uint64_t key) {
    settle(turns, turns->count++, (turn){key, index});
}

void schedule_move(schedule *turns, uint32_t index, uint64_t key) {
    settle(turns, turns->positions[index], (turn){key, index});
}

void schedule_remove(schedule *turns, uint32_t index) {
    if (turns->positions[index] != --turns->count)
        settle(turns, turns->positions[index], turns->items[turns->count]);
}
