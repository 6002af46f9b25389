/* At the end of a run, tells which pending messages of unknown match could have a partner. A receive that
 * never completed has no status, and after lost calls the counts prove nothing, so this goes by the evidence
 * that is left: the messages that nobody has claimed, and else their times. */
#include "resolve/match/matcher.h"

enum { LOST_CALLS = DUMPI_DOUBTS_LOSING_CALLS | DUMPI_DOUBT_ABSENT };

/* Of the messages on it whose match is unknown. */
typedef struct route {
    const dumpi_scope *scope; /* NULL until something is sent */
    uint64_t context;
    int32_t from, to, tag;
    int64_t sent, received, pending_sends, unclaimed;
    int64_t last_sent_ns, last_received_ns;
    bool is_inexact;
    bool is_contested; /* a wildcard may have claimed its messages */
} route;

typedef ARRAY_OF(route *) inbox;

static bool is_routed(const operation *op) {
    return op->shown.scope && op->shown.peer >= 0 && op->shown.tag >= 0;
}

static route *route_of(matcher *with, const operation *op) {
    route *found = pool_table_item(&with->common->memory, &with->routes, matcher_route_of(op), sizeof *found);
    found->is_inexact |= !!(op->shown.doubts & LOST_CALLS);
    return found;
}

void pending_note_unknown(matcher *with, operation *op) {
    const dumpi_operation *send = &op->shown;
    if (send->kind != DUMPI_OPERATION_SEND || !is_routed(op))
        return;
    route *on = route_of(with, op);
    on->scope = op->series ? NULL : send->scope;
    on->context = operation_context(send, 0);
    on->from = send->rank;
    on->to = send->peer;
    on->tag = send->tag;
    on->last_sent_ns = send->posted.start_ns;
    op->ordinal = on->sent++;
}

void pending_note_received(matcher *with, const operation *op) {
    if (op->shown.kind != DUMPI_OPERATION_RECEIVE || op->shown.outcome == DUMPI_OUTCOME_PENDING ||
        !is_routed(op))
        return;
    route *on = route_of(with, op);
    on->received++;
    on->last_received_ns = op->shown.completed.end_ns;
}

static void count_unclaimed(matcher *with, route *on, table *inboxes) {
    const rank_reader *receiver = matcher_rank(with, on->to);
    on->unclaimed = on->is_inexact ? on->pending_sends : on->sent - on->received;
    if (on->is_inexact && !on->unclaimed && receiver)
        on->unclaimed = on->last_sent_ns > on->last_received_ns && on->last_sent_ns > receiver->first_ns;
    const int32_t tags[] = {on->tag, DUMPI_TAG_ANY};
    for (size_t i = 0; on->scope && on->unclaimed > 0 && i < COUNT_OF(tags); i++) {
        inbox *box = POOL_TABLE_AT(&with->common->memory, inboxes,
                                   matcher_route(on->context, 0, on->to, tags[i], 0), inbox);
        *POOL_ARRAY_ADD(&with->common->memory, *box) = on;
    }
}

static route *find_for_wildcard(const table *inboxes, const dumpi_operation *receive) {
    int32_t tag = receive->tag < 0 ? DUMPI_TAG_ANY : receive->tag;
    const inbox *box =
        table_find(inboxes, matcher_route(operation_context(receive, 0), 0, receive->rank, tag, 0));
    route *first = NULL;
    for (size_t i = 0; box && i < box->count; i++) {
        route *on = box->items[i];
        if (on->unclaimed <= 0 || (receive->scope_peer >= 0 && receive->peer != on->from))
            continue;
        if (first && receive->kind == DUMPI_OPERATION_RECEIVE)
            first->is_contested = on->is_contested = true;
        first = first ? first : on;
    }
    return first;
}

static bool claim(matcher *with, const table *inboxes, const operation *op) {
    route *on = is_routed(op) ? route_of(with, op) : find_for_wildcard(inboxes, &op->shown);
    if (!on || (on->unclaimed <= 0 && !on->is_contested))
        return false;
    if (op->shown.kind == DUMPI_OPERATION_RECEIVE) {
        on->unclaimed--;
        on->is_contested |= on->is_inexact && on->unclaimed <= 0;
    }
    return true;
}

static bool is_claimed(const route *on, const operation *send) {
    if (on->is_inexact)
        return on->is_contested || (on->received && on->last_received_ns >= on->last_sent_ns);
    return on->is_contested || on->sent - 1 - send->ordinal >= on->unclaimed;
}

static bool is_open(const operation *op, dumpi_direction direction) {
    return operation_is_message(op) && operation_direction(op) == direction && op->shown.scope &&
           op->shown.match == DUMPI_MATCH_UNKNOWN && (direction == DUMPI_INWARD || is_routed(op));
}

/* A rank's receives claim messages in the order in which they were posted. */
void pending_judge(matcher *with) {
    operations_sort(&with->pending);
    dumpi_operation *const *pending = with->pending.items;
    for (size_t i = 0; i < with->pending.count; i++)
        if (is_open(operation_of(pending[i]), DUMPI_OUTWARD))
            route_of(with, operation_of(pending[i]))->pending_sends++;
    table inboxes = {0};
    size_t position = 0;
    for (void **item; (item = table_next(&with->routes, &position));)
        if (((route *)*item)->sent)
            count_unclaimed(with, *item, &inboxes);
    for (size_t i = 0; i < with->pending.count; i++)
        if (is_open(operation_of(pending[i]), DUMPI_INWARD) &&
            claim(with, &inboxes, operation_of(pending[i])))
            pending[i]->flags |= DUMPI_OPERATION_MAY_BE_MET;
    for (size_t i = 0; i < with->pending.count; i++) {
        const operation *op = operation_of(pending[i]);
        if (is_open(op, DUMPI_OUTWARD) && is_claimed(route_of(with, op), op))
            pending[i]->flags |= DUMPI_OPERATION_MAY_BE_MET;
    }
    with->pending.count = 0;
}
