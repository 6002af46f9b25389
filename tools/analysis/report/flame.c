#include "analysis/report/flame.h"

#include "analysis/report/activity.h"
#include "analysis/report/pool.h"
#include "analysis/stats/path_sums.h"

enum { MOST_FRAMES = 2500, MOST_NAME_BYTES = 200000 };

/* ---- Computing ---- */

/* The computing between two calls counts for the function that a finding would name for it. */
typedef struct computing {
    int64_t held_ns;  /* by the node's function itself */
    int64_t ended_ns; /* by the MPI calls that it makes */
    moment longest;   /* of what it holds */
} computing;

typedef struct computing_tree {
    call_tree tree;
    ARRAY_OF(computing) nodes;
} computing_tree;

/* A node comes after its caller. */
static uint32_t shared_node(const call_tree *tree, uint32_t one, uint32_t other) {
    while (one != other) {
        uint32_t *inner = one > other ? &one : &other;
        *inner = tree->nodes.items[*inner].caller;
    }
    return one;
}

/* Judging wrappers is slow, so a sliver of the time goes by the names on its paths alone. */
static uint32_t holder_of(call_tree_source *from, const stretch *one, uint32_t node, bool is_sliver) {
    if (is_sliver) {
        uint32_t shared =
            shared_node(from->tree, node, call_tree_add(from, one->after.path, one->after.site));
        return shared >= CALL_TREE_FIRST_NAMED ? shared : node;
    }
    const char *name = stretch_name_of(from->known, from->trace, one).holder.name;
    for (uint32_t outer = node; name && outer >= CALL_TREE_FIRST_NAMED;
         outer = from->tree->nodes.items[outer].caller)
        if (strcmp(call_tree_name(from->tree, outer), name) == 0)
            return outer;
    return node;
}

static void add_computing(computing *sum, computing more) {
    add_to(&sum->held_ns, more.held_ns);
    add_to(&sum->ended_ns, more.ended_ns);
    sum->longest = moment_longer(sum->longest, more.longest);
}

/* Returns a `computing` for each node of the rank's tree. */
static void *read_computing(const path_sums *sums, call_tree_source *from) {
    const stretch *first = sums->code->all.items;
    size_t count = sums->code->all.count;
    int64_t all_ns = 0;
    /* The tree is complete first. With --from, the sums lack some paths. */
    for (size_t i = 0; i < count; i++) {
        (void)call_tree_add(from, first[i].before.path, first[i].before.site);
        add_to(&all_ns, stretch_gap_ns(&first[i]));
    }
    computing *nodes = memory_zeroed(from->tree->nodes.count + 1, sizeof *nodes);
    for (size_t i = 0; i < count; i++) {
        int64_t ns = stretch_gap_ns(&first[i]);
        uint32_t node = call_tree_add(from, first[i].before.path, first[i].before.site);
        add_to(&nodes[node].ended_ns, ns);
        if (ns > 0)
            add_computing(&nodes[holder_of(from, &first[i], node, ns < all_ns / 100)],
                          (computing){ns, 0, first[i].longest_gap});
    }
    return nodes;
}

static void free_computing(computing_tree *all) {
    call_tree_free(&all->tree);
    free(all->nodes.items);
    *all = (computing_tree){0};
}

/* Returns the node in `all` for each of `part`; the caller frees that. */
static uint32_t *merge_tree(computing_tree *all, const call_tree *part) {
    uint32_t *nodes = call_tree_merge(&all->tree, part);
    while (all->nodes.count < all->tree.nodes.count)
        (void)ARRAY_ADD(all->nodes);
    return nodes;
}

static void gather_computing(void *context, const profile *part, bool is_first) {
    computing_tree *all = context;
    if (is_first)
        free_computing(all);
    uint32_t *nodes = merge_tree(all, &part->tree);
    for (size_t i = 0; i < part->tree.nodes.count; i++)
        add_computing(&all->nodes.items[nodes[i]], ((const computing *)part->observed)[i]);
    free(nodes);
}

/* ---- Frames ---- */

/* A function on one path, or an MPI function at the end of one. */
typedef struct frame {
    const char *name;
    const dumpi_signature *signature;
    size_t caller;
    /* With what it calls: */
    int64_t mpi_ns, outside_ns;
    uint64_t count;
    moment longest_call, longest_computing;
    /* The parts of `outside_ns` that are in none of its callees: */
    int64_t computing_ns, polling_ns;
    bool polls;
    double weight;
    size_t position; /* in the page */
} frame;

/* The tree's nodes come first. Each frame comes after its caller. */
typedef ARRAY_OF(frame) frames;

static void add_calls(frames *all, const profile *found, const uint32_t *nodes) {
    for (size_t i = 0; i < found->paths.count; i++) {
        const profile_group *row = &found->paths.items[i];
        if (is_region_edge(row->signature))
            continue;
        *ARRAY_ADD(*all) =
            (frame){row->signature->name, row->signature,           nodes[row->node],
                    row->sums.time_ns,    .count = row->sums.count, .longest_call = row->sums.worst};
        frame *caller = &all->items[nodes[row->node]];
        add_to(&caller->polling_ns, row->sums.before_ns);
        caller->polls |= row->signature->poll_param >= 0;
    }
}

