/* Follows each request from its start to its completion. Requests that share an id, as sst-dumpi's and racing
 * threads' may, complete oldest first. */
#include "resolve/rank/rank_reader.h"

static operation *first_request(const rank_reader *rank, int64_t id) {
    return operation_of_link(id_queues_first(&rank->requests, id));
}

static inline operation *take_request(rank_reader *rank, int64_t id) {
    return operation_of_link(id_queues_take(&rank->requests, id));
}

SPECIALIZED void finish(rank_reader *rank, operation *op, const dumpi_call_status *status,
                        dumpi_outcome outcome) {
    for (; op; op = op->twin) {
        messages_conclude(rank, op, status, DUMPI_DOUBT_STATUS);
        bool has_failed = outcome == DUMPI_OUTCOME_FAILED && !op->twin;
        rank_complete(rank, op, has_failed || outcome == DUMPI_OUTCOME_FREED ? outcome : DUMPI_OUTCOME_DONE);
    }
}

/* Its id is free again, so a call that is not in the trace has completed it. */
COLD static void finish_unseen(rank_reader *rank, int64_t id) {
    operation *old = first_request(rank, id);
    if (!old || !(rank->lost.completions || old->shown.flags & DUMPI_OPERATION_INHERITED))
        return;
    finish(rank, take_request(rank, id), NULL, DUMPI_OUTCOME_DONE);
    for (; old; old = old->twin)
        old->shown.completed.signature = NULL;
}

static bool needs_foresight(const rank_reader *rank, const operation *op) {
    if (!operation_is_message(op) || op->is_foreseen)
        return false;
    return rank->lost.may_cancel ||
           (op->shown.kind == DUMPI_OPERATION_RECEIVE &&
            (rank->common->flags & DUMPI_STREAM_FORESEE_SIZES || op->shown.flags & WILDCARDS));
}

NOT_INLINED static void foresee(rank_reader *rank, operation *op, int64_t id) {
    if (!rank->ahead.filler)
        rank_begin_lookahead(rank);
    const foresight *found = lookahead_find(rank_memory(rank), &rank->ahead, rank->mark.number, id);
    foresight seen = found ? *found : (foresight){0};
    dumpi_call_status status = {seen.bytes, seen.source, seen.tag, .cancelled = seen.is_cancelled};
    uint32_t ended = seen.never_ends ? rank->lost.all & DUMPI_DOUBT_ENDED : 0;
    for (; op; op = op->twin) {
        op->shown.flags |= seen.cancel_asked ? DUMPI_OPERATION_CANCEL_ASKED : 0;
        messages_conclude(rank, op, seen.has_status ? &status : NULL, ended ? ended : DUMPI_DOUBT_STATUS);
        op->is_foreseen = true;
    }
}

void requests_foresee(rank_reader *rank, operation *op) {
    if (needs_foresight(rank, op) || (op->twin && needs_foresight(rank, op->twin)))
        foresee(rank, op, op->shown.request);
}

static void track(rank_reader *rank, operation *op, int64_t id) {
    if (UNLIKELY(rank->lost.all & LOSES_REQUESTS))
        finish_unseen(rank, id);
    op->shown.request = id;
    if (op->twin)
        op->twin->shown.request = id;
    id_queues_add(rank_memory(rank), &rank->requests, id, &op->link);
    if (rank->looks_ahead && rank->mark.signature)
        requests_foresee(rank, op);
    leaks_watch(rank, op);
}

static void drop_persistent(rank_reader *rank, int64_t id) {
    operation *model = table_take(&rank->persistents, TABLE_KEY(id));
    if (!model)
        return;
    if (model->shown.kind == DUMPI_OPERATION_COLLECTIVE && model->shown.scope)
        rank->freed = (series_end){true, operation_series(model)};
    operation_release(&rank->common->unused, model);
}

static void keep_persistent(rank_reader *rank, operation *model, int64_t id) {
    drop_persistent(rank, id);
    operation_keep_shares(rank_memory(rank), model);
    pool_table_put(rank_memory(rank), &rank->persistents, TABLE_KEY(id), model);
}

