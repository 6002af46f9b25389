/* All steps from a run to its verdict. */
#ifndef DUMPI_INSPECT_HANG_DIAGNOSIS_H
#define DUMPI_INSPECT_HANG_DIAGNOSIS_H

#include "inspect/hang/report.h"
#include "pass/feed.h"

/* Time and memory follow the number of ranks, which a file merely claims. */
bool diagnosis_is_possible(const tour *in);

/* The feed has all ranks, and its tour has been surveyed. `whole` points into its stream, and has no verdict
 * unless `ranks_read` is above 0. The caller frees it. */
void diagnosis_make(job *whole, feed *from);

#endif
