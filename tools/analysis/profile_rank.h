/* The profile of one rank. */
#ifndef DUMPI_ANALYSIS_PROFILE_RANK_H
#define DUMPI_ANALYSIS_PROFILE_RANK_H

#include "analysis/exchanges.h"
#include "analysis/names.h"
#include "analysis/profile.h"
#include "pass/solo.h"

/* Fills an empty part, with its calls by rising label. */
void profile_read_rank(profile *part, solo *from, const tour *in, const profile_request *request,
                       names *known, const exchanges *matched);

#endif
