/* The lines of source round a finding. */
#ifndef DUMPI_ANALYSIS_REPORT_LISTING_H
#define DUMPI_ANALYSIS_REPORT_LISTING_H

#include "analysis/findings.h"
#include "lib/json.h"

/* A list with an excerpt for each end of the spot, or one for both if they are close; nothing if it has no
 * lines. An excerpt says why a file is not shown, and whether it is newer than `run_time`, in seconds. */
void listing_json(json *to, const char *key, const finding_spot *spot, int64_t run_time);

#endif
