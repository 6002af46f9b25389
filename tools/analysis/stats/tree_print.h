/* The call tree of a profile, as text. */
#ifndef DUMPI_ANALYSIS_STATS_TREE_PRINT_H
#define DUMPI_ANALYSIS_STATS_TREE_PRINT_H

#include "analysis/stats/profile.h"

/* Shows the `most_shown` heaviest branches and sums the others, or with 0 shows all and every function. */
void tree_print(output *out, const profile *result, size_t most_shown);

#endif
