#include "analysis/code/suspects.h"

suspect *suspects_add(suspects *all, output *text, int64_t cost_ns, const stretch_name *name, moment worst) {
    suspect *added = ARRAY_ADD(*all);
    *added = (suspect){output_release(text), cost_ns, *name, .worst = worst};
    return added;
}

bool suspects_have(const suspects *all, const code_group *group) {
    for (size_t i = 0; i < all->count; i++)
        if (stretch_names_overlap(&all->items[i].name, &group->name))
            return true;
    return false;
}

void suspects_free(suspects *all) {
    for (size_t i = 0; i < all->count; i++) {
        free(all->items[i].text);
        free(all->items[i].charged.items);
        free(all->items[i].calls.items);
    }
    free(all->items);
    *all = (suspects){0};
}

bool suspects_can_be_found(const run_code *all) {
    enum { SHORTEST_RUN_NS = 5000000 };
    return all->ranks.count && all->run_ns >= SHORTEST_RUN_NS;
}

static int by_cost(const void *left_item, const void *right_item) {
    const suspect *left = left_item, *right = right_item;
    return left->cost_ns != right->cost_ns ? COMPARE(right->cost_ns, left->cost_ns)
                                           : strcmp(left->text, right->text);
}

void suspects_find(suspects *into, run_code *all, bool has_charges) {
    suspects_find_imbalance(into, all, has_charges);
    suspects_find_slow_passes(into, all);
    suspects_find_tiny_messages(into, all);
    ARRAY_SORT(*into, by_cost);
}
