#include "resolve/rank/operation.h"

#include <stdlib.h>

_Static_assert(sizeof(share_list[2]) >= 64, "operation_new() clears up to a piece beyond the other members");

void operation_add_shares(operation *op) {
    op->has_shares = true;
    op->shares[DUMPI_OUTWARD] = op->shares[DUMPI_INWARD] = (share_list){0};
}

void operation_keep_shares(memory_pool *memory, operation *op) {
    for (share_list *shares = op->shares; op->has_shares && shares < op->shares + 2; shares++) {
        if (shares->counts && !shares->owns_counts)
            shares->counts = pool_copy(memory, shares->counts, shares->count, sizeof *shares->counts);
        if (shares->peers && !shares->owns_peers)
            shares->peers = pool_copy(memory, shares->peers, shares->count, sizeof *shares->peers);
        shares->owns_counts = shares->owns_peers = true;
    }
}

void operation_disown_shares(operation *op) {
    for (share_list *shares = op->shares; op->has_shares && shares < op->shares + 2; shares++)
        shares->owns_counts = shares->owns_peers = false;
}

void operation_free_parts(spares *unused, operation *op) {
    for (share_list *shares = op->shares; op->has_shares && shares < op->shares + 2; shares++) {
        pool_give(shares->owns_counts ? (void *)shares->counts : NULL);
        pool_give(shares->owns_peers ? (void *)shares->peers : NULL);
    }
    if (op->shown.kind == DUMPI_OPERATION_PROBE && op->shown.partner)
        operation_release(unused, operation_of(op->shown.partner));
}

static int by_rank_and_id(const void *left_item, const void *right_item) {
    const dumpi_operation *left = *(dumpi_operation *const *)left_item,
                          *right = *(dumpi_operation *const *)right_item;
    return left->rank != right->rank ? COMPARE(left->rank, right->rank) : COMPARE(left->id, right->id);
}

void operations_sort(operation_list *list) {
    ARRAY_SORT(*list, by_rank_and_id);
}

static bool has_one_share(const dumpi_operation *shown, dumpi_direction direction) {
    if (shown->outcome == DUMPI_OUTCOME_CANCELLED)
        return false;
    if (shown->kind != DUMPI_OPERATION_TRANSFER)
        return shown->kind == (direction == DUMPI_OUTWARD ? DUMPI_OPERATION_SEND : DUMPI_OPERATION_RECEIVE);
    return transfer_goes(shown->origin->pattern, direction);
}

dumpi_need dumpi_operation_need(const dumpi_operation *op) {
    if (!op->origin)
        return DUMPI_NEED_NOBODY;
    if (op->origin->role == DUMPI_ROLE_NEIGHBOR)
        return DUMPI_NEED_NEIGHBORS;
    if (op->origin->pattern == DUMPI_PATTERN_SCAN || op->origin->pattern == DUMPI_PATTERN_EXSCAN)
        return DUMPI_NEED_LOWER;
    if (operation_of(op)->is_dense)
        return DUMPI_NEED_ALL;
    size_t sources = dumpi_operation_share_count(op, DUMPI_INWARD);
    return sources > 1                      ? DUMPI_NEED_SOME
           : sources && op->scope_peer >= 0 ? DUMPI_NEED_ROOT
                                            : DUMPI_NEED_NOBODY;
}

size_t dumpi_operation_share_count(const dumpi_operation *op, dumpi_direction direction) {
    const operation *inside = operation_of(op);
    return inside->has_shares ? inside->shares[direction].count : has_one_share(op, direction);
}

static int32_t rank_in_scope(const dumpi_scope *scope, int32_t world) {
    if (scope && dumpi_scope_member(scope, 0, world) == world)
        return world;
    const scope_data *data = scope_data_of(scope);
    for (size_t i = 0; scope && i < data->members.count; i++)
        if (data->members.items[i].world == world)
            return (int32_t)data->members.items[i].rank;
    return DUMPI_RANK_UNKNOWN;
}

dumpi_share dumpi_operation_share(const dumpi_operation *op, dumpi_direction direction, size_t index) {
    const operation *inside = operation_of(op);
    if (!inside->has_shares)
        return (dumpi_share){op->peer, op->scope_peer,
                             direction == DUMPI_OUTWARD ? op->sent_bytes : op->received_bytes};
    const share_list *shares = &inside->shares[direction];
    int32_t peer = share_peer(shares, index);
    if (shares->lists_worlds)
        return (dumpi_share){peer, rank_in_scope(op->scope, peer), 0};
    if (shares->hides_peers)
        return (dumpi_share){DUMPI_RANK_UNKNOWN, DUMPI_RANK_UNKNOWN, share_bytes(shares, index)};
    if (peer == DUMPI_RANK_NULL)
        return (dumpi_share){peer, peer, 0};
    return (dumpi_share){dumpi_scope_member(op->scope, scope_peer_side(op->scope, op->side), peer), peer,
                         share_bytes(shares, index)};
}
