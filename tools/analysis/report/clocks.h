/* Puts hosts whose clocks were never compared, as in sst-dumpi's traces, on one time axis. Like the analysis
 * of waits, it takes them all to leave MPI_Init at the same moment. */
#ifndef DUMPI_ANALYSIS_REPORT_CLOCKS_H
#define DUMPI_ANALYSIS_REPORT_CLOCKS_H

#include "pass/run_input.h"

/* For each selected rank, what its clock read at the start of the run. The caller frees it. */
int64_t *clocks_origins(const run_input *in);

#endif
