/* Matches messages. Once wildcards are resolved, MPI's rule is that the nth send on a route (communicator,
 * source, destination and tag) meets the nth receive. Where the count on a route may be off, because of a
 * lost call or an unresolved wildcard, all that follows on it is unknown. */
#include "resolve/match/matcher.h"

#include <stdlib.h>

/* Beyond this many, a taint covers its whole communicator, so that they do not grow with the trace. */
enum { MOST_TAINTS = 1024, ANY = -1 };

static int by_world(const void *world, const void *rank) {
    return ORDER(*(const int32_t *)world, (int32_t)((const rank_reader *)rank)->world);
}

rank_reader *matcher_search_rank(const matcher *with, int32_t world) {
    return bsearch(&world, with->ranks, with->rank_count, sizeof *with->ranks, by_world);
}

static lookup_key taint_key(const dumpi_scope *scope, dumpi_direction direction, int32_t peer, int32_t tag) {
    return KEY(key_pair(scope_data_of(scope)->serial, tag), key_pair(direction, peer));
}

/* Why `rank` may have miscounted its sends to, or receives from, `peer` on the operation's route. */
static inline uint32_t doubts_at(const rank_reader *rank, const operation *op, dumpi_direction direction,
                                 int32_t peer) {
    if (LIKELY(!rank->may_miscount))
        return 0;
    uint32_t doubts = rank->lost.messages[direction];
    const dumpi_scope *scope = op->shown.scope;
    if (UNLIKELY(rank->inherited.count) &&
        lookup_find(&rank->inherited, KEY(scope_data_of(scope)->serial, 0)))
        doubts |= DUMPI_DOUBT_DROPPED;
    for (unsigned wild = 0; UNLIKELY(rank->taints.count) && !op->series && wild < 4; wild++)
        doubts |= (uint32_t)lookup_number(&rank->taints, taint_key(scope, direction, wild & 1 ? ANY : peer,
                                                                   wild & 2 ? ANY : op->shown.tag));
    return doubts;
}

static uint32_t doubts_of_peer(const rank_reader *peer, const operation *op) {
    return doubts_at(peer, op, !operation_direction(op), op->shown.rank);
}

static void settle(matcher *with, operation *op, dumpi_match match) {
    op->shown.match = match;
    op->is_settled = true;
    matcher_wake(with, op);
    if (UNLIKELY(match == DUMPI_MATCH_UNKNOWN) && with->common->flags & DUMPI_STREAM_KEEP_PENDING)
        pending_note_unknown(with, op);
}

static void give_up(matcher *with, operation *op, uint32_t doubts) {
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

static void enlist(operation *op, rank_reader *peer) {
    operation *first = peer->awaited_by;
    op->needed = peer;
    op->later = NULL;
    op->earlier = first ? first->earlier : op;
    *(first ? &first->earlier->later : &peer->awaited_by) = op;
    peer->awaited_by->earlier = op;
    op->owner->backlog++;
}

/* The first of a list has the last as `earlier`. */
static void delist(operation *op) {
    rank_reader *peer = op->needed;
    (op->later ? op->later : peer->awaited_by)->earlier = op->earlier;
    *(op == peer->awaited_by ? &peer->awaited_by : &op->earlier->later) = op->later;
    op->owner->backlog--;
}

/* Returns whether the queue has more. */
static bool pop(matcher *with, lookup_slot *slot) {
    operation *first = slot->item;
    delist(first);
    if (!first->queued) {
        lookup_remove(&with->queues, slot);
        return false;
    }
    first->queued->queue_end = first->queue_end;
    slot->item = first->queued;
    return true;
}

/* What holds for one operation holds for its whole queue, which is in the same order as the list. */
void message_match_review(matcher *with, rank_reader *rank) {
    for (operation *op = rank->awaited_by, *later; op; op = later) {
        later = op->later;
        uint32_t doubts = doubts_of_peer(rank, op);
        if (!doubts && !rank->is_gone)
            continue;
        pop(with, lookup_find(&with->queues, matcher_route_of(op)));
        give_up(with, op, doubts ? doubts : doubts_after_end(rank));
    }
}

/* The operation may or may not have taken, or added, a message on each route that it fits. */
static void taint(matcher *with, const operation *op) {
    rank_reader *rank = op->owner;
    const dumpi_operation *shown = &op->shown;
    bool is_crowded = rank->taints.count >= MOST_TAINTS;
    lookup_key key = taint_key(shown->scope, operation_direction(op),
                               shown->scope_peer < 0 || is_crowded ? ANY : shown->peer,
                               shown->tag < 0 || is_crowded ? ANY : shown->tag);
    lookup_slot *slot = lookup_place(&with->common->memory, &rank->taints, key);
    bool is_new = !slot->number;
    rank->may_miscount = true;
    slot->number |= shown->doubts;
    if (is_new)
        message_match_review(with, rank);
}

static void share_size(dumpi_operation *send, dumpi_operation *receive) {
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

/* Returns whether that has settled the operation. */
static bool meet_queue(matcher *with, operation *op, lookup_slot *slot) {
    operation *first = slot->item;
    if (operation_direction(first) == operation_direction(op))
        return false;
    if (op->shown.kind == DUMPI_OPERATION_PROBE) {
        show(with, op, first);
        return true;
    }
    while (UNLIKELY(first->shown.kind == DUMPI_OPERATION_PROBE)) {
        bool has_more = pop(with, slot);
        operation *probe = first;
        first = has_more ? slot->item : NULL;
        for (const operation *next = first; next && !op->shown.match_id; next = next->queued)
            op->shown.match_id = next->shown.match_id;
        if (!op->shown.match_id)
            op->shown.match_id = ++with->matches;
        show(with, probe, op);
        if (!first)
            return false;
    }
    pop(with, slot);
    pair(with, first, op);
    return true;
}

static void wait_for(matcher *with, operation *op, rank_reader *peer, lookup_key route) {
    if (!op->shown.match_id && op->shown.kind != DUMPI_OPERATION_PROBE)
        op->shown.match_id = ++with->matches;
    lookup_slot *slot = lookup_place(&with->common->memory, &with->queues, route);
    operation *first = slot->item;
    if (first)
        first->queue_end = first->queue_end->queued = op;
    else
        slot->item = op->queue_end = op;
    enlist(op, peer);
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
    lookup_key route = matcher_route_of(op);
    lookup_slot *slot = lookup_find(&with->queues, route);
    if (slot && meet_queue(with, op, slot))
        return;
    rank_reader *peer = matcher_rank(with, shown->peer);
    uint32_t doubts = doubts_at(op->owner, op, operation_direction(op), shown->peer) |
                      (peer ? doubts_of_peer(peer, op) : DUMPI_DOUBT_ABSENT);
    if (UNLIKELY(!peer || doubts || peer->is_gone))
        give_up(with, op, doubts || !peer ? doubts : doubts_after_end(peer));
    else
        wait_for(with, op, peer, route);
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
