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

static bool digest_message(const operation *op, dumpi_digest *out) {
    const dumpi_operation *shown = &op->shown;
    if (shown->doubts || op->may_overtake || shown->peer < 0 || shown->tag < 0 ||
        shown->flags & DUMPI_OPERATION_CANCEL_ASKED)
        return false;
    table_key route = matcher_route_of(op);
    out->identity = hash_of((uint64_t)route.parts[0], (uint64_t)route.parts[1]);
    return true;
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
