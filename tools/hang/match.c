#include "hang/match.h"

#include "hang/ledger.h"
#include <stdlib.h>

typedef ARRAY_OF(channel *) inbox;

typedef struct matcher {
    job *whole;
    table inboxes; /* channels with unclaimed messages, by the route of a receive from any source */
    table needs;   /* need *, so that thousands of ranks in one call share theirs */
} matcher;

static const need needs_nobody = {.kind = NEED_NOBODY}, needs_unknown = {.kind = NEED_UNKNOWN};

static const standing *standing_of(const job *whole, int64_t world) {
    return world == NO_RANK ? NULL : whole->ranks[world];
}

static channel *channel_of(const matcher *with, const operation *part) {
    return table_find(&with->whole->channels,
                      member_route(part->own, part->peer, part->tag, part->kind == OPERATION_SEND));
}

static bool is_partitioned(const operation *part) {
    return part->origin->flags & DUMPI_SIGNATURE_PARTITIONED;
}

/* ---- Messages ---- */

static void each_pending(matcher *with, void (*visit)(matcher *, operation *)) {
    for (uint32_t world = 0; world < with->whole->size; world++) {
        const standing *rank = with->whole->ranks[world];
        for (size_t i = 0; rank && i < rank->pending.count; i++)
            visit(with, rank->pending.items[i]);
    }
}

static void count_pending_send(matcher *with, operation *part) {
    if (part->kind == OPERATION_SEND && part->counted)
        channel_of(with, part)->unclaimed++;
}

/* Where calls are missing, the evidence is the sends under way, and one that began after the last receive. */
static void open_channel(matcher *with, channel *route) {
    const member *sender = route->sender;
    const standing *receiver = standing_of(with->whole, member_peer(with->whole, sender, route->destination));
    route->exact = receiver && receiver->messages_known && with->whole->ranks[sender->world]->messages_known;
    if (route->exact)
        route->unclaimed = route->sent - route->received;
    else if (!route->unclaimed && receiver)
        route->unclaimed =
            route->last_sent_ns > route->last_received_ns && route->last_sent_ns > receiver->first_ns;
    const int64_t tags[] = {route->tag, DUMPI_TAG_ANY};
    for (size_t i = 0; route->unclaimed > 0 && i < COUNT_OF(tags); i++) {
        inbox *box = table_at(&with->inboxes, scope_route(sender->scope, sender->side, DUMPI_RANK_ANY,
                                                          route->destination, tags[i]));
        *ARRAY_ADD(*box) = route;
    }
}

static channel *find_for_wildcard(const matcher *with, const operation *part) {
    inbox *box = table_find(&with->inboxes, member_route(part->own, DUMPI_RANK_ANY, part->tag, false));
    channel *first = NULL;
    for (size_t i = 0; box && i < box->count; i++) {
        channel *route = box->items[i];
        if (route->unclaimed <= 0 || (part->peer != DUMPI_RANK_ANY && part->peer != route->sender->rank))
            continue;
        if (first && part->kind == OPERATION_RECEIVE)
            first->contested = route->contested = true;
        first = first ? first : route;
    }
    return first;
}

/* A rank's receives claim messages in the order in which they were posted. */
static void claim_message(matcher *with, operation *part) {
    if ((part->kind != OPERATION_RECEIVE && part->kind != OPERATION_PROBE) || is_partitioned(part))
        return;
    bool wild = part->peer == DUMPI_RANK_ANY || part->tag == DUMPI_TAG_ANY;
    channel *route = wild ? find_for_wildcard(with, part) : channel_of(with, part);
    part->matched = route && (route->unclaimed > 0 || route->contested);
    if (part->matched && part->kind == OPERATION_RECEIVE) {
        route->unclaimed--;
        route->contested |= !route->exact && route->unclaimed <= 0;
    }
}

static bool send_is_claimed(const channel *route, const operation *part) {
    int64_t later_sends = route->sent - 1 - part->number;
    if (route->exact)
        return route->contested || later_sends >= route->unclaimed;
    return route->contested || (route->received && route->last_received_ns >= route->last_sent_ns);
}

static need *cached_need(matcher *with, table_key key, bool *is_new) {
    need **known = table_at(&with->needs, key);
    *is_new = !*known;
    if (*is_new)
        *known = job_new_need(with->whole);
    return *known;
}

