/* A profile's rows by path as a tree with inclusive sums, whose leaves are the MPI functions. */
#ifndef DUMPI_ANALYSIS_STATS_BRANCHES_H
#define DUMPI_ANALYSIS_STATS_BRANCHES_H

#include "analysis/stats/profile.h"

/* The links are indexes of the array, or 0 for none. */
typedef struct branch {
    const char *name;                 /* not escaped */
    const dumpi_signature *signature; /* of a leaf */
    int64_t time_ns;
    uint64_t count;
    size_t caller, first_callee, next; /* callees go by falling time, then count */
} branch;

/* The root is first, and each comes after its caller. The caller frees `items`. */
typedef ARRAY_OF(branch) branches;

/* By time, then count. */
static inline int branch_compare(const branch *left, const branch *right) {
    return left->time_ns != right->time_ns ? COMPARE(left->time_ns, right->time_ns)
                                           : COMPARE(left->count, right->count);
}

/* Of the calls of one function, or of all MPI calls if `only` is NULL. The names are the profile's. */
branches branches_of(const profile *result, const dumpi_signature *only);

#endif
