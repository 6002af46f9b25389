#include "resolve/atlas/repeats.h"

#include "base/checksum.h"

/* How many of a family keep scopes of their own: fewer once the atlas is large. */
enum { MOST_FREED = 1000, MOST_FREED_IF_LARGE = 16, LARGE_ATLAS = 1 << 14 };

static int32_t leader_of(const scope_data *comm) {
    return comm->is_world ? 0 : comm->shown.is_self ? comm->members.items[0].world : comm->leaders[0];
}

/* The two groups of an intercommunicator see it differently, and a distributed graph has edges of its own. */
table_key repeats_family_key(const dumpi_definition *definition, const scope_data *comm) {
    if (definition->kind != DUMPI_KIND_COMM)
        return comm ? TABLE_KEY(definition->kind, 0, (int64_t)key_pair(comm->shown.sizes[0], leader_of(comm)))
                    : TABLE_KEY(0);
    if (definition->comm.remote_size || definition->comm.origin == DUMPI_CALL_Dist_graph_create)
        return TABLE_KEY(0);
    return TABLE_KEY(definition->kind, definition->comm.origin,
                     (int64_t)key_pair(definition->comm.size, definition->comm.leader));
}

repeat_family *repeats_family(dumpi_atlas *atlas, table_key key) {
    return key.parts[0] ? pool_table_item(&atlas->memory, &atlas->families, key, sizeof(repeat_family))
                        : NULL;
}

/* A flight recording is bounded anyway, and its ranks do not know the same instances. */
void repeats_note_freed(const dumpi_atlas *atlas, repeat_family *family) {
    if (family && !(atlas->doubts & DUMPI_DOUBT_DROPPED))
        family->is_repeating |=
            ++family->freed >= (atlas->found.count < LARGE_ATLAS ? MOST_FREED : MOST_FREED_IF_LARGE);
}

/* Ranks are taken in one at a time, so the current one can only be the last member. */
bool repeats_join(dumpi_atlas *atlas, repeat_family *family, int64_t rank, uint32_t world, bool is_new) {
    scope_data *scope = family->scope;
    if (rank < 0 || rank >= scope->shown.sizes[0])
        return false;
    if (!scope->members.count || scope->members.items[scope->members.count - 1].world != (int32_t)world) {
        if (table_find(&atlas->claims, TABLE_KEY(scope->serial, rank)))
            return false;
        *POOL_TABLE_AT(&atlas->memory, &atlas->claims, TABLE_KEY(scope->serial, rank), bool) = true;
        scope_add_member(&atlas->memory, scope, 0, rank, (int32_t)world);
        *POOL_ARRAY_ADD(&atlas->memory, family->joins) = 0;
    }
    bool is_own_place = scope->members.items[scope->members.count - 1].rank == rank;
    family->joins.items[family->joins.count - 1] += is_own_place && is_new;
    return is_own_place;
}

/* Where definitions are lost, a place that one rank did not hold in every instance may have been another's.
 */
static void conclude_family(const dumpi_atlas *atlas, repeat_family *family) {
    const uint32_t gaps = DUMPI_DOUBT_ABSENT | DUMPI_DOUBT_DROPPED | DUMPI_DOUBT_DAMAGED;
    scope_data *scope = family->scope;
    uint64_t count = family->led || !family->joins.count ? family->led : family->joins.items[0];
    scope->shown.repeats = count > family->apart ? count - family->apart : 1;
    for (size_t i = 0; i < family->joins.count; i++)
        scope->is_misranked |= atlas->doubts & gaps && family->joins.items[i] != family->joins.items[0];
}

static void take_other_members(dumpi_atlas *atlas, scope_data *scope, const scope_data *usual) {
    scope_sort_members(scope);
    scope_data own = *scope;
    for (size_t i = 0; i < usual->members.count; i++) {
        own.members.items = scope->members.items;
        if (scope_search_member(&own, 0, usual->members.items[i].rank) < 0)
            *POOL_ARRAY_ADD(&atlas->memory, scope->members) = usual->members.items[i];
    }
}

void repeats_conclude(dumpi_atlas *atlas, scope_data *scope) {
    if (scope->family && scope->family->scope == scope)
        conclude_family(atlas, scope->family);
    else if (scope->family)
        take_other_members(atlas, scope, scope->family->scope);
}

uint64_t repeats_instance(int64_t key) {
    return checksum_of(&key, sizeof key) | 1;
}
