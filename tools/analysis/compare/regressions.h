/* The totals of a run that exceed their tolerances, each with its main cause. */
#ifndef DUMPI_ANALYSIS_COMPARE_REGRESSIONS_H
#define DUMPI_ANALYSIS_COMPARE_REGRESSIONS_H

#include "analysis/compare/tolerances.h"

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
