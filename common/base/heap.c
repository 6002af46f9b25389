#include "base/heap.h"

#include <stdbool.h>

/* Without branches, which the processor could not predict. */
static bool precedes(heap_item one, heap_item other) {
    return (one.key < other.key) | ((one.key == other.key) & (one.index < other.index));
}

static void put(heap all, size_t at, heap_item moved) {
    all.items[at] = moved;
    if (all.positions)
        all.positions[moved.index] = (uint32_t)at;
}

/* Fills the place `at` with `moved`, which then rises or sinks. */
static void settle(const heap *in, size_t at, heap_item moved) {
    const heap all = *in;
    size_t start = at;
    for (; at && precedes(moved, all.items[(at - 1) / 2]); at = (at - 1) / 2)
        put(all, at, all.items[(at - 1) / 2]);
    for (size_t child; at >= start && (child = 2 * at + 1) < all.count; at = child) {
        child += child + 1 < all.count && precedes(all.items[child + 1], all.items[child]);
        if (!precedes(all.items[child], moved))
            break;
        put(all, at, all.items[child]);
    }
    put(all, at, moved);
}

void heap_add(heap *all, uint32_t index, uint64_t key) {
    settle(all, all->count++, (heap_item){key, index});
}

void heap_set_key(heap *all, size_t position, uint64_t key) {
    settle(all, position, (heap_item){key, all->items[position].index});
}

void heap_remove(heap *all, size_t position) {
    if (position != --all->count)
        settle(all, position, all->items[all->count]);
}
