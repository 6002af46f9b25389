/* The profile of one rank. */
#ifndef DUMPI_ANALYSIS_STATS_PROFILE_RANK_H
#define DUMPI_ANALYSIS_STATS_PROFILE_RANK_H

#include "analysis/stats/exchanges.h"
#include "analysis/stats/profile.h"
#include "lib/names.h"
#include "pass/solo.h"

/* Fills an empty part, with its calls by rising label. */
void profile_read_rank(profile *part, solo *from, const tour *in, const profile_request *request,
                       names *known, const exchanges *matched);

#endif
