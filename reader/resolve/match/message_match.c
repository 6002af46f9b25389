/* Matches messages. Once wildcards are resolved, MPI's rule is that the nth send on a route (communicator,
 * source, destination and tag) meets the nth receive. Where the count on a route may be off, because of a
 * lost call or an unresolved wildcard, all that follows on it is unknown. */
#include "resolve/match/matcher.h"

#include <stdlib.h>

/* Beyond this many, a taint covers its whole communicator, so that they do not grow with the trace. */
enum { MOST_TAINTS = 1024, ANY = -1 };

static int by_world(const void *world, const void *rank) {
    return COMPARE(*(const int32_t *)world, (int32_t)((const rank_reader *)rank)->world);
}

rank_reader *matcher_search_rank(const matcher *with, int32_t world) {
    return bsearch(&world, with->ranks, with->rank_count, sizeof *with->ranks, by_world);
}

static table_key taint_key(const dumpi_operation *op, dumpi_direction direction, int32_t peer, int32_t tag) {
    return TABLE_KEY((int64_t)operation_context(op, tag), direction, peer);
}

/* Why `rank` may have miscounted its sends to, or receives from, `peer` on the operation's route. */
static inline uint32_t doubts_at(const rank_reader *rank, const operation *op, dumpi_direction direction,
                                 int32_t peer) {
    if (LIKELY(!rank->may_miscount))
        return 0;
    uint32_t doubts = rank->lost.messages[direction];
    if (UNLIKELY(rank->inherited.count) &&
        table_find(&rank->inherited, TABLE_KEY((int64_t)operation_context(&op->shown, 0))))
        doubts |= DUMPI_DOUBT_DROPPED;
    for (unsigned wild = 0; UNLIKELY(rank->taints.count) && !op->series && wild < 4; wild++) {
        const uint32_t *taint =
            table_find(&rank->taints, taint_key(&op->shown, direction, wild & 1 ? ANY : peer,
                                                wild & 2 ? ANY : op->shown.tag));
        doubts |= taint ? *taint : 0;
    }
    return doubts;
}

static uint32_t doubts_of_peer(const rank_reader *peer, const operation *op) {
    return doubts_at(peer, op, !operation_direction(op), op->shown.rank);
}

static inline void settle(matcher *with, operation *op, dumpi_match match) {
    op->shown.match = match;
    op->is_settled = true;
    matcher_wake(with, op);
    if (UNLIKELY(match == DUMPI_MATCH_UNKNOWN) && with->common->flags & DUMPI_STREAM_KEEP_PENDING)
        pending_note_unknown(with, op);
}

NOT_INLINED static void give_up(matcher *with, operation *op, uint32_t doubts) {
    op->shown.doubts |= doubts;
    settle(with, op, op->shown.doubts ? DUMPI_MATCH_UNKNOWN : DUMPI_MATCH_NONE);
    if (op->shown.kind == DUMPI_OPERATION_PROBE) {
        operation_release(&with->common->unused, op);
        return;
    }
    if (!op->shown.match_id)
        op->shown.match_id = ++with->matches;
    if (op->is_retired)
        message_match_retire(with, op);
}

/* A rank that has ended could have made the partner in a call that its tracer cannot see. */
static uint32_t doubts_after_end(const rank_reader *peer) {
    return peer->lost.all & (DUMPI_DOUBT_ENDED | DUMPI_DOUBT_NEW_CALLS);
}

/* ---- The queues ---- */

