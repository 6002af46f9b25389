/* The records between a call's Enter and Leave. An operation's id serves as its request and matching id. */
#include "convert/otf2/export/archive.h"
#include "convert/otf2/export/halves.h"

#include <stdlib.h>

#define NO_COLLECTIVE ((OTF2_CollectiveOp)OTF2_UNDEFINED_UINT8)

/* The arguments that every event starts with. */
#define AT(edge) (edge)->on->user, NULL, (OTF2_TimeStamp)(edge)->ns

typedef struct address {
    OTF2_CommRef comm;
    uint32_t peer;
} address;

static bool is_in_one_call(const dumpi_operation *op) {
    return op->posted.signature && op->completed.signature && op->posted.number == op->completed.number;
}

/* Whether an earlier call has a record that this completion can refer to. */
static bool was_announced(const archive_rank *to, const dumpi_operation *op) {
    return !is_in_one_call(op) && timeline_shows(&to->whole->line, &op->posted);
}

/* ---- Messages ---- */

static bool is_half(const archive_rank *to, const dumpi_operation *op, half_record record) {
    return halves_include(&to->whole->halves, op, record);
}

static void leave_out(archive_rank *to, bool *lacks) {
    to->left_out++;
    *lacks = true;
}

/* A known peer on a communicator that cannot be declared is addressed through the world. */
static bool find_address(const archive_rank *to, const dumpi_operation *op, address *found) {
    *found = (address){archive_scope_id(to->whole, op->scope, DUMPI_KIND_COMM), (uint32_t)op->scope_peer};
    if (found->comm == ARCHIVE_NONE)
        *found = (address){0, (uint32_t)op->peer};
    return op->peer >= 0;
}

static void post_send(archive_rank *to, const span_edge *edge, const dumpi_operation *op) {
    address dest;
    if (is_half(to, op, HALF_SEND))
        to->lacks_sends = true;
    else if (!find_address(to, op, &dest))
        leave_out(to, &to->lacks_sends);
    else if (op->request)
        otf2.EvtWriter_MpiIsend(AT(edge), dest.peer, dest.comm, (uint32_t)op->tag, (uint64_t)op->sent_bytes,
                                op->id);
    else
        otf2.EvtWriter_MpiSend(AT(edge), dest.peer, dest.comm, (uint32_t)op->tag, (uint64_t)op->sent_bytes);
}

static void complete_send(const archive_rank *to, const span_edge *edge, const dumpi_operation *op) {
    if (op->peer >= 0 && !(op->flags & DUMPI_OPERATION_LEAKED) && was_announced(to, op) &&
        !is_half(to, op, HALF_SEND))
        (op->outcome == DUMPI_OUTCOME_CANCELLED ? otf2.EvtWriter_MpiRequestCancelled
                                                : otf2.EvtWriter_MpiIsendComplete)(AT(edge), op->id);
}

/* A matching probe takes its message as a nonblocking receive does. */
static void post_receive(archive_rank *to, const span_edge *edge, const dumpi_operation *op) {
    if (is_half(to, op, HALF_RECEIVE_POSTED))
        to->lacks_receives = true;
    else if (op->request || op->posted.signature->role == DUMPI_ROLE_PROBE)
        otf2.EvtWriter_MpiIrecvRequest(AT(edge), op->id);
}

static void complete_receive(archive_rank *to, const span_edge *edge, const dumpi_operation *op) {
    address source;
    uint64_t bytes = (uint64_t)op->received_bytes;
    if (op->outcome == DUMPI_OUTCOME_CANCELLED) {
        if (was_announced(to, op))
            otf2.EvtWriter_MpiRequestCancelled(AT(edge), op->id);
    } else if (is_half(to, op, HALF_RECEIVE_COMPLETED)) {
        to->lacks_receives = true;
    } else if (!find_address(to, op, &source)) {
        leave_out(to, &to->lacks_receives);
    } else if (was_announced(to, op)) {
        otf2.EvtWriter_MpiIrecv(AT(edge), source.peer, source.comm, (uint32_t)op->tag, bytes, op->id);
    } else {
        otf2.EvtWriter_MpiRecv(AT(edge), source.peer, source.comm, (uint32_t)op->tag, bytes);
    }
}

