/* The ranks of a plan as SimGrid's actors. */
#ifndef DUMPI_SIMULATE_REPLAY_SIMGRID_ACTORS_H
#define DUMPI_SIMULATE_REPLAY_SIMGRID_ACTORS_H

#include "simulate/replay/simgrid/library.h"
#include "simulate/replay/simulation.h"

/* Puts `result->ranks_per_node` ranks on each host in turn, and keeps `result` up to date while SimGrid runs.
 * When all is delivered it sets `finished` and ends the process. */
void actors_start(plan *flat, const simulation_setup *setup, const sg_host_t *hosts,
                  simulation_result *result);

#endif
