/* Pairs the nodes of two runs' call trees, from the root outwards: by name, and else by what lies below them.
 * A function with no name is called after its address, which holds only within one build. */
#ifndef DUMPI_ANALYSIS_COMPARE_NODE_MATCHING_H
#define DUMPI_ANALYSIS_COMPARE_NODE_MATCHING_H

#include "analysis/compare/costs.h"

#define NO_NODE UINT32_MAX

/* For each node of `base`, its partner in `other` or NO_NODE. The caller frees the array. */
uint32_t *node_matching_pair(const run_costs *base, const run_costs *other);

#endif