/* ---- Collectives ---- */

static bool has_vector_of(const dumpi_signature *call, dumpi_kind kind) {
    for (unsigned i = 0; i < call->param_count; i++)
        if (call->params[i].kind == kind && call->params[i].shape == DUMPI_SHAPE_VECTOR)
            return true;
    return false;
}

static OTF2_CollectiveOp collective_of(const dumpi_operation *op) {
    /* With one count for all peers, and with one for each. */
    static const OTF2_CollectiveOp by_pattern[][2] = {
        [DUMPI_PATTERN_NONE] = {NO_COLLECTIVE, NO_COLLECTIVE},
        [DUMPI_PATTERN_BARRIER] = {OTF2_COLLECTIVE_OP_BARRIER},
        [DUMPI_PATTERN_BROADCAST] = {OTF2_COLLECTIVE_OP_BCAST},
        [DUMPI_PATTERN_GATHER] = {OTF2_COLLECTIVE_OP_GATHER, OTF2_COLLECTIVE_OP_GATHERV},
        [DUMPI_PATTERN_SCATTER] = {OTF2_COLLECTIVE_OP_SCATTER, OTF2_COLLECTIVE_OP_SCATTERV},
        [DUMPI_PATTERN_ALLGATHER] = {OTF2_COLLECTIVE_OP_ALLGATHER, OTF2_COLLECTIVE_OP_ALLGATHERV},
        [DUMPI_PATTERN_ALLTOALL] = {OTF2_COLLECTIVE_OP_ALLTOALL, OTF2_COLLECTIVE_OP_ALLTOALLV},
        [DUMPI_PATTERN_REDUCE] = {OTF2_COLLECTIVE_OP_REDUCE},
        [DUMPI_PATTERN_ALLREDUCE] = {OTF2_COLLECTIVE_OP_ALLREDUCE},
        [DUMPI_PATTERN_REDUCE_SCATTER] = {OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK,
                                          OTF2_COLLECTIVE_OP_REDUCE_SCATTER},
        [DUMPI_PATTERN_SCAN] = {OTF2_COLLECTIVE_OP_SCAN},
        [DUMPI_PATTERN_EXSCAN] = {OTF2_COLLECTIVE_OP_EXSCAN}};
    const dumpi_signature *call = op->origin;
    if (!call || op->flags & DUMPI_OPERATION_SETUP)
        return NO_COLLECTIVE;
    if (call->role == DUMPI_ROLE_CONSTRUCTOR)
        return OTF2_COLLECTIVE_OP_CREATE_HANDLE;
    if (call->role == DUMPI_ROLE_DESTRUCTOR)
        return OTF2_COLLECTIVE_OP_DESTROY_HANDLE;
    if (call->pattern == DUMPI_PATTERN_FENCE)
        return OTF2_COLLECTIVE_OP_BARRIER;
    if (call->role != DUMPI_ROLE_COLLECTIVE || call->pattern >= COUNT_OF(by_pattern))
        return NO_COLLECTIVE;
    if (has_vector_of(call, DUMPI_KIND_DATATYPE))
        return OTF2_COLLECTIVE_OP_ALLTOALLW;
    return by_pattern[call->pattern][has_vector_of(call, DUMPI_KIND_COUNT)];
}

static uint32_t root_of(const dumpi_operation *op) {
    if (op->origin->role != DUMPI_ROLE_COLLECTIVE)
        return OTF2_COLLECTIVE_ROOT_NONE;
    return op->scope_peer >= 0                 ? (uint32_t)op->scope_peer
           : op->scope_peer == DUMPI_RANK_ROOT ? OTF2_COLLECTIVE_ROOT_SELF
           : op->scope_peer == DUMPI_RANK_NULL ? OTF2_COLLECTIVE_ROOT_THIS_GROUP
                                               : OTF2_COLLECTIVE_ROOT_NONE;
}

/* The window that a blocking collective makes, or else what it is called on. */
static const dumpi_scope *subject_of(const span_edge *edge, const dumpi_operation *op) {
    const dumpi_scope *made = edge->event->made;
    return made && made->kind == DUMPI_KIND_WIN ? made : op->scope;
}

