/* What a profile means, in plain words. */
#ifndef DUMPI_ANALYSIS_STATS_PROFILE_WORDS_H
#define DUMPI_ANALYSIS_STATS_PROFILE_WORDS_H

#include "analysis/stats/profile.h"

void profile_add_findings(profile *result, const selection *choice);
void profile_add_caveats(profile *result, const run_input *in, const profile_request *request);

#endif
