/* Sends, receives and probes, as far as one rank can tell. */
#include "resolve/rank/rank_reader.h"

#include <stdlib.h>

enum { MOST_POLLS = 4096 };

static void make_null(operation *op) {
    operation_void(op, DUMPI_OUTCOME_PENDING);
    op->shown.peer = op->shown.scope_peer = DUMPI_RANK_NULL;
}

SPECIALIZED void address(operation *op, bool receives, int64_t peer, int64_t tag) {
    op->shown.tag = (int32_t)tag;
    op->shown.flags |= op->shown.kind == DUMPI_OPERATION_RECEIVE ? DUMPI_OPERATION_AT_MOST : 0;
    if (UNLIKELY(peer == DUMPI_RANK_NULL)) {
        make_null(op);
        return;
    }
    bool is_valid = op->shown.tag >= 0;
    if (receives && tag == DUMPI_TAG_ANY) {
        op->shown.flags |= DUMPI_OPERATION_ANY_TAG;
        is_valid = true;
    }
    if (receives && peer == DUMPI_RANK_ANY) {
        op->shown.flags |= DUMPI_OPERATION_ANY_SOURCE;
        op->shown.peer = op->shown.scope_peer = DUMPI_RANK_ANY;
    } else {
        is_valid &= operation_aim(op, peer);
    }
    /* sst-dumpi does not say that a call failed. */
    if (UNLIKELY(!is_valid))
        operation_void(op, DUMPI_OUTCOME_FAILED);
}

void messages_address(operation *op, int64_t peer, int64_t tag) {
    address(op, op->shown.kind != DUMPI_OPERATION_SEND, peer, tag);
}

/* Under MPICH, sst-dumpi records a receive from MPI_PROC_NULL as one from any source. Its status then has no
 * source or, from a request, is all zeros. */
static bool may_be_from_nobody(const operation *op, const dumpi_call_status *status) {
    return op->shown.flags & DUMPI_OPERATION_ANY_SOURCE &&
           (status->source < 0 || (op->shown.request && !status->source && !status->tag && !status->bytes));
}

static void resolve_wildcards(rank_reader *rank, operation *op, const dumpi_call_status *status,
                              uint32_t doubt_without) {
    if (status && rank->is_classic && may_be_from_nobody(op, status)) {
        if (status->source < 0 || op->shown.tag > 0) {
            make_null(op);
            return;
        }
        status = op->shown.received_bytes ? NULL : status;
    }
    if (op->shown.scope_peer == DUMPI_RANK_ANY && !(status && operation_aim(op, status->source)))
        op->shown.peer = op->shown.scope_peer = DUMPI_RANK_UNKNOWN;
    if (op->shown.tag == DUMPI_TAG_ANY)
        op->shown.tag = status && status->tag >= 0 ? status->tag : DUMPI_TAG_UNKNOWN;
    if (op->shown.scope_peer < 0 || op->shown.tag < 0)
        op->shown.doubts |= doubt_without;
}

void messages_conclude_unusual(rank_reader *rank, operation *op, const dumpi_call_status *status,
                               uint32_t doubt_without) {
    dumpi_operation *shown = &op->shown;
    if (!operation_is_message(op)) {
        /* A read stops at the end of the file. */
        if (status && status->bytes >= 0 && status->bytes < shown->file_bytes && !rank->is_classic &&
            !shown->request)
            shown->file_bytes = status->bytes;
        return;
    }
    if (UNLIKELY(rank->lost.may_cancel) && shown->request && !op->is_foreseen) {
        if (status && status->cancelled && !shown->match_id) {
            shown->outcome = DUMPI_OUTCOME_CANCELLED;
            shown->sent_bytes = shown->received_bytes = 0;
            shown->flags &= ~(uint32_t)(DUMPI_OPERATION_AT_MOST | DUMPI_OPERATION_SIZE_UNKNOWN);
        } else if (!status && shown->flags & DUMPI_OPERATION_CANCEL_ASKED) {
            shown->doubts |= doubt_without;
        }
    }
    if (shown->kind == DUMPI_OPERATION_SEND || shown->outcome == DUMPI_OUTCOME_CANCELLED)
        return;
    if (UNLIKELY(shown->flags & WILDCARDS) && !op->is_foreseen)
        resolve_wildcards(rank, op, status, doubt_without);
    messages_take_size(op, status);
}

/* Partitioned requests pair up in the order in which they were made. */
COLD static void number_partitioned(rank_reader *rank, operation *op) {
    dumpi_operation *shown = &op->shown;
    shown->flags &= ~(uint32_t)DUMPI_OPERATION_AT_MOST;
    if (!shown->scope || !operation_is_message(op) || rank->call->error_class)
        return;
    table_key key = TABLE_KEY((int64_t)operation_context(shown, shown->tag), shown->kind, shown->peer);
    op->series = ++*POOL_TABLE_AT(rank_memory(rank), &rank->partitioned, key, int64_t);
    shown->sequence = op->series;
}

SPECIALIZED operation *describe(rank_reader *rank, dumpi_direction direction) {
    const call_meaning *meaning = rank->meaning;
    bool sends = direction == DUMPI_OUTWARD;
    operation *op = rank_new_operation(rank, sends ? DUMPI_OPERATION_SEND : DUMPI_OPERATION_RECEIVE);
    int64_t size = rank_bytes(rank, direction);
    if (UNLIKELY(meaning->partitions != NO_PARAM))
        size = size_times(size, call_number(rank->call, meaning->partitions, -1));
    *(sends ? &op->shown.sent_bytes : &op->shown.received_bytes) = operation_size(op, size);
    address(op, !sends,
            call_number(rank->call, sends ? meaning->dest : meaning->source, DUMPI_VALUE_UNDEFINED),
            call_number(rank->call, sends ? meaning->send_tag : meaning->receive_tag, 0));
    if (UNLIKELY(meaning->partitions != NO_PARAM))
        number_partitioned(rank, op);
    return op;
}

