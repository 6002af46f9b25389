/* Carries the profile of one rank from where it was read to where it is merged. */
#ifndef DUMPI_ANALYSIS_STATS_PROFILE_WIRE_H
#define DUMPI_ANALYSIS_STATS_PROFILE_WIRE_H

#include "analysis/stats/profile.h"
#include "lib/wire.h"

/* Reading fills an empty part. */
void profile_carry(wire *line, profile *part);

#endif