static const need *need_of_rank(matcher *with, int64_t world) {
    if (world == NO_RANK)
        return &needs_unknown;
    bool is_new;
    need *wanted = cached_need(with, TABLE_KEY(0, world), &is_new);
    wanted->kind = NEED_ALL;
    ranges_add(&wanted->ranks, (uint32_t)world);
    return wanted;
}

/* Adds the ranks of a communicator, and returns how many of its members are unknown. */
static int64_t add_members(const job *whole, const scope *comm, ranges *ranks) {
    if (comm->is_world) {
        ranges_add_span(ranks, 0, whole->size - 1);
        return 0;
    }
    for (size_t i = 0; i < comm->members.count; i++)
        ranges_add(ranks, comm->members.items[i]->world);
    return comm->size > (int64_t)comm->members.count ? comm->size - (int64_t)comm->members.count : 0;
}

static const need *need_of_any_source(matcher *with, const member *own) {
    bool is_new;
    const scope *comm = own->scope;
    need *wanted = cached_need(with, TABLE_KEY((intptr_t)comm, own->peer_side, -1), &is_new);
    if (!is_new)
        return wanted;
    wanted->kind = NEED_ANY;
    wanted->unknown_members = add_members(with->whole, comm, &wanted->ranks);
    if (comm->is_inter) {
        ranges_free(&wanted->ranks);
        for (size_t i = 0; i < comm->members.count; i++)
            if (comm->members.items[i]->side == own->peer_side)
                ranges_add(&wanted->ranks, comm->members.items[i]->world);
    }
    return wanted;
}

static const need *need_of_message(matcher *with, operation *part) {
    uint16_t flags = part->origin->flags;
    bool sends = part->kind == OPERATION_SEND;
    if (sends && part->counted)
        part->matched = send_is_claimed(channel_of(with, part), part);
    if (part->matched || part->cancelled || (flags & DUMPI_SIGNATURE_BUFFERED))
        return &needs_nobody;
    int64_t peer = member_peer(with->whole, part->own, part->peer);
    const standing *partner = standing_of(with->whole, peer);
    part->inexact =
        !with->whole->ranks[part->own->world]->messages_known || (partner && !partner->messages_known);
    /* MPI may have buffered a standard send. */
    part->unsure = part->inexact || is_partitioned(part) || (sends && !(flags & DUMPI_SIGNATURE_SYNCHRONOUS));
    return part->peer == DUMPI_RANK_ANY ? need_of_any_source(with, part->own) : need_of_rank(with, peer);
}

/* ---- Collectives ---- */

static bool same_call(const dumpi_signature *left, const dumpi_signature *right) {
    return left->label % DUMPI_LABEL_LARGE == right->label % DUMPI_LABEL_LARGE;
}

/* The collective call that a member made with this number, if it is remembered. */
static collective_mark mark_of(const job *whole, const member *other, int64_t number) {
    if (other->collectives - number <= RECENT_COLLECTIVES)
        return other->recent[number % RECENT_COLLECTIVES];
    const standing *rank = whole->ranks[other->world];
    for (size_t i = 0; i < rank->pending.count; i++) {
        const operation *part = rank->pending.items[i];
        if (part->kind == OPERATION_COLLECTIVE && part->own == other && part->counted &&
            part->number == number)
            return (collective_mark){part->origin, part->peer};
    }
    return (collective_mark){0};
}

static bool is_in_same_call(const job *whole, const member *other, const operation *part) {
    const standing *rank = whole->ranks[other->world];
    for (size_t i = 0; i < rank->pending.count; i++) {
        const operation *theirs = rank->pending.items[i];
        if (theirs->kind == OPERATION_COLLECTIVE && theirs->own == other &&
            same_call(theirs->origin, part->origin))
            return true;
    }
    return false;
}

static bool has_arrived(const job *whole, const member *other, const operation *part, need *wanted) {
    if (!part->counted || !whole->ranks[other->world]->collectives_known ||
        !whole->ranks[part->own->world]->collectives_known) {
        bool arrived = is_in_same_call(whole, other, part);
        wanted->inexact |= !arrived;
        return arrived;
    }
    if (other->collectives <= part->number)
        return false;
    collective_mark theirs = mark_of(whole, other, part->number);
    if (!theirs.signature ||
        (same_call(theirs.signature, part->origin) && (theirs.root == part->peer || other->scope->is_inter)))
        return true;
    if (!wanted->differing.count)
        wanted->other_call = theirs;
    ranges_add(&wanted->differing, other->world);
    return false;
}

