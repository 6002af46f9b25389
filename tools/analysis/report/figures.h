/* The results of the analyses, as the page's data. Long lists are cut or averaged, so that each has a bound.
 */
#ifndef DUMPI_ANALYSIS_REPORT_FIGURES_H
#define DUMPI_ANALYSIS_REPORT_FIGURES_H

#include "analysis/report/moments.h"
#include "analysis/stats/profile.h"

/* What the page says of where an analysis has found something. */
typedef struct locating {
    time_axis axis;
    bool with_source;
} locating;

void figures_profile(json *to, const char *key, const profile *found, locating where);
/* Writes nothing if the run does not repeat. */
void figures_iterations(json *to, const char *key, const iterations *found, time_axis axis);
/* The selected ranks are averaged in runs of `ranks_per_row`. */
void figures_waits(json *to, const char *key, const waits *found, locating where, size_t ranks_per_row);

/* For a run with totals, what the waits tell of a trace and the totals tell of the whole run. `outcome` has
 * the findings of diagnosis_add_findings(), and `verdict` its result. */
void figures_balance(json *to, const char *key, const profile *found, const words *outcome,
                     const char *verdict, size_t ranks_per_row);

/* The members "findings" and "caveats", which every analysis has. */
void figures_findings(json *to, const words *findings, const caveats *list);

#endif
