/* The call tree as the page's data, in bounded space: of too many frames, the heaviest. */
#ifndef DUMPI_ANALYSIS_REPORT_FLAME_H
#define DUMPI_ANALYSIS_REPORT_FLAME_H

#include "analysis/report/moments.h"
#include "analysis/stats/profile.h"

/* Writes nothing if the profile has no paths. */
void flame_json(json *to, const char *key, const profile *found, time_axis axis);

#endif
