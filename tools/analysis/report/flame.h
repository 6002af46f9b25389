/* The call tree as the page's data, in bounded space: of too many frames, the heaviest. */
#ifndef DUMPI_ANALYSIS_REPORT_FLAME_H
#define DUMPI_ANALYSIS_REPORT_FLAME_H

#include "analysis/report/moments.h"
#include "analysis/stats/profile.h"

/* As profile_compute(), with paths and code besides `tables`, and writes the tree if there is one. */
void flame_compute(json *to, const char *key, profile *result, run_input *in, unsigned tables,
                   time_axis axis);

#endif
