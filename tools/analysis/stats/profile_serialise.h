/* Carries the profile of one rank from where it was read to where it is merged. */
#ifndef DUMPI_ANALYSIS_STATS_PROFILE_SERIALISE_H
#define DUMPI_ANALYSIS_STATS_PROFILE_SERIALISE_H

#include "analysis/stats/profile.h"
#include "lib/serialiser.h"

/* Reading fills an empty part. */
void profile_serialise(serialiser *data, void *result);

#endif