static void find_absent(const job *whole, const operation *part, need *wanted) {
    const scope *shared = part->own->scope;
    ranges expected = {0}, arrived = {0};
    wanted->unknown_members = add_members(whole, shared->parent, &expected);
    for (size_t i = 0; i < shared->members.count; i++) {
        /* A window or file outlives its communicator, which a flight recorder may then have forgotten. */
        ranges_add(&expected, shared->members.items[i]->world);
        if (has_arrived(whole, shared->members.items[i], part, wanted))
            ranges_add(&arrived, shared->members.items[i]->world);
    }
    for (size_t i = 0; i < expected.count; i++)
        for (uint32_t world = expected.items[i].first; world <= expected.items[i].last; world++)
            if (!ranges_contain(&arrived, world))
                ranges_add(&wanted->ranks, world);
    ranges_free(&expected);
    ranges_free(&arrived);
}

/* A constructor with a leader or a root joins its communicator to another group. */
static bool reaches_beyond(const dumpi_signature *signature) {
    return signature->role == DUMPI_ROLE_CONSTRUCTOR &&
           (signature_param(signature, DUMPI_KIND_RANK) || signature_param(signature, DUMPI_KIND_ROOT));
}

static const need *need_of_collective(matcher *with, operation *part) {
    bool is_new;
    int64_t call = (int64_t)((uint64_t)(uint32_t)part->peer << 16 | part->origin->label);
    need *wanted = cached_need(
        with, TABLE_KEY((intptr_t)part->own->scope, part->counted ? part->number : -1, call), &is_new);
    if (is_new) {
        find_absent(with->whole, part, wanted);
        /* Only some of the absent are a neighbourhood's members. */
        if (wanted->ranks.count)
            wanted->kind = wanted->inexact || part->origin->role == DUMPI_ROLE_NEIGHBOR ? NEED_ANY : NEED_ALL;
        else if (!wanted->unknown_members && part->own->scope->parent->size && !reaches_beyond(part->origin))
            wanted->kind = NEED_NOBODY;
    }
    part->matched = wanted->kind == NEED_NOBODY;
    part->inexact = wanted->inexact;
    part->unsure = wanted->kind == NEED_ANY;
    return wanted;
}

static const need *need_of_finalize(matcher *with, operation *part) {
    bool is_new;
    need *wanted = cached_need(with, TABLE_KEY(0, NO_RANK), &is_new);
    for (uint32_t world = 0; is_new && world < with->whole->size; world++)
        if (!with->whole->ranks[world] || !with->whole->ranks[world]->in_finalize)
            ranges_add(&wanted->ranks, world);
    wanted->kind = wanted->ranks.count ? NEED_ALL : NEED_NOBODY;
    part->matched = wanted->kind == NEED_NOBODY;
    return wanted;
}

static const need *need_of(matcher *with, operation *part) {
    switch (part->kind) {
    case OPERATION_OPAQUE:
        return &needs_unknown;
    case OPERATION_TRIVIAL:
        return &needs_nobody;
    case OPERATION_COLLECTIVE:
        return need_of_collective(with, part);
    case OPERATION_FINALIZE:
        return need_of_finalize(with, part);
    default:
        return need_of_message(with, part);
    }
}

void match_job(job *whole) {
    matcher with = {whole, TABLE_OF(inbox), TABLE_OF(need *)};
    each_pending(&with, count_pending_send);
    size_t position = 0;
    for (channel *route; (route = table_next(&whole->channels, &position));)
        if (route->sender)
            open_channel(&with, route);
    each_pending(&with, claim_message);
    for (uint32_t world = 0; world < whole->size; world++) {
        const standing *rank = whole->ranks[world];
        for (size_t i = 0; rank && i < rank->stays.count; i++)
            for (size_t j = 0; j < rank->stays.items[i].operations.count; j++)
                rank->stays.items[i].operations.items[j]->needs =
                    need_of(&with, rank->stays.items[i].operations.items[j]);
    }
    position = 0;
    for (inbox *box; (box = table_next(&with.inboxes, &position));)
        free(box->items);
    table_free(&with.inboxes);
    table_free(&with.needs);
}
