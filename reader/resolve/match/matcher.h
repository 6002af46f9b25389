/* Brings the operations of different ranks together: message_match.c the messages, and collective_match.c the
 * collectives. races.c finds where threads leave the order open, and pending.c judges what is pending at the
 * end. */
#ifndef DUMPI_RESOLVE_MATCHER_H
#define DUMPI_RESOLVE_MATCHER_H

#include "resolve/rank/rank_reader.h"

/* Fewer stay in the processor's cache anyway. */
enum { FEWEST_RANKS_TO_PREFETCH = 64 };

typedef struct matcher {
    rank_common *common;
    rank_reader *ranks; /* by rising rank; those that could not be opened have no trace */
    size_t rank_count;
    uint64_t matches;
    int64_t waits_begun;
    table series, collectives;
    operation_list ready;     /* one operation of each message and collective that is due as an event */
    ARRAY_OF(uint32_t) woken; /* the indices of ranks that are no longer held back */

    /* With DUMPI_STREAM_KEEP_PENDING: */
    operation_list pending;
    table routes;
} matcher;

rank_reader *matcher_search_rank(const matcher *with, int32_t world);

/* NULL if the rank is not in the stream. */
static inline rank_reader *matcher_rank(const matcher *with, int32_t world) {
    rank_reader *found = (size_t)world < with->rank_count && with->ranks[world].world == (uint32_t)world
                             ? &with->ranks[world]
                             : matcher_search_rank(with, world);
    return found && found->trace ? found : NULL;
}

/* Stops the operation from blocking its rank: its partner has come, or never will. */
static inline void matcher_wake(matcher *with, operation *op) {
    if (LIKELY(!op->is_blocking))
        return;
    op->is_blocking = false;
    if (!--op->owner->blockers)
        *POOL_ARRAY_ADD(&with->common->memory, with->woken) = op->owner->index;
}

static inline void matcher_announce(matcher *with, operation *op) {
    *POOL_ARRAY_ADD(&with->common->memory, with->ready) = &op->shown;
}

/* `context` is without a tag. */
static inline table_key matcher_route(uint64_t context, int32_t from, int32_t to, int32_t tag,
                                      int64_t series) {
    enum { RANK_BITS = 24, RANK_MASK = (1 << RANK_BITS) - 1, SERIES_LIMIT = 65535 };
    uint64_t ordinal = series ? (uint64_t)series % SERIES_LIMIT + 1 : 0;
    return TABLE_KEY((int64_t)(context ^ (uint32_t)tag),
                     (int64_t)((ordinal << RANK_BITS | (from & RANK_MASK)) << RANK_BITS | (to & RANK_MASK)));
}

static inline table_key matcher_route_of(const operation *op) {
    const dumpi_operation *shown = &op->shown;
    return shown->kind == DUMPI_OPERATION_SEND
               ? matcher_route(operation_context(shown, 0), shown->rank, shown->peer, shown->tag, op->series)
               : matcher_route(operation_context(shown, 0), shown->peer, shown->rank, shown->tag, op->series);
}

/* message_match.c */
void message_match_post(matcher *with, operation *op);
/* Replaces message_match_post() under DUMPI_STREAM_OWN_DOUBTS. */
void message_match_add_own_doubts(matcher *with, operation *op);
/* After the event that completes it. */
void message_match_retire(matcher *with, operation *op);
/* After `rank` has ended or lost calls: settles the operations that wait for it as unmatched or unknown. */
void message_match_review(matcher *with, rank_reader *rank);
/* Whether a call that completes it must have waited for a partner that is still to come. */
bool message_match_is_waiting(const operation *op);

/* collective_match.c */
void collective_match_enter(matcher *with, operation *op);
void collective_match_retire(matcher *with, operation *op);
void collective_match_leave(matcher *with, rank_reader *rank, table_key key);
/* After the rank has ended or lost calls. */
void collective_match_leave_all(matcher *with, rank_reader *rank);
bool collective_match_is_waiting(const operation *op);
/* After its event. */
void collective_match_release(matcher *with, const dumpi_collective *shown);

/* races.c */
/* Whether races_find() is needed. Any thread may ask. */
bool races_are_possible(const dumpi_trace *trace, const call_meaning *meanings);
void races_find(rank_reader *rank);
bool races_involve(const rank_reader *rank, const operation *op);

/* pending.c */
void pending_note_unknown(matcher *with, operation *op);
void pending_note_received(matcher *with, const operation *op);
void pending_judge(matcher *with);

#endif
