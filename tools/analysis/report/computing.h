/* A run's computing on its call tree. What lies between two calls counts for the function that a finding
 * would name for it or, as far as samples tell, for a function below that one. */
#ifndef DUMPI_ANALYSIS_REPORT_COMPUTING_H
#define DUMPI_ANALYSIS_REPORT_COMPUTING_H

#include "analysis/stats/profile.h"

typedef struct computing {
    int64_t held_ns;  /* by the node's function itself */
    int64_t ended_ns; /* by the MPI calls that it makes */
    moment longest;   /* of the gaps that it holds */
} computing;

typedef ARRAY_OF(computing) computings;

/* Start from {run}. */
typedef struct computing_tree {
    const dumpi_run *run;
    call_tree tree;
    computings nodes;
} computing_tree;

/* Fills the tree, for a profile with PROFILE_WITH_CODE. */
profile_observer computing_observer(computing_tree *all);
/* As call_tree_merge(). */
uint32_t *computing_merge(computing_tree *all, const call_tree *part);
void computing_free(computing_tree *all);

#endif
