/* Finds the ranks that can never go on, or else those that hold up the rest. */
#ifndef DUMPI_HANG_VERDICT_H
#define DUMPI_HANG_VERDICT_H

#include "hang/model.h"

/* Sets `whole->found`, after match_job(). */
void verdict_reach(job *whole);

#endif
