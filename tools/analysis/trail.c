#include "analysis/trail.h"

#include "analysis/measure.h"
#include "frame/table.h"
#include <stdlib.h>

enum { LEAST_GROWTH = 1 << 12 };

static void discard(trails *all, trail node) {
    all->nodes.items[node] = (trail_node){.before = all->spare};
    all->spare = node;
    all->live--;
}

void trail_release(trails *all, trail end) {
    while (end && !--all->nodes.items[end].holds) {
        trail before = all->nodes.items[end].before;
        discard(all, end);
        end = before;
    }
}

/* Nothing branches off between `end` and the first node that is not inner, so steps there may be summed.
 * `seen` has the last kept node of each rank and function. */
static void tidy_stretch(trails *all, trail end, table *seen) {
    trail_node *nodes = all->nodes.items;
    for (trail kept = end; nodes[nodes[kept].before].is_inner;) {
        trail node = nodes[kept].before;
        struct sighting {
            trail end, node;
        } *same = table_at(seen, TABLE_KEY(nodes[node].rank, nodes[node].label));
        if (same->end != end) {
            *same = (struct sighting){end, node};
            kept = node;
            continue;
        }
        add_to(&nodes[same->node].compute_ns, nodes[node].compute_ns);
        add_to(&nodes[same->node].mpi_ns, nodes[node].mpi_ns);
        nodes[kept].before = nodes[node].before;
        discard(all, node);
    }
}

COLD static void tidy(trails *all) {
    trail_node *nodes = all->nodes.items;
    size_t count = all->nodes.count;
    for (size_t i = 0; i < count; i++)
        nodes[i].is_inner = false;
    for (size_t i = 0; i < count; i++)
        if (nodes[i].holds)
            nodes[nodes[i].before].is_inner = nodes[nodes[i].before].holds == 1;
    table seen = TABLE_OF(trail[2]);
    for (size_t i = 0; i < count; i++)
        if (nodes[i].holds && !nodes[i].is_inner)
            tidy_stretch(all, (trail)i, &seen);
    table_free(&seen);
    all->tidy_at = (size_t)greater((int64_t)(2 * all->live + LEAST_GROWTH), (int64_t)count / 2);
}

static trail new_node(trails *all) {
    if (UNLIKELY(all->live >= all->tidy_at))
        tidy(all);
    all->live++;
    trail node = all->spare;
    if (LIKELY(node)) {
        all->spare = all->nodes.items[node].before;
        return node;
    }
    (void)ARRAY_ADD(all->nodes);
    return (trail)(all->nodes.count - 1);
}

trail trail_extend(trails *all, trail end, uint32_t rank, uint16_t label, int64_t compute_ns,
                   int64_t mpi_ns) {
    if (UNLIKELY(!all->nodes.count))
        (void)ARRAY_ADD(all->nodes);
    trail_node *last = &all->nodes.items[end];
    if (last->holds == 1 && last->rank == rank && last->label == label) {
        add_to(&last->compute_ns, compute_ns);
        add_to(&last->mpi_ns, mpi_ns);
        return end;
    }
    trail node = new_node(all);
    all->nodes.items[node] = (trail_node){end, 1, rank, label, false, compute_ns, mpi_ns};
    return node;
}

static int by_length(const void *left_item, const void *right_item) {
    const waits_step *left = left_item, *right = right_item;
    int order = COMPARE((uint64_t)right->compute_ns + (uint64_t)right->mpi_ns,
                        (uint64_t)left->compute_ns + (uint64_t)left->mpi_ns);
    order = order ? order : COMPARE(left->rank, right->rank);
    return order ? order : COMPARE(left->signature->label, right->signature->label);
}

void trail_sum(const trails *all, trail end, waits *result) {
    table steps = TABLE_OF(waits_step);
    for (; end; end = all->nodes.items[end].before) {
        const trail_node *node = &all->nodes.items[end];
        waits_step *step = table_at(&steps, TABLE_KEY(node->rank, node->label));
        step->rank = node->rank;
        step->signature = dumpi_signature_of(node->label);
        add_to(&step->compute_ns, node->compute_ns);
        add_to(&step->mpi_ns, node->mpi_ns);
        add_to(&result->path_compute_ns, node->compute_ns);
        add_to(&result->path_mpi_ns, node->mpi_ns);
    }
    size_t position = 0;
    for (const waits_step *step; (step = table_next(&steps, &position));)
        if (step->compute_ns || step->mpi_ns)
            *ARRAY_ADD(result->path) = *step;
    ARRAY_SORT(result->path, by_length);
    table_free(&steps);
}

void trails_free(trails *all) {
    free(all->nodes.items);
}
