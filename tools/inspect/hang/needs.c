#include "inspect/hang/needs.h"

#include "lib/table.h"

typedef struct finder {
    job *whole;
    table needs; /* need *, so that thousands of ranks in one call share theirs */
} finder;

static const need needs_nobody = {.kind = NEED_NOBODY}, needs_unknown = {.kind = NEED_UNKNOWN};

static need *cached_need(finder *with, table_key key, bool *is_new) {
    need **known = table_at(&with->needs, key);
    *is_new = !*known;
    if (*is_new)
        *known = job_new_need(with->whole);
    return *known;
}

/* Adds the ranks of one group of a scope, and returns how many of its members are unknown. */
static int64_t add_members(const dumpi_scope *scope, unsigned side, ranges *ranks) {
    int64_t unknown = 0;
    for (uint32_t i = 0; i < scope->sizes[side]; i++) {
        int32_t world = dumpi_scope_member(scope, side, i);
        if (world >= 0)
            ranges_add(ranks, (uint32_t)world);
        unknown += world < 0;
    }
    return unknown;
}

/* ---- Messages ---- */

static const need *need_of_peer(finder *with, const dumpi_operation *op) {
    bool is_new, is_any = op->flags & DUMPI_OPERATION_ANY_SOURCE;
    if (!is_any && op->peer < 0)
        return &needs_unknown;
    unsigned side = op->scope->sizes[1] && !op->side;
    need *wanted = cached_need(
        with, is_any ? TABLE_KEY((intptr_t)op->scope, side, -1) : TABLE_KEY(0, op->peer), &is_new);
    wanted->kind = is_any ? NEED_ANY : NEED_ALL;
    if (is_new && is_any)
        wanted->unknown_members = add_members(op->scope, side, &wanted->ranks);
    else if (is_new)
        ranges_add(&wanted->ranks, (uint32_t)op->peer);
    return wanted;
}

static const need *need_of_message(finder *with, operation *part) {
    const dumpi_operation *op = part->resolved;
    uint16_t flags = op->origin->flags;
    if (op->match == DUMPI_MATCH_FOUND ||
        op->flags & (DUMPI_OPERATION_MAY_BE_MET | DUMPI_OPERATION_CANCEL_ASKED) ||
        flags & DUMPI_SIGNATURE_BUFFERED)
        return &needs_nobody;
    part->inexact = op->doubts & DUMPI_DOUBTS_LOSING_CALLS;
    /* MPI may have buffered a standard send. */
    part->unsure = part->inexact || (part->kind == OPERATION_SEND && !(flags & DUMPI_SIGNATURE_SYNCHRONOUS));
    return need_of_peer(with, op);
}

/* ---- Collectives ---- */

static void find_entered(const dumpi_operation *op, need *wanted, ranges *arrived) {
    const dumpi_collective *all = op->collective;
    for (size_t i = 0; i < all->member_count; i++) {
        const dumpi_operation *other = all->members[i];
        bool same_root = !(all->mismatches & DUMPI_MISMATCH_ROOT) || other->peer == op->peer ||
                         other->peer < 0 || op->peer < 0;
        bool agrees = dumpi_is_same_function(other->origin, op->origin) && same_root;
        ranges_add(agrees ? arrived : &wanted->differing, (uint32_t)other->rank);
        if (!agrees && (!wanted->other_call || other->rank < wanted->other_call->rank))
            wanted->other_call = other;
    }
}

/* Where calls are lost, the only evidence is being in the same call now. */
static bool is_in_same_call(const rank_status *rank, const dumpi_operation *op) {
    for (size_t i = 0; rank && i < rank->collectives.count; i++)
        if (rank->collectives.items[i]->scope == op->scope &&
            rank->collectives.items[i]->instance == op->instance &&
            dumpi_is_same_function(rank->collectives.items[i]->origin, op->origin))
            return true;
    return false;
}