/* Before a function's polls, what is not computing is time between them. */
static frames frames_of(const profile *found, computing_tree *work, bool has_computing) {
    uint32_t *nodes = merge_tree(work, &found->tree);
    const call_tree *tree = &work->tree;
    frames all = {0};
    for (uint32_t node = 0; node < tree->nodes.count; node++)
        *ARRAY_ADD(all) = (frame){node == CALL_TREE_ROOT  ? "all"
                                  : node == CALL_TREE_CUT ? "(callers unknown)"
                                                          : call_tree_name(tree, node),
                                  .caller = tree->nodes.items[node].caller,
                                  .longest_computing = work->nodes.items[node].longest,
                                  .computing_ns = work->nodes.items[node].held_ns};
    add_calls(&all, found, nodes);
    free(nodes);
    for (uint32_t node = 0; node < tree->nodes.count; node++) {
        frame *one = &all.items[node];
        one->polling_ns =
            one->polls && has_computing ? span_of(work->nodes.items[node].ended_ns, one->polling_ns) : 0;
    }
    return all;
}

static void sum_callees(frames *all) {
    for (size_t i = all->count; i--;) {
        frame *one = &all->items[i], *caller = &all->items[one->caller];
        add_to(&one->outside_ns, time_plus(one->computing_ns, one->polling_ns));
        if (!i)
            break;
        add_to(&caller->mpi_ns, one->mpi_ns);
        add_to(&caller->outside_ns, one->outside_ns);
        caller->count += one->count;
        caller->longest_call = moment_longer(caller->longest_call, one->longest_call);
        caller->longest_computing = moment_longer(caller->longest_computing, one->longest_computing);
    }
}

static double fraction_of(double part, double whole) {
    return part > 0 && whole > 0 ? part / whole : 0;
}

/* A frame stays if it is wide by any of the page's measures, and never outweighs its caller. */
static void weigh(frames *all) {
    frame *root = all->items;
    root->weight = 3;
    for (frame *one = root + 1; one < root + all->count; one++) {
        double sum = fraction_of((double)one->mpi_ns, (double)root->mpi_ns) +
                     fraction_of((double)one->outside_ns, (double)root->outside_ns) +
                     fraction_of((double)one->count, (double)root->count);
        one->weight = sum < root[one->caller].weight ? sum : root[one->caller].weight;
    }
}

static int by_falling_weight(const void *left_item, const void *right_item) {
    const frame *left = *(const frame *const *)left_item, *right = *(const frame *const *)right_item;
    return left->weight != right->weight ? COMPARE(right->weight, left->weight) : COMPARE(left, right);
}

static void write_frame(json *to, const frame *one, size_t caller, json_pool *names, time_axis axis) {
    json_open(to, NULL, '{');
    json_unsigned(to, "name", json_pool_add_text(names, one->name));
    json_unsigned(to, "caller", caller);
    json_unsigned(to, "count", one->count);
    json_signed(to, "mpi_ns", one->mpi_ns);
    if (one->signature) {
        json_unsigned(to, "activity", activity_of(one->signature));
    } else {
        json_signed(to, "outside_ns", one->outside_ns);
        json_signed(to, "computing_ns", one->computing_ns);
    }
    if (one->polling_ns)
        json_signed(to, "polling_ns", one->polling_ns);
    moment_json(to, "longest_call", axis, one->longest_call);
    moment_json(to, "longest_computing", axis, one->longest_computing);
    json_close(to, '}');
}

/* Frees the frames. */
static void write_tree(json *to, const char *key, frames all, time_axis axis) {
    sum_callees(&all);
    weigh(&all);
    ARRAY_OF(frame *) order = {0};
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].weight > 0)
            *ARRAY_ADD(order) = &all.items[i];
    ARRAY_SORT(order, by_falling_weight);
    json_pool names = json_pool_new();
    json_open(to, key, '{');
    json_unsigned(to, "frame_count", order.count);
    json_open(to, "frames", '[');
    for (size_t i = 0; i < order.count && i < MOST_FRAMES && names.bytes < MOST_NAME_BYTES; i++) {
        order.items[i]->position = i;
        write_frame(to, order.items[i], all.items[order.items[i]->caller].position, &names, axis);
    }
    json_close(to, ']');
    json_pool_write(to, "names", &names);
    json_close(to, '}');
    json_pool_free(&names);
    free((void *)order.items);
    free(all.items);
}

void flame_compute(json *to, const char *key, profile *result, run_input *in, unsigned tables,
                   time_axis axis) {
    computing_tree work = {0};
    profile_observe(result, in, tables | 1U << PROFILE_PATHS | PROFILE_WITH_CODE,
                    &(profile_observer){&work, read_computing, gather_computing});
    if (profile_has_paths(result))
        write_tree(to, key, frames_of(result, &work, !in->choice.calls_text), axis);
    free_computing(&work);
}
