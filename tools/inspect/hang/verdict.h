/* Finds the ranks that can never go on, or else those that hold up the rest. */
#ifndef DUMPI_INSPECT_HANG_VERDICT_H
#define DUMPI_INSPECT_HANG_VERDICT_H

#include "inspect/hang/model.h"

/* Sets `whole->found`, after match_job(). */
void verdict_reach(job *whole);

#endif
