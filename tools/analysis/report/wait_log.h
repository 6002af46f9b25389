/* The single waits that the timeline explains, in bounded space: of too many, the longest. */
#ifndef DUMPI_ANALYSIS_REPORT_WAIT_LOG_H
#define DUMPI_ANALYSIS_REPORT_WAIT_LOG_H

#include "analysis/report/moments.h"

/* As waits_compute(), and writes the waits that it has met. `own` is for each rank's own clock. */
void wait_log_compute(json *to, const char *key, waits *result, run_input *in, time_axis own);

#endif
