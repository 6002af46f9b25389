/* Prints what a replay found. */
#ifndef DUMPI_SIMULATE_REPLAY_FORECAST_H
#define DUMPI_SIMULATE_REPLAY_FORECAST_H

#include "simulate/replay/request.h"

void forecast_print(output *out, const replay_request *asked, const plan *flat,
                    const simulation_result *result);

#endif
