/* Prints what a replay found. */
#ifndef DUMPI_REPLAY_FORECAST_H
#define DUMPI_REPLAY_FORECAST_H

#include "replay/request.h"

void forecast_print(output *out, const replay_request *asked, const plan *flat,
                    const simulation_result *result);

#endif
