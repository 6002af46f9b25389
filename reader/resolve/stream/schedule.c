#include "resolve/stream/schedule.h"

#define HELD_BACK (UINT64_C(1) << 63)

static uint64_t key_of(int64_t time_ns) {
    const int64_t farthest = (INT64_C(1) << 62) - 1;
    return (uint64_t)((time_ns < -farthest ? -farthest : time_ns > farthest ? farthest : time_ns) + farthest);
}

static bool precedes(turn one, turn other) {
    return (one.key < other.key) | ((one.key == other.key) & (one.rank < other.rank));
}

static void put(schedule *turns, size_t at, turn moved) {
    turns->items[at] = moved;
    if (moved.key & HELD_BACK)
        moved.rank->position = (uint32_t)at;
}

static void rise(schedule *turns, size_t at, turn moved) {
    for (; at && precedes(moved, turns->items[(at - 1) / 2]); at = (at - 1) / 2)
        put(turns, at, turns->items[(at - 1) / 2]);
    put(turns, at, moved);
}

static void sink(schedule *turns, turn moved) {
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < turns->count; at = child) {
        child += child + 1 < turns->count && precedes(turns->items[child + 1], turns->items[child]);
        if (!precedes(turns->items[child], moved))
            break;
        put(turns, at, turns->items[child]);
    }
    put(turns, at, moved);
}

void schedule_add(memory_pool *memory, schedule *turns, rank_reader *rank, int64_t time_ns) {
    (void)LIST_ADD(memory, *turns);
    rise(turns, turns->count - 1, (turn){key_of(time_ns), rank});
}

void schedule_move(schedule *turns, int64_t time_ns) {
    sink(turns, (turn){key_of(time_ns), turns->items[0].rank});
}

void schedule_hold_back(schedule *turns) {
    sink(turns, (turn){turns->items[0].key | HELD_BACK, turns->items[0].rank});
}

void schedule_remove(schedule *turns) {
    if (--turns->count)
        sink(turns, turns->items[turns->count]);
}

void schedule_resume(schedule *turns, const rank_reader *rank) {
    turn held = turns->items[rank->position];
    rise(turns, rank->position, (turn){held.key & ~HELD_BACK, held.rank});
}
