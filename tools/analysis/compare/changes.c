#include "analysis/compare/changes.h"

#include "analysis/compare/effects.h"
#include "analysis/compare/matching.h"

static const path_costs absent;

static void add_change(comparison *of, const path_costs *base, const path_costs *other) {
    const path_costs *named = other != &absent ? other : base;
    *ARRAY_ADD(of->changes) = (change){base,
                                       other,
                                       named->signature,
                                       other != &absent ? &of->other->tree : &of->base->tree,
                                       named->node,
                                       &named->sites.items->place,
                                       .is_poll = is_poll(named->signature),
                                       .heir_function = &named->sites.items->place,
                                       .heir_signature = named->signature};
}

static void pair_paths(comparison *of) {
    const path_costs **partners = matching_pair(of->base, of->other);
    bool *is_paired = memory_zeroed(of->other->paths.count, sizeof *is_paired);
    for (size_t i = 0; i < of->base->paths.count; i++) {
        add_change(of, &of->base->paths.items[i], partners[i] ? partners[i] : &absent);
        if (partners[i])
            is_paired[partners[i] - of->other->paths.items] = true;
    }
    for (size_t i = 0; i < of->other->paths.count; i++)
        if (!is_paired[i])
            add_change(of, &absent, &of->other->paths.items[i]);
    free(is_paired);
    free((void *)partners);
}

/* ---- Calls and bytes ---- */

static int64_t further_calls(const change *one) {
    return difference(one->other->sums.count, one->base->sums.count);
}

/* Of the function that holds a path's call, or of one of its callers. */
static table_key key_of_holder(const change *one, unsigned levels_up) {
    uint32_t node = one->node;
    for (; levels_up && node >= CALL_TREE_FIRST_NAMED; levels_up--)
        node = one->tree->nodes.items[node].caller;
    return node >= CALL_TREE_FIRST_NAMED ? table_key_of_text(call_tree_name(one->tree, node)) : TABLE_KEY(0);
}

/* What the polls of two runs are like. */
typedef struct polling {
    table near; /* by the function that holds them or its caller: how many there are at most */
    bool tests, probes;
    bool are_requests_same, are_receives_same;
} polling;

enum { NEAR_LEVELS = 2 };

static polling polling_of(const comparison *of) {
    polling found = {TABLE_OF(int64_t), .are_requests_same = true, .are_receives_same = true};
    for (const change *one = of->changes.items; one < ARRAY_END(of->changes); one++) {
        const dumpi_signature *call = one->signature;
        if (call->poll_param >= 0) {
            *(call->role == DUMPI_ROLE_PROBE ? &found.probes : &found.tests) = true;
            for (unsigned level = 0; level < NEAR_LEVELS; level++)
                add_to(table_at(&found.near, key_of_holder(one, level)),
                       greater(one->base->sums.count, one->other->sums.count));
        } else if (further_calls(one)) {
            found.are_requests_same &=
                !(call->flags & DUMPI_SIGNATURE_NONBLOCKING) && call->role != DUMPI_ROLE_START;
            found.are_receives_same &= call->role != DUMPI_ROLE_RECEIVE;
        }
    }
    return found;
}

/* A program that polls may block for what it has not found by then, and may make local calls between its
 * polls. The numbers of both then depend on timing too. */
static bool follows_polls(const polling *polls, const change *one) {
    enum { MOST_FOR_EACH_POLL = 4 };
    const dumpi_signature *call = one->signature;
    const int64_t *near = NULL;
    for (unsigned level = 0; level < NEAR_LEVELS && !near; level++)
        near = table_find(&polls->near, key_of_holder(one, level));
    if (call->role == DUMPI_ROLE_COMPLETION)
        return polls->tests && (near || polls->are_requests_same);
    if (call->role == DUMPI_ROLE_PROBE)
        return polls->probes && (near || polls->are_receives_same);
    return call->role == DUMPI_ROLE_LOCAL && !(call->flags & DUMPI_SIGNATURE_COLLECTIVE) && near &&
           magnitude(further_calls(one)) / MOST_FOR_EACH_POLL < *near;
}

/* Calls that the settings have left out are known by function. */
static int64_t unrecorded_calls(const run_costs *run) {
    int64_t count = 0;
    for (size_t i = 0; i < run->whole.calls.count; i++) {
        const profile_call *call = &run->whole.calls.items[i];
        if (!is_poll(call->signature) && !is_region_edge(call->signature))
            add_to(&count, (int64_t)call->unrecorded);
    }
    return count;
}

