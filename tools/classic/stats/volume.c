#include "classic/stats/volume.h"

#include "lib/measure.h"

static int64_t product(int64_t left, int64_t right) {
    int64_t result;
    return left < 0 || right < 0 || __builtin_mul_overflow(left, right, &result) ? 0 : result;
}

static int64_t argument(const dumpi_call *call, const char *name, int64_t otherwise) {
    const dumpi_value *value = dumpi_call_arg(call, name);
    return value ? value->number : otherwise;
}

/* For what the resolved reader has no operation for, or knows better. */
static int64_t buffer_bytes(const dumpi_call *call, type_table types) {
    int64_t type = argument(call, "recvtype", argument(call, "datatype", -1)),
            count = argument(call, "recvcount", argument(call, "count", 0));
    return (uint64_t)type < types.count
               ? product(product(count, types.sizes[type]), argument(call, "partitions", 1))
               : 0;
}

static volume of_message(const dumpi_event *event, type_table types) {
    const dumpi_call *call = event->call;
    volume found = {.dest = DUMPI_RANK_NONE};
    if (call->signature->role != DUMPI_ROLE_SEND && argument(call, "source", 0) != DUMPI_RANK_NULL)
        found.received = buffer_bytes(call, types);
    int64_t dest = argument(call, "dest", DUMPI_RANK_NULL);
    if (call->signature->flags & DUMPI_SIGNATURE_PERSISTENT && dest >= 0) {
        const dumpi_scope *scope = event->scope;
        found.sent = buffer_bytes(call, types);
        unsigned side = scope && scope->sizes[1] && dumpi_scope_member(scope, 1, 0) != (int32_t)event->rank;
        for (uint32_t rank = 1; side && rank < scope->sizes[1]; rank++)
            side = dumpi_scope_member(scope, 1, rank) != (int32_t)event->rank;
        found.dest = scope ? dumpi_scope_member(scope, side, dest) : DUMPI_RANK_UNKNOWN;
    }
    for (size_t i = 0; i < event->posted_count; i++) {
        const dumpi_operation *op = event->posted[i];
        if (op->kind == DUMPI_OPERATION_SEND)
            found = (volume){op->sent_bytes, found.received, op->peer};
        else if (op->flags & DUMPI_OPERATION_AT_MOST || !found.received)
            found.received = op->received_bytes;
    }
    return found;
}

static volume of_collective(const dumpi_operation *op) {
    volume found = {op->sent_bytes, op->received_bytes, DUMPI_RANK_NONE};
    dumpi_pattern pattern = op->origin->pattern;
    if (!op->scope || op->origin->role != DUMPI_ROLE_COLLECTIVE)
        return found;
    if (pattern == DUMPI_PATTERN_REDUCE_SCATTER ||
        (pattern == DUMPI_PATTERN_ALLGATHER && !has_vector(op->origin)))
        found.received = found.sent;
    if (pattern == DUMPI_PATTERN_REDUCE)
        found.received = product(found.received, (int64_t)dumpi_operation_share_count(op, DUMPI_INWARD));
    if (pattern == DUMPI_PATTERN_SCAN || pattern == DUMPI_PATTERN_EXSCAN) {
        found.sent = (uint32_t)op->scope_rank + 1 < op->scope->sizes[0] ? found.sent : 0;
        found.received = op->scope_rank ? found.received : 0;
    }
    return found;
}

volume volume_of(const dumpi_event *event, type_table types) {
    const dumpi_call *call = event->call;
    if (is_point_to_point(call->signature) && !call->error_class)
        return of_message(event, types);
    if (moves_data_among_all(call->signature) && event->posted_count)
        return of_collective(event->posted[0]);
    return (volume){.dest = DUMPI_RANK_NONE};
}
