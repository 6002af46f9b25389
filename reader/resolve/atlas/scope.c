#include "resolve/atlas/scope.h"

#include <stdlib.h>
#include <string.h>

static int by_place(const void *left_item, const void *right_item) {
    const scope_member *left = left_item, *right = right_item;
    return left->side != right->side ? COMPARE(left->side, right->side) : COMPARE(left->rank, right->rank);
}

static int by_place_and_world(const void *left, const void *right) {
    int order = by_place(left, right);
    return order ? order : COMPARE(((const scope_member *)left)->world, ((const scope_member *)right)->world);
}

int32_t scope_search_member(const scope_data *scope, unsigned side, uint32_t rank) {
    scope_member wanted = {side & 1, rank & INT32_MAX, 0};
    const scope_member *found = scope->members.count ? bsearch(&wanted, scope->members.items,
                                                               scope->members.count, sizeof wanted, by_place)
                                                     : NULL;
    return found ? found->world : DUMPI_RANK_UNKNOWN;
}

int32_t dumpi_scope_member(const dumpi_scope *scope, unsigned side, int64_t rank) {
    if (!scope || side > 1 || rank < 0 || rank >= scope->sizes[side])
        return DUMPI_RANK_UNKNOWN;
    const scope_data *data = scope_data_of(scope);
    int32_t world = scope_listed_member(data, side, (uint32_t)rank);
    if (LIKELY(world >= 0))
        return world;
    world = scope_listed_member(data->members_from, side, (uint32_t)rank);
    if (world >= 0)
        return world;
    if (rank == 0 && data->leaders[side] != DUMPI_RANK_UNKNOWN)
        return data->leaders[side];
    bool is_external = data->doubts == DUMPI_DOUBT_EXTERNAL ||
                       (scope->sizes[1] && data->leaders[side] == DUMPI_RANK_EXTERNAL &&
                        scope_search_member(data, side, scope->sizes[side] - 1) < 0);
    return is_external ? DUMPI_RANK_EXTERNAL : DUMPI_RANK_UNKNOWN;
}

void scope_add_member(memory_pool *memory, scope_data *scope, unsigned side, int64_t rank, int32_t world) {
    if (rank >= 0 && rank < scope->shown.sizes[side])
        *POOL_ARRAY_ADD(memory, scope->members) = (scope_member){side & 1, (uint32_t)rank & INT32_MAX, world};
}

/* Only a forged trace puts two members in one place. */
void scope_sort_members(scope_data *scope) {
    ARRAY_SORT(scope->members, by_place_and_world);
    size_t kept = 0;
    for (size_t i = 0; i < scope->members.count; i++)
        if (!kept || by_place(&scope->members.items[kept - 1], &scope->members.items[i]) != 0)
            scope->members.items[kept++] = scope->members.items[i];
    scope->members.count = kept;
}

void scope_rename(memory_pool *memory, scope_data *scope, int32_t world, const char *name) {
    if (!*name || (scope->namer >= 0 && scope->namer < world))
        return;
    char *copy = pool_copy_text(memory, name);
    if (scope->namer >= 0)
        pool_give((void *)scope->shown.name);
    scope->shown.name = copy;
    scope->namer = world;
}

static int by_origin(const void *left_item, const void *right_item) {
    const graph_edge *left = left_item, *right = right_item;
    return left->from != right->from ? COMPARE(left->from, right->from) : COMPARE(left->to, right->to);
}

/* The second list has each edge reversed. */
static void sort_edges(memory_pool *memory, scope_data *scope) {
    for (size_t i = 0; i < scope->edges[0].count; i++)
        *POOL_ARRAY_ADD(memory, scope->edges[1]) =
            (graph_edge){scope->edges[0].items[i].to, scope->edges[0].items[i].from};
    ARRAY_SORT(scope->edges[0], by_origin);
    ARRAY_SORT(scope->edges[1], by_origin);
}

static bool lists_all_members(const scope_data *scope) {
    return scope->is_world || scope->members.count == scope_total(scope);
}

static uint32_t explain_gaps(const scope_data *scope, uint32_t run_doubts) {
    run_doubts &= DUMPI_DOUBT_ABSENT | DUMPI_DOUBT_DROPPED | DUMPI_DOUBT_DAMAGED | DUMPI_DOUBT_ENDED;
    if (scope->has_externals)
        return DUMPI_DOUBT_EXTERNAL | run_doubts;
    return DUMPI_DOUBT_SCOPE | run_doubts;
}

void scope_conclude(memory_pool *memory, scope_data *scope, uint32_t run_doubts) {
    const scope_data *parent = scope->parent;
    if (scope->is_misranked || (parent && parent->is_misranked)) {
        scope->is_misranked = true;
        scope->members.count = 0;
        scope->leaders[0] = scope->leaders[1] = DUMPI_RANK_UNKNOWN;
    }
    scope_sort_members(scope);
    sort_edges(memory, scope);
    scope->shown.parent = parent ? &parent->shown : NULL;
    scope->has_externals |= scope->leaders[0] == DUMPI_RANK_EXTERNAL ||
                            scope->leaders[1] == DUMPI_RANK_EXTERNAL || (parent && parent->has_externals);
    scope->members_from = scope;
    if (lists_all_members(scope))
        scope->has_externals = false;
    else
        scope->doubts = explain_gaps(scope, run_doubts);
    if (scope->doubts && scope->is_copy && parent && !scope->is_misranked &&
        memcmp(parent->shown.sizes, scope->shown.sizes, sizeof scope->shown.sizes) == 0)
        scope->members_from = parent->members_from;
    scope->shown.is_whole = lists_all_members(scope->members_from);
}
