/* Looks up the names of all the code that a run's traces mention, while the programs are at hand. A trace
 * that does not open is passed over, and names that were kept before are never lost. */
#ifndef DUMPI_STORAGE_NAMING_H
#define DUMPI_STORAGE_NAMING_H

#include "lib/kept_names.h"
#include "pass/run_input.h"

void naming_add_run(kept_names *all, run_input *in);

/* These bring PREFIX.names up to date, and only warn of a failure. With `in`, the run's input, a team shares
 * the work. */
void naming_keep_run(const dumpi_run *run, run_input *in);
/* For one rank, whose peers may be doing the same. */
void naming_keep_rank(const char *trace_path);

#endif