NOT_INLINED static void enter_both(rank_reader *rank) {
    operation *send = describe(rank, DUMPI_OUTWARD);
    send->twin = describe(rank, DUMPI_INWARD);
    requests_dispatch(rank, send);
}

NOT_INLINED static void enter_send(rank_reader *rank) {
    requests_dispatch_message(rank, describe(rank, DUMPI_OUTWARD));
}

NOT_INLINED static void enter_receive(rank_reader *rank) {
    requests_dispatch_message(rank, describe(rank, DUMPI_INWARD));
}

void messages_enter(rank_reader *rank) {
    bool sends = rank->meaning->dest != NO_PARAM, receives = rank->meaning->source != NO_PARAM;
    if (sends && receives)
        enter_both(rank);
    else if (sends)
        enter_send(rank);
    else if (receives)
        enter_receive(rank);
}

static operation *describe_probe(rank_reader *rank, dumpi_operation_kind kind) {
    operation *op = rank_new_operation(rank, kind);
    messages_address(op, call_number(rank->call, rank->meaning->source, DUMPI_VALUE_UNDEFINED),
                     call_number(rank->call, rank->meaning->receive_tag, 0));
    return op;
}

static void forget_polls(rank_reader *rank) {
    size_t position = 0;
    for (void **item; (item = table_next(&rank->polls, &position));)
        operation_release(&rank->common->unused, *item);
    table_free(&rank->polls);
}

static void note_poll(rank_reader *rank) {
    const dumpi_call *call = rank->call;
    table_key key = TABLE_KEY(call->thread, rank->subject->id,
                              (int64_t)key_pair(call_number(call, rank->meaning->source, 0),
                                                call_number(call, rank->meaning->receive_tag, 0)));
    operation *poll = table_get(&rank->polls, key);
    if (!poll || poll->shown.scope != rank->scope) {
        if (poll || rank->polls.count == MOST_POLLS)
            forget_polls(rank);
        poll = describe_probe(rank, DUMPI_OPERATION_PROBE);
        poll->shown.flags |= DUMPI_OPERATION_POLLED;
        pool_table_put(rank_memory(rank), &rank->polls, key, poll);
    }
    poll->shown.origin = call->signature;
    poll->shown.posted = rank->mark;
}

void messages_probe(rank_reader *rank) {
    const dumpi_call *call = rank->call;
    const call_meaning *meaning = rank->meaning;
    if (call_found_nothing(call)) {
        if (UNLIKELY(rank->common->flags & DUMPI_STREAM_KEEP_PENDING))
            note_poll(rank);
        return;
    }
    bool takes = meaning->message != NO_PARAM;
    operation *op = describe_probe(rank, takes ? DUMPI_OPERATION_RECEIVE : DUMPI_OPERATION_PROBE);
    if (op->shown.kind != DUMPI_OPERATION_RECEIVE || !call_has(call, meaning->message) || call->error_class) {
        requests_dispatch(rank, op);
        return;
    }
    op->shown.flags |= DUMPI_OPERATION_SIZE_UNKNOWN;
    rank_post(rank, op);
    messages_conclude(rank, op, call_status(call, meaning, 0), DUMPI_DOUBT_STATUS);
    op->is_foreseen = true;
    table_key key = TABLE_KEY(call->args[meaning->message].number);
    operation *unreceived = table_get(&rank->messages, key);
    pool_table_put(rank_memory(rank), &rank->messages, key, op);
    if (unreceived)
        rank_list(rank, &rank->orphans, unreceived);
}

void messages_receive_matched(rank_reader *rank) {
    enum { MESSAGE_NO_PROC = 1 };
    int64_t id = call_number(rank->call, rank->meaning->message, 0);
    operation *op = call_was_refused(rank->call) ? NULL : table_take(&rank->messages, TABLE_KEY(id));
    if (op) {
        requests_carry_on(rank, op);
        return;
    }
    op = rank_new_operation(rank, DUMPI_OPERATION_RECEIVE);
    op->shown.received_bytes = operation_size(op, rank_bytes(rank, DUMPI_INWARD));
    op->shown.doubts = DUMPI_DOUBT_SCOPE | (rank->lost.all & ~(uint32_t)DUMPI_DOUBT_ENDED);
    messages_address(op, id == MESSAGE_NO_PROC ? DUMPI_RANK_NULL : DUMPI_RANK_ANY, DUMPI_TAG_ANY);
    requests_dispatch(rank, op);
}

void messages_take_all(rank_reader *rank, operation_list *into) {
    size_t position = 0;
    for (void **item; (item = table_next(&rank->messages, &position));)
        rank_list(rank, into, *item);
    table_free(&rank->messages);
}

static int by_call(const void *left, const void *right) {
    return COMPARE((*(dumpi_operation *const *)left)->posted.number,
                   (*(dumpi_operation *const *)right)->posted.number);
}

void messages_take_polls(rank_reader *rank, operation_list *into) {
    size_t position = 0, first = into->count;
    for (void **item; (item = table_next(&rank->polls, &position));)
        rank_list(rank, into, *item);
    table_free(&rank->polls);
    if (into->count > first)
        qsort(into->items + first, into->count - first, sizeof(dumpi_operation *), by_call);
    for (size_t i = first; i < into->count; i++)
        into->items[i]->id = ++rank->operations;
}
