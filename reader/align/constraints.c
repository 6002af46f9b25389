/* Bellman and Ford's algorithm. */
#include "align/constraints.h"

#include <string.h>

#define NO_CAUSE UINT32_MAX

/* Values that have raised each other in a circle would do so for ever. */
static bool causes_form_a_cycle(const constraints *all) {
    memset(all->visits, 0, all->variables * sizeof *all->visits);
    for (uint32_t start = 0; start < all->variables; start++) {
        uint32_t at = start;
        for (; at != NO_CAUSE && !all->visits[at]; at = all->causes[at])
            all->visits[at] = start + 1;
        if (at != NO_CAUSE && all->visits[at] == start + 1)
            return true;
    }
    return false;
}

static bool pass(const constraints *all, double *values, bool raises) {
    bool changed = false;
    for (size_t i = 0; i < all->count; i++) {
        constraint item = all->items[raises ? i : all->count - 1 - i];
        if (!(values[item.from] + item.least > values[item.to] + CONSTRAINT_TOLERANCE))
            continue;
        if (raises)
            values[item.to] = values[item.from] + item.least;
        else
            values[item.from] = values[item.to] - item.least;
        all->causes[raises ? item.to : item.from] = raises ? item.from : item.to;
        changed = true;
    }
    return changed;
}

static bool settle(const constraints *all, double *values, bool raises) {
    memset(all->causes, 0xff, all->variables * sizeof *all->causes);
    for (size_t passes = 0; pass(all, values, raises); passes++)
        if (passes > all->variables || causes_form_a_cycle(all))
            return false;
    return true;
}

bool constraints_raise(const constraints *all, double *values) {
    return settle(all, values, true);
}

bool constraints_lower(const constraints *all, double *values) {
    return settle(all, values, false);
}
