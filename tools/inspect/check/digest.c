#include "inspect/check/digest.h"

#include <stdlib.h>

static peer_digest *digest_of_peer(digester *work, int32_t peer) {
    size_t *position = table_at(&work->positions, TABLE_KEY(peer));
    if (!*position) {
        ARRAY_ADD(work->made.peers)->peer = peer;
        *position = work->made.peers.count;
    }
    return &work->made.peers.items[*position - 1];
}

static scope_digest *digest_of_scope(digester *work, const dumpi_scope *scope) {
    size_t *position = table_at(&work->positions, digest_scope_key(scope->kind, scope->id));
    if (!*position) {
        *ARRAY_ADD(work->made.scopes) = (scope_digest){.kind = scope->kind, .id = scope->id};
        *position = work->made.scopes.count;
    }
    return &work->made.scopes.items[*position - 1];
}

static void take_message(digester *work, const dumpi_operation *op) {
    if (op->outcome == DUMPI_OUTCOME_CANCELLED)
        return;
    dumpi_digest own;
    bool is_certain = dumpi_operation_digest(op, &own);
    work->made.ends++;
    work->made.has_doubtful_messages |=
        !is_certain || (work->has_thread && op->posted.thread != work->thread);
    work->has_thread = true;
    work->thread = op->posted.thread;
    if (op->peer >= 0)
        digest_of_peer(work, op->peer)->balance +=
            op->kind == DUMPI_OPERATION_SEND ? own.identity : -own.identity;
}

/* Not so the starts of a persistent collective, a constructor that only the new members call, or those of
 * repeats, which each have an order of their own. */
static bool is_in_scope_order(const dumpi_operation *op) {
    return !op->instance && op->origin && op->origin->flags & DUMPI_SIGNATURE_COLLECTIVE &&
           (!(op->origin->flags & DUMPI_SIGNATURE_PERSISTENT) || op->flags & DUMPI_OPERATION_SETUP);
}

/* Nonblocking collectives may complete in any order, so a late one must not take the place of a newer. */
static void keep_in_tail(scope_digest *on, const dumpi_operation *op, dumpi_digest own) {
    size_t place = (size_t)op->sequence % DIGEST_TAIL;
    while (on->tail.count <= place)
        (void)ARRAY_ADD(on->tail);
    if (op->sequence >= on->tail.items[place].sequence)
        on->tail.items[place] = (tail_entry){op->sequence, own};
}

static void take_collective(digester *work, const dumpi_operation *op) {
    if (!op->scope) {
        work->made.unplaced++;
        work->made.unplaced_doubts |= DUMPI_DOUBT_SCOPE | op->doubts;
        return;
    }
    scope_digest *on = digest_of_scope(work, op->scope);
    dumpi_digest own;
    on->is_doubtful |= !dumpi_operation_digest(op, &own);
    series_digest *series = is_in_scope_order(op) ? &on->ordered : &on->others;
    series->count++;
    series->sum.identity += own.identity;
    series->sum.balance += own.balance;
    if (work->keeps_tails && !on->is_doubtful && series == &on->ordered)
        keep_in_tail(on, op, own);
}

void digester_take(digester *work, const dumpi_event *event) {
    const uint32_t harmless = DUMPI_DOUBT_ENDED | DUMPI_DOUBT_NEW_CALLS | DUMPI_DOUBT_CLOCKS;
    work->positions.value_size = sizeof(size_t);
    for (size_t i = 0; i < event->completed_count; i++) {
        const dumpi_operation *op = event->completed[i];
        if (op->kind == DUMPI_OPERATION_SEND || op->kind == DUMPI_OPERATION_RECEIVE)
            take_message(work, op);
        else if (op->kind == DUMPI_OPERATION_COLLECTIVE)
            take_collective(work, op);
    }
    if (event->kind == DUMPI_EVENT_END) {
        work->made.has_losses = event->doubts & ~harmless;
        work->made.was_killed = event->doubts & DUMPI_DOUBT_ENDED;
    }
}

void digester_free(digester *work) {
    digest_free(&work->made);
    table_free(&work->positions);
}

void digest_carry(serialiser *data, rank_digest *digest) {
    SERIALISE(data, *digest);
    SERIALISE_ARRAY(data, digest->peers);
    SERIALISE_ARRAY(data, digest->scopes);
    for (size_t i = 0; i < digest->scopes.count; i++)
        SERIALISE_ARRAY(data, digest->scopes.items[i].tail);
}

void digest_free(rank_digest *digest) {
    for (size_t i = 0; i < digest->scopes.count; i++)
        free(digest->scopes.items[i].tail.items);
    free(digest->scopes.items);
    free(digest->peers.items);
}
