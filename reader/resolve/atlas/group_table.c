#include "resolve/atlas/group_table.h"

enum { GROUP_EMPTY = 2 };

const group_members *group_table_find(const group_table *groups, int64_t id) {
    static const group_members empty;
    return id == GROUP_EMPTY ? &empty : table_get(groups, TABLE_KEY(id));
}

static group_members *new_group(memory_pool *memory, size_t room) {
    return pool_take(memory, 1, sizeof(group_members) + room * sizeof(int32_t));
}

/* A trace may claim any size for a scope, so lists are made only of members that have files. */
static group_members *members_of(memory_pool *memory, placing subject, bool remote) {
    const scope_data *scope = subject.scope;
    if (!scope || (!scope->is_world && scope->members.count != scope_total(scope)))
        return NULL;
    group_members *group = new_group(memory, 0);
    group->scope = scope;
    group->side = remote ? !subject.side : subject.side;
    group->count = scope->shown.sizes[group->side];
    return group;
}

/* Appends those of `from` that are in `other`, or those that are not. */
static void add_filtered(memory_pool *memory, group_members *into, const group_members *from,
                         const group_members *other, bool shared) {
    table others = {0};
    for (size_t i = 0; i < other->count; i++)
        *POOL_TABLE_AT(memory, &others, TABLE_KEY(group_member(other, i)), bool) = true;
    for (size_t i = 0; i < from->count; i++)
        if (shared == !!table_find(&others, TABLE_KEY(group_member(from, i))))
            into->worlds[into->count++] = group_member(from, i);
    table_free(&others);
}

static group_members *combine(memory_pool *memory, dumpi_pattern pattern, const group_members *first,
                              const group_members *second) {
    group_members *group = new_group(memory, first->count + second->count);
    if (pattern != DUMPI_PATTERN_UNION) {
        add_filtered(memory, group, first, second, pattern == DUMPI_PATTERN_INTERSECTION);
        return group;
    }
    for (; group->count < first->count; group->count++)
        group->worlds[group->count] = group_member(first, group->count);
    add_filtered(memory, group, second, first, false);
    return group;
}

static bool pick(group_members *into, const group_members *from, int64_t rank) {
    if ((uint64_t)rank >= from->count || into->count == from->count)
        return false;
    into->worlds[into->count++] = group_member(from, (size_t)rank);
    return true;
}

static bool pick_range(group_members *into, const group_members *from, const int64_t *range) {
    int64_t last = range[1], stride = (int32_t)range[2];
    for (int64_t rank = range[0]; stride > 0 ? rank <= last : rank >= last; rank += stride)
        if (!pick(into, from, rank))
            return false;
    return true;
}

static group_members *choose(memory_pool *memory, const dumpi_call *call, const group_members *from) {
    number_list ranks = call_list_named(call, "ranks"), ranges = call_list_named(call, "ranges");
    group_members *chosen =
        new_group(memory, ranges.count || ranks.count > from->count ? from->count : ranks.count);
    bool valid = true;
    for (size_t i = 0; valid && i < ranks.count; i++)
        valid = pick(chosen, from, ranks.items[i]);
    for (size_t i = 0; valid && i + 2 < ranges.count; i += 3)
        valid = pick_range(chosen, from, &ranges.items[i]);
    if (valid && call->signature->pattern == DUMPI_PATTERN_INCLUDE)
        return chosen;
    group_members *rest = valid ? combine(memory, DUMPI_PATTERN_DIFFERENCE, from, chosen) : NULL;
    pool_give(chosen);
    return rest;
}

static const group_members *nth_group(const group_table *groups, const dumpi_call *call, unsigned nth) {
    return group_table_find(groups,
                            call_number(call, param_of_kind(call->signature, DUMPI_KIND_GROUP, nth), 0));
}

static group_members *construct(memory_pool *memory, const group_table *groups, const dumpi_call *call,
                                placing subject) {
    enum { LARGEST_LISTED = 1 << 20 };
    dumpi_pattern pattern = call->signature->pattern;
    if (pattern == DUMPI_PATTERN_MEMBERS || pattern == DUMPI_PATTERN_REMOTE_MEMBERS)
        return members_of(memory, subject, pattern == DUMPI_PATTERN_REMOTE_MEMBERS);
    const group_members *first = nth_group(groups, call, 0);
    if (!first || pattern == DUMPI_PATTERN_NONE || first->count > LARGEST_LISTED)
        return NULL;
    if (pattern == DUMPI_PATTERN_INCLUDE || pattern == DUMPI_PATTERN_EXCLUDE)
        return choose(memory, call, first);
    const group_members *second = nth_group(groups, call, 1);
    return second && second->count <= LARGEST_LISTED ? combine(memory, pattern, first, second) : NULL;
}

void group_table_enter(memory_pool *memory, group_table *groups, const dumpi_call *call, placing subject) {
    unsigned made = call->signature->param_count - 1U; /* in every constructor of groups */
    if (!call_has(call, made) || call->error_class)
        return;
    group_members *group = construct(memory, groups, call, subject);
    table_key key = TABLE_KEY(call->args[made].number);
    pool_give(table_take(groups, key));
    if (group)
        pool_table_put(memory, groups, key, group);
}