void requests_carry_on(rank_reader *rank, operation *op) {
    const dumpi_call *call = rank->call;
    const call_meaning *meaning = rank->meaning;
    /* One that was left from its error handler has simply failed. */
    if (UNLIKELY(call_is_unfinished(call)) && !call->error_class) {
        for (; op; op = op->twin) {
            messages_conclude(rank, op, NULL, DUMPI_DOUBT_ENDED);
            operation_keep_shares(rank_memory(rank), op);
            rank_list(rank, &rank->unreturned, op);
        }
        return;
    }
    int64_t id = call_number(call, meaning->request, DUMPI_ID_REQUEST_NULL);
    if (id == DUMPI_ID_REQUEST_NULL || call->error_class || op->shown.outcome == DUMPI_OUTCOME_FAILED) {
        finish(rank, op, call_status(call, meaning, 0),
               call->error_class ? DUMPI_OUTCOME_FAILED : DUMPI_OUTCOME_DONE);
    } else if (UNLIKELY(rank->is_classic && op->shown.kind == DUMPI_OPERATION_IO)) {
        op->shown.request = id;
        rank_list(rank, &rank->file_requests, op);
    } else {
        if (UNLIKELY(op->has_shares))
            operation_keep_shares(rank_memory(rank), op);
        if (UNLIKELY(rank->persistents.count))
            drop_persistent(rank, id);
        track(rank, op, id);
    }
}

static void post(rank_reader *rank, operation *op) {
    if (UNLIKELY(call_was_refused(rank->call)))
        operation_void(op, DUMPI_OUTCOME_FAILED);
    rank_post(rank, op);
}

void requests_dispatch(rank_reader *rank, operation *op) {
    const dumpi_call *call = rank->call;
    if (UNLIKELY(call->signature->flags & DUMPI_SIGNATURE_PERSISTENT &&
                 !(op->shown.flags & DUMPI_OPERATION_SETUP))) {
        if (call_has(call, rank->meaning->request) && !call->error_class)
            keep_persistent(rank, op, call->args[rank->meaning->request].number);
        else
            operation_release(&rank->common->unused, op);
        return;
    }
    post(rank, op);
    if (op->twin)
        post(rank, op->twin);
    if (UNLIKELY(op->shown.flags & DUMPI_OPERATION_SETUP) && !call_is_unfinished(call))
        rank_complete(rank, op, DUMPI_OUTCOME_DONE);
    else
        requests_carry_on(rank, op);
}

static operation *instance_of(rank_reader *rank, operation *model) {
    operation *op = operation_new(rank_memory(rank), &rank->common->unused);
    *op = *model;
    operation_disown_shares(op);
    operation_keep_shares(rank_memory(rank), op);
    model->shown.sequence += model->shown.kind == DUMPI_OPERATION_COLLECTIVE && model->shown.sequence >= 0;
    return op;
}

void requests_start(rank_reader *rank) {
    number_list ids = call_list(rank->call, rank->meaning->request);
    for (size_t i = 0; i < ids.count && !rank->call->error_class; i++) {
        operation *model = table_get(&rank->persistents, TABLE_KEY(ids.items[i]));
        if (!model)
            continue;
        operation *op = instance_of(rank, model);
        rank_post(rank, op);
        track(rank, op, ids.items[i]);
    }
}

/* Under Open MPI, sst-dumpi gives the request of a file another id when it completes. */
static operation *take_file_request(rank_reader *rank, int64_t id) {
    operation_list *pending = &rank->file_requests;
    size_t at = 0;
    while (at < pending->count && pending->items[at]->request != id)
        at++;
    at = at < pending->count ? at : 0;
    operation *found = operation_of(pending->items[at]);
    memmove(pending->items + at, pending->items + at + 1,
            (--pending->count - at) * sizeof(dumpi_operation *));
    return found;
}

COLD static operation *explain_unknown_id(rank_reader *rank, int64_t id) {
    if (table_find(&rank->persistents, TABLE_KEY(id)))
        return NULL;
    if (rank->file_requests.count)
        return take_file_request(rank, id);
    operation *op = rank_new_operation(rank, DUMPI_OPERATION_UNKNOWN);
    op->shown.origin = NULL;
    op->shown.id = ++rank->operations;
    op->shown.request = id;
    op->shown.peer = op->shown.scope_peer = DUMPI_RANK_UNKNOWN;
    op->shown.doubts = rank->lost.all & ~(uint32_t)DUMPI_DOUBT_ENDED;
    return op;
}

static dumpi_outcome outcome_of(const dumpi_call *call, const dumpi_call_status *status) {
    bool has_failed =
        call->error_class == DUMPI_ERROR_IN_STATUS && status ? status->error : call->error_class;
    return has_failed ? DUMPI_OUTCOME_FAILED : DUMPI_OUTCOME_DONE;
}

