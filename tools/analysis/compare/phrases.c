#include "analysis/compare/phrases.h"

#include "lib/path.h"
#include <stdio.h>

int64_t delta_of(const delta *by, quantity which) {
    const int64_t values[] = {[OF_TIME] = delta_ns(by),
                              [OF_CALLS] = by->count,
                              [OF_BYTES] = by->bytes,
                              [OF_COMPUTING] = by->computing_ns,
                              [OF_MPI] = by->mpi_ns};
    return values[which];
}

units_text phrase_amount(quantity which, int64_t value) {
    int64_t size = magnitude(value);
    return which == OF_CALLS   ? units_count((uint64_t)size)
           : which == OF_BYTES ? units_bytes((uint64_t)size)
                               : units_duration(size);
}

units_text phrase_signed(quantity which, int64_t value) {
    units_text result = {""};
    if (value)
        (void)snprintf(result.text, sizeof result.text, "%c%.40s", value < 0 ? '-' : '+',
                       phrase_amount(which, value).text);
    return result;
}

void phrase_from_to(output *out, quantity which, int64_t from, int64_t to) {
    output_printf(out, "from %s to %s", phrase_amount(which, from).text, phrase_amount(which, to).text);
    if (which == OF_CALLS)
        output_printf(out, " call%s", units_plural((uint64_t)to));
}

const change_group *greatest_group(const change_groups *all, quantity which, int sign) {
    const change_group *found = NULL;
    double most = 0;
    for (size_t i = 0; i < all->count; i++) {
        double own = sign * (double)delta_of(&all->items[i].by, which);
        found = own > most ? &all->items[i] : found;
        most = own > most ? own : most;
    }
    return found;
}

/* ---- Lines ---- */

static double site_value(const site_costs *site, quantity which) {
    const costs *sums = &site->sums;
    delta own = {sums->computing_ns, sums->mpi_ns, sums->count, costs_bytes(sums)};
    return (double)delta_of(&own, which);
}

/* The site with more than half of the change in the direction of `sign`, or NULL. Lines shift, so sites are
 * paired in their order; those that one run has in addition are the first whose calls differ. */
static const site_costs *changed_site(const comparison *of, const change *one, quantity which, int sign) {
    const site_costs *base = one->base->sites.items, *other = one->other->sites.items, *found = NULL;
    size_t base_left = one->base->sites.count, other_left = one->other->sites.count;
    if (base_left <= 1 && other_left <= 1)
        return other_left ? other : base;
    double scale = of->scale * (double)run_costs_ranks(of->other) / (double)run_costs_ranks(of->base),
           most = 0, all = 0;
    while (base_left || other_left) {
        bool are_alike = base_left && other_left && base->sums.count == other->sums.count &&
                         costs_bytes(&base->sums) == costs_bytes(&other->sums);
        bool has_base = are_alike || base_left >= other_left,
             has_other = are_alike || other_left >= base_left;
        double own = sign * ((has_other ? site_value(other, which) : 0) -
                             (has_base ? site_value(base, which) * scale : 0));
        all += own > 0 ? own : 0;
        if (own > most) {
            most = own;
            /* Among sites that look alike, the one that is new or gone cannot be told. */
            found = has_other ? other : base;
        }
        if (has_base) {
            base++;
            base_left--;
        }
        if (has_other) {
            other++;
            other_left--;
        }
    }
    return most > all / 2 ? found : NULL;
}

/* ---- Functions ---- */

/* The node of the function that makes the calls, wrappers aside. */
static uint32_t own_node(const change *one) {
    const char *name = one->function->name;
    for (uint32_t node = one->node; name && node >= CALL_TREE_FIRST_NAMED;
         node = one->tree->nodes.items[node].caller)
        if (strcmp(call_tree_name(one->tree, node), name) == 0)
            return node;
    return one->node;
}

/* 0 if there is none. */
static uint32_t outermost_wrapper(const change *one) {
    uint32_t own = own_node(one), found = 0;
    for (uint32_t node = one->node; node != own; node = one->tree->nodes.items[node].caller)
        found = node;
    return found;
}

words phrase_frames(const change *one, bool has_wrappers) {
    words names = {0};
    for (uint32_t node = has_wrappers ? one->node : own_node(one); node >= CALL_TREE_FIRST_NAMED;
         node = one->tree->nodes.items[node].caller)
        words_insert(&names, 0, call_tree_name(one->tree, node));
    return names;
}

void phrase_function(output *out, const char *before, const char *name) {
    output_printf(out, "%s%s%s", before, name, address_in(name) ? "" : "()");
}

const change *greatest_member(const comparison *of, const change_group *group, quantity which, int sign) {
    const change *found = group->first;
    for (const change *one = found; one < ARRAY_END(of->changes); one++)
        if (sign * COMPARE(delta_of(&one->by, which), delta_of(&found->by, which)) > 0 &&
            change_is_in(one, group, BY_FUNCTION | BY_CALL))
            found = one;
    return found;
}

bool phrase_calls(output *out, const comparison *of, const change_group *group, quantity which) {
    output_text(out, group->first->signature->name);
    if (!group->first->function->name)
        return false;
    phrase_function(out, " in ", group->first->function->name);
    int sign = delta_of(&group->by, which) < 0 ? -1 : 1;
    const change *one = greatest_member(of, group, which, sign);
    if (magnitude(delta_of(&one->by, which)) <= magnitude(delta_of(&group->by, which)) / 2) {
        output_printf(out, ", on %s paths", units_count(group->count).text);
        return true;
    }
    const site_costs *site = changed_site(of, one, which, sign);
    if (site && site->place.file)
        output_printf(out, " at %s:%d", path_base(site->place.file), site->place.line);
    uint32_t caller = one->tree->nodes.items[own_node(one)].caller;
    if (caller >= CALL_TREE_FIRST_NAMED)
        phrase_function(out, ", called from ", call_tree_name(one->tree, caller));
    /* What looks like a wrapper may be the very code that makes more calls or sends more. */
    uint32_t wrapper = which == OF_COMPUTING ? 0 : outermost_wrapper(one);
    if (wrapper)
        phrase_function(out, ", through ", call_tree_name(one->tree, wrapper));
    return wrapper || caller >= CALL_TREE_FIRST_NAMED;
}
