#include "analysis/report/flame.h"

#include "analysis/report/activity.h"
#include "analysis/report/pool.h"

enum { MOST_FRAMES = 3000, MOST_NAME_BYTES = 200000 };

/* A function on one path, or an MPI function at the end of one. The sums include what it calls. */
typedef struct frame {
    const char *name;
    const dumpi_signature *signature;
    size_t caller;
    int64_t mpi_ns, outside_ns;
    int64_t own_ns; /* the part of `outside_ns` that is in none of its callees */
    uint64_t count;
    moment worst;
    double weight;
    size_t position; /* in the page */
} frame;

/* The tree's nodes come first. Each frame comes after its caller. */
typedef ARRAY_OF(frame) frames;

static frames frames_of(const profile *found) {
    const call_tree *tree = &found->tree;
    frames all = {0};
    ARRAY_ADD(all)->name = "all";
    ARRAY_ADD(all)->name = "(callers unknown)";
    for (uint32_t node = CALL_TREE_FIRST_NAMED; node < tree->nodes.count; node++)
        *ARRAY_ADD(all) = (frame){call_tree_name(tree, node), .caller = tree->nodes.items[node].caller};
    for (size_t i = 0; i < found->paths.count; i++) {
        const profile_group *row = &found->paths.items[i];
        if (is_region_edge(row->signature))
            continue;
        *ARRAY_ADD(all) = (frame){row->signature->name, row->signature,           row->node,
                                  row->sums.time_ns,    .count = row->sums.count, .worst = row->sums.worst};
        add_to(&all.items[row->node].own_ns, row->sums.before_ns);
    }
    return all;
}

static void sum_callees(frames *all) {
    for (size_t i = all->count; i--;) {
        frame *one = &all->items[i], *caller = &all->items[one->caller];
        add_to(&one->outside_ns, one->own_ns);
        if (!i)
            break;
        add_to(&caller->mpi_ns, one->mpi_ns);
        add_to(&caller->outside_ns, one->outside_ns);
        caller->count += one->count;
        caller->worst = moment_longer(caller->worst, one->worst);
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
        json_signed(to, "own_ns", one->own_ns);
    }
    moment_json(to, "worst", axis, one->worst);
    json_close(to, '}');
}

void flame_json(json *to, const char *key, const profile *found, time_axis axis) {
    if (!profile_has_paths(found))
        return;
    frames all = frames_of(found);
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
