#include "simulate/flatten/schedule.h"

int64_t schedule_time_of(const rank_state *who) {
    return (who->current.kind == STEP_CALL ? &who->current : &who->call)->spans[CLOCK_WALL].start +
           who->shift_ns;
}

static bool is_before(turn left, turn right) {
    return left.ns != right.ns ? left.ns < right.ns : left.rank < right.rank;
}

static bool is_in_time_order(const dry_run *all) {
    return all->needs_time_order || all->loose_ends;
}

static void put_in_heap(turn *heap, size_t at, turn added) {
    for (; at && is_before(added, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

void schedule_wake(dry_run *all, rank_state *who) {
    turn *last = &all->ready[all->ready_count++];
    last->rank = who->rank;
    who->state = RANK_READY;
    if (is_in_time_order(all))
        put_in_heap(all->ready, all->ready_count - 1, (turn){schedule_time_of(who), who->rank});
}

bool schedule_must_yield(const dry_run *all, const rank_state *who) {
    return is_in_time_order(all) && all->ready_count && all->ready[0].ns < schedule_time_of(who);
}

void schedule_add_loose_end(dry_run *all) {
    for (size_t i = 0; !is_in_time_order(all) && i < all->ready_count; i++) {
        uint32_t rank = all->ready[i].rank;
        put_in_heap(all->ready, i, (turn){schedule_time_of(&all->ranks[rank]), rank});
    }
    all->loose_ends++;
}

rank_state *schedule_next(dry_run *all) {
    if (!all->ready_count)
        return NULL;
    if (!is_in_time_order(all))
        return &all->ranks[all->ready[--all->ready_count].rank];
    turn *heap = all->ready, first = heap[0], moved = heap[--all->ready_count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < all->ready_count; at = child) {
        child += child + 1 < all->ready_count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return &all->ranks[first.rank];
}