static void count_changes(comparison *of) {
    polling polls = polling_of(of);
    of->base_count = unrecorded_calls(of->base);
    of->other_count = unrecorded_calls(of->other);
    for (change *one = of->changes.items; one < ARRAY_END(of->changes); one++) {
        one->by.bytes = difference(costs_bytes(&one->other->sums), costs_bytes(&one->base->sums));
        one->is_poll |= comparison_has_same_ranks(of) && further_calls(one) && follows_polls(&polls, one);
        if (one->is_poll)
            continue;
        one->by.count = further_calls(one);
        add_to(&of->base_count, one->base->sums.count);
        add_to(&of->other_count, one->other->sums.count);
    }
    table_free(&polls.near);
    of->all.count = difference(of->other_count, of->base_count);
    of->all.bytes = difference(of->other->sums.bytes_moved, of->base->sums.bytes_moved);
}

/* ---- Order ---- */

static int by_size(const delta *left, const delta *right) {
    int order = COMPARE(magnitude(delta_ns(right)), magnitude(delta_ns(left)));
    order = order ? order : COMPARE(delta_ns(right), delta_ns(left));
    order = order ? order : COMPARE(magnitude(right->count), magnitude(left->count));
    return order ? order : COMPARE(magnitude(right->bytes), magnitude(left->bytes));
}

static int by_change_size(const void *left_item, const void *right_item) {
    const change *left = left_item, *right = right_item;
    int order = by_size(&left->by, &right->by);
    order = order ? order : COMPARE(left->other == &absent, right->other == &absent);
    order = order ? order : COMPARE(left->node, right->node);
    return order ? order : strcmp(left->signature->name, right->signature->name);
}

comparison comparison_of(const run_costs *base, const run_costs *other, double scale) {
    comparison found = {base, other, .scale = scale};
    if (comparison_is_timed(&found))
        found.delta_ns = difference(other->run_ns, rounded((double)base->run_ns * scale));
    found.sampled = sampled_changes_of(base, other, scale);
    pair_paths(&found);
    if (!found.changes.count)
        return found;
    count_changes(&found);
    effects_find(&found);
    for (size_t i = 0; i < found.changes.count; i++) {
        add_to(&found.all.computing_ns, found.changes.items[i].by.computing_ns);
        add_to(&found.all.mpi_ns, found.changes.items[i].by.mpi_ns);
    }
    ARRAY_SORT(found.changes, by_change_size);
    return found;
}

void comparison_free(comparison *of) {
    free(of->changes.items);
    free(of->sampled.items);
}

/* ---- Groups ---- */

static table_key key_of_group(const change *one, unsigned by) {
    const char *name = by & BY_FUNCTION ? one->function->name : NULL;
    return TABLE_KEY(name ? (int64_t)table_hash(table_key_of_text(name)) : 0,
                     by & BY_CALL ? one->signature->label : 0);
}

bool change_is_in(const change *one, const change_group *group, unsigned by) {
    table_key key = key_of_group(one, by);
    return table_key_equals(&key, key_of_group(group->first, by));
}

bool change_computes_for(const change *one, const change_group *group) {
    return change_is_in(&(change){.signature = one->heir_signature, .function = one->heir_function}, group,
                        BY_FUNCTION | BY_CALL);
}

static void add_costs(costs *sum, costs more, bool are_polls) {
    more.count = are_polls ? 0 : more.count;
    costs_add(sum, &more);
}

static int by_group_size(const void *left_item, const void *right_item) {
    const change_group *left = left_item, *right = right_item;
    int order = by_size(&left->by, &right->by);
    return order ? order : COMPARE(left->first, right->first);
}

change_groups comparison_groups(const comparison *of, unsigned by) {
    change_groups all = {0};
    table positions = TABLE_OF(size_t); /* from 1 */
    for (size_t i = 0; i < of->changes.count; i++) {
        const change *one = &of->changes.items[i];
        size_t *position = table_at(&positions, key_of_group(one, by));
        if (!*position) {
            ARRAY_ADD(all)->first = one;
            *position = all.count;
        }
        change_group *group = &all.items[*position - 1];
        group->count++; // NOLINT(clang-analyzer-core.NullDereference): a position means that there are items
        add_to(&group->by.computing_ns, one->by.computing_ns);
        add_to(&group->by.mpi_ns, one->by.mpi_ns);
        add_to(&group->by.count, one->by.count);
        add_costs(&group->base, one->base->sums, one->is_poll);
        add_costs(&group->other, one->other->sums, one->is_poll);
        group->by.bytes = difference(costs_bytes(&group->other), costs_bytes(&group->base));
    }
    table_free(&positions);
    ARRAY_SORT(all, by_group_size);
    return all;
}
