/* The longest path to each point of a run that anything can still depend on. The paths form a tree, of which
 * only the sums by rank and function are kept, so memory follows what is in flight. Start from {0}. */
#ifndef DUMPI_ANALYSIS_WAITS_CRITICAL_PATH_H
#define DUMPI_ANALYSIS_WAITS_CRITICAL_PATH_H

#include "analysis/waits/waits.h"
#include "base/prefetch.h"
#include "lib/measure.h"

/* A counted reference to a path: its last segment, and how many of that one's steps it has. 0 is the empty
 * path. */
typedef uint32_t path_end;

enum { PATH_STEP_BITS = 4, PATH_STEPS = (1 << PATH_STEP_BITS) - 1 };

typedef struct path_step {
    uint32_t rank;
    uint16_t label;
    int64_t compute_ns, mpi_ns;
} path_step;

/* Consecutive steps lie together, which saves cache misses when there are thousands of ranks. */
typedef struct path_segment {
    path_end before; /* or the next free segment */
    uint32_t references;
    uint8_t count;
    uint8_t fixed; /* steps that other paths share, and that must stay as they are */
    bool is_inner; /* during compaction: only the segment after it refers to it */
} path_segment;

typedef struct path_tree {
    ARRAY_OF(path_segment) segments;
    path_step *steps; /* PATH_STEPS for each */
    uint32_t first_free;
    size_t live, compact_at;
} path_tree;

static inline path_segment *path_segment_of(const path_tree *all, path_end end) {
    return &all->segments.items[end >> PATH_STEP_BITS];
}

static inline path_end path_retain(path_tree *all, path_end end) {
    if (!end)
        return end;
    path_segment *last = path_segment_of(all, end);
    last->references++;
    if (last->fixed < (end & PATH_STEPS))
        last->fixed = end & PATH_STEPS;
    return end;
}

static inline path_step *path_steps_of(const path_tree *all, path_end end) {
    return &all->steps[(size_t)(end >> PATH_STEP_BITS) * PATH_STEPS];
}

static inline bool path_has_room(const path_tree *all, path_end end) {
    return end && (end & PATH_STEPS) < PATH_STEPS && (end & PATH_STEPS) == path_segment_of(all, end)->count;
}

/* Where there is room. */
static inline path_end path_append(path_tree *all, path_end end, path_step step) {
    path_steps_of(all, end)[path_segment_of(all, end)->count++] = step;
    return end + 1;
}

/* For the two below: frees a segment that has no references, and begins a new one. */
void path_discard(path_tree *all, path_end end);
path_end path_branch(path_tree *all, path_end before);

static inline void path_release(path_tree *all, path_end end) {
    if (end && !--path_segment_of(all, end)->references)
        path_discard(all, end);
}

/* Takes over the reference `end`, and returns one to the longer path. */
static inline path_end path_extend(path_tree *all, path_end end, uint32_t rank, uint16_t label,
                                   int64_t compute_ns, int64_t mpi_ns) {
    if (end && (end & PATH_STEPS) > path_segment_of(all, end)->fixed) {
        path_step *last = &path_steps_of(all, end)[(end & PATH_STEPS) - 1];
        if (last->label == label && last->rank == rank) {
            add_to(&last->compute_ns, compute_ns);
            add_to(&last->mpi_ns, mpi_ns);
            return end;
        }
    }
    if (!path_has_room(all, end))
        end = path_branch(all, end);
    return path_append(all, end, (path_step){rank, label, compute_ns, mpi_ns});
}

static inline void path_prefetch(const path_tree *all, path_end end) {
    if (!end)
        return;
    prefetch(path_segment_of(all, end), 1);
    prefetch(&path_steps_of(all, end)[(end & PATH_STEPS) - 1], 2 * CACHE_LINE);
}

/* Sets the path and its totals in `result`. */
void path_sum(const path_tree *all, path_end end, waits *result);
void path_tree_free(path_tree *all);

#endif
