#include "analysis/compare/matching.h"

#include "analysis/compare/node_matching.h"

typedef struct pairing {
    const run_costs *base, *other;
    const path_costs **partners;
    bool *is_taken; /* by path of `other` */
} pairing;

static void pair_by_node(pairing *work) {
    uint32_t *nodes = node_matching_pair(work->base, work->other);
    table positions = TABLE_OF(size_t);
    for (size_t i = 0; i < work->other->paths.count; i++) {
        const path_costs *path = &work->other->paths.items[i];
        *(size_t *)table_at(&positions, TABLE_KEY(path->node, path->signature->label)) = i;
    }
    for (size_t i = 0; i < work->base->paths.count; i++) {
        const path_costs *path = &work->base->paths.items[i];
        const size_t *position = table_find(&positions, TABLE_KEY(nodes[path->node], path->signature->label));
        if (!position)
            continue;
        work->partners[i] = &work->other->paths.items[*position];
        work->is_taken[*position] = true;
    }
    table_free(&positions);
    free(nodes);
}

/* ---- Paths that have moved ---- */

/* What they must share beside their MPI function, and their calls and bytes. */
typedef enum likeness { SAME_CALLER, ANY_CALLER, LIKENESSES } likeness;

typedef struct lookalikes {
    size_t counts[2], positions[2]; /* in the base and in the other run */
} lookalikes;

static void add_lookalike(table *all, const run_costs *run, size_t position, likeness kind, bool is_other) {
    const path_costs *path = &run->paths.items[position];
    bool has_caller = kind == SAME_CALLER && path->node >= CALL_TREE_FIRST_NAMED;
    uint64_t caller = has_caller ? table_hash(table_key_of_text(call_tree_name(&run->tree, path->node))) : 0;
    lookalikes *found =
        table_at(all, TABLE_KEY((int64_t)(caller + path->signature->label),
                                is_poll(path->signature) ? 0 : path->sums.count, costs_bytes(&path->sums)));
    found->counts[is_other]++;
    found->positions[is_other] = position;
}

/* Inlining, renaming or stripping changes a path's names and leaves its calls as they were. */
static void pair_moved(pairing *work, likeness kind) {
    table all = TABLE_OF(lookalikes);
    for (size_t i = 0; i < work->base->paths.count; i++)
        if (!work->partners[i])
            add_lookalike(&all, work->base, i, kind, false);
    for (size_t i = 0; i < work->other->paths.count; i++)
        if (!work->is_taken[i])
            add_lookalike(&all, work->other, i, kind, true);
    size_t position = 0;
    for (const lookalikes *found; (found = table_next(&all, &position));) {
        if (found->counts[0] != 1 || found->counts[1] != 1)
            continue;
        work->partners[found->positions[0]] = &work->other->paths.items[found->positions[1]];
        work->is_taken[found->positions[1]] = true;
    }
    table_free(&all);
}

const path_costs **matching_pair(const run_costs *base, const run_costs *other) {
    pairing work = {base, other,
                    (const path_costs **)memory_zeroed(base->paths.count, sizeof(const path_costs *)),
                    memory_zeroed(other->paths.count, sizeof *work.is_taken)};
    pair_by_node(&work);
    for (likeness kind = 0; kind < LIKENESSES && run_costs_ranks(base) == run_costs_ranks(other); kind++)
        pair_moved(&work, kind);
    free(work.is_taken);
    return work.partners;
}
