/* Writes a plan as a run of classic traces. */
#ifndef DUMPI_FLAT_RECORD_H
#define DUMPI_FLAT_RECORD_H

#include "flat/plan.h"
#include "frame/staging.h"

/* `original` is the run that it was made from. Both say why if they return false. */
bool record_rank(plan *flat, uint32_t rank, const dumpi_run_info *original, const staging *out);
bool record_meta(const plan *flat, const dumpi_run_info *original, const staging *out);

#endif
