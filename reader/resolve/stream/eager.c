/* The order of an eager stream. A rank runs on for as long as its events would tell the same in the order of
 * time. Then it waits in the queue, until its partners have come or all others wait too and it is the
 * earliest. Of the ranks that may go on the lowest is next, which keeps neighbours together in the
 * processor's cache. */
#include "resolve/stream/turns.h"

static void make_ready(turn_order *order, uint32_t index) {
    heap_remove(&order->queue, order->queue.positions[index]);
    order->ready[index / 64] |= UINT64_C(1) << index % 64;
    order->first_word = index / 64 < order->first_word ? index / 64 : order->first_word;
    order->ready_count++;
}

static rank_reader *take_ready(turn_order *order) {
    while (!order->ready[order->first_word])
        order->first_word++;
    uint64_t *word = &order->ready[order->first_word];
    size_t index = 64 * order->first_word + (size_t)__builtin_ctzll(*word);
    *word &= *word - 1;
    order->ready_count--;
    turns_prefetch(order, index);
    return &order->with->ranks[index];
}

/* Returns false, for "it does not go on". */
static bool wait_with_key(turn_order *order, const rank_reader *rank, uint64_t key) {
    heap_add(&order->queue, rank->index, key);
    return false;
}

static bool wait_for_time(turn_order *order, const rank_reader *rank) {
    return wait_with_key(order, rank, turns_key(turns_time_of(rank)));
}

static bool hold_back(turn_order *order, const rank_reader *rank) {
    return wait_with_key(order, rank, turns_key(turns_time_of(rank)) | HELD_BACK);
}

/* ---- Resting, so that no rank gets more than two turns ahead of the horizon ---- */

static bool rest(turn_order *order, rank_reader *rank) {
    int64_t began_ns = rank->turn_began_ns;
    rank->is_resting = true;
    rank->turn_began_call = rank->calls_read;
    rank->turn_began_ns = turns_time_of(rank);
    return wait_with_key(order, rank,
                         turns_key(began_ns < rank->turn_began_ns ? began_ns : rank->turn_began_ns));
}

static void raise_horizon(turn_order *order, uint64_t key) {
    order->horizon_ns = turns_time_in(key) > order->horizon_ns ? turns_time_in(key) : order->horizon_ns;
}

/* Wakes together all whose last turn began before any rank's next event. */
static void end_rest(turn_order *order) {
    uint64_t earliest = HELD_BACK - 1;
    while (order->queue.count && order->queue.items[0].key <= earliest) {
        rank_reader *rank = &order->with->ranks[order->queue.items[0].index];
        if (!rank->is_resting) {
            earliest = order->queue.items[0].key;
            break;
        }
        uint64_t own = turns_key(rank->turn_began_ns);
        earliest = own < earliest ? own : earliest;
        rank->is_resting = false;
        make_ready(order, rank->index);
    }
    raise_horizon(order, earliest);
}

/* ---- What may come early ---- */

static const operation *collective_posted(const rank_reader *rank) {
    for (size_t i = 0; i < rank->posted.count; i++)
        if (rank->posted.items[i]->kind == DUMPI_OPERATION_COLLECTIVE)
            return operation_of(rank->posted.items[i]);
    return NULL;
}

/* Whether each member needs all others, the root or nobody. In the remaining collectives, it matters who has
 * entered by the time that one leaves. */
static bool is_regular(const rank_reader *rank, const operation *op) {
    const dumpi_signature *origin = op->shown.origin;
    return origin->role == DUMPI_ROLE_COLLECTIVE && op->shown.scope && !op->shown.scope->sizes[1] &&
           !rank->common->atlas->meanings[origin->label].has_vector &&
           dumpi_operation_need(&op->shown) != DUMPI_NEED_LOWER &&
           (op->shown.sent_bytes || op->shown.received_bytes || origin->pattern == DUMPI_PATTERN_BARRIER);
}

static bool may_complete(turn_order *order, rank_reader *rank) {
    if (!order->trusts_clocks || rank->call->signature->pattern == DUMPI_PATTERN_LOCK)
        return wait_for_time(order, rank);
    bool is_all_found = true;
    for (size_t i = 0; i < rank->completed.count; i++) {
        const dumpi_operation *op = rank->completed.items[i];
        is_all_found &= op->match == DUMPI_MATCH_FOUND || op->kind > DUMPI_OPERATION_COLLECTIVE;
    }
    if (LIKELY(is_all_found))
        return true;
    if (turns_block(order, rank))
        return hold_back(order, rank);
    for (size_t i = 0; i < rank->completed.count; i++) {
        operation *op = operation_of(rank->completed.items[i]);
        op->is_blocking = !op->is_settled && (op->needed || op->shown.collective);
        rank->blockers += op->is_blocking;
    }
    return wait_for_time(order, rank);
}

/* If not, the rank now waits. A rest is best taken before a collective, when few messages are under way. */
static bool may_go_on(turn_order *order, rank_reader *rank) {
    if (UNLIKELY(!rank->call))
        return wait_for_time(order, rank);
    const operation *entered = collective_posted(rank);
    if (UNLIKELY(rank->calls_read - rank->turn_began_call >= (entered ? CALLS_PER_TURN : 2 * CALLS_PER_TURN)))
        return rest(order, rank);
    if (!rank->has_entered) {
        bool is_free = entered ? order->trusts_clocks && is_regular(rank, entered)
                               : rank->call->signature->pattern != DUMPI_PATTERN_UNLOCK;
        return is_free || wait_for_time(order, rank);
    }
    return !rank->completed.count || may_complete(order, rank);
}

/* All ranks wait. Returns the earliest if it goes on. */
static rank_reader *take_earliest(turn_order *order) {
    heap_item first = order->queue.items[0];
    rank_reader *rank = &order->with->ranks[first.index];
    if (rank->is_resting) {
        end_rest(order);
        return NULL;
    }
    heap_remove(&order->queue, 0);
    raise_horizon(order, first.key);
    if (rank->blockers) {
        turns_unblock(order, rank);
    } else if (rank->has_entered && turns_block(order, rank)) {
        hold_back(order, rank);
        return NULL;
    }
    return rank;
}

rank_reader *eager_choose(turn_order *order) {
    matcher *with = order->with;
    while (!order->current || !may_go_on(order, order->current)) {
        while (with->woken.count)
            make_ready(order, with->woken.items[--with->woken.count]);
        order->current = NULL;
        if (order->ready_count)
            order->current = take_ready(order);
        else if (!order->queue.count || (order->current = take_earliest(order)))
            break;
    }
    return order->current;
}