void requests_complete(rank_reader *rank) {
    bool frees = rank->meaning->action == ACTION_FREE_REQUEST;
    endings all = endings_of(rank->call, rank->meaning);
    for (request_end one; endings_next(&all, &one);) {
        operation *op = take_request(rank, one.id);
        if (UNLIKELY(!op))
            op = explain_unknown_id(rank, one.id);
        else if (UNLIKELY(op->link.next) && first_request(rank, one.id))
            *POOL_TABLE_AT(rank_memory(rank), &rank->leaks.shared_ids, TABLE_KEY(one.id), bool) = true;
        finish(rank, op, one.status, frees ? DUMPI_OUTCOME_FREED : outcome_of(rank->call, one.status));
        if (frees)
            drop_persistent(rank, one.id);
    }
}

void requests_cancel(rank_reader *rank) {
    operation *op = first_request(rank, call_number(rank->call, rank->meaning->request, 0));
    for (; op && !rank->call->error_class; op = op->twin)
        op->shown.flags |= DUMPI_OPERATION_CANCEL_ASKED;
}

static operation *describe_defined(rank_reader *rank, const dumpi_definition *definition,
                                   const dumpi_signature *origin, uint32_t doubts) {
    const call_meaning *meaning = &rank->common->atlas->meanings[origin->label];
    bool is_message = meaning->action == ACTION_MESSAGE && origin->role != DUMPI_ROLE_SENDRECV,
         sends = origin->role == DUMPI_ROLE_SEND;
    operation *op =
        rank_new_operation(rank, is_message ? sends ? DUMPI_OPERATION_SEND : DUMPI_OPERATION_RECEIVE
                                 : meaning->action == ACTION_COLLECTIVE ? DUMPI_OPERATION_COLLECTIVE
                                                                        : DUMPI_OPERATION_UNKNOWN);
    op->shown.origin = origin;
    if (definition->request.comm)
        rank_place(op, objects_find(rank, DUMPI_KIND_COMM, definition->request.comm));
    if (!is_message) {
        op->shown.flags = DUMPI_OPERATION_SIZE_UNKNOWN;
        op->shown.doubts = doubts ? doubts : DUMPI_DOUBT_FILTERED;
        op->shown.sequence = -1;
        op->series = SERIES_UNKNOWN;
        return op;
    }
    int64_t size =
        size_times(type_sizes_of(&rank->types, definition->request.datatype), definition->request.count);
    *(sends ? &op->shown.sent_bytes : &op->shown.received_bytes) =
        operation_size(op, origin->flags & DUMPI_SIGNATURE_PARTITIONED ? SIZE_UNKNOWN : size);
    op->shown.doubts = doubts;
    messages_address(op, definition->request.peer, definition->request.tag);
    return op;
}

void requests_define(rank_reader *rank, const dumpi_definition *definition) {
    const dumpi_signature *origin = signature_of_label(definition->request.origin);
    if (origin && origin->flags & DUMPI_SIGNATURE_PERSISTENT)
        keep_persistent(rank, describe_defined(rank, definition, origin, 0), definition->id);
}

void requests_inherit(rank_reader *rank, const dumpi_definition *definition) {
    const dumpi_signature *origin = signature_of_label(definition->request.origin);
    if (!origin || first_request(rank, definition->id))
        return;
    operation *op = describe_defined(rank, definition, origin, DUMPI_DOUBT_DROPPED);
    if (origin->flags & DUMPI_SIGNATURE_PERSISTENT) {
        keep_persistent(rank, op, definition->id);
        if (!definition->request.active)
            return;
        op = instance_of(rank, op);
    }
    op->shown.flags |= DUMPI_OPERATION_INHERITED;
    op->shown.id = ++rank->operations;
    track(rank, op, definition->id);
    rank_list(rank, &rank->inherited_requests, op);
}

void requests_take_all(rank_reader *rank, operation_list *into) {
    for (id_link *link = id_queues_take_all(&rank->requests); link; link = link->next)
        for (operation *part = operation_of_link(link); part; part = part->twin)
            rank_list(rank, into, part);
    for (size_t i = 0; i < rank->file_requests.count; i++)
        rank_list(rank, into, operation_of(rank->file_requests.items[i]));
    rank->file_requests.count = 0;
}
