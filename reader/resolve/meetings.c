/* Matches collectives: the nth that one member of a scope enters meets the nth of each other member. */
#include "resolve/matcher.h"

#include "resolve/digest.h"

/* The collectives of a scope, or the starts of a persistent one. */
typedef struct series {
    lookup_key key;
    int64_t first;  /* before this, the flight recorder of some member has no calls */
    int64_t opened; /* the sequence after the last that any member has entered */
    size_t present; /* members that may enter more */
    uint32_t doubts;
    bool is_deserted; /* a member has certainly left for good */
    struct attendee {
        struct series *of;
        int64_t next;
    } attendees[];
} series;

typedef struct meeting {
    dumpi_collective shown;
    operation_list members;
    size_t expected, unretired;
    uint64_t id;
    uint64_t balance; /* a hash of all that is sent, less one of all that is expected */
    uint32_t doubts;
    bool is_inexact, is_full, has_pending;
} meeting;

static meeting *meeting_of(const operation *op) {
    return (meeting *)op->shown.collective;
}

/* ---- Comparing the members ---- */

static uint32_t differences(const operation *one, const operation *other) {
    const dumpi_operation *left = &one->shown, *right = &other->shown;
    if (left->origin->label % DUMPI_LABEL_LARGE != right->origin->label % DUMPI_LABEL_LARGE)
        return DUMPI_MISMATCH_CALL;
    bool roots_differ = left->scope->sizes[1]
                            ? left->peer >= 0 && right->peer >= 0 && left->peer != right->peer
                            : left->scope_peer != right->scope_peer;
    bool operators_differ = one->reduction && other->reduction && one->reduction != other->reduction;
    return (roots_differ ? DUMPI_MISMATCH_ROOT : 0) | (operators_differ ? DUMPI_MISMATCH_REDUCTION : 0);
}

/* The size that all members of a regular collective must agree on, or -1. */
static int64_t block_of(const operation *op) {
    const spread *shares = &op->spreads[op->spreads[DUMPI_INWARD].count ? DUMPI_INWARD : DUMPI_OUTWARD];
    const dumpi_signature *origin = op->shown.origin;
    for (unsigned i = 0; i < origin->param_count; i++)
        if (origin->params[i].shape == DUMPI_SHAPE_VECTOR)
            return -1;
    return op->shown.scope->sizes[1] || origin->role == DUMPI_ROLE_NEIGHBOR ? -1 : shares->unit;
}

static void compare_sizes(meeting *met) {
    if (!met->balance || met->is_inexact || met->doubts ||
        met->shown.mismatches & ~(uint32_t)DUMPI_MISMATCH_REDUCTION)
        return;
    met->shown.mismatches |= DUMPI_MISMATCH_SIZE;
    int64_t first = block_of(operation_of(met->members.items[0]));
    for (size_t i = 1; i < met->members.count && !met->shown.dissenter; i++)
        if (block_of(operation_of(met->members.items[i])) != first)
            met->shown.dissenter = met->members.items[i];
}

/* ---- Meetings ---- */

static meeting *new_meeting(matcher *with, const dumpi_scope *scope, size_t expected, uint32_t doubts) {
    meeting *met = POOL_NEW(&with->shop->memory, meeting);
    *met = (meeting){.shown.scope = scope, .expected = expected, .id = ++with->matches, .doubts = doubts};
    met->members.items = pool_take(&with->shop->memory, expected, sizeof(dumpi_operation *));
    met->members.capacity = expected;
    return met;
}

static void fill(matcher *with, meeting *met) {
    met->is_full = true;
    compare_sizes(met);
    dumpi_match match = met->shown.mismatches & DUMPI_MISMATCH_MISSING ? DUMPI_MATCH_NONE
                        : met->doubts                                  ? DUMPI_MATCH_UNKNOWN
                                                                       : DUMPI_MATCH_FOUND;
    for (size_t i = 0; i < met->members.count; i++) {
        operation *op = operation_of(met->members.items[i]);
        op->shown.match = match;
        op->shown.doubts |= met->doubts;
        op->is_settled = true;
        op->owner->backlog--;
        matcher_wake(with, op);
    }
    if (!met->unretired)
        matcher_announce(with, operation_of(met->members.items[0]));
}

