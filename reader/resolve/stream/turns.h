/* Decides which rank has the next event. turns.c merges ranks by time, or lets them take turns if the stream
 * is untimed, and eager.c is for DUMPI_STREAM_EAGER. In all, a rank is held back while the call that it is to
 * complete must have waited for something that has not been posted. */
#ifndef DUMPI_RESOLVE_TURNS_H
#define DUMPI_RESOLVE_TURNS_H

#include "base/heap.h"
#include "resolve/match/matcher.h"

enum { CALLS_PER_TURN = 256 };

/* A rank's key in the queue is a time. This bit puts it after all times. */
#define HELD_BACK (UINT64_C(1) << 63)
#define FARTHEST_NS ((INT64_C(1) << 62) - 1)

static inline uint64_t turns_key(int64_t ns) {
    return (uint64_t)((ns < -FARTHEST_NS ? -FARTHEST_NS : ns > FARTHEST_NS ? FARTHEST_NS : ns) + FARTHEST_NS);
}

static inline int64_t turns_time_in(uint64_t key) {
    return (int64_t)(key & ~HELD_BACK) - FARTHEST_NS;
}

typedef struct turn_order {
    matcher *with;
    heap queue; /* of all ranks that have events left; in an eager stream, of those that wait */
    size_t backlog_limit;
    int64_t turns_taken;
    bool is_by_time, is_eager;
    rank_reader *current;

    /* For an eager stream: */
    uint64_t *ready; /* a bit for each rank that may go on */
    size_t ready_count;
    size_t first_word; /* of `ready`; the words before it are 0 */
    bool trusts_clocks;
    int64_t horizon_ns;
} turn_order;

void turns_begin(turn_order *order, matcher *with);
/* For a rank that has its first event. */
void turns_add(turn_order *order, rank_reader *rank);

/* When its next event is due. */
static inline int64_t turns_time_of(const rank_reader *rank) {
    return rank->has_entered ? rank->mark.end_ns : rank->mark.start_ns;
}

/* After the rank whose turn it was has come to another event, or has had its last. */
void turns_move(turn_order *order, const rank_reader *rank);
void turns_end(turn_order *order, const rank_reader *rank);

/* NULL if no rank has events left. */
rank_reader *turns_next(turn_order *order);
rank_reader *eager_choose(turn_order *order);

/* The usual call completes nothing, enters no collective, and so needs no choosing. */
static inline rank_reader *eager_next(turn_order *order) {
    rank_reader *rank = order->current;
    bool goes_on = rank && rank->call && !rank->completed.count &&
                   rank->meaning->action != ACTION_COLLECTIVE && rank->meaning->action != ACTION_START &&
                   rank->calls_read - rank->turn_began_call < 2 * CALLS_PER_TURN;
    return LIKELY(goes_on) ? rank : eager_choose(order);
}

/* For eager.c. Sets `is_blocking` in the operations that the rank's call must have waited for. Returns
 * whether there are any. */
bool turns_block(const turn_order *order, rank_reader *rank);
/* Clears `is_blocking` again. */
void turns_unblock(turn_order *order, rank_reader *rank);
void turns_prefetch(turn_order *order, size_t index);

#endif
