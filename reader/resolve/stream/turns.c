#include "resolve/stream/turns.h"

#include "trace/trace.h"

/* Where times do not keep the ranks abreast, how many unmatched operations make one wait for the rest. */
enum { FIRST_BACKLOG_LIMIT = 64 };
enum { MOST_PREFETCHED = 16 };

void turns_begin(turn_order *order, matcher *with) {
    rank_common *common = with->common;
    bool has_own_clocks = common->atlas->doubts & DUMPI_DOUBT_CLOCKS,
         is_untimed = common->flags & DUMPI_STREAM_UNTIMED;
    *order = (turn_order){.with = with,
                          .backlog_limit = has_own_clocks || is_untimed ? FIRST_BACKLOG_LIMIT : SIZE_MAX,
                          .is_by_time = !is_untimed,
                          .is_eager = !is_untimed && common->flags & DUMPI_STREAM_EAGER,
                          .trusts_clocks = !has_own_clocks,
                          .horizon_ns = INT64_MIN};
    order->queue.items = pool_take(&common->memory, with->rank_count, sizeof *order->queue.items);
    order->queue.positions = pool_take(&common->memory, with->rank_count, sizeof *order->queue.positions);
    order->ready = pool_take(&common->memory, with->rank_count / 64 + 1, sizeof *order->ready);
}

void turns_add(turn_order *order, rank_reader *rank) {
    rank->turn_began_ns = turns_time_of(rank);
    heap_add(&order->queue, rank->index, turns_key(order->is_by_time ? turns_time_of(rank) : 0));
}

void turns_move(turn_order *order, const rank_reader *rank) {
    if (order->is_by_time)
        heap_set_key(&order->queue, order->queue.positions[rank->index], turns_key(turns_time_of(rank)));
    else if (UNLIKELY(rank->calls_read % CALLS_PER_TURN == 0))
        heap_set_key(&order->queue, order->queue.positions[rank->index], turns_key(++order->turns_taken));
}

void turns_end(turn_order *order, const rank_reader *rank) {
    if (order->is_eager)
        order->current = NULL;
    else
        heap_remove(&order->queue, order->queue.positions[rank->index]);
}

static bool must_wait(const turn_order *order, const rank_reader *rank, const operation *op) {
    if (op->is_settled || !(op->needed || op->shown.collective))
        return false;
    if (rank->backlog > order->backlog_limit)
        return true;
    return op->shown.collective ? collective_match_is_waiting(op) : message_match_is_waiting(op);
}

bool turns_block(const turn_order *order, rank_reader *rank) {
    for (size_t i = 0; rank->backlog && rank->call && i < rank->completed.count; i++) {
        operation *op = operation_of(rank->completed.items[i]);
        op->is_blocking = must_wait(order, rank, op);
        rank->blockers += op->is_blocking;
    }
    return rank->blockers;
}

void turns_unblock(turn_order *order, rank_reader *rank) {
    for (size_t i = 0; i < rank->completed.count; i++)
        operation_of(rank->completed.items[i])->is_blocking = false;
    rank->blockers = 0;
    if (rank->backlog > order->backlog_limit)
        order->backlog_limit *= 2;
}

/* Ranks tend to follow in rising order. Each of the three steps finds its addresses in what the step before
 * has fetched, a turn earlier. */
void turns_prefetch(turn_order *order, size_t index) {
    const rank_reader *ranks = order->with->ranks;
    size_t count = order->with->rank_count;
    if (count < FEWEST_RANKS_TO_PREFETCH || index + 3 >= count)
        return;
    prefetch(&ranks[index + 3], offsetof(rank_reader, taints));
    const operation_list *completed = &ranks[index].completed;
    for (size_t i = 0; i < completed->count && i < MOST_PREFETCHED; i++)
        operation_prefetch(operation_of(completed->items[i]->partner));
    const rank_reader *later = &ranks[index + 2], *next = &ranks[index + 1];
    if (!later->trace || !next->trace)
        return;
    trace_prefetch_state(later->trace);
    const void *const parts[] = {later->posted.items, later->completed.items, later->recent,
                                 later->ahead.next, later->recent_series};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        prefetch(parts[i], 2 * CACHE_LINE);
    trace_prefetch_records(next->trace);
    for (size_t i = 0; i < next->completed.count && i < MOST_PREFETCHED; i++)
        operation_prefetch(operation_of(next->completed.items[i]));
    const id_queues *awaited = &next->awaited_by;
    for (size_t i = 0; awaited->count && i < awaited->capacity && i < MOST_PREFETCHED; i++)
        if (awaited->buckets[i])
            operation_prefetch(operation_in_route(awaited->buckets[i]));
}

rank_reader *turns_next(turn_order *order) {
    matcher *with = order->with;
    heap *queue = &order->queue;
    for (;;) {
        while (UNLIKELY(with->woken.count)) {
            size_t position = queue->positions[with->woken.items[--with->woken.count]];
            heap_set_key(queue, position, queue->items[position].key & ~HELD_BACK);
        }
        if (UNLIKELY(!queue->count))
            return NULL;
        rank_reader *rank = &with->ranks[queue->items[0].index];
        if (UNLIKELY(rank != order->current) && !order->is_by_time)
            turns_prefetch(order, (order->current = rank)->index);
        if (!rank->has_entered || !rank->completed.count)
            return rank;
        /* If it is held back, so are all others, and the earliest goes on regardless. */
        if (UNLIKELY(rank->blockers)) {
            turns_unblock(order, rank);
            return rank;
        }
        if (!turns_block(order, rank))
            return rank;
        heap_set_key(queue, 0, queue->items[0].key | HELD_BACK);
    }
}
