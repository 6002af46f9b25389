/* Prints what a replay found. */
#ifndef DUMPI_SIMULATE_REPLAY_PREDICTION_H
#define DUMPI_SIMULATE_REPLAY_PREDICTION_H

#include "simulate/replay/options.h"

void prediction_print(output *out, const replay_options *asked, const plan *flat,
                      const simulation_result *result);

#endif
