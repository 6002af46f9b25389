#include "analysis/compare/node_matching.h"

#include "analysis/stats/profile_sums.h"

/* Caps the work of aligning the callees of one node; see align_callees(). */
enum { MOST_ALIGNED = 128 };

typedef struct node_shape {
    uint32_t node, caller;
    const char *name;
    bool is_paired;
    bool is_unstable; /* its name is an address that means nothing in the other run */
    uint64_t address;
    /* Of all that lies below it: */
    uint64_t calls; /* a bit for each MPI function */
    uint64_t hash;  /* of the MPI functions and the named functions, as a tree */
    int64_t count;  /* of calls, polls aside */
} node_shape;

typedef struct side {
    node_shape *nodes; /* by caller, and the unstable ones of each last, by address */
    size_t count;
    size_t *firsts; /* by node: where its callees begin; and the end */
} side;

/* ---- Shapes ---- */

static int by_caller(const void *left_item, const void *right_item) {
    const node_shape *left = left_item, *right = right_item;
    int order = COMPARE(left->caller, right->caller);
    order = order ? order : COMPARE(left->is_unstable, right->is_unstable);
    order = order ? order : COMPARE(left->address, right->address);
    return order ? order : strcmp(left->name, right->name);
}

static uint64_t mixed(uint64_t one, uint64_t other) {
    return table_hash(TABLE_KEY((int64_t)one, (int64_t)other, 1));
}

static void describe(node_shape *shape, const run_costs *run, const run_costs *other) {
    shape->caller = run->tree.nodes.items[shape->node].caller;
    shape->name = call_tree_name(&run->tree, shape->node);
    shape->is_unstable = run_costs_is_unstable(run, other, shape->name);
    shape->address = shape->is_unstable ? strtoull(address_in(shape->name), NULL, 16) : 0;
}

static side side_of(const run_costs *run, const run_costs *counterpart) {
    size_t count = (size_t)greater((int64_t)run->tree.nodes.count, CALL_TREE_FIRST_NAMED);
    node_shape *all = memory_zeroed(count, sizeof *all);
    for (size_t i = 0; i < run->paths.count; i++) {
        const path_costs *path = &run->paths.items[i];
        all[path->node].calls |= UINT64_C(1) << mixed(path->signature->label, 0) % 64;
        all[path->node].hash += mixed(path->signature->label, 0);
        add_to(&all[path->node].count, is_poll(path->signature) ? 0 : path->sums.count);
    }
    side found = {all, count - CALL_TREE_FIRST_NAMED, memory_zeroed(count + 1, sizeof *found.firsts)};
    for (size_t node = count; node-- > CALL_TREE_FIRST_NAMED;) {
        node_shape *shape = &all[node];
        shape->node = (uint32_t)node;
        describe(shape, run, counterpart);
        node_shape *caller = &all[shape->caller];
        caller->calls |= shape->calls;
        caller->hash +=
            mixed(shape->hash, shape->is_unstable ? 0 : table_hash(table_key_of_text(shape->name)));
        add_to(&caller->count, shape->count);
        found.firsts[shape->caller + 1]++;
    }
    memmove(all, all + CALL_TREE_FIRST_NAMED, found.count * sizeof *all);
    qsort(all, found.count, sizeof *all, by_caller);
    for (size_t node = 0; node < count; node++)
        found.firsts[node + 1] += found.firsts[node];
    return found;
}

/* ---- Callees ---- */

typedef struct callees {
    node_shape *items;
    size_t count;
} callees;

/* 0 if they have too little in common to be one function. */
static float likeness(const node_shape *one, const node_shape *other) {
    int shared = __builtin_popcountll(one->calls & other->calls),
        all = __builtin_popcountll(one->calls | other->calls);
    if (!shared)
        return 0;
    int64_t most = greater(one->count, other->count);
    float counts = most > 0 ? (float)greater(lesser(one->count, other->count), 0) / (float)most : 1;
    float shape = one->hash == other->hash ? 4 + 2 * (float)(one->count == other->count) + counts
                                           : (float)shared / (float)all * (1 + counts) / 2;
    return shape + (float)(one->address == other->address) / 16;
}

/* A rebuild moves functions but mostly keeps their order, so this finds the likest pairs that keep it. */
static void align_block(callees base, callees other, uint32_t *partners) {
    size_t width = other.count + 1;
    float *best = memory_zeroed((base.count + 1) * width, sizeof *best); /* for all from these two on */
    for (size_t i = base.count; i-- > 0;) {
        for (size_t j = other.count; j-- > 0;) {
            float *at = &best[i * width + j], skipping = at[1] > at[width] ? at[1] : at[width],
                  pairing = at[width + 1] + likeness(&base.items[i], &other.items[j]);
            *at = pairing > skipping ? pairing : skipping;
        }
    }
    for (size_t i = 0, j = 0; i < base.count && j < other.count;) {
        const float *at = &best[i * width + j];
        float like = likeness(&base.items[i], &other.items[j]);
        if (like > 0 && at[width + 1] + like >= *at) {
            base.items[i].is_paired = other.items[j].is_paired = true;
            partners[base.items[i++].node] = other.items[j++].node;
        } else if (at[width] >= at[1]) {
            i++;
        } else {
            j++;
        }
    }
    free(best);
}

/* Very many are aligned block by block. */
static void align_callees(callees base, callees other, uint32_t *partners) {
    while (base.count && other.count) {
        callees left = {base.items, (size_t)lesser((int64_t)base.count, MOST_ALIGNED)},
                right = {other.items, (size_t)lesser((int64_t)other.count, MOST_ALIGNED)};
        align_block(left, right, partners);
        base = (callees){base.items + left.count, base.count - left.count};
        other = (callees){other.items + right.count, other.count - right.count};
    }
}

/* Overwrites the others. */
static callees unpaired(callees some) {
    callees rest = {some.items, 0};
    for (size_t i = 0; i < some.count; i++)
        if (!some.items[i].is_paired)
            rest.items[rest.count++] = some.items[i];
    return rest;
}

static callees callees_of(const side *of, uint32_t node) {
    return (callees){of->nodes + of->firsts[node], of->firsts[node + 1] - of->firsts[node]};
}

static bool starts_named(callees some) {
    return some.count && !some.items->is_unstable;
}

static void skip(callees *some) {
    some->items++;
    some->count--;
}

static void pair_callees(callees base, callees other, uint32_t *partners) {
    while (starts_named(base) || starts_named(other)) {
        int order = !starts_named(other)  ? -1
                    : !starts_named(base) ? 1
                                          : strcmp(base.items->name, other.items->name);
        if (!order)
            partners[base.items->node] = other.items->node;
        if (order <= 0)
            skip(&base);
        if (order >= 0)
            skip(&other);
    }
    align_callees(base, other, partners);
    /* Those that have changed places. */
    align_callees(unpaired(base), unpaired(other), partners);
}

uint32_t *node_matching_pair(const run_costs *base, const run_costs *other) {
    side left = side_of(base, other), right = side_of(other, base);
    size_t count = left.count + CALL_TREE_FIRST_NAMED;
    uint32_t *partners = memory_zeroed(count, sizeof *partners);
    for (uint32_t node = 0; node < count; node++)
        partners[node] = node < CALL_TREE_FIRST_NAMED ? node : NO_NODE;
    for (uint32_t node = 0; node < count; node++)
        if (partners[node] != NO_NODE)
            pair_callees(callees_of(&left, node), callees_of(&right, partners[node]), partners);
    free(left.nodes);
    free(left.firsts);
    free(right.nodes);
    free(right.firsts);
    return partners;
}
