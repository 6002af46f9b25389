/* Matches collectives: the nth that one member of a scope enters meets the nth of each other member. */
#include "resolve/match/matcher.h"

#include "resolve/match/digest.h"

/* The collectives of a scope, or the starts of a persistent one. */
typedef struct series {
    table_key key;
    int64_t first;  /* before this, the flight recorder of some member has no calls */
    int64_t opened; /* the sequence after the last that any member has entered */
    size_t present; /* members that may enter more */
    uint32_t doubts;
    bool has_lost_member; /* a member has certainly left for good */
    struct series_member {
        struct series *of;
        int64_t next;
    } members[];
} series;

typedef struct collective_data {
    dumpi_collective shown;
    operation_list members;
    size_t expected, unretired;
    uint64_t id;
    int64_t last_ns;  /* when `shown.last` entered */
    uint64_t balance; /* a hash of all that is sent, less one of all that is expected */
    uint32_t doubts;
    bool is_inexact, is_full, has_pending;
} collective_data;

static collective_data *collective_of(const operation *op) {
    return (collective_data *)op->shown.collective;
}

/* ---- Comparing the members ---- */

static uint32_t differences(const operation *one, const operation *other) {
    const dumpi_operation *left = &one->shown, *right = &other->shown;
    if (!dumpi_is_same_function(left->origin, right->origin))
        return DUMPI_MISMATCH_CALL;
    bool roots_differ = left->scope->sizes[1]
                            ? left->peer >= 0 && right->peer >= 0 && left->peer != right->peer
                            : left->scope_peer != right->scope_peer;
    bool operators_differ = one->reduction && other->reduction && one->reduction != other->reduction;
    return (roots_differ ? DUMPI_MISMATCH_ROOT : 0) | (operators_differ ? DUMPI_MISMATCH_REDUCTION : 0);
}

/* The size that all members of a regular collective must agree on, or -1. */
static int64_t block_of(const operation *op) {
    const share_list *shares = &op->shares[op->shares[DUMPI_INWARD].count ? DUMPI_INWARD : DUMPI_OUTWARD];
    const dumpi_signature *origin = op->shown.origin;
    for (unsigned i = 0; i < origin->param_count; i++)
        if (origin->params[i].shape == DUMPI_SHAPE_VECTOR)
            return -1;
    return op->shown.scope->sizes[1] || origin->role == DUMPI_ROLE_NEIGHBOR ? -1 : shares->unit;
}

static void compare_sizes(collective_data *whole) {
    if (!whole->balance || whole->is_inexact || whole->doubts ||
        whole->shown.mismatches & ~(uint32_t)DUMPI_MISMATCH_REDUCTION)
        return;
    whole->shown.mismatches |= DUMPI_MISMATCH_SIZE;
    int64_t first = block_of(operation_of(whole->members.items[0]));
    for (size_t i = 1; i < whole->members.count && !whole->shown.dissenter; i++)
        if (block_of(operation_of(whole->members.items[i])) != first)
            whole->shown.dissenter = whole->members.items[i];
}

/* ---- Collectives ---- */

static collective_data *new_collective(matcher *with, const dumpi_scope *scope, size_t expected,
                                       uint32_t doubts) {
    collective_data *whole = POOL_NEW(&with->common->memory, collective_data);
    *whole = (collective_data){
        .shown.scope = scope, .expected = expected, .id = ++with->matches, .doubts = doubts};
    whole->members.items = pool_take(&with->common->memory, expected, sizeof(dumpi_operation *));
    whole->members.capacity = expected;
    return whole;
}

/* Members lie all over the memory, so a loop over them fetches ahead. */
static operation *member_at(const collective_data *whole, size_t index) {
    enum { DISTANCE = 4 };
    if (index + DISTANCE < whole->members.count)
        operation_prefetch(operation_of(whole->members.items[index + DISTANCE]));
    return operation_of(whole->members.items[index]);
}

static void fill(matcher *with, collective_data *whole) {
    whole->is_full = true;
    compare_sizes(whole);
    dumpi_match match = whole->shown.mismatches & DUMPI_MISMATCH_MISSING ? DUMPI_MATCH_NONE
                        : whole->doubts                                  ? DUMPI_MATCH_UNKNOWN
                                                                         : DUMPI_MATCH_FOUND;
    for (size_t i = 0; i < whole->members.count; i++) {
        operation *op = member_at(whole, i);
        op->shown.match = match;
        op->shown.doubts |= whole->doubts;
        op->is_settled = true;
        op->owner->backlog--;
        matcher_wake(with, op);
    }
    if (!whole->unretired)
        matcher_announce(with, operation_of(whole->members.items[0]));
}

