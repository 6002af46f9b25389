/* Writes a plan as a run of classic traces. */
#ifndef DUMPI_SIMULATE_FLATTEN_TRACE_FILES_H
#define DUMPI_SIMULATE_FLATTEN_TRACE_FILES_H

#include "pass/destination.h"
#include "simulate/flatten/plan.h"

/* `in` is the run that the plan was made from. Consumes the logs. Prints the error and returns false if it
 * fails. */
bool trace_files_write(plan *flat, run_input *in, destination *out);

#endif
