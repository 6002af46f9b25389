#include "analysis/report/flame.h"

#include "analysis/report/activity.h"
#include "analysis/report/computing.h"
#include "analysis/report/pool.h"

enum { MOST_FRAMES = 2500, MOST_NAME_BYTES = 200000 };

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
    uint32_t *nodes = computing_merge(work, &found->tree);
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
    for (size_t i = 0; i < all->count; i++) {
        frame *one = &root[i];
        double sum = fraction_of((double)one->mpi_ns, (double)root->mpi_ns) +
                     fraction_of((double)one->outside_ns, (double)root->outside_ns) +
                     fraction_of((double)one->count, (double)root->count);
        one->weight = !i || sum < root[one->caller].weight ? sum : root[one->caller].weight;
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
    computing_tree work = {.run = in->run};
    profile_observer observer = computing_observer(&work);
    profile_observe(result, in, tables | 1U << PROFILE_PATHS | PROFILE_WITH_CODE, &observer);
    if (profile_has_paths(result))
        write_tree(to, key, frames_of(result, &work, !in->choice.calls_text), axis);
    computing_free(&work);
}
