/* What the files of a run say about themselves, for the page: who ran what, and where each rank ran. */
#ifndef DUMPI_ANALYSIS_REPORT_OVERVIEW_H
#define DUMPI_ANALYSIS_REPORT_OVERVIEW_H

#include "pass/run_input.h"

/* Reads the selected ranks' headers, and writes the members "run" and "placement". */
void overview_json(json *to, run_input *in);

#endif
