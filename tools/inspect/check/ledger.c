/* Each message adds its hash to the balances of both its ranks when it is sent, and takes it off when it is
 * received, so a route whose ends differ leaves both with a balance. The members of a scope must have equal
 * sums of collectives; where a kill has left some behind, the last few are first taken off again. */
#include "inspect/check/ledger.h"

#include <stdlib.h>

typedef struct rank_account {
    uint32_t rank;
    uint64_t balance;
    bool is_entered, has_losses, was_killed;
    bool is_suspect, needs_collectives_matched;
    ranges peers;
} rank_account;

typedef struct scope_account {
    const dumpi_scope *scope;
    bool is_suspect;
    uint64_t entered;                     /* members that have a digest of it */
    uint64_t fewest, most;                /* of their ordered collectives */
    uint64_t survivors, survivors_fewest; /* the same of those that were not killed */
    uint64_t balance, others_balance;
    series_digest others; /* of the first */
} scope_account;

/* A place in a scope's order. */
typedef struct place_account {
    bool has_identity, has_total;
    uint64_t identity, balance; /* of the collective there */
    uint64_t total;             /* the identities of a member that stopped just before it */
} place_account;

struct ledger {
    const dumpi_atlas *atlas;
    table ranks, scopes, places;
    bool needs_all_matched;
    settlement result;
};

ledger *ledger_new(const dumpi_atlas *atlas) {
    ledger *book = memory_zeroed(1, sizeof *book);
    *book = (ledger){atlas, TABLE_OF(rank_account), TABLE_OF(scope_account), TABLE_OF(place_account),
                     .result.open.scopes = TABLE_OF(char)};
    return book;
}

void ledger_free(ledger *book) {
    size_t position = 0;
    for (rank_account *own; (own = table_next(&book->ranks, &position));)
        ranges_free(&own->peers);
    table_free(&book->ranks);
    table_free(&book->scopes);
    table_free(&book->places);
    free(book);
}

void suspects_free(suspects *open) {
    ranges_free(&open->of_messages);
    ranges_free(&open->of_collectives);
    table_free(&open->scopes);
}

static rank_account *account_of(ledger *book, uint32_t rank) {
    rank_account *own = table_at(&book->ranks, TABLE_KEY(rank));
    own->rank = rank;
    return own;
}

static place_account *place_in(ledger *book, const dumpi_scope *scope, uint64_t sequence) {
    return table_at(&book->places, TABLE_KEY(scope->kind, scope->id, (int64_t)sequence));
}

const ranges *ledger_peers_of(const ledger *book, uint32_t rank) {
    const rank_account *own = table_find(&book->ranks, TABLE_KEY(rank));
    return own && own->is_entered ? &own->peers : NULL;
}

/* ---- Entering ---- */

static int by_peer(const void *left, const void *right) {
    return COMPARE(((const peer_digest *)left)->peer, ((const peer_digest *)right)->peer);
}

static void enter_messages(ledger *book, uint32_t rank, rank_digest *digest) {
    bool is_doubtful = digest->has_doubtful_messages || digest->has_losses;
    ranges peers = {0};
    uint64_t balance = 0;
    ARRAY_SORT(digest->peers, by_peer);
    for (size_t i = 0; i < digest->peers.count; i++) {
        peer_digest with = digest->peers.items[i];
        rank_account *other = account_of(book, (uint32_t)with.peer);
        other->is_suspect |= is_doubtful;
        other->balance += other->rank == rank ? 0 : with.balance;
        balance += with.balance;
        ranges_add(&peers, other->rank);
    }
    rank_account *own = account_of(book, rank);
    *own = (rank_account){rank,
                          own->balance + balance,
                          .is_entered = true,
                          .is_suspect = own->is_suspect || is_doubtful,
                          .has_losses = digest->has_losses,
                          .was_killed = digest->was_killed,
                          .peers = peers};
}

/* Notes the first value, and returns whether a later one differs from it. */
static bool conflicts(bool *is_known, uint64_t *known, uint64_t value) {
    bool differs = *is_known && *known != value;
    *is_known = true;
    *known = value;
    return differs;
}

static void enter_order(ledger *book, scope_account *all, const scope_digest *own) {
    place_account *stop = place_in(book, all->scope, own->ordered.count);
    all->is_suspect |= conflicts(&stop->has_total, &stop->total, own->ordered.sum.identity);
    for (size_t i = 0; i < own->tail.count; i++) {
        const tail_entry *last = &own->tail.items[i];
        place_account *place = place_in(book, all->scope, (uint64_t)last->sequence);
        all->is_suspect |= conflicts(&place->has_identity, &place->identity, last->digest.identity);
        place->balance += last->digest.balance;
    }
}

