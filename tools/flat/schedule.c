#include "flat/schedule.h"

int64_t schedule_time_of(const rank_state *who) {
    return (who->current.kind == STEP_CALL ? &who->current : &who->call)->spans[CLOCK_WALL].start +
           who->shift_ns;
}

static bool is_before(turn left, turn right) {
    return left.ns != right.ns ? left.ns < right.ns : left.rank < right.rank;
}

void schedule_wake(rehearsal *all, rank_state *who) {
    turn added = {schedule_time_of(who), who->rank};
    size_t at = all->ready.count;
    (void)ARRAY_ADD(all->ready);
    for (; at && is_before(added, all->ready.items[(at - 1) / 2]); at = (at - 1) / 2)
        all->ready.items[at] = all->ready.items[(at - 1) / 2];
    all->ready.items[at] = added;
    who->state = RANK_READY;
}

rank_state *schedule_next(rehearsal *all) {
    if (!all->ready.count)
        return NULL;
    turn *heap = all->ready.items, first = heap[0], moved = heap[--all->ready.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < all->ready.count; at = child) {
        child += child + 1 < all->ready.count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return &all->ranks[first.rank];
}
