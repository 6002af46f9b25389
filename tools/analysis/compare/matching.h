/* Pairs the paths of two runs, which may be of different builds of a program. */
#ifndef DUMPI_ANALYSIS_COMPARE_MATCHING_H
#define DUMPI_ANALYSIS_COMPARE_MATCHING_H

#include "analysis/compare/costs.h"

/* For each path of `base`, its partner in `other` or NULL. None is the partner of two. The caller frees the
 * array. */
const path_costs **matching_pair(const run_costs *base, const run_costs *other);

#endif
