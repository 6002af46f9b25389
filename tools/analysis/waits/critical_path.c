#include "analysis/waits/critical_path.h"

#include "lib/measure.h"
#include "lib/table.h"
#include <stdlib.h>

enum { LEAST_GROWTH = 1 << 9 };

/* Returns the path before it. */
static path_end discard(path_tree *all, path_end end) {
    path_segment *old = path_segment_of(all, end);
    path_end before = old->before;
    *old = (path_segment){.before = all->first_free};
    all->first_free = end >> PATH_STEP_BITS;
    all->live--;
    return before;
}

void path_discard(path_tree *all, path_end end) {
    do
        end = discard(all, end);
    while (end && !--path_segment_of(all, end)->references);
}

/* Segment 0 stands for the empty path. */
static path_end new_segment(path_tree *all, path_end before) {
    all->live++;
    uint32_t index = all->first_free;
    if (index) {
        all->first_free = all->segments.items[index].before;
        prefetch(&all->segments.items[all->first_free], 1);
        prefetch(&all->steps[(size_t)all->first_free * PATH_STEPS], PATH_STEPS * sizeof *all->steps);
    } else {
        size_t capacity = all->segments.capacity;
        do
            (void)ARRAY_ADD(all->segments);
        while (all->segments.count < 2);
        if (all->segments.capacity != capacity)
            all->steps = memory_resize(all->steps, all->segments.capacity, PATH_STEPS * sizeof *all->steps);
        index = (uint32_t)all->segments.count - 1;
    }
    all->segments.items[index] = (path_segment){.before = before, .references = 1};
    return index << PATH_STEP_BITS;
}

/* Sums the steps of the segment into `sums`, by rank and function. */
static void add_steps(const path_tree *all, path_end end, table *sums) {
    const path_step *steps = path_steps_of(all, end);
    for (const path_step *step = steps; step < steps + (end & PATH_STEPS); step++) {
        path_step *sum = table_at(sums, TABLE_KEY(step->rank, step->label));
        sum->rank = step->rank;
        sum->label = step->label;
        add_to(&sum->compute_ns, step->compute_ns);
        add_to(&sum->mpi_ns, step->mpi_ns);
    }
}

/* Nothing branches off the inner segments before this one, so their steps may be summed. */
static void compact_chain(path_tree *all, size_t index) {
    path_end end = all->segments.items[index].before;
    if (!path_segment_of(all, end)->is_inner ||
        !path_segment_of(all, path_segment_of(all, end)->before)->is_inner)
        return;
    table sums = TABLE_OF(path_step);
    for (; path_segment_of(all, end)->is_inner; end = discard(all, end))
        add_steps(all, end, &sums);
    size_t position = 0;
    for (const path_step *sum; (sum = table_next(&sums, &position));)
        end = path_append(all, path_has_room(all, end) ? end : new_segment(all, end), *sum);
    all->segments.items[index].before = end;
    table_free(&sums);
}

static void compact(path_tree *all) {
    path_segment *segments = all->segments.items;
    size_t count = all->segments.count;
    for (size_t i = 0; i < count; i++)
        segments[i].is_inner = false;
    for (size_t i = 0; i < count; i++)
        if (segments[i].references)
            path_segment_of(all, segments[i].before)->is_inner =
                path_segment_of(all, segments[i].before)->references == 1;
    for (size_t i = 0; i < count; i++)
        if (all->segments.items[i].references && !all->segments.items[i].is_inner)
            compact_chain(all, i);
    all->compact_at = (size_t)greater((int64_t)(2 * all->live + LEAST_GROWTH), (int64_t)count / 2);
}

path_end path_branch(path_tree *all, path_end before) {
    if (all->live >= all->compact_at)
        compact(all);
    return new_segment(all, before);
}

static int by_length(const void *left_item, const void *right_item) {
    const waits_step *left = left_item, *right = right_item;
    int order = COMPARE((uint64_t)right->compute_ns + (uint64_t)right->mpi_ns,
                        (uint64_t)left->compute_ns + (uint64_t)left->mpi_ns);
    order = order ? order : COMPARE(left->rank, right->rank);
    return order ? order : COMPARE(left->signature->label, right->signature->label);
}

void path_sum(const path_tree *all, path_end end, waits *result) {
    table sums = TABLE_OF(path_step);
    for (; end; end = path_segment_of(all, end)->before)
        add_steps(all, end, &sums);
    size_t position = 0;
    for (const path_step *sum; (sum = table_next(&sums, &position));) {
        add_to(&result->path_compute_ns, sum->compute_ns);
        add_to(&result->path_mpi_ns, sum->mpi_ns);
        if (sum->compute_ns || sum->mpi_ns)
            *ARRAY_ADD(result->path) =
                (waits_step){sum->rank, dumpi_signature_of(sum->label), sum->compute_ns, sum->mpi_ns};
    }
    ARRAY_SORT(result->path, by_length);
    table_free(&sums);
}

void path_tree_free(path_tree *all) {
    free(all->segments.items);
    free(all->steps);
}
