/* What totals tell of a program's faults: that a rank was sent more than it received. */
#ifndef DUMPI_INSPECT_CHECK_BALANCE_H
#define DUMPI_INSPECT_CHECK_BALANCE_H

#include "inspect/check/semantics.h"

/* After survey_files() and the matching. It compares only if every rank of the job has totals of its whole
 * run, and says on stderr what can be told and what cannot. */
void balance_check(semantics *found, run_input *in);

#endif