static bool waits_for_root(const operation *op) {
    const spread *inward = &op->spreads[DUMPI_INWARD];
    return op->has_spreads && op->shown.scope_peer >= 0 && inward->count == 1 && inward->unit > 0 &&
           !inward->peers;
}

static void admit(matcher *with, meeting *met, operation *op) {
    dumpi_collective *shown = &met->shown;
    op->holds++;
    op->owner->backlog++;
    op->shown.collective = shown;
    op->shown.match_id = met->id;
    *LIST_ADD(&with->shop->memory, met->members) = &op->shown;
    met->unretired++;
    shown->members = met->members.items;
    shown->member_count = met->members.count;
    if (!shown->last || op->shown.posted.start_ns >= shown->last->posted.start_ns)
        shown->last = &op->shown;
    if (shown->member_count > 1) {
        uint32_t found = differences(operation_of(shown->members[0]), op);
        shown->mismatches |= found;
        shown->dissenter = found && !shown->dissenter ? &op->shown : shown->dissenter;
    }
    if (op->has_spreads)
        met->balance += digest_balance(op);
    met->is_inexact |= op->is_inexact || op->shown.flags & DUMPI_OPERATION_SIZE_UNKNOWN;
    if (!shown->root && op->shown.peer == op->shown.rank) {
        shown->root = &op->shown;
        for (size_t i = 0; i < shown->member_count; i++)
            if (operation_of(shown->members[i])->is_blocking &&
                waits_for_root(operation_of(shown->members[i])))
                matcher_wake(with, operation_of(shown->members[i]));
    }
}

/* ---- Series ---- */

static uint32_t doubts_of_leaving(const lane *rank) {
    return rank->lost.collectives | (rank->is_gone ? rank->lost.all & DUMPI_DOUBT_ENDED : 0);
}

static void invite(matcher *with, series *order, const scope_data *scope, int32_t world) {
    lane *rank = matcher_lane(with, world);
    if (!rank) {
        order->doubts |= DUMPI_DOUBT_ABSENT;
        return;
    }
    if (rank->is_gone || rank->lost.collectives) {
        order->doubts |= doubts_of_leaving(rank);
        order->is_deserted |= !doubts_of_leaving(rank);
        return;
    }
    uint64_t dropped = lookup_number(&rank->inherited, KEY(scope->serial, 0));
    int64_t number = (int64_t)order->key.second, first = dropped ? (int64_t)(dropped - 1) : 0;
    if (dropped == UINT64_MAX || (dropped && number != SERIES_USUAL && number < first)) {
        order->doubts |= DUMPI_DOUBT_DROPPED;
        return;
    }
    if (number == SERIES_USUAL && first > order->first)
        order->first = order->opened = first;
    lookup_slot *slot = lookup_place(&with->shop->memory, &rank->series, order->key);
    if (!slot->item) {
        order->attendees[order->present] = (struct attendee){order, 0};
        slot->item = &order->attendees[order->present++];
    }
}

static void begin_series(matcher *with, const scope_data *scope, lookup_key key) {
    size_t count = scope->is_world ? with->lane_count : scope->seats.count;
    series *order = pool_take(&with->shop->memory, 1, sizeof *order + count * sizeof *order->attendees);
    order->key = key;
    order->doubts = scope->is_world && count < scope_total(scope) ? DUMPI_DOUBT_ABSENT : scope->doubts;
    for (size_t i = 0; i < count; i++)
        invite(with, order, scope,
               scope->is_world ? (int32_t)with->lanes[i].world : scope->seats.items[i].world);
    if (order->present)
        lookup_place(&with->shop->memory, &with->series, key)->item = order;
    else
        pool_give(order);
}

static void depart(matcher *with, struct attendee *leaver, uint32_t doubts) {
    series *order = leaver->of;
    for (int64_t at = leaver->next > order->first ? leaver->next : order->first; at < order->opened; at++) {
        lookup_slot *slot = lookup_find(&with->meetings, KEY((uintptr_t)order, at));
        meeting *met = slot ? slot->item : NULL;
        if (!met)
            continue;
        met->doubts |= doubts;
        met->shown.mismatches |= doubts ? 0 : DUMPI_MISMATCH_MISSING;
        if (--met->expected == met->members.count) {
            lookup_remove(&with->meetings, slot);
            fill(with, met);
        }
    }
    order->doubts |= doubts;
    order->is_deserted |= !doubts;
    if (!--order->present) {
        lookup_take(&with->series, order->key);
        pool_give(order);
    }
}