static void post_collective(archive_rank *to, const span_edge *edge, const dumpi_operation *op) {
    const dumpi_scope *subject = subject_of(edge, op);
    if (collective_of(op) == NO_COLLECTIVE || (subject && subject->kind == DUMPI_KIND_FILE))
        return;
    if (!subject || archive_scope_id(to->whole, subject, subject->kind) == ARCHIVE_NONE)
        leave_out(to, &to->lacks_collectives);
    else if (op->request)
        otf2.EvtWriter_NonBlockingCollectiveRequest(AT(edge), op->id);
    else if (is_in_one_call(op))
        (subject->kind == DUMPI_KIND_WIN ? otf2.EvtWriter_RmaCollectiveBegin
                                         : otf2.EvtWriter_MpiCollectiveBegin)(AT(edge));
}

static void mark_life(const archive_rank *to, const span_edge *edge, const dumpi_scope *scope,
                      bool is_birth) {
    if (!scope || scope->kind == DUMPI_KIND_FILE || !archive_shows_life(to->whole, scope))
        return;
    uint32_t id = archive_scope_id(to->whole, scope, scope->kind);
    if (scope->kind == DUMPI_KIND_WIN)
        (is_birth ? otf2.EvtWriter_RmaWinCreate : otf2.EvtWriter_RmaWinDestroy)(AT(edge), id);
    else
        (is_birth ? otf2.EvtWriter_CommCreate : otf2.EvtWriter_CommDestroy)(AT(edge), id);
}

