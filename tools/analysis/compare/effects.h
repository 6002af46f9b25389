/* Divides the difference in run time among the paths.
 *
 * A rank's time is its computing and its calls, so the paths' mean changes add up to the difference. But one
 * rank that computes longer shows mostly as the others' waiting. A path therefore claims the change of its
 * slowest rank, and gets it as far as the waiting has in fact changed. Only sums by rank and path go in, so
 * traces and profiles give the same answer. */
#ifndef DUMPI_ANALYSIS_COMPARE_EFFECTS_H
#define DUMPI_ANALYSIS_COMPARE_EFFECTS_H

#include "analysis/compare/changes.h"

/* Sets the times in each change's `by`, whose calls and bytes are known. */
void effects_find(comparison *of);

#endif