static void enter_scope(ledger *book, const rank_digest *digest, const scope_digest *own) {
    scope_account *all = table_at(&book->scopes, digest_scope_key(own->kind, own->id));
    uint64_t count = own->ordered.count;
    if (!all->entered++)
        *all = (scope_account){dumpi_atlas_scope(book->atlas, own->kind, own->id), .entered = 1,
                               .fewest = count, .survivors_fewest = UINT64_MAX, .others = own->others};
    all->fewest = count < all->fewest ? count : all->fewest;
    all->most = count > all->most ? count : all->most;
    all->survivors += !digest->was_killed;
    if (!digest->was_killed && count < all->survivors_fewest)
        all->survivors_fewest = count;
    all->balance += own->ordered.sum.balance;
    all->others_balance += own->others.sum.balance;
    all->is_suspect |= own->is_doubtful || digest->has_losses || all->most - all->fewest > DIGEST_TAIL ||
                       own->others.count != all->others.count ||
                       own->others.sum.identity != all->others.sum.identity;
    if (!all->is_suspect)
        enter_order(book, all, own);
}

void ledger_enter(ledger *book, uint32_t rank, rank_digest *digest) {
    book->result.ends += digest->ends;
    book->result.unknown_collectives += digest->unplaced;
    book->result.doubts |= digest->unplaced_doubts;
    enter_messages(book, rank, digest);
    for (size_t i = 0; i < digest->scopes.count; i++)
        enter_scope(book, digest, &digest->scopes.items[i]);
}

/* ---- Settling ---- */

static uint64_t size_of(const dumpi_scope *scope) {
    return (uint64_t)scope->sizes[0] + scope->sizes[1];
}

/* NULL unless the member, counted through both groups, has been entered. */
static rank_account *member_of(const ledger *book, const dumpi_scope *scope, uint64_t nth) {
    unsigned side = nth >= scope->sizes[0];
    int32_t world = dumpi_scope_member(scope, side, (int64_t)(side ? nth - scope->sizes[0] : nth));
    rank_account *own = world >= 0 ? table_find(&book->ranks, TABLE_KEY(world)) : NULL;
    return own && own->is_entered ? own : NULL;
}

/* Whether each member that made fewer collectives than another was killed. */
static bool only_killed_are_behind(const ledger *book, const scope_account *all) {
    uint64_t survivors = 0;
    for (uint64_t i = 0; i < size_of(all->scope); i++) {
        const rank_account *member = member_of(book, all->scope, i);
        if (!member || member->has_losses)
            return false;
        survivors += !member->was_killed;
    }
    return survivors == all->survivors && all->survivors_fewest >= all->most;
}

/* Whether all agree on the first `common` collectives, and those who went on agree on the rest. */
static bool orders_agree(ledger *book, const scope_account *all, uint64_t common) {
    bool has_start = !common;
    uint64_t start = 0, later_identities = 0, later_balance = 0;
    for (uint64_t sequence = common; sequence <= all->most; sequence++) {
        const place_account *place = place_in(book, all->scope, sequence);
        if (place->has_total && conflicts(&has_start, &start, place->total - later_identities))
            return false;
        later_identities += place->identity;
        later_balance += place->balance;
    }
    return all->balance == later_balance;
}

static bool settle_scope(ledger *book, const scope_account *all) {
    bool all_entered = all->entered == size_of(all->scope);
    uint64_t common = all_entered ? all->fewest : 0;
    if (all->is_suspect || all->others_balance || (!all_entered && all->others.count) ||
        all->most - common > DIGEST_TAIL || (all->most > common && !only_killed_are_behind(book, all)) ||
        !orders_agree(book, all, common))
        return false;
    book->result.collectives += common + all->others.count;
    book->result.unknown_collectives += all->most - common;
    book->result.doubts |= all->most > common ? DUMPI_DOUBT_ENDED : 0;
    return true;
}

static void suspect_scope(ledger *book, const dumpi_scope *scope) {
    (void)table_at(&book->result.open.scopes, digest_scope_key(scope->kind, scope->id));
    /* Any rank may be a member that the atlas does not know. */
    book->needs_all_matched |= !scope->is_whole || size_of(scope) > book->ranks.count;
    for (uint64_t i = 0; !book->needs_all_matched && i < size_of(scope); i++) {
        rank_account *member = member_of(book, scope, i);
        if (member)
            member->needs_collectives_matched = true;
    }
}

static int by_rank(const void *left, const void *right) {
    return COMPARE((*(rank_account *const *)left)->rank, (*(rank_account *const *)right)->rank);
}

settlement ledger_settle(ledger *book) {
    size_t position = 0;
    for (const scope_account *all; (all = table_next(&book->scopes, &position));)
        if (!settle_scope(book, all))
            suspect_scope(book, all->scope);
    ARRAY_OF(rank_account *) in_order = {0};
    position = 0;
    for (rank_account *own; (own = table_next(&book->ranks, &position));)
        *ARRAY_ADD(in_order) = own;
    ARRAY_SORT(in_order, by_rank);
    for (size_t i = 0; i < in_order.count; i++) {
        const rank_account *own = in_order.items[i];
        if (own->is_suspect || own->balance)
            ranges_add(&book->result.open.of_messages, own->rank);
        if (own->needs_collectives_matched || book->needs_all_matched)
            ranges_add(&book->result.open.of_collectives, own->rank);
    }
    free(in_order.items);
    return book->result;
}
