#include "simulate/flatten/schedule.h"

int64_t schedule_time_of(const rank_state *who) {
    return (who->current.kind == STEP_CALL ? &who->current : &who->call)->spans[CLOCK_WALL].start +
           who->shift_ns;
}

static bool is_in_time_order(const dry_run *all) {
    return all->needs_time_order || all->deferred_waits;
}

static uint64_t key_of(const rank_state *who) {
    return heap_key_of_signed(schedule_time_of(who));
}

void schedule_wake(dry_run *all, rank_state *who) {
    who->state = RANK_READY;
    if (is_in_time_order(all))
        heap_add(&all->ready, who->rank, key_of(who));
    else
        all->ready.items[all->ready.count++].index = who->rank;
}

bool schedule_must_yield(const dry_run *all, const rank_state *who) {
    return is_in_time_order(all) && all->ready.count && all->ready.items[0].key < key_of(who);
}

void schedule_add_deferred_wait(dry_run *all) {
    if (!is_in_time_order(all)) {
        size_t count = all->ready.count;
        for (all->ready.count = 0; all->ready.count < count;) {
            uint32_t rank = all->ready.items[all->ready.count].index;
            heap_add(&all->ready, rank, key_of(&all->ranks[rank]));
        }
    }
    all->deferred_waits++;
}

rank_state *schedule_next(dry_run *all) {
    if (!all->ready.count)
        return NULL;
    size_t position = is_in_time_order(all) ? 0 : all->ready.count - 1;
    rank_state *next = &all->ranks[all->ready.items[position].index];
    heap_remove(&all->ready, position);
    return next;
}
