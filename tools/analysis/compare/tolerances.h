/* The value of --fail-on: which totals of a run may rise over those of the first, and by how much. */
#ifndef DUMPI_ANALYSIS_COMPARE_TOLERANCES_H
#define DUMPI_ANALYSIS_COMPARE_TOLERANCES_H

#include "analysis/compare/phrases.h"

enum { LIMITED_QUANTITIES = OF_BYTES + 1 };

/* By quantity, as the option calls them. */
extern const char *const TOLERANCE_NAMES[LIMITED_QUANTITIES];

/* By quantity. Start from {0}. */
typedef struct tolerances {
    bool is_set[LIMITED_QUANTITIES];
    double percent[LIMITED_QUANTITIES];
} tolerances;

/* Reads a list like "calls,bytes:1%,time:10%". False if it is malformed. */
bool tolerances_parse(tolerances *limits, const char *text);

#endif
