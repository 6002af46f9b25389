/* A rank's part in a collective: its place in the order, its root, and what it owes each peer. */
#include "resolve/rank/rank_reader.h"

enum { LAST_PREDEFINED_OP = 13 };

static int64_t size_of_type(void *rank, int64_t type) {
    return type_sizes_recall(&((rank_reader *)rank)->types, type);
}

static int64_t *room_for_sizes(void *rank, size_t count) {
    return pool_take(rank_memory(rank), count, sizeof(int64_t));
}

static void measure(rank_reader *rank, operation *op) {
    const dumpi_scope *scope = op->shown.scope;
    const topology *shape = rank->subject->shape;
    collective_view seen = {rank->call,
                            rank->meaning,
                            size_of_type,
                            room_for_sizes,
                            rank,
                            .root = op->shown.scope_peer,
                            .is_classic = rank->is_classic};
    if (scope) {
        seen.own = (uint32_t)op->shown.scope_rank;
        seen.size = scope->sizes[op->shown.side];
        seen.remote_size = scope->sizes[1] ? scope->sizes[!op->shown.side] : 0;
        operation_add_shares(op);
    }
    for (dumpi_direction way = DUMPI_OUTWARD; shape && way <= DUMPI_INWARD; way++) {
        seen.neighbours[way] = topology_neighbours(shape, way);
        seen.degrees[way] = (uint32_t)shape->degrees[way];
        seen.is_unordered = shape->is_unordered;
    }
    collective_sizes found = shares_find(&seen, op->shares);
    op->shown.sent_bytes = found.bytes[DUMPI_OUTWARD];
    op->shown.received_bytes = found.bytes[DUMPI_INWARD];
    op->shown.flags |= found.is_unsized ? DUMPI_OPERATION_SIZE_UNKNOWN : 0;
    op->is_dense = found.is_dense;
    op->is_inexact = found.is_inexact;
}

static void find_root(operation *op, int64_t root) {
    dumpi_operation *shown = &op->shown;
    if (root == DUMPI_RANK_ROOT || root == DUMPI_RANK_NULL) {
        shown->scope_peer = (int32_t)root;
        shown->peer = root == DUMPI_RANK_ROOT ? shown->rank : DUMPI_RANK_NULL;
    } else if (!operation_aim(op, root)) {
        shown->peer = shown->scope_peer = DUMPI_RANK_UNKNOWN;
    }
    shown->doubts = 0;
}

static operation *take_turn(rank_reader *rank, const membership *made) {
    const dumpi_signature *signature = rank->call->signature;
    membership *subject = rank->subject;
    operation *op = rank_new_operation(rank, DUMPI_OPERATION_COLLECTIVE);
    if (!(signature->flags & DUMPI_SIGNATURE_COLLECTIVE)) {
        rank_place(op, made ? made : &rank->nowhere);
        op->series = SERIES_FOUNDING;
        /* A rank that is not in the group takes no part. */
        if (call_number(rank->call, rank->meaning->made, 0) == DUMPI_ID_COMM_NULL)
            operation_void(op, DUMPI_OUTCOME_PENDING);
        return op;
    }
    op->series = SERIES_USUAL;
    op->shown.sequence = rank->lost.collectives ? -1 : subject->collectives;
    subject->collectives += subject->collectives >= 0 && !call_was_refused(rank->call);
    if (rank->meaning->root != NO_PARAM)
        find_root(op, call_number(rank->call, rank->meaning->root, DUMPI_VALUE_UNDEFINED));
    return op;
}

/* Making a persistent collective is a collective call. Its starts then have an order of their own. */
static operation *set_up(rank_reader *rank, operation *setup) {
    operation *model = rank_new_operation(rank, DUMPI_OPERATION_COLLECTIVE);
    model->shown = setup->shown;
    model->series = setup->shown.sequence < 0 ? SERIES_UNKNOWN : setup->shown.sequence;
    model->shown.sequence = 0;
    setup->shown.flags |= DUMPI_OPERATION_SETUP;
    requests_dispatch(rank, setup);
    return model;
}

void collectives_enter(rank_reader *rank, const membership *made) {
    const dumpi_signature *signature = rank->call->signature;
    operation *op = take_turn(rank, made);
    if (signature->flags & DUMPI_SIGNATURE_PERSISTENT)
        op = set_up(rank, op);
    int64_t reduction = call_number(rank->call, rank->meaning->op, 0);
    op->reduction = reduction > 0 && reduction <= LAST_PREDEFINED_OP ? (uint8_t)reduction : 0;
    if (signature->role == DUMPI_ROLE_COLLECTIVE || signature->role == DUMPI_ROLE_NEIGHBOR) {
        if (!call_was_refused(rank->call))
            measure(rank, op);
    } else if (signature->role == DUMPI_ROLE_IO && signature->pattern) {
        op->shown.file_bytes = operation_size(op, rank_bytes(rank, DUMPI_OUTWARD));
    } else if (signature->role == DUMPI_ROLE_CONSTRUCTOR) {
        op->is_dense = true;
    }
    requests_dispatch(rank, op);
    if (call_is_unfinished(rank->call) || rank->call->error_class)
        return;
    if (signature->role == DUMPI_ROLE_EPOCH || signature->role == DUMPI_ROLE_DESTRUCTOR)
        one_sided_complete_all(rank, rank->subject);
    if (signature->role == DUMPI_ROLE_DESTRUCTOR)
        objects_note_freed(rank);
}
