/* A profile's sums for each role of its ranks. */
#ifndef DUMPI_ANALYSIS_STATS_ROLE_SUMS_H
#define DUMPI_ANALYSIS_STATS_ROLE_SUMS_H

#include "analysis/stats/profile.h"

/* Adds the part of the next higher rank. */
void role_sums_add(profile *whole, profile *part);
/* Settles the roles. If they differ, `by_role` then has each one's sums, with the means and order still to be
 * found. Else it is empty. */
void role_sums_conclude(profile *whole);

#endif
