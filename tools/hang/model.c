#include "hang/model.h"

#include <stdlib.h>

void job_begin(job *whole, uint32_t size) {
    *whole = (job){.size = size,
                   .ranks = memory_zeroed(size, sizeof(standing *)),
                   .scopes = TABLE_OF(scope *),
                   .channels = TABLE_OF(channel)};
}

void standing_drop_stay(standing *rank, size_t index) {
    stay *dropped = &rank->stays.items[index];
    free(dropped->operations.items);
    free(dropped->site);
    memmove(dropped, dropped + 1, (--rank->stays.count - index) * sizeof *dropped);
}

static void free_standing(standing *rank) {
    while (rank->stays.count)
        standing_drop_stay(rank, rank->stays.count - 1);
    for (size_t i = 0; i < rank->pending.count; i++)
        free(rank->pending.items[i]);
    free(rank->pending.items);
    free(rank->stays.items);
    free(rank->last_site);
    free(rank);
}

static void free_scope(scope *shared) {
    for (size_t i = 0; i < shared->members.count; i++) {
        free(shared->members.items[i]->name);
        free(shared->members.items[i]);
    }
    free(shared->members.items);
    table_free(&shared->worlds);
    free(shared);
}

void job_free(job *whole) {
    for (uint32_t rank = 0; rank < whole->size; rank++)
        if (whole->ranks[rank])
            free_standing(whole->ranks[rank]);
    size_t position = 0;
    for (scope **shared; (shared = table_next(&whole->scopes, &position));)
        free_scope(*shared);
    for (size_t i = 0; i < whole->needs.count; i++) {
        ranges_free(&whole->needs.items[i]->ranks);
        ranges_free(&whole->needs.items[i]->differing);
        free(whole->needs.items[i]);
    }
    for (size_t i = 0; i < whole->found.cycles.count; i++)
        free(whole->found.cycles.items[i].items);
    free(whole->found.cycles.items);
    ranges_free(&whole->found.culprits);
    ranges_free(&whole->found.blocked);
    free(whole->needs.items);
    free(whole->ranks);
    table_free(&whole->scopes);
    table_free(&whole->channels);
}

need *job_new_need(job *whole) {
    return *ARRAY_ADD(whole->needs) = memory_zeroed(1, sizeof(need));
}

scope *job_scope(job *whole, table_key key) {
    scope **shared = table_at(&whole->scopes, key);
    if (!*shared) {
        *shared = memory_zeroed(1, sizeof **shared);
        (*shared)->worlds = TABLE_OF(uint32_t);
    }
    return *shared;
}

member *scope_join(scope *shared, uint32_t world) {
    if (shared->members.count && shared->members.items[shared->members.count - 1]->world == world)
        return shared->members.items[shared->members.count - 1];
    member *joined = memory_zeroed(1, sizeof *joined);
    *joined = (member){.scope = shared, .world = world};
    return *ARRAY_ADD(shared->members) = joined;
}

int64_t member_peer(const job *whole, const member *own, int64_t peer) {
    if (own->scope->is_world)
        return peer >= 0 && peer < whole->size ? peer : NO_RANK;
    const uint32_t *world = table_find(&own->scope->worlds, TABLE_KEY(own->peer_side, peer));
    return world ? (int64_t)*world : NO_RANK;
}

static int64_t pair(int64_t high, int64_t low) {
    return (int64_t)((uint64_t)high << 32 | (uint32_t)low);
}

table_key scope_route(const scope *shared, int64_t side, int64_t source, int64_t destination, int64_t tag) {
    return TABLE_KEY((intptr_t)shared, pair(side, source), pair(destination, tag));
}

table_key member_route(const member *own, int64_t peer, int64_t tag, bool outgoing) {
    return outgoing ? scope_route(own->scope, own->side, own->rank, peer, tag)
                    : scope_route(own->scope, own->peer_side, peer, own->rank, tag);
}
