#include "resolve/match/digest.h"

#include "resolve/match/matcher.h"

static uint64_t scramble(uint64_t number) {
    number = (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    number = (number ^ number >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return number ^ number >> 32;
}

/* A weight for each member as a sender and as a receiver, whose sum over a range takes two steps. */
static uint64_t weight(dumpi_direction role, unsigned side, uint32_t first, uint32_t count) {
    uint64_t base = key_pair(2 * role + side, first);
    return scramble(base + count) - scramble(base);
}

static uint64_t weigh(const operation *op, dumpi_direction direction) {
    const share_list *shares = &op->shares[direction];
    unsigned side = scope_peer_side(op->shown.scope, op->shown.side);
    uint64_t sum = 0;
    if (!shares->counts && !shares->peers) {
        sum = weight(!direction, side, shares->first, shares->count + !!shares->skipped);
        sum -= shares->skipped ? weight(!direction, side, shares->skipped - 1, 1) : 0;
        sum *= (uint64_t)shares->unit;
    }
    for (size_t i = 0; (shares->counts || shares->peers) && i < shares->count; i++)
        if (share_peer(shares, i) >= 0)
            sum += weight(!direction, side, (uint32_t)share_peer(shares, i), 1) *
                   (uint64_t)share_bytes(shares, i);
    return sum * weight(direction, op->shown.side, (uint32_t)op->shown.scope_rank, 1);
}

uint64_t digest_balance(const operation *op) {
    return weigh(op, DUMPI_OUTWARD) - weigh(op, DUMPI_INWARD);
}

static uint64_t hash_of(uint64_t first, uint64_t second) {
    return scramble(scramble(first) ^ second);
}

uint64_t dumpi_operation_route(const dumpi_operation *op) {
    if (op->kind > DUMPI_OPERATION_RECEIVE || !op->scope || op->peer < 0 || op->tag < 0 ||
        op->outcome == DUMPI_OUTCOME_CANCELLED)
        return 0;
    table_key route = matcher_route_of(operation_of(op));
    uint64_t hash = hash_of((uint64_t)route.parts[0], (uint64_t)route.parts[1]);
    return hash ? hash : 1;
}

static bool digest_message(const operation *op, dumpi_digest *out) {
    if (op->shown.doubts || op->may_overtake || op->shown.flags & DUMPI_OPERATION_CANCEL_ASKED)
        return false;
    out->identity = dumpi_operation_route(&op->shown);
    return out->identity;
}

/* The members of an intercommunicator name their root in three different ways. */
static bool digest_collective(const operation *op, dumpi_digest *out) {
    const dumpi_operation *shown = &op->shown;
    if (shown->sequence < 0 || op->series == SERIES_UNKNOWN || scope_data_of(shown->scope)->doubts ||
        (shown->scope->sizes[1] && shown->scope_peer != DUMPI_RANK_NONE))
        return false;
    uint64_t place = hash_of((uint64_t)op->series + shown->instance, (uint64_t)shown->sequence);
    out->identity = hash_of(
        place, key_pair(shown->origin->label % DUMPI_LABEL_LARGE << 8 | op->reduction, shown->scope_peer));
    out->balance = op->has_shares ? digest_balance(op) * (place | 1) : 0;
    return true;
}

bool dumpi_operation_digest(const dumpi_operation *op, dumpi_digest *out) {
    *out = (dumpi_digest){0};
    if (!op->scope || op->flags & DUMPI_OPERATION_INHERITED)
        return false;
    if (op->kind == DUMPI_OPERATION_COLLECTIVE)
        return digest_collective(operation_of(op), out);
    return op->kind <= DUMPI_OPERATION_RECEIVE && digest_message(operation_of(op), out);
}

/* ---- Tallies ---- */

/* Over the members of a scope these add up to 0, and no smaller set of them does. */
static uint64_t member_weight(const dumpi_operation *op) {
    const dumpi_scope *scope = op->scope;
    uint64_t size = (uint64_t)scope->sizes[0] + scope->sizes[1],
             own = (op->side ? scope->sizes[0] : 0) + (uint64_t)op->scope_rank,
             which = key_pair(scope->kind, scope->id);
    return hash_of(which, own) - hash_of(which, own + 1 == size ? 0 : own + 1);
}

static void tally_collective(dumpi_tally *tally, const dumpi_operation *op, dumpi_digest own) {
    tally->balance += own.identity * member_weight(op) + own.balance * (2 * (uint64_t)op->scope->id + 1);
    tally->collectives += !op->side && !op->scope_rank;
}

/* Only the messages of one thread are sure to be in the order of the trace. */
static void tally_message(dumpi_tally *tally, const dumpi_operation *op, dumpi_digest own) {
    tally->needs_matching |= tally->thread && tally->thread != op->posted.thread + UINT64_C(1);
    tally->thread = op->posted.thread + UINT64_C(1);
    tally->balance += op->kind == DUMPI_OPERATION_SEND ? own.identity : -own.identity;
    tally->messages += op->kind == DUMPI_OPERATION_SEND;
}

void dumpi_tally_add(dumpi_tally *tally, const dumpi_event *event) {
    tally->needs_matching |= (event->doubts & ~(uint32_t)DUMPI_DOUBTS_KEEPING_ORDER) != 0;
    for (size_t i = 0; i < event->completed_count; i++) {
        const dumpi_operation *op = event->completed[i];
        bool is_message = op->kind <= DUMPI_OPERATION_RECEIVE && op->outcome != DUMPI_OUTCOME_CANCELLED;
        dumpi_digest own;
        if (!is_message && op->kind != DUMPI_OPERATION_COLLECTIVE)
            continue;
        if (!dumpi_operation_digest(op, &own))
            tally->needs_matching = true;
        else if (is_message)
            tally_message(tally, op, own);
        else
            tally_collective(tally, op, own);
    }
}
