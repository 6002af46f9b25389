/* The longest path to each point of a run that anything can still depend on. The paths form a tree, of which
 * only the sums by rank and function are kept, so memory follows what is in flight. Start from {0}. */
#ifndef DUMPI_ANALYSIS_TRAIL_H
#define DUMPI_ANALYSIS_TRAIL_H

#include "analysis/waits.h"

/* The end of a path, and a hold on it. 0 is the empty path. */
typedef uint32_t trail;

typedef struct trail_node {
    trail before; /* or the next spare node */
    uint32_t holds;
    uint32_t rank;
    uint16_t label;
    bool is_inner; /* while the tree is tidied: only the node after it holds it */
    int64_t compute_ns, mpi_ns;
} trail_node;

typedef struct trails {
    ARRAY_OF(trail_node) nodes;
    trail spare;
    size_t live, tidy_at;
} trails;

static inline trail trail_hold(trails *all, trail end) {
    if (end)
        all->nodes.items[end].holds++;
    return end;
}

void trail_release(trails *all, trail end);

/* Takes over the hold on `end`, and returns the longer path. */
trail trail_extend(trails *all, trail end, uint32_t rank, uint16_t label, int64_t compute_ns, int64_t mpi_ns);

/* Sets the path and its totals in `result`. */
void trail_sum(const trails *all, trail end, waits *result);
void trails_free(trails *all);

#endif