static void find_absent(const job *whole, const dumpi_operation *op, need *wanted) {
    ranges expected = {0}, arrived = {0};
    wanted->unknown_members = add_members(op->scope, 0, &expected) + add_members(op->scope, 1, &expected);
    find_entered(op, wanted, &arrived);
    bool lacks_calls = op->doubts & DUMPI_DOUBTS_LOSING_CALLS;
    for (size_t i = 0; i < expected.count; i++)
        for (uint32_t world = expected.items[i].first; world <= expected.items[i].last; world++)
            if (!ranges_contain(&arrived, world) &&
                !(lacks_calls && is_in_same_call(whole->ranks[world], op)))
                ranges_add(&wanted->ranks, world);
    wanted->inexact = lacks_calls && wanted->ranks.count;
    ranges_free(&expected);
    ranges_free(&arrived);
}

/* These join their communicator to another group. */
static bool reaches_beyond(const dumpi_signature *signature) {
    return signature->pattern == DUMPI_PATTERN_BRIDGE || signature->pattern == DUMPI_PATTERN_CONNECT;
}

static const need *need_of_collective(finder *with, operation *part) {
    const dumpi_operation *op = part->resolved;
    bool is_new, is_alone = op->doubts & DUMPI_DOUBTS_LOSING_CALLS && op->collective->member_count == 1;
    int64_t call = (int64_t)((uint64_t)(uint32_t)op->peer << 16 | op->origin->label);
    need *wanted = cached_need(
        with, TABLE_KEY((intptr_t)op->scope, is_alone ? -1 : (int64_t)op->match_id + 1, call), &is_new);
    if (is_new) {
        find_absent(with->whole, op, wanted);
        /* Only some of the absent are a neighbourhood's members. */
        if (wanted->ranks.count)
            wanted->kind =
                wanted->inexact || dumpi_operation_need(op) == DUMPI_NEED_NEIGHBORS ? NEED_ANY : NEED_ALL;
        else if (!wanted->unknown_members && !reaches_beyond(op->origin))
            wanted->kind = NEED_NOBODY;
    }
    part->inexact = wanted->inexact;
    part->unsure = wanted->kind == NEED_ANY;
    return wanted;
}

static const need *need_of_init(finder *with) {
    bool is_new;
    need *wanted = cached_need(with, TABLE_KEY(0, NO_RANK, 1), &is_new);
    for (uint32_t world = 0; is_new && world < with->whole->size; world++)
        if (job_state_of(with->whole, world) == RANK_ABSENT)
            ranges_add(&wanted->ranks, world);
    wanted->kind = wanted->ranks.count ? NEED_ALL : NEED_UNKNOWN;
    return wanted;
}

static const need *need_of_finalize(finder *with) {
    bool is_new;
    need *wanted = cached_need(with, TABLE_KEY(0, NO_RANK), &is_new);
    for (uint32_t world = 0; is_new && world < with->whole->size; world++)
        if (!with->whole->ranks[world] || !with->whole->ranks[world]->in_finalize)
            ranges_add(&wanted->ranks, world);
    wanted->kind = wanted->ranks.count ? NEED_ALL : NEED_NOBODY;
    return wanted;
}

static const need *need_of(finder *with, operation *part) {
    switch (part->kind) {
    case OPERATION_OPAQUE:
        return &needs_unknown;
    case OPERATION_TRIVIAL:
        return &needs_nobody;
    case OPERATION_COLLECTIVE:
        return need_of_collective(with, part);
    case OPERATION_INIT:
        return need_of_init(with);
    case OPERATION_FINALIZE:
        return need_of_finalize(with);
    default:
        return need_of_message(with, part);
    }
}

void needs_find(job *whole) {
    finder with = {whole, TABLE_OF(need *)};
    for (uint32_t world = 0; world < whole->size; world++) {
        const rank_status *rank = whole->ranks[world];
        for (size_t i = 0; rank && i < rank->waits.count; i++)
            for (size_t j = 0; j < rank->waits.items[i].operations.count; j++) {
                operation *part = &rank->waits.items[i].operations.items[j];
                part->needs = whole->has_profiles ? &needs_unknown : need_of(&with, part);
            }
    }
    table_free(&with.needs);
}
