/* The first pass of a plan: one rank's events as steps. */
#ifndef DUMPI_SIMULATE_FLATTEN_TRANSLATE_H
#define DUMPI_SIMULATE_FLATTEN_TRANSLATE_H

#include "pass/reader.h"
#include "simulate/flatten/plan.h"

/* Fills `rank` from a stream that has DUMPI_STREAM_FORESEE. If `from` is NULL, the rank only begins and ends.
 */
void translate_rank(reader *from, const plan *flat, const run_input *in, plan_rank *rank,
                    plan_losses *losses);

#endif
