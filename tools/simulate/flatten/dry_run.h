/* The second pass of a plan. It runs all ranks' steps as if every send waited for its receive and every whole
 * collective for all ranks, and writes a wait only once it has seen it end. What it writes can therefore be
 * run to its end. It holds only what is in flight. */
#ifndef DUMPI_SIMULATE_FLATTEN_DRY_RUN_H
#define DUMPI_SIMULATE_FLATTEN_DRY_RUN_H

#include "simulate/flatten/plan.h"

/* Replaces each rank's log. If a plan for replay deadlocks, prints that and returns false. */
bool dry_run_perform(plan *flat);

#endif