static bool waits_for_root(const operation *op) {
    return dumpi_operation_need(&op->shown) == DUMPI_NEED_ROOT && op->shares[DUMPI_INWARD].unit > 0;
}

static void admit(matcher *with, collective_data *whole, operation *op) {
    dumpi_collective *shown = &whole->shown;
    op->holds++;
    op->owner->backlog++;
    op->shown.collective = shown;
    op->shown.match_id = whole->id;
    *POOL_ARRAY_ADD(&with->common->memory, whole->members) = &op->shown;
    whole->unretired++;
    shown->members = whole->members.items;
    shown->member_count = whole->members.count;
    int64_t start_ns = op->shown.posted.start_ns;
    if (!shown->last || start_ns > whole->last_ns ||
        (start_ns == whole->last_ns && op->shown.rank > shown->last->rank)) {
        shown->last = &op->shown;
        whole->last_ns = start_ns;
    }
    if (shown->member_count > 1) {
        uint32_t found = differences(operation_of(shown->members[0]), op);
        shown->mismatches |= found;
        shown->dissenter = found && !shown->dissenter ? &op->shown : shown->dissenter;
    }
    if (op->has_shares)
        whole->balance += digest_balance(op);
    whole->is_inexact |= op->is_inexact || op->shown.flags & DUMPI_OPERATION_SIZE_UNKNOWN;
    if (!shown->root && op->shown.peer == op->shown.rank) {
        shown->root = &op->shown;
        for (size_t i = 0; i < shown->member_count; i++)
            if (operation_of(shown->members[i])->is_blocking &&
                waits_for_root(operation_of(shown->members[i])))
                matcher_wake(with, operation_of(shown->members[i]));
    }
}

/* ---- Series ---- */

static table_key collective_key(const series *order, int64_t sequence) {
    return TABLE_KEY((intptr_t)order, sequence);
}

static uint32_t doubts_of_leaving(const rank_reader *rank) {
    return rank->lost.collectives | (rank->is_gone ? rank->lost.all & DUMPI_DOUBT_ENDED : 0);
}

static void add_member(matcher *with, series *order, int32_t world) {
    rank_reader *rank = matcher_rank(with, world);
    if (!rank) {
        order->doubts |= DUMPI_DOUBT_ABSENT;
        return;
    }
    if (rank->is_gone || rank->lost.collectives) {
        order->doubts |= doubts_of_leaving(rank);
        order->has_lost_member |= !doubts_of_leaving(rank);
        return;
    }
    const int64_t *dropped = table_find(&rank->inherited, TABLE_KEY(order->key.parts[0]));
    int64_t number = order->key.parts[1], first = dropped ? *dropped : 0;
    if (first < 0 || (dropped && number != SERIES_USUAL && number < first)) {
        order->doubts |= DUMPI_DOUBT_DROPPED;
        return;
    }
    if (number == SERIES_USUAL && first > order->first)
        order->first = order->opened = first;
    if (!table_find(&rank->series, order->key)) {
        order->members[order->present] = (struct series_member){order, 0};
        pool_table_put(&with->common->memory, &rank->series, order->key, &order->members[order->present++]);
    }
}

static void begin_series(matcher *with, const scope_data *scope, table_key key) {
    size_t count = scope->is_world ? with->rank_count : scope->members.count;
    series *order = pool_take(&with->common->memory, 1, sizeof *order + count * sizeof *order->members);
    order->key = key;
    order->doubts = scope->is_world && count < scope_total(scope) ? DUMPI_DOUBT_ABSENT : scope->doubts;
    for (size_t i = 0; i < count; i++)
        add_member(with, order,
                   scope->is_world ? (int32_t)with->ranks[i].world : scope->members.items[i].world);
    if (order->present)
        pool_table_put(&with->common->memory, &with->series, key, order);
    else
        pool_give(order);
}

static void remove_member(matcher *with, struct series_member *leaver, uint32_t doubts) {
    series *order = leaver->of;
    for (int64_t at = leaver->next > order->first ? leaver->next : order->first; at < order->opened; at++) {
        collective_data *whole = table_get(&with->collectives, collective_key(order, at));
        if (!whole)
            continue;
        whole->doubts |= doubts;
        whole->shown.mismatches |= doubts ? 0 : DUMPI_MISMATCH_MISSING;
        if (--whole->expected == whole->members.count) {
            table_remove(&with->collectives, collective_key(order, at));
            fill(with, whole);
        }
    }
    order->doubts |= doubts;
    order->has_lost_member |= !doubts;
    if (!--order->present) {
        table_remove(&with->series, order->key);
        pool_give(order);
    }
}

