/* Divides the waiting that each call site has caused among the stretches that made it late. */
#ifndef DUMPI_ANALYSIS_WAITS_CHARGES_H
#define DUMPI_ANALYSIS_WAITS_CHARGES_H

#include "analysis/code/run_code.h"
#include "analysis/waits/attribution.h"

/* After the last wait, and before attribution_conclude(). Adds all ranks to `into`, and gives each site_cost
 * its main stretch. No stretch is charged for keeping the `idle` ranks waiting, who have nothing else to
 * do; those may be NULL. */
void charges_make(attribution *all, const ranges *idle, run_code *into);

/* Sets the `code` of each cause. */
void charges_name_causes(waits *result, const delays *logs, run_code *code);

#endif
