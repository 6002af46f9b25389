#include "analysis/stats/branches.h"

#include "lib/measure.h"

static int by_rising_weight(const void *left_item, const void *right_item) {
    const branch *left = *(const branch *const *)left_item, *right = *(const branch *const *)right_item;
    int order = branch_compare(left, right);
    order = order ? order : strcmp(right->name, left->name);
    return order ? order : COMPARE(right, left);
}

/* Branches with no calls are left out. */
static void link_callees(branches *all) {
    ARRAY_OF(branch *) sorted = {0};
    for (size_t i = all->count; i-- > 1;) {
        branch *one = &all->items[i], *caller = &all->items[one->caller];
        add_to(&caller->time_ns, one->time_ns);
        caller->count += one->count;
        if (one->count)
            *ARRAY_ADD(sorted) = one;
    }
    ARRAY_SORT(sorted, by_rising_weight);
    for (size_t i = 0; i < sorted.count; i++) {
        branch *one = sorted.items[i], *caller = &all->items[one->caller];
        one->next = caller->first_callee;
        caller->first_callee = (size_t)(one - all->items);
    }
    free((void *)sorted.items);
}

branches branches_of(const profile *result, const dumpi_signature *only) {
    const call_tree *tree = &result->tree;
    branches all = {0};
    ARRAY_ADD(all)->name = "";
    ARRAY_ADD(all)->name = "(cut)";
    for (uint32_t node = CALL_TREE_FIRST_NAMED; node < tree->nodes.count; node++)
        *ARRAY_ADD(all) = (branch){call_tree_name(tree, node), .caller = tree->nodes.items[node].caller};
    for (size_t i = 0; i < result->paths.count; i++) {
        const profile_group *row = &result->paths.items[i];
        if (only ? row->signature->label == only->label : !is_region_edge(row->signature))
            *ARRAY_ADD(all) = (branch){row->signature->name, row->signature, row->sums.time_ns,
                                       row->sums.count, .caller = row->node};
    }
    link_callees(&all);
    return all;
}