static void complete_collective(const archive_rank *to, const span_edge *edge, const dumpi_operation *op) {
    OTF2_CollectiveOp kind = collective_of(op);
    const dumpi_scope *subject = subject_of(edge, op);
    uint32_t comm = archive_scope_id(to->whole, subject, DUMPI_KIND_COMM),
             window = archive_scope_id(to->whole, subject, DUMPI_KIND_WIN);
    uint64_t sent = (uint64_t)op->sent_bytes, received = (uint64_t)op->received_bytes;
    if (kind == NO_COLLECTIVE || (comm == ARCHIVE_NONE && window == ARCHIVE_NONE))
        return;
    if (!is_in_one_call(op)) {
        if (op->request && comm != ARCHIVE_NONE && was_announced(to, op))
            otf2.EvtWriter_NonBlockingCollectiveComplete(AT(edge), kind, comm, root_of(op), sent, received,
                                                         op->id);
        return;
    }
    if (kind == OTF2_COLLECTIVE_OP_CREATE_HANDLE || kind == OTF2_COLLECTIVE_OP_DESTROY_HANDLE) {
        bool is_birth = kind == OTF2_COLLECTIVE_OP_CREATE_HANDLE;
        mark_life(to, edge, is_birth ? edge->event->made : subject, is_birth);
    }
    if (comm != ARCHIVE_NONE)
        otf2.EvtWriter_MpiCollectiveEnd(AT(edge), kind, comm, root_of(op), sent, received);
    else
        otf2.EvtWriter_RmaCollectiveEnd(AT(edge), kind,
                                        kind == OTF2_COLLECTIVE_OP_BARRIER
                                            ? OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY
                                            : OTF2_RMA_SYNC_LEVEL_PROCESS,
                                        window, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

/* ---- One-sided calls ---- */

static OTF2_RmaWinRef window_of(const archive_rank *to, const dumpi_operation *op) {
    bool is_aimed = op->scope_peer >= 0 || op->kind == DUMPI_OPERATION_EPOCH;
    return is_aimed ? archive_scope_id(to->whole, op->scope, DUMPI_KIND_WIN) : ARCHIVE_NONE;
}

static void post_transfer(archive_rank *to, const span_edge *edge, const dumpi_operation *op) {
    OTF2_RmaWinRef window = window_of(to, op);
    uint32_t target = (uint32_t)op->scope_peer;
    uint64_t sent = (uint64_t)op->sent_bytes, received = (uint64_t)op->received_bytes;
    uint8_t pattern = op->origin->pattern;
    if (window == ARCHIVE_NONE)
        to->left_out++;
    else if (pattern == DUMPI_PATTERN_PUT)
        otf2.EvtWriter_RmaPut(AT(edge), window, target, sent, op->id);
    else if (pattern == DUMPI_PATTERN_GET)
        otf2.EvtWriter_RmaGet(AT(edge), window, target, received, op->id);
    else
        otf2.EvtWriter_RmaAtomic(AT(edge), window, target,
                                 pattern == DUMPI_PATTERN_SWAP    ? OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP
                                 : pattern == DUMPI_PATTERN_FETCH ? OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE
                                                                  : OTF2_RMA_ATOMIC_TYPE_ACCUMULATE,
                                 sent, received, op->id);
}

static void complete_transfer(const archive_rank *to, const span_edge *edge, const dumpi_operation *op) {
    OTF2_RmaWinRef window = window_of(to, op);
    if (window == ARCHIVE_NONE || !timeline_shows(&to->whole->line, &op->posted))
        return;
    otf2.EvtWriter_RmaOpCompleteNonBlocking(AT(edge), window, op->id);
    uint8_t pattern = edge->event->call->signature->pattern;
    if (pattern == DUMPI_PATTERN_FENCE || pattern == DUMPI_PATTERN_UNLOCK || pattern == DUMPI_PATTERN_FLUSH)
        otf2.EvtWriter_RmaOpCompleteRemote(AT(edge), window, op->id);
}

static uint32_t lock_target(const dumpi_operation *op) {
    return op->scope_peer >= 0 ? (uint32_t)op->scope_peer : OTF2_UNDEFINED_UINT32;
}

static OTF2_LockType lock_type(const span_edge *edge) {
    enum { LOCK_EXCLUSIVE = 2 };
    const dumpi_value *type = dumpi_call_arg_of_kind(edge->event->call, DUMPI_KIND_LOCK_TYPE, 0);
    return type && type->number == LOCK_EXCLUSIVE ? OTF2_LOCK_EXCLUSIVE : OTF2_LOCK_SHARED;
}

static void sync_group(archive_rank *to, const span_edge *edge, const dumpi_operation *op,
                       dumpi_direction direction, OTF2_RmaSyncLevel level) {
    bool is_known = edge->has_shares && !(op->doubts & DUMPI_DOUBT_SCOPE);
    size_t count = is_known ? dumpi_operation_share_count(op, direction) : 0;
    uint64_t *members = memory_zeroed(count + 1, sizeof *members);
    for (size_t i = 0; i < count; i++) {
        members[i] = (uint64_t)dumpi_operation_share(op, direction, i).peer;
        is_known &= members[i] < to->whole->size;
    }
    if (is_known) {
        otf2.EvtWriter_RmaGroupSync(AT(edge), level, window_of(to, op),
                                    archive_group_position(&to->rank_groups, members, (uint32_t)count));
    } else {
        free(members);
        to->left_out++;
    }
}

static void post_epoch(const archive_rank *to, const span_edge *edge, const dumpi_operation *op) {
    if (op->origin->pattern == DUMPI_PATTERN_LOCK && window_of(to, op) != ARCHIVE_NONE)
        otf2.EvtWriter_RmaRequestLock(AT(edge), window_of(to, op), lock_target(op), 0, lock_type(edge));
}

static void complete_epoch(archive_rank *to, const span_edge *edge, const dumpi_operation *op) {
    const OTF2_RmaSyncLevel whole = OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY;
    uint8_t pattern = op->origin->pattern;
    if (window_of(to, op) == ARCHIVE_NONE)
        return;
    if (pattern == DUMPI_PATTERN_LOCK)
        otf2.EvtWriter_RmaAcquireLock(AT(edge), window_of(to, op), lock_target(op), 0, lock_type(edge));
    else if (pattern == DUMPI_PATTERN_UNLOCK)
        otf2.EvtWriter_RmaReleaseLock(AT(edge), window_of(to, op), lock_target(op), 0);
    else if (pattern == DUMPI_PATTERN_ACCESS || pattern == DUMPI_PATTERN_ACCESS_END)
        sync_group(to, edge, op, DUMPI_OUTWARD,
                   pattern == DUMPI_PATTERN_ACCESS ? OTF2_RMA_SYNC_LEVEL_NONE : whole);
    else if (pattern == DUMPI_PATTERN_EXPOSE || pattern == DUMPI_PATTERN_EXPOSE_END)
        sync_group(to, edge, op, DUMPI_INWARD,
                   pattern == DUMPI_PATTERN_EXPOSE ? OTF2_RMA_SYNC_LEVEL_NONE : whole);
}

/* ---- Spans ---- */

static void write_counters(const archive_rank *to, const span_edge *edge) {
    if (!edge->counter_count || edge->counter_count != to->of->counters.count)
        return;
    OTF2_Type types[DUMPI_MAX_COUNTERS];
    OTF2_MetricValue values[DUMPI_MAX_COUNTERS];
    for (uint32_t i = 0; i < edge->counter_count; i++) {
        types[i] = OTF2_TYPE_UINT64;
        values[i].unsigned_int = (uint64_t)span_counter(edge, i);
    }
    otf2.EvtWriter_Metric(AT(edge), to->whole->metrics[to->of->index], (uint8_t)edge->counter_count, types,
                          values);
}

void archive_enter(void *own, const span_edge *edge) {
    archive_rank *to = own;
    if (otf2_failure())
        return;
    write_counters(to, edge);
    otf2.EvtWriter_Enter(AT(edge), edge->region->id);
    if (edge->event)
        to->calls[edge->event->call->signature->label] += edge->folded ? edge->folded->count : 1;
    for (size_t i = 0; edge->event && i < edge->event->posted_count; i++) {
        const dumpi_operation *op = edge->event->posted[i];
        if (op->kind == DUMPI_OPERATION_SEND)
            post_send(to, edge, op);
        else if (op->kind == DUMPI_OPERATION_RECEIVE)
            post_receive(to, edge, op);
        else if (op->kind == DUMPI_OPERATION_COLLECTIVE)
            post_collective(to, edge, op);
        else if (op->kind == DUMPI_OPERATION_TRANSFER)
            post_transfer(to, edge, op);
        else if (op->kind == DUMPI_OPERATION_EPOCH)
            post_epoch(to, edge, op);
    }
}

static void write_leave(const span_edge *edge) {
    bool is_unfinished = edge->event && edge->event->call->flags & DUMPI_IS_UNFINISHED;
    OTF2_AttributeList *attributes = is_unfinished || edge->folded ? otf2.AttributeList_New() : NULL;
    if (attributes && is_unfinished)
        otf2.AttributeList_AddUint8(attributes, ARCHIVE_UNFINISHED, 1);
    if (attributes && edge->folded) {
        otf2.AttributeList_AddUint64(attributes, ARCHIVE_FOLDED, edge->folded->count);
        otf2.AttributeList_AddUint64(attributes, ARCHIVE_LONGEST, (uint64_t)edge->folded->longest_ns);
    }
    otf2.EvtWriter_Leave(edge->on->user, attributes, (OTF2_TimeStamp)edge->ns, edge->region->id);
    if (attributes)
        otf2.AttributeList_Delete(attributes);
}

void archive_leave(void *own, const span_edge *edge) {
    archive_rank *to = own;
    if (otf2_failure())
        return;
    for (size_t i = 0; edge->event && i < edge->event->completed_count; i++) {
        const dumpi_operation *op = edge->event->completed[i];
        if (op->kind == DUMPI_OPERATION_SEND)
            complete_send(to, edge, op);
        else if (op->kind == DUMPI_OPERATION_RECEIVE)
            complete_receive(to, edge, op);
        else if (op->kind == DUMPI_OPERATION_COLLECTIVE)
            complete_collective(to, edge, op);
        else if (op->kind == DUMPI_OPERATION_TRANSFER)
            complete_transfer(to, edge, op);
        else if (op->kind == DUMPI_OPERATION_EPOCH)
            complete_epoch(to, edge, op);
    }
    write_counters(to, edge);
    write_leave(edge);
}
