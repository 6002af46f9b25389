/* Writes a plan as a run of classic traces. */
#ifndef DUMPI_FLAT_TRACE_FILES_H
#define DUMPI_FLAT_TRACE_FILES_H

#include "flat/plan.h"
#include "pass/staging.h"

/* `in` is the run that it was made from. Uses up the logs. Says why if it returns false. */
bool trace_files_write(plan *flat, tour *in, const staging *out);

#endif
