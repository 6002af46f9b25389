/* The ranks of a plan as SimGrid's actors. */
#ifndef DUMPI_REPLAY_SIMGRID_ACTORS_H
#define DUMPI_REPLAY_SIMGRID_ACTORS_H

#include "replay/simgrid/library.h"
#include "replay/simulation.h"

/* Puts `result->ranks_per_node` ranks on each host in turn, and keeps `result` up to date while SimGrid runs.
 * When all is delivered it sets `finished` and ends the process. */
void actors_start(plan *flat, const simulation_setup *setup, const sg_host_t *hosts,
                  simulation_result *result);

#endif