/* The id under which the operations of `rank` in one direction wait on the route of `op`. */
static int64_t queue_id(const operation *op, int32_t rank, dumpi_direction direction) {
    uint64_t route = key_pair(op->shown.tag, 2 * (int64_t)rank + direction) +
                     ((uint64_t)(uintptr_t)op->shown.scope << 20) + (uint64_t)op->series + op->shown.instance;
    return (int64_t)(route * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* From `link` on, the first that waits for `op`. */
static inline operation *first_waiting_for(const operation *op, id_link *link) {
    for (; link; link = link->next) {
        operation *other = operation_in_route(link);
        if (other->shown.rank == op->shown.peer && other->shown.tag == op->shown.tag &&
            other->shown.scope == op->shown.scope && other->shown.instance == op->shown.instance &&
            other->series == op->series && operation_direction(other) != operation_direction(op))
            return other;
    }
    return NULL;
}

static inline operation *find_partner(const operation *op) {
    return first_waiting_for(
        op, id_queues_first(&op->owner->awaited_by, queue_id(op, op->shown.peer, !operation_direction(op))));
}

static inline void dequeue(operation *op) {
    id_queues_remove(&op->needed->awaited_by, &op->in_route);
    op->owner->backlog--;
}

static int by_ordinal(const void *left, const void *right) {
    return COMPARE(operation_of(*(dumpi_operation *const *)left)->ordinal,
                   operation_of(*(dumpi_operation *const *)right)->ordinal);
}

void message_match_review(matcher *with, rank_reader *rank) {
    operation_list vain = {0};
    for (size_t i = 0; rank->awaited_by.count && i < rank->awaited_by.capacity; i++)
        for (id_link *link = rank->awaited_by.buckets[i]; link; link = link->next)
            if (rank->is_gone || doubts_of_peer(rank, operation_in_route(link)))
                *POOL_ARRAY_ADD(&with->common->memory, vain) = &operation_in_route(link)->shown;
    ARRAY_SORT(vain, by_ordinal);
    for (size_t i = 0; i < vain.count; i++) {
        operation *op = operation_of(vain.items[i]);
        uint32_t doubts = doubts_of_peer(rank, op);
        dequeue(op);
        give_up(with, op, doubts ? doubts : doubts_after_end(rank));
    }
    POOL_ARRAY_FREE(vain);
}

/* ---- Posting ---- */

/* The operation may or may not have taken, or added, a message on each route that it fits. */
static void taint(matcher *with, const operation *op) {
    rank_reader *rank = op->owner;
    const dumpi_operation *shown = &op->shown;
    bool is_crowded = rank->taints.count >= MOST_TAINTS;
    table_key key =
        taint_key(shown, operation_direction(op), shown->scope_peer < 0 || is_crowded ? ANY : shown->peer,
                  shown->tag < 0 || is_crowded ? ANY : shown->tag);
    uint32_t *doubts = POOL_TABLE_AT(&with->common->memory, &rank->taints, key, uint32_t);
    bool is_new = !*doubts;
    rank->may_miscount = true;
    *doubts |= shown->doubts;
    if (is_new)
        message_match_review(with, rank);
}

static inline void share_size(dumpi_operation *send, dumpi_operation *receive) {
    if (receive->flags & DUMPI_OPERATION_AT_MOST && !(send->flags & DUMPI_OPERATION_SIZE_UNKNOWN)) {
        if (receive->flags & DUMPI_OPERATION_SIZE_UNKNOWN || send->sent_bytes < receive->received_bytes)
            receive->received_bytes = send->sent_bytes;
        receive->flags &= ~(uint32_t)(DUMPI_OPERATION_AT_MOST | DUMPI_OPERATION_SIZE_UNKNOWN);
    } else if (UNLIKELY(send->flags & DUMPI_OPERATION_SIZE_UNKNOWN) &&
               !(receive->flags & (DUMPI_OPERATION_AT_MOST | DUMPI_OPERATION_SIZE_UNKNOWN))) {
        send->sent_bytes = receive->received_bytes;
        send->flags &= ~(uint32_t)DUMPI_OPERATION_SIZE_UNKNOWN;
    }
}

static void pair(matcher *with, operation *waiting, operation *arrived) {
    uint32_t doubts = waiting->shown.doubts | arrived->shown.doubts;
    if (UNLIKELY(doubts)) {
        arrived->shown.match_id = 0;
        give_up(with, waiting, doubts);
        give_up(with, arrived, doubts);
        return;
    }
    waiting->shown.partner = &arrived->shown;
    arrived->shown.partner = &waiting->shown;
    arrived->shown.match_id = waiting->shown.match_id;
    bool sends = arrived->shown.kind == DUMPI_OPERATION_SEND;
    share_size(sends ? &arrived->shown : &waiting->shown, sends ? &waiting->shown : &arrived->shown);
    settle(with, waiting, DUMPI_MATCH_FOUND);
    settle(with, arrived, DUMPI_MATCH_FOUND);
}

static void show(matcher *with, operation *probe, operation *send) {
    if (probe->shown.doubts | send->shown.doubts) {
        give_up(with, probe, send->shown.doubts);
        return;
    }
    probe->shown.partner = &send->shown;
    probe->shown.match_id = send->shown.match_id;
    send->holds++;
    settle(with, probe, DUMPI_MATCH_FOUND);
    operation_release(&with->common->unused, probe);
}

/* Shows the send to the probes that wait for it, from `first` on. Returns the receive behind them, or NULL.
 */
COLD static operation *show_to_probes(matcher *with, operation *send, operation *first) {
    for (operation *next = first; next && !send->shown.match_id;
         next = first_waiting_for(send, next->in_route.next))
        send->shown.match_id = next->shown.match_id;
    if (!send->shown.match_id)
        send->shown.match_id = ++with->matches;
    for (; first && first->shown.kind == DUMPI_OPERATION_PROBE; first = find_partner(send)) {
        dequeue(first);
        show(with, first, send);
    }
    return first;
}

/* Returns whether that has settled the operation. */
static inline bool meet_waiting(matcher *with, operation *op) {
    operation *first = find_partner(op);
    if (first && UNLIKELY(first->shown.kind == DUMPI_OPERATION_PROBE))
        first = show_to_probes(with, op, first);
    if (!first)
        return false;
    if (UNLIKELY(op->shown.kind == DUMPI_OPERATION_PROBE)) {
        show(with, op, first);
        return true;
    }
    dequeue(first);
    pair(with, first, op);
    return true;
}

/* In a regular pattern, the next rank will have the next peer. */
static inline void prefetch_next_peer(const matcher *with, const rank_reader *peer) {
    if (with->rank_count >= FEWEST_RANKS_TO_PREFETCH)
        prefetch(peer + 1, offsetof(rank_reader, common));
}

static inline void wait_for(matcher *with, operation *op, rank_reader *peer) {
    if (!op->shown.match_id && op->shown.kind != DUMPI_OPERATION_PROBE)
        op->shown.match_id = ++with->matches;
    op->needed = peer;
    op->ordinal = with->waits_begun++;
    op->owner->backlog++;
    id_queues_add(&with->common->memory, &peer->awaited_by,
                  queue_id(op, op->shown.rank, operation_direction(op)), &op->in_route);
    prefetch_next_peer(with, peer);
}

static bool is_doubtful(const dumpi_operation *shown) {
    return shown->doubts || shown->peer < 0 || shown->tag < 0;
}

/* For an operation that has doubts, or no route, before it is matched. */
COLD static void note_doubtful(matcher *with, operation *op) {
    dumpi_operation *shown = &op->shown;
    bool is_loose = shown->scope_peer < 0 || shown->tag < 0 || shown->flags & DUMPI_OPERATION_CANCEL_ASKED;
    if (is_loose && shown->scope && shown->kind != DUMPI_OPERATION_PROBE && shown->doubts && !op->series)
        taint(with, op);
    if (!shown->doubts)
        shown->doubts = shown->scope ? DUMPI_DOUBT_STATUS : DUMPI_DOUBT_SCOPE;
}

static void note_race(operation *op) {
    if (UNLIKELY(op->owner->races) && races_involve(op->owner, op))
        op->shown.doubts = DUMPI_DOUBT_THREADS;
    if (UNLIKELY(op->may_overtake) && !op->series)
        op->shown.doubts |= DUMPI_DOUBT_OVERTAKING;
}

void message_match_add_own_doubts(matcher *with, operation *op) {
    dumpi_operation *shown = &op->shown;
    bool is_unresolved = shown->scope_peer == DUMPI_RANK_ANY || shown->tag == DUMPI_TAG_ANY;
    if (shown->outcome == DUMPI_OUTCOME_CANCELLED || (is_unresolved && shown->kind != DUMPI_OPERATION_SEND))
        return;
    if (is_doubtful(shown)) {
        note_doubtful(with, op);
        return;
    }
    note_race(op);
    shown->doubts |= doubts_at(op->owner, op, operation_direction(op), shown->peer);
}

void message_match_post(matcher *with, operation *op) {
    dumpi_operation *shown = &op->shown;
    if (UNLIKELY(shown->outcome == DUMPI_OUTCOME_CANCELLED))
        return;
    op->holds++;
    if (UNLIKELY(is_doubtful(shown))) {
        note_doubtful(with, op);
        give_up(with, op, 0);
        return;
    }
    note_race(op);
    if (meet_waiting(with, op))
        return;
    rank_reader *peer = matcher_rank(with, shown->peer);
    uint32_t doubts = doubts_at(op->owner, op, operation_direction(op), shown->peer) |
                      (peer ? doubts_of_peer(peer, op) : DUMPI_DOUBT_ABSENT);
    if (UNLIKELY(!peer || doubts || peer->is_gone))
        give_up(with, op, doubts || !peer ? doubts : doubts_after_end(peer));
    else
        wait_for(with, op, peer);
}

void message_match_retire(matcher *with, operation *op) {
    if (!op->is_settled || op->shown.kind == DUMPI_OPERATION_PROBE)
        return;
    operation *partner = operation_of(op->shown.partner);
    if (partner && !partner->is_retired)
        return;
    if (partner && op->shown.kind == DUMPI_OPERATION_SEND)
        share_size(&op->shown, &partner->shown);
    else if (partner)
        share_size(&partner->shown, &op->shown);
    else if (with->common->flags & DUMPI_STREAM_KEEP_PENDING)
        pending_note_received(with, op);
    matcher_announce(with, op);
}

bool message_match_is_waiting(const operation *op) {
    return op->shown.outcome != DUMPI_OUTCOME_FREED && op->shown.completed.signature &&
           (op->shown.kind != DUMPI_OPERATION_SEND || op->shown.origin->flags & DUMPI_SIGNATURE_SYNCHRONOUS);
}
