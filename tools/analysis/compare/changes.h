/* How each path differs between two runs, and what that does to the run time. */
#ifndef DUMPI_ANALYSIS_COMPARE_CHANGES_H
#define DUMPI_ANALYSIS_COMPARE_CHANGES_H

#include "analysis/compare/sampled_changes.h"

/* What some paths add to the run time, with the waiting that they cause elsewhere and without the waiting
 * that others cause in them; and to the calls and bytes of all ranks, polls aside. */
typedef struct delta {
    int64_t computing_ns, mpi_ns;
    int64_t count, bytes;
} delta;

static inline int64_t delta_ns(const delta *of) {
    int64_t ns = of->computing_ns;
    add_to(&ns, of->mpi_ns);
    return ns;
}

typedef struct change {
    const path_costs *base, *other; /* for a run that lacks the path, one with no ranks and no sites */
    const dumpi_signature *signature;
    const call_tree *tree; /* with `node`, the path's names; those of the other run if it has them */
    uint32_t node;
    const code_place *function; /* that makes the calls, wrappers aside; its `name` may be NULL */
    bool is_poll;               /* or a call whose number changes with theirs */
    delta by;
    /* The call whose `by` has this one's computing. It is another if a new or removed call has divided the
     * computing differently. */
    const code_place *heir_function;
    const dumpi_signature *heir_signature;
} change;

/* The changes that share a function, an MPI function, or both. */
typedef struct change_group {
    const change *first; /* the largest */
    size_t count;
    delta by;
    costs base, other; /* `count` leaves out polls */
} change_group;

typedef ARRAY_OF(change_group) change_groups;

typedef struct comparison {
    const run_costs *base, *other;
    /* The times of `base` count with this factor, which gives those that perfect scaling would. */
    double scale;
    int64_t delta_ns;
    delta all;
    int64_t base_count, other_count; /* of calls, polls aside */
    ARRAY_OF(change) changes;        /* one for each path of either run, the largest first */
    sampled_changes sampled;
} comparison;

comparison comparison_of(const run_costs *base, const run_costs *other, double scale);
void comparison_free(comparison *of);

enum { BY_FUNCTION = 1, BY_CALL = 2 };

/* The largest first. The caller frees `items`. */
change_groups comparison_groups(const comparison *of, unsigned by);
bool change_is_in(const change *one, const change_group *group, unsigned by);
/* For a group by function and call. */
bool change_computes_for(const change *one, const change_group *group);

/* Whether any time, count or size differs. */
static inline bool delta_is_any(const delta *of) {
    return of->computing_ns || of->mpi_ns || of->count || of->bytes;
}

static inline bool comparison_is_timed(const comparison *of) {
    return of->base->whole.timed && of->other->whole.timed;
}

static inline bool comparison_has_same_ranks(const comparison *of) {
    return run_costs_ranks(of->base) == run_costs_ranks(of->other);
}

static inline int64_t magnitude(int64_t value) {
    return value == INT64_MIN ? INT64_MAX : value < 0 ? -value : value;
}

/* To the nearest, and within bounds that leave room for a sum. */
static inline int64_t rounded(double value) {
    const double most = 0x1p61;
    return (int64_t)(value > most ? most : value > 0 ? value + 0.5 : value > -most ? value - 0.5 : -most);
}

#endif