void meetings_leave(matcher *with, lane *rank, series_end which) {
    struct attendee *leaver =
        which.scope ? lookup_take(&rank->series, KEY(scope_data_of(which.scope)->serial, which.series))
                    : NULL;
    if (leaver)
        depart(with, leaver, 0);
}

void meetings_leave_all(matcher *with, lane *rank) {
    size_t position = 0;
    for (lookup_slot *slot; (slot = lookup_next(&rank->series, &position));)
        depart(with, slot->item, doubts_of_leaving(rank));
    lookup_free(&rank->series);
}

/* NULL if the rank's count cannot be trusted. */
static struct attendee *attendee_for(matcher *with, const operation *op) {
    if (!op->shown.scope || op->shown.sequence < 0 || op->series == SERIES_UNKNOWN ||
        op->owner->lost.collectives)
        return NULL;
    const scope_data *scope = scope_data_of(op->shown.scope);
    lookup_key key = KEY(scope->serial, op->series);
    struct attendee *found = lookup_item(&op->owner->series, key);
    if (found || lookup_find(&with->series, key))
        return found;
    begin_series(with, scope, key);
    return lookup_item(&op->owner->series, key);
}

static void meet_alone(matcher *with, operation *op) {
    const losses *lost = &op->owner->lost;
    uint32_t doubts = !op->shown.scope    ? DUMPI_DOUBT_SCOPE
                      : lost->collectives ? lost->collectives
                                          : with->shop->atlas->doubts & DUMPI_DOUBT_DROPPED;
    meeting *met = new_meeting(with, op->shown.scope, 1, doubts ? doubts : DUMPI_DOUBT_SCOPE);
    admit(with, met, op);
    fill(with, met);
}

static meeting *open_meeting(matcher *with, series *order, const operation *op) {
    meeting *met = new_meeting(with, op->shown.scope, order->present, order->doubts);
    met->shown.mismatches = order->is_deserted ? DUMPI_MISMATCH_MISSING : 0;
    order->opened++;
    return lookup_place(&with->shop->memory, &with->meetings, KEY((uintptr_t)order, op->shown.sequence))
               ->item = met;
}

void meetings_enter(matcher *with, operation *op) {
    struct attendee *own = attendee_for(with, op);
    int64_t sequence = op->shown.sequence;
    series *order = own ? own->of : NULL;
    /* Only a forged trace can make a count jump. */
    if (!own || sequence != (own->next > order->first ? own->next : order->first)) {
        meet_alone(with, op);
    } else {
        lookup_key key = KEY((uintptr_t)order, sequence);
        meeting *met =
            sequence == order->opened ? open_meeting(with, order, op) : lookup_item(&with->meetings, key);
        own->next = sequence + 1;
        admit(with, met, op);
        if (met->members.count == met->expected) {
            lookup_take(&with->meetings, key);
            fill(with, met);
        }
    }
    if (op->series == SERIES_FOUNDING ||
        (op->shown.origin->role == DUMPI_ROLE_DESTRUCTOR && op->shown.outcome == DUMPI_OUTCOME_DONE))
        meetings_leave(with, op->owner, (series_end){op->shown.scope, op->series});
}

void meetings_retire(matcher *with, operation *op) {
    meeting *met = meeting_of(op);
    met->has_pending |= op->shown.outcome == DUMPI_OUTCOME_PENDING;
    if (!--met->unretired && met->is_full)
        matcher_announce(with, op);
}

bool meetings_is_waiting(const operation *op) {
    return op->shown.outcome != DUMPI_OUTCOME_FREED && op->shown.completed.signature &&
           (op->is_dense || (!op->shown.collective->root && waits_for_root(op)));
}

void meetings_release(matcher *with, const dumpi_collective *shown) {
    meeting *met = (meeting *)shown;
    if (met->has_pending && with->shop->flags & DUMPI_STREAM_KEEP_PENDING)
        return;
    for (size_t i = 0; i < met->members.count; i++)
        operation_release(&with->shop->unused, operation_of(met->members.items[i]));
    LIST_FREE(met->members);
    pool_give(met);
}