void collective_match_leave(matcher *with, rank_reader *rank, table_key key) {
    struct series_member *leaver = table_take(&rank->series, key);
    rank->recent_series = NULL;
    if (leaver)
        remove_member(with, leaver, 0);
}

void collective_match_leave_all(matcher *with, rank_reader *rank) {
    size_t position = 0;
    for (void **item; (item = table_next(&rank->series, &position));)
        remove_member(with, *item, doubts_of_leaving(rank));
    rank->recent_series = NULL;
    table_free(&rank->series);
}

/* NULL if the rank's count cannot be trusted. */
static struct series_member *member_for(matcher *with, const operation *op) {
    if (!op->shown.scope || op->shown.sequence < 0 || op->series == SERIES_UNKNOWN ||
        op->owner->lost.collectives)
        return NULL;
    const scope_data *scope = scope_data_of(op->shown.scope);
    table_key key = operation_series(op);
    struct series_member *found = op->owner->recent_series;
    if (found && table_key_equals(&found->of->key, key))
        return found;
    found = op->owner->recent_series = table_get(&op->owner->series, key);
    if (found || table_find(&with->series, key))
        return found;
    begin_series(with, scope, key);
    return table_get(&op->owner->series, key);
}

static void match_alone(matcher *with, operation *op) {
    const losses *lost = &op->owner->lost;
    uint32_t doubts = !op->shown.scope    ? DUMPI_DOUBT_SCOPE
                      : lost->collectives ? lost->collectives
                                          : with->common->atlas->doubts & DUMPI_DOUBT_DROPPED;
    collective_data *whole = new_collective(with, op->shown.scope, 1, doubts ? doubts : DUMPI_DOUBT_SCOPE);
    admit(with, whole, op);
    fill(with, whole);
}

static collective_data *open_collective(matcher *with, series *order, const operation *op) {
    collective_data *whole = new_collective(with, op->shown.scope, order->present, order->doubts);
    whole->shown.mismatches = order->has_lost_member ? DUMPI_MISMATCH_MISSING : 0;
    order->opened++;
    pool_table_put(&with->common->memory, &with->collectives, collective_key(order, op->shown.sequence),
                   whole);
    return whole;
}

void collective_match_enter(matcher *with, operation *op) {
    struct series_member *own = member_for(with, op);
    int64_t sequence = op->shown.sequence;
    series *order = own ? own->of : NULL;
    /* Only a forged trace can make a count jump. */
    if (!own || sequence != (own->next > order->first ? own->next : order->first)) {
        match_alone(with, op);
    } else {
        table_key key = collective_key(order, sequence);
        collective_data *whole =
            sequence == order->opened ? open_collective(with, order, op) : table_get(&with->collectives, key);
        own->next = sequence + 1;
        admit(with, whole, op);
        if (whole->members.count == whole->expected) {
            table_remove(&with->collectives, key);
            fill(with, whole);
        }
    }
    bool is_last = op->series == SERIES_FOUNDING || (op->shown.origin->role == DUMPI_ROLE_DESTRUCTOR &&
                                                     op->shown.outcome == DUMPI_OUTCOME_DONE);
    if (is_last && op->shown.scope)
        collective_match_leave(with, op->owner, operation_series(op));
}

void collective_match_retire(matcher *with, operation *op) {
    collective_data *whole = collective_of(op);
    whole->has_pending |= op->shown.outcome == DUMPI_OUTCOME_PENDING;
    if (!--whole->unretired && whole->is_full)
        matcher_announce(with, op);
}

bool collective_match_is_waiting(const operation *op) {
    return op->shown.outcome != DUMPI_OUTCOME_FREED && op->shown.completed.signature &&
           (op->is_dense || (!op->shown.collective->root && waits_for_root(op)));
}

void collective_match_release(matcher *with, const dumpi_collective *shown) {
    collective_data *whole = (collective_data *)shown;
    if (whole->has_pending && with->common->flags & DUMPI_STREAM_KEEP_PENDING)
        return;
    for (size_t i = 0; i < whole->members.count; i++)
        operation_release(&with->common->unused, member_at(whole, i));
    POOL_ARRAY_FREE(whole->members);
    pool_give(whole);
}
