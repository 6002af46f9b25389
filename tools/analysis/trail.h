/* The longest path to each point of a run that anything can still depend on. The paths form a tree, of which
 * only the sums by rank and function are kept, so memory follows what is in flight. Start from {0}. */
#ifndef DUMPI_ANALYSIS_TRAIL_H
#define DUMPI_ANALYSIS_TRAIL_H

#include "analysis/measure.h"
#include "analysis/waits.h"
#include "base/prefetch.h"

/* The end of a path, and a hold on it: a segment, and how many of its steps count. 0 is the empty path. */
typedef uint32_t trail;

enum { TRAIL_STEP_BITS = 4, TRAIL_STEPS = (1 << TRAIL_STEP_BITS) - 1 };

typedef struct trail_step {
    uint32_t rank;
    uint16_t label;
    int64_t compute_ns, mpi_ns;
} trail_step;

/* Steps that follow each other lie together, so that a rank's turn touches little memory. */
typedef struct trail_segment {
    trail before; /* or the next spare segment */
    uint32_t holds;
    uint8_t count;
    uint8_t fixed; /* steps that other paths share, and that must stay as they are */
    bool is_inner; /* while the tree is tidied: only the segment after it holds it */
} trail_segment;

typedef struct trails {
    ARRAY_OF(trail_segment) segments;
    trail_step *steps; /* TRAIL_STEPS for each */
    uint32_t spare;
    size_t live, tidy_at;
} trails;

static inline trail_segment *trail_segment_of(const trails *all, trail end) {
    return &all->segments.items[end >> TRAIL_STEP_BITS];
}

static inline trail trail_hold(trails *all, trail end) {
    if (!end)
        return end;
    trail_segment *last = trail_segment_of(all, end);
    last->holds++;
    if (last->fixed < (end & TRAIL_STEPS))
        last->fixed = end & TRAIL_STEPS;
    return end;
}

static inline trail_step *trail_steps_of(const trails *all, trail end) {
    return &all->steps[(size_t)(end >> TRAIL_STEP_BITS) * TRAIL_STEPS];
}

static inline bool trail_has_room(const trails *all, trail end) {
    return end && (end & TRAIL_STEPS) < TRAIL_STEPS &&
           (end & TRAIL_STEPS) == trail_segment_of(all, end)->count;
}

/* Where there is room. */
static inline trail trail_append(trails *all, trail end, trail_step step) {
    trail_steps_of(all, end)[trail_segment_of(all, end)->count++] = step;
    return end + 1;
}

/* For the two below: frees a segment that nothing holds any more, and begins a new one. */
void trail_discard(trails *all, trail end);
trail trail_branch(trails *all, trail before);

static inline void trail_release(trails *all, trail end) {
    if (end && !--trail_segment_of(all, end)->holds)
        trail_discard(all, end);
}

/* Takes over the hold on `end`, and returns the longer path. */
static inline trail trail_extend(trails *all, trail end, uint32_t rank, uint16_t label, int64_t compute_ns,
                                 int64_t mpi_ns) {
    if (LIKELY(end) && (end & TRAIL_STEPS) > trail_segment_of(all, end)->fixed) {
        trail_step *last = &trail_steps_of(all, end)[(end & TRAIL_STEPS) - 1];
        if (last->label == label && last->rank == rank) {
            add_to(&last->compute_ns, compute_ns);
            add_to(&last->mpi_ns, mpi_ns);
            return end;
        }
    }
    if (UNLIKELY(!trail_has_room(all, end)))
        end = trail_branch(all, end);
    return trail_append(all, end, (trail_step){rank, label, compute_ns, mpi_ns});
}

static inline void trail_prefetch(const trails *all, trail end) {
    if (!end)
        return;
    prefetch(trail_segment_of(all, end), 1);
    prefetch(&trail_steps_of(all, end)[(end & TRAIL_STEPS) - 1], 2 * CACHE_LINE);
}

/* Sets the path and its totals in `result`. */
void trail_sum(const trails *all, trail end, waits *result);
void trails_free(trails *all);

#endif
