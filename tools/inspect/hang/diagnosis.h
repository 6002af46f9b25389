/* All steps from a run to its verdict. */
#ifndef DUMPI_INSPECT_HANG_DIAGNOSIS_H
#define DUMPI_INSPECT_HANG_DIAGNOSIS_H

#include "inspect/hang/report.h"
#include "pass/reader.h"

/* Time and memory follow the number of ranks, which a file merely claims. */
bool diagnosis_is_possible(const run_input *in);

/* Of all ranks, after both surveys. It opens `from` with these bits of READ_*. `whole` points into that, and
 * has no verdict unless `ranks_read`. The caller frees the one and then closes the other. */
void diagnosis_make(job *whole, run_input *in, reader *from, unsigned how);

/* Adds how the job stopped and where it stands, if it did not finish; see report_findings(). Returns the name
 * of the verdict, or NULL if it has added nothing. `*is_stuck` says that some waits never ended. */
const char *diagnosis_add_findings(words *into, run_input *in, bool *is_stuck);

#endif
