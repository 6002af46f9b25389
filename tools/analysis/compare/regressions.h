/* --fail-on: which totals of a run may rise over those of the first, and by how much. */
#ifndef DUMPI_ANALYSIS_COMPARE_REGRESSIONS_H
#define DUMPI_ANALYSIS_COMPARE_REGRESSIONS_H

#include "analysis/compare/phrases.h"

enum { LIMITED_QUANTITIES = OF_BYTES + 1 };

/* By quantity. Start from {0}. */
typedef struct tolerances {
    bool is_set[LIMITED_QUANTITIES];
    double percent[LIMITED_QUANTITIES];
} tolerances;

/* Reads a list like "calls,bytes:1%,time:10%". False if it is malformed. */
bool tolerances_parse(tolerances *limits, const char *text);

typedef struct regression {
    const char *run;
    const char *measure; /* "time", "calls" or "bytes" */
    int64_t base, value;
    char *text; /* a sentence, which is not escaped */
} regression;

typedef ARRAY_OF(regression) regressions;

/* Why the run cannot be judged, to follow its name; else NULL. */
const char *regressions_obstacle(const tolerances *limits, const run_costs *run);
void regressions_find(regressions *all, const tolerances *limits, const run_costs *base,
                      const run_costs *run);
void regressions_free(regressions *all);

#endif
