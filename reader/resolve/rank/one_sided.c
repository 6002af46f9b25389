/* One-sided transfers, and the epochs that complete them. */
#include "resolve/rank/rank_reader.h"

typedef struct epochs {
    id_queues transfers;    /* by target */
    share_list partners[2]; /* the groups of the open access and exposure epochs */
    table exclusive;        /* the targets that it has locked so */
} epochs;

static epochs *epochs_of(rank_reader *rank, membership *window) {
    if (!window->window)
        window->window = POOL_NEW(rank_memory(rank), epochs);
    return window->window;
}

static void aim(operation *op, int64_t target) {
    if (target == DUMPI_RANK_NULL) {
        operation_void(op, DUMPI_OUTCOME_PENDING);
        op->shown.peer = op->shown.scope_peer = DUMPI_RANK_NULL;
    } else if (!operation_aim(op, target)) {
        operation_void(op, DUMPI_OUTCOME_FAILED);
    }
}

SPECIALIZED int64_t bytes_of(rank_reader *rank, operation *op, dumpi_direction direction) {
    int64_t copies = transfer_copies(rank->call, rank->meaning, direction);
    return copies ? operation_size(op, size_times(rank_bytes(rank, direction), copies)) : 0;
}

static void measure(rank_reader *rank, operation *op) {
    op->shown.sent_bytes = bytes_of(rank, op, DUMPI_OUTWARD);
    op->shown.received_bytes = bytes_of(rank, op, DUMPI_INWARD);
}

void one_sided_transfer(rank_reader *rank) {
    const dumpi_call *call = rank->call;
    operation *op = rank_new_operation(rank, DUMPI_OPERATION_TRANSFER);
    measure(rank, op);
    aim(op, call_number(call, rank->meaning->target, DUMPI_VALUE_UNDEFINED));
    if (op->shown.kind != DUMPI_OPERATION_TRANSFER || rank->meaning->makes_request || call->error_class ||
        call_is_unfinished(call) || rank->lost.epochs || rank->subject == &rank->nowhere) {
        requests_dispatch(rank, op);
        return;
    }
    rank_post(rank, op);
    id_queues_add(rank_memory(rank), &epochs_of(rank, rank->subject)->transfers, op->shown.scope_peer,
                  &op->link);
}

static void complete_for_target(rank_reader *rank, epochs *open, int32_t target) {
    for (id_link *link; (link = id_queues_take(&open->transfers, target));)
        rank_complete(rank, operation_of_link(link), DUMPI_OUTCOME_DONE);
}

void one_sided_complete_all(rank_reader *rank, membership *window) {
    if (!window->window || !window->window->transfers.count)
        return;
    for (id_link *link = id_queues_take_all(&window->window->transfers); link; link = link->next)
        rank_complete(rank, operation_of_link(link), DUMPI_OUTCOME_DONE);
    operations_sort(&rank->completed);
}

static void open_epoch(rank_reader *rank, share_list *partners) {
    const group_members *group =
        group_table_find(&rank->groups, call_number(rank->call, rank->meaning->group, 0));
    size_t count = group ? group->count : 0;
    int32_t *worlds = pool_take(rank_memory(rank), count, sizeof *worlds);
    for (size_t i = 0; i < count; i++)
        worlds[i] = group_member(group, i);
    pool_give((void *)partners->peers);
    *partners =
        (share_list){.count = (uint32_t)count, .peers = worlds, .lists_worlds = true, .hides_peers = !group};
}

static void name_partners(rank_reader *rank, operation *op, dumpi_direction direction) {
    share_list *partners = &epochs_of(rank, rank->subject)->partners[direction];
    if (rank->meaning->group != NO_PARAM)
        open_epoch(rank, partners);
    operation_add_shares(op);
    op->shares[direction] = *partners;
    op->shown.doubts |= partners->hides_peers || !partners->peers ? DUMPI_DOUBT_SCOPE : 0;
}

static void follow_lock(rank_reader *rank, operation *op) {
    enum { LOCK_EXCLUSIVE = 2 };
    const dumpi_call *call = rank->call;
    table *held = &epochs_of(rank, rank->subject)->exclusive;
    table_key target = TABLE_KEY(op->shown.scope_peer);
    if (call->signature->pattern == DUMPI_PATTERN_UNLOCK) {
        op->shown.flags |= table_remove(held, target) ? DUMPI_OPERATION_EXCLUSIVE : 0;
    } else if (call_number_named(call, "lock_type", 0) == LOCK_EXCLUSIVE) {
        op->shown.flags |= DUMPI_OPERATION_EXCLUSIVE;
        *POOL_TABLE_AT(rank_memory(rank), held, target, bool) = true;
    }
}

void one_sided_synchronize(rank_reader *rank) {
    const dumpi_call *call = rank->call;
    if (call_found_nothing(call))
        return;
    uint8_t pattern = call->signature->pattern;
    operation *op = rank_new_operation(rank, DUMPI_OPERATION_EPOCH);
    bool has_target = rank->meaning->target != NO_PARAM;
    if (has_target)
        aim(op, call_number(call, rank->meaning->target, DUMPI_VALUE_UNDEFINED));
    else if (call->error_class)
        op->shown.kind = DUMPI_OPERATION_LOCAL;
    else if (pattern == DUMPI_PATTERN_ACCESS || pattern == DUMPI_PATTERN_ACCESS_END)
        name_partners(rank, op, DUMPI_OUTWARD);
    else if (pattern == DUMPI_PATTERN_EXPOSE || pattern == DUMPI_PATTERN_EXPOSE_END)
        name_partners(rank, op, DUMPI_INWARD);
    if (has_target && op->shown.kind == DUMPI_OPERATION_EPOCH && !call->error_class &&
        (pattern == DUMPI_PATTERN_LOCK || pattern == DUMPI_PATTERN_UNLOCK))
        follow_lock(rank, op);
    bool completes = pattern == DUMPI_PATTERN_UNLOCK || pattern == DUMPI_PATTERN_FLUSH ||
                     pattern == DUMPI_PATTERN_FLUSH_LOCAL || pattern == DUMPI_PATTERN_ACCESS_END;
    if (completes && rank->subject->window && !call->error_class && !call_is_unfinished(call)) {
        if (has_target)
            complete_for_target(rank, rank->subject->window, op->shown.scope_peer);
        else
            one_sided_complete_all(rank, rank->subject);
    }
    requests_dispatch(rank, op);
}

void one_sided_take_all(rank_reader *rank, membership *window, operation_list *into) {
    epochs *open = window->window;
    if (!open)
        return;
    for (id_link *link = id_queues_take_all(&open->transfers); link; link = link->next)
        rank_list(rank, into, operation_of_link(link));
    pool_give((void *)open->partners[DUMPI_OUTWARD].peers);
    pool_give((void *)open->partners[DUMPI_INWARD].peers);
    table_free(&open->exclusive);
    pool_give(open);
    window->window = NULL;
}
